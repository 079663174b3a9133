"""Holds a response to its limit while it is being built."""

import asyncio

import orjson

from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal

RESPONSE_BYTES = 64 * 2**20


class Allowance:
    """A value that does not fit takes nothing, so that a claim token after it still does."""

    def __init__(self) -> None:
        self.left = RESPONSE_BYTES
        self.is_exceeded = False
        # Long texts count as they are fetched too, which is some time before they are served.
        self.texts_left = RESPONSE_BYTES
        self.fetching_texts = asyncio.Lock()

    def spend(self, size: int) -> None:
        if size > self.left:
            raise self.exceeded()
        self.left -= size

    def counted(self, value: object) -> object:
        self.spend(len(orjson.dumps(value)) + len(","))
        return value

    def exceeded(self) -> Refusal:
        self.is_exceeded = True
        return refusal(
            ErrorCode.LIMIT_EXCEEDED,
            f"A response may hold {RESPONSE_BYTES // 2**20} MiB. Ask for fewer items with "
            "`first`, for fewer texts, or for a lower maxBytes.",
        )
