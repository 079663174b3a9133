"""A client that repeats each request until it has an answer that settles it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import orjson

from benchmarks.client import Client, Reply, WrongAnswer, mutation
from benchmarks.soak.ledger import Ledger, Write

PATIENCE_SECONDS = 240
PAUSE_SECONDS = 0.5


class Caller:
    def __init__(self, client: Client, ledger: Ledger) -> None:
        self.client = client
        self.ledger = ledger

    async def read(self, query: str, **variables: object) -> Any:
        found = (await self.settle(lambda: self.client.graphql(query, **variables))).field()
        if found is None:
            raise WrongAnswer(f"{variables} has gone.")
        self.ledger.reads += 1
        return found

    async def write(self, name: str, selection: str, marks: list[str], **fields: object) -> Any:
        """The payload, or None if it was refused."""
        query, keyed = mutation(name, selection), {**fields, "idempotencyKey": marks[0]}
        payload = (await self.settle(lambda: self.client.graphql(query, input=keyed))).field()
        refusals = [error["code"] for error in payload["userErrors"]]
        self.ledger.refusals.update(refusals)
        found_no_work = "claimToken" in payload and not payload["claimToken"]
        acknowledged = not refusals and not found_no_work
        self.ledger.writes.append(Write(name, marks, acknowledged))
        return payload if acknowledged else None

    async def import_file(self, identifier: str, file: bytes, marks: list[str]) -> None:
        """The identifier is an import's key: it is taken only if an earlier try went through."""
        path = f"/import?identifier={identifier}"
        reply = await self.settle(lambda: self.client.request("POST", path, file))
        if "IDENTIFIER_TAKEN" not in _codes(reply):
            reply.json()
        self.ledger.writes.append(Write("import", marks, acknowledged=True))

    async def settle(self, send: Callable[[], Awaitable[Reply]]) -> Reply:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                try:
                    reply = await send()
                except (ConnectionError, asyncio.IncompleteReadError):
                    self.ledger.lost_connections += 1
                else:
                    codes = _codes(reply)
                    if "INTERNAL" in codes or (reply.status >= 500 and "UNAVAILABLE" not in codes):
                        self.ledger.internal_errors.append(reply.body.decode(errors="replace"))
                    elif "UNAVAILABLE" in codes:
                        self.ledger.unavailable_seconds.append(reply.seconds)
                    else:
                        return reply
                await asyncio.sleep(PAUSE_SECONDS)


def _codes(reply: Reply) -> set[str]:
    try:
        errors = orjson.loads(reply.body).get("errors", [])
    except orjson.JSONDecodeError:  # an export, or a failure in plain text
        return set()
    return {error.get("extensions", {}).get("code") for error in errors}
