"""Hidden projects. One is too large for a transaction, so it is filled or purged in batches
while nobody can see it, and appears or disappears in a single small write."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from piyaz_gql.database.connection import Database, Row, Transaction
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal
from piyaz_gql.model.names import new_id

Result = TypeVar("Result")

_ABANDONED_AFTER_MS = 120_000  # longer than any one batch may take


class HiddenProject:
    def __init__(self, database: Database, project_id: str) -> None:
        self._database = database
        self._id = project_id
        self._owner = new_id()

    async def take(self, idle_since: int | None = None) -> bool:
        """False if the project is visible, or was worked on after `idle_since`."""
        row = await self._database.transact(
            lambda tx: tx.run("take_space", id=self._id, owner=self._owner, idle_since=idle_since)
        )
        return bool(row)

    async def transact(self, work: Callable[[Transaction], Awaitable[Result]]) -> Result:
        async def while_held(tx: Transaction) -> Result:
            if not await tx.run("hold_space", id=self._id, owner=self._owner):
                message = "Another import of the same project has taken over from this one."
                raise refusal(ErrorCode.IDENTIFIER_TAKEN, message)
            return await work(tx)

        return await self._database.transact(while_held)

    async def run(self, name: str, /, **args: Any) -> Row:
        return await self.transact(lambda tx: tx.run(name, **args))

    async def empty(self) -> None:
        while (await self.run("purge_space", id=self._id))[0]:
            pass

    async def discard(self) -> None:
        try:
            await self.empty()
            await self.run("delete_space", id=self._id)
        except Refusal:
            pass  # it has a new owner, or is visible after all


async def sweep(database: Database) -> None:
    """Purges deleted projects, imports that died, and idempotency keys past their time."""
    idle_since = database.now() - _ABANDONED_AFTER_MS
    (ids,) = await database.run("find_idle_spaces", idle_since=idle_since)
    for project_id in ids:
        space = HiddenProject(database, project_id)
        if await space.take(idle_since):
            await space.discard()
    while (await database.transact(lambda tx: tx.run("delete_expired_receipts")))[0]:
        pass
