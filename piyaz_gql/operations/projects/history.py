"""Events: of a project, of a task, those that alter a task's context, and as they happen.

`fields` names the fields of Event that the caller will read, since one event can hold a megabyte.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache, partial
from typing import Any

from piyaz_gql.database import deadline
from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import Columns, field_names
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check_range
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Unavailable, not_found, refusal
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Event, Project, Task
from piyaz_gql.operations.projects.context_sources import WHAT_MATTERS, read_sources
from piyaz_gql.operations.projects.projects import find_projects, get_project
from piyaz_gql.operations.services import Call

Fields = tuple[str, ...]

EVENT_FIELDS = field_names(Event)
_NEWEST = 2**62
_LIVE_BATCH = 25
_LOOK_UP_EVERY_SECONDS = 2  # to notice a revoked token or a deleted project


@lru_cache(maxsize=128)
def _columns(fields: Fields) -> Columns[Event]:
    return Columns(Event, ("revision", *fields))


async def events_between(
    runner: Runner, project_id: str, after: int, until: int, fields: Fields = EVENT_FIELDS
) -> list[Event]:
    wanted = _columns(fields)
    span = {"project_id": project_id, "after": after, "until": until}
    return await read_whole(
        runner, "list_project_events", wanted.read_all, **span, fields=wanted.stored
    )


async def of_project(
    call: Call, project: Project, window: Window, fields: Fields = EVENT_FIELDS
) -> Page[Event]:
    until = min(project.revision, window.start("history", _NEWEST) - 1)
    events = await events_between(call.database, project.id, until - window.fetch, until, fields)
    return window.page("history", events[::-1], _revision, project.revision)


async def of_tasks(
    call: Call, tasks: Sequence[Task], window: Window, fields: Fields = EVENT_FIELDS
) -> list[Page[Event]]:
    return await read_whole(
        call.database,
        "list_task_events",
        partial(_pages, window, "history", fields),
        tasks=[{"project_id": task.project_id, "ref": task.ref} for task in tasks],
        before=window.start("history", _NEWEST),
        limit=window.fetch,
        fields=_columns(fields).stored,
    )


async def context_changes(
    call: Call,
    tasks: Sequence[Task],
    since: int | None,
    window: Window,
    fields: Fields = EVENT_FIELDS,
) -> list[Page[Event]]:
    if since is not None:
        check_range("since_revision", since, 0, limits.LARGEST_INT)
    asked = [(task, task.seen_revision if since is None else since) for task in tasks]
    return await changes_since(call, asked, window, fields)


async def changes_since(
    call: Call, asked: Sequence[tuple[Task, int]], window: Window, fields: Fields, cap: int = 0
) -> list[Page[Event]]:
    return await read_changes(call.database, asked, window, fields, cap)


async def read_changes(
    runner: Runner, asked: Sequence[tuple[Task, int]], window: Window, fields: Fields, cap: int = 0
) -> list[Page[Event]]:
    """For each task, since its own revision. A `cap` cuts the events' texts to that length."""
    return await read_whole(
        runner,
        "list_context_changes",
        partial(_pages, window, "changes", fields),
        after=window.start("changes"),
        tasks=await read_sources(runner, asked),
        limit=window.fetch,
        fields=_columns(fields).stored,
        long=["before", "after"] if cap else [],
        cap=cap,
        **WHAT_MATTERS,
    )


def _pages(window: Window, order: str, fields: Fields, rows: list[Any]) -> list[Page[Event]]:
    read = _columns(fields).read_all
    return [window.page(order, read(events), _revision, total) for total, events in rows]


def _revision(event: Event) -> int:
    return event.revision


async def follow(
    call: Call, project_key: str, after: int | None, fields: Fields = EVENT_FIELDS
) -> AsyncIterator[Event]:
    """Reads the next batch only when the last has been sent, so a slow reader costs no memory."""
    project = await get_project(call, project_key)
    if after is not None and not 0 <= after <= project.revision:
        message = f"There is no revision {after}; the project is at {project.revision}."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["after_revision"])
    seen = project.revision if after is None else after
    while True:
        try:
            events = await _next_events(call, project, seen, fields)
        except Unavailable:
            events = []  # nothing is lost by waiting for the database
            await asyncio.sleep(1)
        for event in events:
            seen = event.revision
            yield event


async def _next_events(call: Call, project: Project, seen: int, fields: Fields) -> list[Event]:
    with deadline.lifted():
        services = call.services
        await services.keyring.confirm(call.caller)
        events = await events_between(call.database, project.id, seen, seen + _LIVE_BATCH, fields)
        # A commit shows piecemeal: stop at a gap, which the next read will find filled.
        unbroken = [e for place, e in enumerate(events, seen + 1) if e.revision == place]
        if not unbroken:
            if await services.revisions.wait_past(project.id, seen, _LOOK_UP_EVERY_SECONDS):
                await asyncio.sleep(0.002)
            else:
                (current,) = await find_projects(call, [project.id])
                if current is None or current.position != project.position:
                    raise not_found("project", project.identifier)
        return unbroken
