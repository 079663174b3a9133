"""Part of the upgrade to format 3: works out what the first release did not keep of an import.

Importing again needs to know what the source last said of each task. A task that has never been
edited still says that itself, and history tells which of its edges were changed here.
"""

import re
from functools import partial

from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.rows import PROJECT, Columns
from piyaz_gql.formats.difference import assumed
from piyaz_gql.formats.last_import import LastImport, edge_key
from piyaz_gql.model import limits
from piyaz_gql.model.enums import EdgeType, EventType
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Edge, Event, Project, Task
from piyaz_gql.operations.transfer import batches, matching

_OUTLINE = Columns(Event, ("revision", "type", "task_ref", "target_task_ref"))
_OPENING = Columns(Event, ("revision", "type", "summary"))
_TASKS_IMPORTED = re.compile(r"Imported (\d{1,6}) tasks")


async def upgrade_every_project(database: Database) -> None:
    asked = {"visible": None, "after": 0, "limit": limits.LARGEST_INT, "fields": PROJECT.stored}
    _, rows = await database.run("list_projects", **asked)
    for project in PROJECT.read_all(rows):
        await upgrade_project(database, project)


async def upgrade_project(database: Database, project: Project) -> None:
    """It may still be hidden. A task that has been done is passed over."""
    if not (numbers := await _tasks_to_upgrade(database, project)):
        return
    changed_targets: dict[int, set[int]] = {}  # by source
    async for events in batches.events(database, project, _OUTLINE):
        for event in events:
            if event.type.startswith("EDGE") and event.task_ref and event.target_task_ref:
                targets = changed_targets.setdefault(number_of(event.task_ref), set())
                targets.add(number_of(event.target_task_ref))
    for start in range(0, len(numbers), limits.PAGE):
        some = batches.tasks_with_edges(database, project.id, numbers[start : start + limits.PAGE])
        remembered = {
            task.id: str(_assumed(task, edges, changed_targets.get(task.number, set())))
            async for task, edges in some
        }
        await database.transact(partial(_store, remembered, project.stamp))


async def _tasks_to_upgrade(database: Database, project: Project) -> list[int]:
    first, *_ = await anext(batches.events(database, project, _OPENING))
    count = _TASKS_IMPORTED.match(first.summary)
    if first.type != EventType.PROJECT_IMPORTED or not count:
        return []
    index = await matching.index_project(database, project)
    imported = (number for number in index.numbers.values() if number <= int(count[1]))
    return sorted(number for number in imported if not index.is_imported(number))


def _assumed(task: Task, edges: list[Edge], changed_targets: set[int]) -> LastImport:
    untouched = [edge for edge in edges if number_of(edge.target_ref) not in changed_targets]
    remembered = assumed(task, untouched, is_unchanged=task.version == 1)
    # Whatever is missing towards those tasks was taken away here, and must not come back.
    possible = {edge_key(kind, target) for target in changed_targets for kind in EdgeType}
    remembered.edges |= possible - {
        edge_key(it.edge_type, number_of(it.target_ref)) for it in edges
    }
    return remembered


async def _store(remembered: dict[str, str], stamp: int, tx: Transaction) -> None:
    updates = [{"id": key, "changes": {"imported": text}} for key, text in remembered.items()]
    await tx.run("store_batch", updates=updates, stamp=stamp)
