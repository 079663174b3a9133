"""Lets tasks go when their notBefore has come. States are stored, so that takes a write."""

from contextlib import suppress

from neo4j.exceptions import DriverError, Neo4jError

from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Database
from piyaz_gql.database.statements import statement
from piyaz_gql.database.writer import Anchor, Writer
from piyaz_gql.model.access import Caller
from piyaz_gql.model.enums import EventType, Role
from piyaz_gql.model.results import Result

_THE_CLOCK = Caller("", None, Role.WRITE)
_BATCH = 500


async def release_due(database: Database, writer: Writer) -> None:
    for identifier, ids in await _due(database):
        anchor = Anchor("project", identifier, "project_id")
        await writer.write(
            _THE_CLOCK, "release", Result, {}, anchor, _release, ids, even_if_archived=True
        )


async def _due(database: Database) -> list[tuple[str, list[str]]]:
    """Like the ping, it runs every second and serves no request, so it is not counted or logged."""
    with suppress(DriverError, Neo4jError, OSError):
        async with database.session() as session:
            result = await session.run(statement("list_due_tasks"), args={"limit": _BATCH})
            return [(row[0], row[1]) async for row in result]
    return []


async def _release(write: Write) -> Result:
    for task in list(write.in_hand.values()):
        # Another process may have been first, or a person may have moved the date.
        if task.held_until is not None and task.held_until <= write.now:
            write.edit_task(task)
            task.is_due = True
            details = {"task_ref": task.ref, "field": "due"}
            write.record(EventType.TASK_UPDATED, f"The deferral of {task.ref} ran out", **details)
    return Result()
