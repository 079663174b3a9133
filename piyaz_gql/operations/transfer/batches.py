"""Reads of a whole project, in batches that are bounded both in rows and in text."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import WHOLE_TASK, Columns, read_edge
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model.errors import not_found
from piyaz_gql.model.records import Edge, Event, Project, Task

BATCH_CHARACTERS = 2_000_000
_BATCH_ROWS = 250
_WHOLE_EVENT = Columns(Event)

TaskWithEdges = tuple[Task, list[Edge]]  # those that leave it, oldest first


async def tasks_with_edges(
    runner: Runner, project_id: str, numbers: Sequence[int]
) -> AsyncIterator[TaskWithEdges]:
    """`numbers` must rise. Any that no task has are passed over."""

    def decode(rows: list[Any], is_full: bool) -> tuple[list[TaskWithEdges], bool]:
        return [
            (WHOLE_TASK.read(task), sorted(map(read_edge, edges), key=lambda edge: edge.number))
            for task, edges in rows
        ], is_full

    start = 0
    while asked := list(numbers[start : start + _BATCH_ROWS]):
        batch, is_full = await read_whole(
            *(runner, "export_tasks", decode),
            project_id=project_id,
            numbers=asked,
            fields=WHOLE_TASK.stored,
            characters=BATCH_CHARACTERS,
        )
        start += asked.index(batch[-1][0].number) + 1 if is_full else len(asked)
        for entry in batch:
            yield entry


async def events(
    runner: Runner, project: Project, wanted: Columns[Event] = _WHOLE_EVENT
) -> AsyncIterator[list[Event]]:
    """Up to the project's revision, which must be settled. `wanted` must have the revision."""
    after = 0
    while after < project.revision:
        batch = await read_whole(
            *(runner, "export_events", wanted.read_all),
            project_id=project.id,
            after=after,
            until=min(after + _BATCH_ROWS, project.revision),
            fields=wanted.stored,
            characters=BATCH_CHARACTERS,
        )
        after += len(batch)
        if not batch or batch[-1].revision != after:  # it was deleted meanwhile
            raise not_found("project", project.identifier)
        yield batch
