"""Brings a database up to this release's format, and plans statements ahead of their use."""

from collections.abc import Iterable
from itertools import groupby

from neo4j import AsyncManagedTransaction, AsyncSession

from piyaz_gql.database.backfill import upgrade_tasks
from piyaz_gql.database.connection import Database, Row, Transaction
from piyaz_gql.database.statements import migration_names, statement, statements
from piyaz_gql.model.errors import StartupError

_MIGRATIONS = {int(n): list(names) for n, names in groupby(migration_names(), lambda s: s[:4])}
_BACKFILLS = {2: upgrade_tasks}
FORMAT = max(_MIGRATIONS)


async def migrate(database: Database) -> None:
    """Any number of processes may call this at once: one migrates while the others wait."""
    if _format_in(await database.run("read_format")) == FORMAT:
        return
    async with database.session() as schema, database.session() as guard:
        await _apply(schema, "store")
        # Neo4j keeps schema changes out of transactions that write, so the lock has its own.
        await guard.execute_write(_migrate_under_lock, schema, database)


async def _migrate_under_lock(
    guard: AsyncManagedTransaction, schema: AsyncSession, database: Database
) -> None:
    lock = Transaction(guard)
    # After a crash a migration runs again, so each of its statements must be safe to repeat.
    for number in range(_format_in(await lock.run("lock_store")) + 1, FORMAT + 1):
        for name in (*_MIGRATIONS[number], "await_indexes"):
            await _apply(schema, name)
        if number in _BACKFILLS:
            await _BACKFILLS[number](database)
    await lock.run("update_store", changes={"format": FORMAT})


def _format_in(row: Row) -> int:
    found: int = (row[0] or 0) if row else 0
    if found > FORMAT:
        raise StartupError(
            f"This database has format {found} and this release knows formats up to {FORMAT}; "
            "upgrade piyaz-gql to open it."
        )
    return found


async def _apply(session: AsyncSession, name: str) -> None:
    async def run(transaction: AsyncManagedTransaction, text: str) -> None:
        await (await transaction.run(text)).consume()

    for text in statements(name):
        await session.execute_write(run, text)


async def plan_ahead(database: Database, names: Iterable[str]) -> None:
    """A statement's first run would otherwise spend up to seconds being planned."""
    for name in names:
        async with database.session() as session:
            await (await session.run("EXPLAIN " + statement(name), args={})).consume()
