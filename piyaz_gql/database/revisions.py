"""Wakes whoever waits for a project to change, whichever process changes it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from piyaz_gql.database.connection import Database
from piyaz_gql.model.errors import ExpectedError

_POLL_SECONDS = 0.2


@dataclass
class _Watch:
    revision: int
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    waiters: int = 0


class Revisions:
    """Holds a number for each watched project and no events, so a slow waiter costs nothing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._watches: dict[str, _Watch] = {}

    def announce(self, project_id: str, revision: int) -> None:
        watch = self._watches.get(project_id)
        if watch and revision > watch.revision:
            watch.revision = revision
            watch.changed.set()
            watch.changed = asyncio.Event()

    async def wait_past(self, project_id: str, revision: int, seconds: float) -> bool:
        """Whether the project is known to have moved past `revision` before the time was up."""
        watch = self._watches.setdefault(project_id, _Watch(revision))
        watch.waiters += 1
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while watch.revision <= revision:
                        await watch.changed.wait()
            return watch.revision > revision
        finally:
            watch.waiters -= 1
            if not watch.waiters:
                del self._watches[project_id]

    async def poll(self) -> None:
        """For other processes' writes: one statement for all watched projects."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if keys := list(self._watches):
                with suppress(ExpectedError):
                    (rows,) = await self._database.run(
                        "find_projects", keys=keys, fields=["revision"]
                    )
                    for project_id, (revision,) in rows:
                        self.announce(project_id, revision or 0)
