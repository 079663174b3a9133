"""What operations work with: the process's shared services, and one caller's view of them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from piyaz_gql.database import deadline
from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Database
from piyaz_gql.database.hidden_projects import sweep
from piyaz_gql.database.indexing import Indexer
from piyaz_gql.database.receipts import Answer
from piyaz_gql.database.revisions import Revisions
from piyaz_gql.database.writer import Anchor, Writer
from piyaz_gql.model.access import Caller
from piyaz_gql.model.errors import ExpectedError
from piyaz_gql.operations.access.keyring import Keyring
from piyaz_gql.operations.claims.waiting import Waiters
from piyaz_gql.operations.copies import Copies
from piyaz_gql.operations.runs.silence import end_silent_runs
from piyaz_gql.operations.tasks.deferrals import release_due

logger = logging.getLogger(__name__)

_PING_EVERY_SECONDS = 1
_SWEEP_EVERY_SECONDS = 30
_RELEASE_EVERY_SECONDS = 1
_SILENCE_EVERY_SECONDS = 15
_INDEX_EVERY_SECONDS = 2


class Services:
    def __init__(self, database: Database, keyring: Keyring) -> None:
        self.database = database
        self.keyring = keyring
        self.revisions = Revisions(database)
        self.copies = Copies()
        self.writer = Writer(database, self.revisions, self.copies.follow)
        self.indexer = Indexer(database)
        self.waiters = Waiters(self.writer, self.revisions, self.copies)
        self.closing = False  # tells whoever is only waiting to give up

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        release = partial(release_due, self.database, self.writer)
        chores = [
            asyncio.create_task(_every(_RELEASE_EVERY_SECONDS, release)),
            asyncio.create_task(self.revisions.poll()),
            asyncio.create_task(_every(_INDEX_EVERY_SECONDS, self.indexer.catch_up_all)),
            asyncio.create_task(_every(_PING_EVERY_SECONDS, self.database.ping)),
            asyncio.create_task(_every(_SWEEP_EVERY_SECONDS, partial(sweep, self.database))),
            asyncio.create_task(
                _every(_SILENCE_EVERY_SECONDS, partial(end_silent_runs, self.database))
            ),
        ]
        try:
            yield
        finally:
            for chore in chores:
                chore.cancel()
            await asyncio.gather(*chores, return_exceptions=True)
            await self.database.close()


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            with suppress(ExpectedError):
                await chore()
        except Exception:
            logger.exception("A background chore failed")


async def _never() -> bool:
    return False


@dataclass(frozen=True, slots=True)
class Call:
    services: Services
    caller: Caller
    is_abandoned: Callable[[], Awaitable[bool]] = _never  # whether the client has hung up
    was_cancelled: Callable[[], Awaitable[bool]] = _never  # whether it has taken the call back

    def start_clock(self) -> None:
        """From here on, the request's database work counts against its limit."""
        deadline.begin()

    @property
    def database(self) -> Database:
        return self.services.database

    @property
    def writer(self) -> Writer:
        return self.services.writer

    async def write_task(
        self,
        mutation: str,
        answers_with: type[Answer],
        request: Mapping[str, Any],
        key: str,
        operation: Callable[[Write], Awaitable[Answer]],
        other_keys: Iterable[str] = (),
        field: str = "task_id",
    ) -> Answer:
        """A write that starts with a task in hand, whole."""
        anchor, keys = Anchor("task", key, field), (key, *other_keys)
        return await self.writer.write(
            self.caller, mutation, answers_with, request, anchor, operation, keys
        )
