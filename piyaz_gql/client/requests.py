"""GraphQL requests, repeated while the server is away wherever that is safe."""

import json
import os
import time
from collections.abc import Iterator
from threading import Event
from typing import Any

from piyaz_gql.client.connection import Connection
from piyaz_gql.client.connection import Json as Json
from piyaz_gql.client.failures import NoServer, Refused, Unavailable, refused
from piyaz_gql.model import limits

# The arguments and the last field of a list that `Client.nodes` walks.
PAGE = f"first: {limits.PAGE}, after: $after"
PAGE_INFO = "pageInfo { hasNextPage endCursor }"

WRITE_PATIENCE_SECONDS = 30
_UNSEEN_SERVER_SECONDS = 3  # one that has never been there is more likely a wrong address
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 2

# The mutations that take no idempotency key.
_HARMLESS_TO_REPEAT = {"claimRenew", "projectRedact", "runReport", "runnerReport"}
_SENT_ONCE = {"projectDelete", "tokenCreate", "tokenRenew", "tokenRevoke"}


class Client(Connection):
    """Any number of threads may share one.

    `patience` is for how many seconds a call is repeated while the server is away. Writes get at
    least WRITE_PATIENCE_SECONDS, since giving up on one leaves the caller in doubt.
    """

    def __init__(self, url: str, token: str | None = None, patience: float = 0) -> None:
        super().__init__(url, token)
        self._patience = patience
        self._has_seen_server = False
        self._given_up = Event()

    def give_up(self) -> None:
        """Ends the waiting in every thread. From now on, each call is tried once."""
        self._given_up.set()

    def graphql(self, request: Json) -> Json:
        """The whole response, errors included. It is sent once."""
        headers = {"Content-Type": "application/json"}
        with self.request("POST", "/graphql", _encoded(request), headers) as response:
            return self.read_json(response, "data", "errors")

    def query(self, document: str, **variables: object) -> Json:
        return self._data(document, variables, self._patience)

    def get(self, path: str, document: str, **variables: object) -> Any:
        """What a query has at a dotted path. Only its root, found by `$id`, may be null."""
        value: Any = self.query(document, **variables)
        for field in path.split("."):
            if (value := value[field]) is None:
                message = f"There is no {field} {variables['id']!r}."
                raise Refused([{"code": "NOT_FOUND", "message": message}])
        return value

    def nodes(self, path: str, document: str, **variables: object) -> Iterator[Json]:
        """The items of every page of the list at a path."""
        while True:
            page = self.get(path, document, **variables)
            yield from page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return
            variables["after"] = page["pageInfo"]["endCursor"]

    def mutate(self, mutation: str, select: str = "", /, **given: object) -> Json:
        """Runs a mutation on the input given, once at most, and returns the fields selected."""
        document = f"""mutation($input: {mutation[0].upper()}{mutation[1:]}Input!) {{
          {mutation}(input: $input) {{ {select} userErrors {{ code message field cycle }} }}
        }}"""
        if mutation not in _HARMLESS_TO_REPEAT | _SENT_ONCE:
            given.setdefault("idempotencyKey", os.urandom(16).hex())
        patience = 0 if mutation in _SENT_ONCE else max(self._patience, WRITE_PATIENCE_SECONDS)
        try:
            payload: Json = self._data(document, {"input": given}, patience)[mutation]
        except Unavailable as failure:
            if not self._has_seen_server:
                raise
            # The server's advice is to use the same key again, which ends with this call.
            cause = str(failure).partition(". ")[0].rstrip(".")
            advice = "The write may or may not have happened: look before you repeat it."
            raise Unavailable(f"{cause}. {advice}") from None
        if errors := payload.pop("userErrors"):
            raise Refused(errors, payload)
        return payload

    def _data(self, document: str, variables: Json, patience: float) -> Json:
        first_failed_at, pause = None, _FIRST_PAUSE_SECONDS
        while True:
            try:
                response = self.graphql({"query": document, "variables": variables})
                self._has_seen_server = True
                if response.get("errors"):
                    raise refused(response["errors"])
                data: Json = response["data"]
                return data
            except Unavailable as failure:
                if not isinstance(failure, NoServer):
                    self._has_seen_server = True
                allowed = patience if self._has_seen_server else _UNSEEN_SERVER_SECONDS
                first_failed_at = first_failed_at or time.monotonic()
                waited = time.monotonic() - first_failed_at
                if waited + pause > min(patience, allowed) or self._given_up.wait(pause):
                    raise
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _encoded(request: Json) -> bytes:
    try:
        return json.dumps(request, ensure_ascii=False, allow_nan=False).encode()
    except ValueError as error:
        is_text = isinstance(error, UnicodeError)
        message = "A text is not valid UTF-8." if is_text else "A number is not finite."
        raise Refused([{"code": "INVALID_INPUT", "message": message}]) from None
