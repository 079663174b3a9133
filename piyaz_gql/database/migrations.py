"""Brings a database up to this release's format, and plans statements ahead of their use."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence

from neo4j import AsyncManagedTransaction, AsyncSession

from piyaz_gql.database.connection import Database, Row, Transaction
from piyaz_gql.database.format import FORMAT, MIGRATIONS
from piyaz_gql.database.statements import statement, statements
from piyaz_gql.model.errors import StartupError

# By format, the steps that rewrite records after its statements have run.
Backfills = Mapping[int, Sequence[Callable[[Database], Awaitable[None]]]]


async def migrate(database: Database, backfills: Backfills) -> None:
    """Any number of processes may call this at once: one migrates while the others wait."""
    (has_nodes,) = await database.run("has_nodes")  # first, as our own first node is the store
    store = await database.run("read_format")
    if has_nodes and not store:
        raise StartupError(
            "The database at NEO4J_URI holds another program's data, and was left untouched. "
            "Name an empty one, or unset NEO4J_URI to use the embedded Neo4j."
        )
    if _format_reached(store) == FORMAT:
        return
    async with database.session() as schema, database.session() as guard:
        await _apply(schema, "store")
        await database.transact(_shut_out_older_releases)
        # Neo4j keeps schema changes out of transactions that write, so the lock has its own.
        await guard.execute_write(_migrate_under_lock, schema, database, backfills)


async def _shut_out_older_releases(tx: Transaction) -> None:
    """They would take half-migrated data for their own, so the new format is named first."""
    await tx.run("lock_store")
    if (reached := _format_reached(await tx.run("read_format"))) < FORMAT:
        await tx.run("update_store", changes={"format": FORMAT, "migrated_to": reached})


async def _migrate_under_lock(
    guard: AsyncManagedTransaction, schema: AsyncSession, database: Database, backfills: Backfills
) -> None:
    lock = Transaction(guard)
    await lock.run("lock_store")
    # After a crash a migration runs again, so each of its statements must be safe to repeat.
    for number in range(_format_reached(await lock.run("read_format")) + 1, FORMAT + 1):
        for name in (*MIGRATIONS[number], "await_indexes"):
            await _apply(schema, name)
        for backfill in backfills.get(number, ()):
            await backfill(database)
    await lock.run("update_store", changes={"migrated_to": None})


def _format_reached(store: Row) -> int:
    named, migrated_to = store or (None, None)
    if named and named > FORMAT:
        raise StartupError(
            f"This database has format {named} and this release knows formats up to {FORMAT}; "
            "upgrade piyaz-gql to open it."
        )
    return int((named or 0) if migrated_to is None else migrated_to)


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
