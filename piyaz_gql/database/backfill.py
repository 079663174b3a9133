"""The part of a migration that rewrites tasks, in batches that each commit by themselves."""

from functools import partial
from typing import Any

from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.rows import WHOLE_TASK, derived_properties, properties
from piyaz_gql.model.first_format import upgrade_task

_BATCH_TASKS = 250
_BATCH_CHARACTERS = 2_000_000


async def upgrade_tasks(database: Database) -> None:
    """To format 2. A task that has been done is passed over, so a second run goes on from there."""
    after: str | None = ""
    while after is not None:
        after = await database.transact(partial(_upgrade_batch, after=after))


async def _upgrade_batch(tx: Transaction, after: str) -> str | None:
    (rows,) = await tx.run(
        "list_first_format_tasks", after=after, limit=_BATCH_TASKS, characters=_BATCH_CHARACTERS
    )
    await tx.run("store_batch", updates=[{"id": r["id"], "changes": _changes(r)} for r in rows])
    return rows[-1]["id"] if rows else None


def _changes(old: dict[str, Any]) -> dict[str, Any]:
    task = WHOLE_TASK.read_map(old | upgrade_task(old))
    new = properties(task, WHOLE_TASK.names) | derived_properties(task)
    return {name: value for name, value in new.items() if old.get(name) != value}
