"""One consistent snapshot of a project, taken while others write.

Neo4j has no snapshot reads. So the tasks are copied without the lock, and the lock is then taken
only to copy again what the events since the start have touched.
"""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import WHOLE_TASK, read_edge
from piyaz_gql.database.torn import rereads
from piyaz_gql.formats import archive
from piyaz_gql.model.errors import not_found
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Project
from piyaz_gql.operations.projects.history import events_between
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.services import Call

_BATCH = 250


@asynccontextmanager
async def snapshot(call: Call, key: str) -> AsyncIterator[tuple[Project, AsyncIterator[bytes]]]:
    start = await call.writer.settled(await get_project(call, key))
    # With no name, SQLite keeps this in a temporary file that it removes by itself.
    with closing(sqlite3.connect("")) as spool:
        copy = _Copy(spool, start)
        for first in range(1, start.last_task_number + 1, _BATCH):
            await copy.read(call.database, numbers=list(range(first, first + _BATCH)))
        # Catching up once without the lock leaves little to do under it.
        await copy.catch_up(call.database, await call.writer.settled(start))
        project = await call.writer.read_locked(start, copy.catch_up)
        yield project, _lines(call, project, spool)


class _Copy:
    def __init__(self, spool: sqlite3.Connection, project: Project) -> None:
        spool.execute("CREATE TABLE copy (number INTEGER PRIMARY KEY, task BLOB, edges BLOB)")
        self._spool = spool
        self._project = project

    @rereads
    async def read(self, runner: Runner, **which: Any) -> None:
        (rows,) = await runner.run(
            "export_tasks", project_id=self._project.id, fields=WHOLE_TASK.stored, **which
        )
        for row, edge_rows in rows:
            task = WHOLE_TASK.read(row)
            edges = sorted((read_edge(edge) for edge in edge_rows), key=lambda edge: edge.number)
            lines = (task.number, archive.record_lines([task]), archive.record_lines(edges))
            self._spool.execute("REPLACE INTO copy VALUES (?, ?, ?)", lines)

    async def catch_up(self, runner: Runner, project: Project) -> Project:
        since = self._project.revision
        if project.revision > since:
            (refs,) = await runner.run(
                "list_touched_refs", project_id=project.id, after=since, until=project.revision
            )
            numbers = [(number_of(ref),) for ref in refs]
            self._spool.executemany("DELETE FROM copy WHERE number = ?", numbers)
            for start in range(0, len(refs), _BATCH):
                await self.read(runner, refs=refs[start : start + _BATCH])
            await self.read(runner, disturbed_after=since)
        self._project = project
        return project


async def _lines(call: Call, project: Project, spool: sqlite3.Connection) -> AsyncIterator[bytes]:
    yield archive.header_line() + archive.record_lines([project])
    for query in (
        "SELECT task FROM copy ORDER BY number",
        "SELECT edges FROM copy ORDER BY number",
    ):
        rows = spool.execute(query)
        while batch := rows.fetchmany(_BATCH):
            yield b"".join(lines for (lines,) in batch)
    for after in range(0, project.revision, _BATCH):
        until = min(after + _BATCH, project.revision)
        events = await events_between(call.database, project.id, after, until)
        if len(events) < until - after:  # deleted meanwhile: end without the end line
            raise not_found("project", project.identifier)
        yield archive.record_lines(events)
    yield archive.end_line(project)
