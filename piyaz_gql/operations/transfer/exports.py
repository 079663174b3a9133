"""One consistent snapshot of a project, taken while others write.

Neo4j has no snapshot reads. So tasks and runs are copied without their locks, which are then
taken only to copy again those that were saved since the start.
"""

import sqlite3
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, closing
from typing import NamedTuple

from piyaz_gql.database.connection import Runner, Transaction
from piyaz_gql.database.rows import WHOLE_PROJECT
from piyaz_gql.formats import archive
from piyaz_gql.model.enums import Role
from piyaz_gql.model.errors import Unavailable
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Project
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.runs.reading import settled_sequence
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.transfer import batches
from piyaz_gql.operations.transfer.run_copy import RunCopy

_CHUNK_BYTES = 2**20
_OTHER_LINES = 3  # the header, the project and the end


class Snapshot(NamedTuple):
    project: Project
    line_count: int
    has_logs: bool  # they can hold secrets, so they need the write role here too
    chunks: AsyncIterator[bytes]


@asynccontextmanager
async def snapshot(call: Call, key: str) -> AsyncIterator[Snapshot]:
    database, has_logs = call.database, call.caller.may(Role.WRITE)
    while True:
        start = await call.writer.settled(await get_project(call, key))
        # With no name, SQLite keeps this in a temporary file that it removes by itself.
        with closing(sqlite3.connect("")) as spool:
            copy = _Copy(spool, start, runs := RunCopy(spool, start.id, has_logs))
            await runs.read(database)
            await copy.read(database, range(1, start.last_task_number + 1))
            # Catching up once without the locks leaves little to do under them.
            await runs.catch_up(database, await settled_sequence(database, start.id))
            await copy.catch_up(database, await call.writer.settled(start))
            project = await call.writer.read_locked(start, copy.finish)
            if not await _is_redacted_since(call, start):
                counts = archive.line_counts(project, runs.count, len(runs.runners))
                chunks = _in_chunks(call, project, _lines(call, project, copy, runs, counts))
                yield Snapshot(project, _OTHER_LINES + sum(counts.values()), has_logs, chunks)
                return


class _Copy:
    def __init__(self, spool: sqlite3.Connection, project: Project, runs: RunCopy) -> None:
        spool.execute("CREATE TABLE copy (number INTEGER PRIMARY KEY, task BLOB, edges BLOB)")
        self._spool = spool
        self._project = project
        self._runs = runs

    async def read(self, runner: Runner, numbers: Sequence[int]) -> None:
        async for task, edges in batches.tasks_with_edges(runner, self._project.id, numbers):
            lines = (task.number, archive.record_lines([task]), archive.record_lines(edges))
            self._spool.execute("REPLACE INTO copy VALUES (?, ?, ?)", lines)

    async def catch_up(self, runner: Runner, project: Project) -> None:
        since = self._project
        if (project.stamp, project.revision) != (since.stamp, since.revision):
            (stamped,) = await runner.run(
                "list_stamped_tasks", project_id=project.id, after=since.stamp
            )
            # A deleted task has no stamp, and only its event tells of it.
            (refs,) = await runner.run(
                "list_touched_refs",
                project_id=project.id,
                after=since.revision,
                until=project.revision,
            )
            numbers = sorted({*stamped, *map(number_of, refs)})
            self._spool.executemany("DELETE FROM copy WHERE number = ?", zip(numbers))
            await self.read(runner, numbers)
        self._project = project

    async def finish(self, runner: Transaction, project: Project) -> Project:
        """Under the lock. Returns the project with its rules."""
        await self.catch_up(runner, project)
        await self._runs.finish(runner, tasks="SELECT number FROM copy")
        (rows,) = await runner.run("find_projects", keys=[project.id], fields=WHOLE_PROJECT.stored)
        return WHOLE_PROJECT.read(rows[0][1])

    def lines(self) -> Iterator[bytes]:
        for column in ("task", "edges"):
            for (lines,) in self._spool.execute(f"SELECT {column} FROM copy ORDER BY number"):
                yield lines


async def _lines(
    call: Call, project: Project, copy: _Copy, runs: RunCopy, counts: dict[str, int]
) -> AsyncIterator[bytes]:
    yield archive.header_line() + archive.record_lines([project])
    for lines in copy.lines():
        yield lines
    async for events in batches.events(call.database, project):
        yield archive.record_lines(events)
    for line in runs.lines():
        yield line
    yield archive.end_line(counts)


async def _in_chunks(
    call: Call, project: Project, lines: AsyncIterator[bytes]
) -> AsyncIterator[bytes]:
    """What has been sent cannot be taken back, so a redaction cuts the export off."""

    async def unless_redacted(chunk: bytes) -> bytes:
        if await _is_redacted_since(call, project):
            raise Unavailable(f"{project.identifier} was redacted during its export; try again.")
        return chunk

    unsent = bytearray()
    async for more in lines:
        if len(unsent) >= _CHUNK_BYTES:
            yield await unless_redacted(bytes(unsent))
            unsent.clear()
        unsent += more
    yield await unless_redacted(bytes(unsent))


async def _is_redacted_since(call: Call, project: Project) -> bool:
    (redacted,) = await call.database.run(
        "is_redacted_since", project_id=project.id, after=project.revision
    )
    return bool(redacted)
