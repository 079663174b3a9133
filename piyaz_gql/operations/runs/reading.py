"""Finds, lists and follows runs, and reads their texts."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Any

from piyaz_gql.database import deadline
from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.connection import Runner as Statements
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model.enums import Role
from piyaz_gql.model.errors import Unavailable, not_found
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Project
from piyaz_gql.model.runs import Run, RunTexts, shown_log
from piyaz_gql.operations.projects.projects import find_projects, get_project
from piyaz_gql.operations.runs import stored
from piyaz_gql.operations.runs.ledger import Ledger
from piyaz_gql.operations.runs.stored import RUN
from piyaz_gql.operations.services import Call

_ORDER = "runs"
_NO_END = 2**62
_POLL_SECONDS = 0.5
_POLLS_BETWEEN_LOOKUPS = 6  # of the project, which may have been deleted
_LIVE_BATCH = 100


async def find_run(call: Call, key: str) -> Run | None:
    found = await stored.list_runs(call.database, "find_runs", ids=[lookup_key(key)])
    return next((run for run in found if call.caller.sees(run.project_id)), None)


async def running_runs(statements: Statements, project_id: str, window: Window) -> Page[Run]:
    before = window.start(_ORDER, _NO_END)
    found = await stored.list_runs(statements, "list_running_runs", project_id=project_id)
    return _page(window, [run for run in found if run.number < before], len(found))


async def runs_of_project(statements: Statements, project_id: str, window: Window) -> Page[Run]:
    return await read_whole(
        statements,
        "list_project_runs",
        lambda rows, total: _page(window, RUN.read_all(rows), total),
        project_id=project_id,
        before=window.start(_ORDER, _NO_END),
        limit=window.fetch,
        fields=RUN.stored,
    )


async def runs_of_tasks(
    statements: Statements, project_id: str, refs: Sequence[str], window: Window
) -> list[Page[Run]]:
    def decode(tasks: list[Any]) -> list[Page[Run]]:
        return [
            _page(window, RUN.read_all(rows), stored.read_task_runs(value).totals.runs)
            for rows, value in tasks
        ]

    return await read_whole(
        *(statements, "list_task_runs", decode),
        project_id=project_id,
        refs=refs,
        before=window.start(_ORDER, _NO_END),
        limit=window.fetch,
        fields=RUN.stored,
    )


def _page(window: Window, runs: list[Run], total: int) -> Page[Run]:
    return window.page(_ORDER, runs, lambda run: run.number, total)


async def logs_of(call: Call, runs: Sequence[Run], after: int) -> list[str | None]:
    call.caller.require(Role.WRITE)  # a log can hold secrets
    found = await stored.texts_of(call.database, [run.id for run in runs], ["log"])
    stored_logs = (found.get(run.id, (RunTexts(), 0)) for run in runs)
    return [
        None if texts.log is None else shown_log(run, texts.log, end, after)
        for run, (texts, end) in zip(runs, stored_logs, strict=True)
    ]


async def texts_of(call: Call, runs: Sequence[Run], name: str) -> list[object]:
    """The diff of each, or its changes."""
    found = await stored.texts_of(call.database, [run.id for run in runs], [name])
    return [getattr(found[run.id][0], name) if run.id in found else None for run in runs]


async def settled_sequence(database: Database, project_id: str) -> int:
    """One up to which every change can now be read, though Neo4j shows a commit piecemeal."""

    async def under_lock(tx: Transaction) -> int:
        ledger = await Ledger.lock(tx, project_id)
        if not ledger.is_visible:
            raise not_found("project", project_id)
        return ledger.counters.sequence

    return await database.transact(under_lock)


async def changed_runs(
    statements: Statements, project_id: str, after: int, until: int, at_once: int
) -> AsyncIterator[list[Run]]:
    """Those whose last change is between two settled places. One that changes again moves on."""
    while after < until:
        found = await stored.list_runs(
            statements, "list_changed_runs", project_id=project_id, after=after, limit=at_once
        )
        if batch := [run for run in found if run.sequence <= until]:
            after = max(run.sequence for run in batch)
            yield batch
        else:
            return


async def follow(call: Call, project_key: str) -> AsyncIterator[Run]:
    """Reads more only when the last has been sent, so a slow reader just skips states."""
    project, database = await get_project(call, project_key), call.database
    seen = await settled_sequence(database, project.id)
    running = await stored.list_runs(database, "list_running_runs", project_id=project.id)
    for run in reversed(running):
        yield run
    while True:
        with suppress(Unavailable):  # nothing is lost by waiting for the database
            for run in await _next_changes(call, project, seen):
                seen = max(seen, run.sequence)
                yield run
            continue
        await asyncio.sleep(1)


async def _next_changes(call: Call, project: Project, seen: int) -> list[Run]:
    """Waits a few seconds for some. Polling is what notices other processes' writes."""
    with deadline.lifted():
        for _ in range(_POLLS_BETWEEN_LOOKUPS):
            await call.services.keyring.confirm(call.caller)
            if (await stored.counters_of(call.database, project.id)).sequence > seen:
                until = await settled_sequence(call.database, project.id)
                changed = changed_runs(call.database, project.id, seen, until, _LIVE_BATCH)
                if batch := await anext(changed, None):
                    return batch
            await asyncio.sleep(_POLL_SECONDS)
        (current,) = await find_projects(call, [project.id])
        if current is None or current.position != project.position:
            raise not_found("project", project.identifier)
        return []
