"""A process's copy of a project's finished tasks, in which earlier work is found.

The process's own writes keep it up to date. It turns to the database only after another's.
"""

import asyncio
from collections import deque
from itertools import islice

from piyaz_gql.context.finished_tasks import FIELDS, Finished, FinishedTasks
from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Database
from piyaz_gql.database.rows import columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import likeness
from piyaz_gql.model.enums import FINISHED
from piyaz_gql.model.records import Project

_TASK = columns(*FIELDS)
_CUT = {"long": ("description", "execution_record"), "cap": likeness.OPENING}
_BATCH = 250
_MOST_READ_FOR_ONE = 5_000  # so that no briefing waits long for a very large project


class FinishedCopy:
    def __init__(self) -> None:
        self.tasks = FinishedTasks()
        self._stamp: int | None = None
        self._deleted: int | None = None  # how many tasks had been, when all were last listed
        self._unread: dict[int, None] = {}  # numbers; the last is read first
        self._writes: deque[Write] = deque()  # committed, and not yet followed
        self._updating = asyncio.Lock()

    def follow(self, write: Write) -> None:
        """Takes note of a write of this process, once it is committed."""
        if self._stamp is not None or self._updating.locked():
            self._writes.append(write)
            asyncio.get_running_loop().call_soon(self._apply_unless_updating)  # after the answer

    async def update(self, database: Database, project: Project) -> None:
        """To no older than `project`. Some tasks may be missing yet, but none is out of date."""
        async with self._updating:
            self._apply_writes()
            if self._stamp is None or self._stamp < project.stamp:
                await self._list_changes(database, project)
            for _ in range(_MOST_READ_FOR_ONE // _BATCH):
                if self._unread:
                    await self._read_batch(database, project)
            self._apply_writes()

    def _apply_unless_updating(self) -> None:
        if not self._updating.locked():
            self._apply_writes()

    def _apply_writes(self) -> None:
        """One that does not follow on from the copy is left to the next listing."""
        while self._writes:
            write = self._writes.popleft()
            if write.stamp_before != self._stamp:
                continue
            self._stamp = write.project.stamp
            for number, task in write.rewritten.items():
                self._forget([number], to_read=[] if task else [number])
                if task and task.status in FINISHED:
                    self.tasks.put(Finished.of(task))

    async def _list_changes(self, database: Database, project: Project) -> None:
        found = await database.run(
            "lock_for_copy",
            identifier=project.identifier,
            project_id=project.id,
            position=project.position,
            after=self._stamp,
            deleted=self._deleted,
        )
        stamp, deleted, saved, finished = found or (None, -1, [], [])
        if deleted != self._deleted:
            held = self.tasks.places.keys()
            self._forget(list(held - finished), to_read=sorted(finished - held))
        self._forget([n for n, _ in saved], to_read=[n for n, is_finished in saved if is_finished])
        self._stamp, self._deleted = stamp, deleted

    def _forget(self, numbers: list[int], to_read: list[int]) -> None:
        for number in numbers:
            self.tasks.discard(number)
        self._unread |= dict.fromkeys(to_read)

    async def _read_batch(self, database: Database, project: Project) -> None:
        numbers = list(islice(reversed(self._unread), _BATCH))
        which = {"project_id": project.id, "numbers": numbers, "fields": _TASK.stored, **_CUT}
        for task in await read_whole(database, "read_finished_tasks", _TASK.read_all, **which):
            self.tasks.put(Finished.of(task))
        for number in numbers:
            del self._unread[number]
