"""Calls that their clients have given up, which must not go on to take a task.

The word comes in a request of its own, perhaps to another process, so it is stored as well.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from piyaz_gql.model.enums import Role
from piyaz_gql.operations.services import Call

_KEPT = 500


@dataclass(eq=False)
class _Running:
    key: str
    call: Call
    started_at: int
    is_cancelled: bool = False
    has_waited: bool = False

    async def is_abandoned(self) -> bool:
        """Asked again and again while a claim waits, so it leaves the database alone."""
        self.has_waited = True
        return self.is_cancelled or await self.call.is_abandoned()

    async def was_cancelled(self) -> bool:
        if self.is_cancelled or not self.has_waited:
            return self.is_cancelled
        args = {"key": self.key, "since": self.started_at}
        (found,) = await self.call.database.run("find_cancellation", **args)
        return bool(found)


class Cancellations:
    def __init__(self) -> None:
        self._running: set[_Running] = set()

    @contextmanager
    def watching(self, call: Call, key: str) -> Iterator[Call]:
        """The same call, which `cancel` can now reach by its key."""
        running = _Running(key, call, call.database.now())
        self._running.add(running)
        try:
            yield replace(
                call, is_abandoned=running.is_abandoned, was_cancelled=running.was_cancelled
            )
        finally:
            self._running.remove(running)

    async def cancel(self, call: Call, key: str) -> None:
        here = [running for running in self._running if running.key == key]
        for running in here:
            running.is_cancelled = True
        if not here and call.caller.may(Role.WRITE):
            await call.database.transact(
                lambda tx: tx.run("store_cancellation", key=key, kept=_KEPT)
            )
