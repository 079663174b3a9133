"""The parts of migrations that rewrite tasks, in batches that each commit by themselves."""

from functools import partial
from typing import Any

from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.rows import WHOLE_TASK, Columns, derived_properties, properties
from piyaz_gql.database.terms import search_properties
from piyaz_gql.model import first_format, second_format
from piyaz_gql.model.records import Event, Task

_BATCH = {"limit": 250, "characters": 2_000_000}
_NO_LONGER_STORED = {"likeness": None}
_EVENT = Columns(Event, second_format.EVENT_PARTS)


async def upgrade_tasks(database: Database) -> None:
    """To format 2. A task that has been done is passed over, so a second run goes on from there."""

    async def upgrade_batch(tx: Transaction, after: str) -> str | None:
        (rows,) = await tx.run("list_first_format_tasks", after=after, **_BATCH)
        tasks = [WHOLE_TASK.read_map(old | first_format.upgrade_task(old)) for old in rows]
        await _store(tx, tasks, rows)
        return tasks[-1].id if tasks else None

    after: str | None = ""
    while after is not None:
        after = await database.transact(partial(upgrade_batch, after=after))


async def upgrade_projects(database: Database) -> None:
    """To format 3. A second run reads every task again, and writes only those not yet done."""
    (ids,) = await database.run("list_project_ids")
    for project_id in ids:
        await upgrade_project(database, project_id)


async def upgrade_project(database: Database, project_id: str) -> None:
    """Gives its tasks what their history tells, and works out their words and sort keys again."""

    async def upgrade_batch(tx: Transaction, after: int) -> int | None:
        (rows,) = await tx.run(
            "list_second_format_tasks",
            project_id=project_id,
            after=after,
            telling_fields=list(second_format.TELLING_FIELDS),
            event_fields=_EVENT.stored,
            **_BATCH,
        )
        tasks = [WHOLE_TASK.read_map(old) for old, _ in rows]
        for task, (_, events) in zip(tasks, rows, strict=True):
            second_format.upgrade_task(task, _EVENT.read_all(events))
        await _store(tx, tasks, [old for old, _ in rows])
        return tasks[-1].number if tasks else None

    after: int | None = 0
    while after is not None:
        after = await database.transact(partial(upgrade_batch, after=after))


async def _store(tx: Transaction, tasks: list[Task], stored: list[dict[str, Any]]) -> None:
    updates = []
    for task, old in zip(tasks, stored, strict=True):
        new = properties(task, WHOLE_TASK.names) | derived_properties(task)
        new |= search_properties(task) | _NO_LONGER_STORED
        if changes := {name: value for name, value in new.items() if old.get(name) != value}:
            updates.append({"id": task.id, "changes": changes | {"stamp": old.get("stamp")}})
    await tx.run("store_batch", updates=updates)
