"""A process's copy of a project's unfinished graph, which it brings up to date by events."""

import asyncio
from collections.abc import Hashable
from typing import Any

from cachetools import LRUCache

from piyaz_gql.database.connection import Database
from piyaz_gql.database.torn import read_whole, whole
from piyaz_gql.database.writer import Writer
from piyaz_gql.model.enums import TaskState
from piyaz_gql.model.epics import start_of
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.schedule import OpenTask, Schedule

_MOST_EVENTS_TO_REPLAY = 2_000
_MOST_PAGES_KEPT = 4
_NOT_DONE = [state for state in TaskState if state != TaskState.DONE]

Pages = LRUCache[Hashable, dict[int, Task]]


class OpenGraph:
    def __init__(self) -> None:
        self.schedule = Schedule({})
        self._revision = 0
        self._pages: Pages = LRUCache(_MOST_PAGES_KEPT)
        self._updating = asyncio.Lock()

    async def update(self, database: Database, writer: Writer, project: Project) -> None:
        """To no older than `project`, which the caller has just read."""
        async with self._updating:
            if self._revision < project.revision:
                await self._read(database, await writer.settled(project))

    def pages(self, project: Project) -> Pages:
        """Room for the tasks behind the schedule's pages. Any event empties it."""
        return self._pages if self._revision == project.revision else LRUCache(1)

    async def _read(self, database: Database, project: Project) -> None:
        tasks: dict[int, OpenTask] = {}
        states, refs = _NOT_DONE, []
        if self._revision and project.revision - self._revision <= _MOST_EVENTS_TO_REPLAY:
            (refs,) = await database.run(
                "list_touched_refs",
                project_id=project.id,
                after=self._revision,
                until=project.revision,
            )
            states, tasks = [], dict(self.schedule.tasks)
            for ref in refs:
                tasks.pop(number_of(ref), None)
                tasks.pop(start_of(number_of(ref)), None)
        which = {"project_id": project.id, "states": states, "refs": refs}
        tasks |= await read_whole(database, "list_open_tasks", _open_tasks, **which)
        self._revision, self.schedule = project.revision, Schedule(tasks)
        self._pages = LRUCache(_MOST_PAGES_KEPT)


def _open_tasks(rows: list[Any]) -> dict[int, OpenTask]:
    for number, _, priority, _, prerequisites, _ in rows:
        whole((number, priority, *prerequisites))
    return {row[0]: OpenTask._make(row[1:]) for row in rows}
