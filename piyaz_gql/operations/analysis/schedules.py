"""Keeps the unfinished graph of recently analysed projects, and brings it up to date by events."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from piyaz_gql.database.connection import Database
from piyaz_gql.database.torn import read_whole, whole
from piyaz_gql.database.writer import Writer
from piyaz_gql.model.enums import TaskState
from piyaz_gql.model.epics import start_of
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.schedule import OpenTask, Schedule

_MOST_TASKS = 200_000
_MOST_PROJECTS = 64
_MOST_EVENTS_TO_REPLAY = 2_000
_NOT_DONE = [state for state in TaskState if state != TaskState.DONE]


@dataclass
class _Entry:
    revision: int = 0
    schedule: Schedule = field(default_factory=lambda: Schedule({}))
    tasks_read: dict[Hashable, dict[int, Task]] = field(default_factory=dict)
    updating: asyncio.Lock = field(default_factory=asyncio.Lock)


def _open_tasks(rows: list[Any]) -> dict[int, OpenTask]:
    for number, _, priority, _, prerequisites, _ in rows:
        whole((number, priority, *prerequisites))
    return {row[0]: OpenTask._make(row[1:]) for row in rows}


class Schedules:
    def __init__(self, database: Database, writer: Writer) -> None:
        self._database = database
        self._writer = writer
        self._entries: dict[int, _Entry] = {}  # by position, least recently used first

    async def of(self, project: Project) -> Schedule:
        """Never older than `project`, which the caller has just read."""
        entry = self._entries.pop(project.position, None) or _Entry()
        self._entries[project.position] = entry
        async with entry.updating:
            if entry.revision < project.revision:
                await self._update(entry, await self._writer.settled(project))
                self._evict()
        return entry.schedule

    def tasks_read(self, project: Project) -> dict[Hashable, dict[int, Task]]:
        """Room for the tasks behind a schedule's pages. Any event empties it."""
        entry = self._entries.get(project.position)
        return entry.tasks_read if entry and entry.revision == project.revision else {}

    async def _update(self, entry: _Entry, project: Project) -> None:
        tasks: dict[int, OpenTask] = {}
        states, refs = _NOT_DONE, []
        if entry.revision and project.revision - entry.revision <= _MOST_EVENTS_TO_REPLAY:
            (refs,) = await self._database.run(
                "list_touched_refs",
                project_id=project.id,
                after=entry.revision,
                until=project.revision,
            )
            states, tasks = [], dict(entry.schedule.tasks)
            for ref in refs:
                tasks.pop(number_of(ref), None)
                tasks.pop(start_of(number_of(ref)), None)
        which = {"project_id": project.id, "states": states, "refs": refs}
        tasks |= await read_whole(self._database, "list_open_tasks", _open_tasks, **which)
        entry.revision, entry.schedule, entry.tasks_read = project.revision, Schedule(tasks), {}

    def _evict(self) -> None:
        while len(self._entries) > _MOST_PROJECTS or (
            sum(len(entry.schedule.tasks) for entry in self._entries.values()) > _MOST_TASKS
        ):
            del self._entries[next(iter(self._entries))]
