"""Events: of a project, of a task, those that alter a task's context, and as they happen."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from piyaz_gql.database import deadline
from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import read_event
from piyaz_gql.database.torn import rereads
from piyaz_gql.model import edits
from piyaz_gql.model.checks import check_range
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Unavailable, not_found, refusal
from piyaz_gql.model.links import PULL_REQUEST_PATH
from piyaz_gql.model.names import ref_of
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Event, Project, Task
from piyaz_gql.operations.analysis import steps
from piyaz_gql.operations.projects.projects import find_projects, get_project
from piyaz_gql.operations.services import Call

_NEWEST = 2**62
_OWN_FIELDS = sorted(edits.SPEC_FIELDS | edits.DECISION_FIELDS)
_UPSTREAM_FIELDS = sorted(edits.RECORD_FIELDS | edits.DECISION_FIELDS | {"status", "prUrl"})
_LIVE_BATCH = 25  # one event can hold a megabyte
_LOOK_UP_EVERY_SECONDS = 2  # to notice a revoked token or a deleted project


@rereads
async def events_between(runner: Runner, project_id: str, after: int, until: int) -> list[Event]:
    (rows,) = await runner.run(
        "list_project_events", project_id=project_id, after=after, until=until
    )
    return [read_event(row) for row in rows]


async def of_project(call: Call, project: Project, window: Window) -> Page[Event]:
    until = min(project.revision, window.start("history", _NEWEST) - 1)
    events = await events_between(call.database, project.id, until - window.fetch, until)
    return window.page("history", events[::-1], _revision, project.revision)


@rereads
async def of_tasks(call: Call, tasks: Sequence[Task], window: Window) -> list[Page[Event]]:
    (rows,) = await call.database.run(
        "list_task_events",
        tasks=[{"project_id": task.project_id, "ref": task.ref} for task in tasks],
        before=window.start("history", _NEWEST),
        limit=window.fetch,
    )
    return _pages(window, "history", rows)


@rereads
async def context_changes(
    call: Call, tasks: Sequence[Task], since: int | None, window: Window
) -> list[Page[Event]]:
    if since is not None:
        check_range("since_revision", since, 0, 2**31 - 1)
    first = await steps.step(call.database, "upstream", (task.id for task in tasks))
    at_hop_1 = {other.id for others in first.values() for other in steps.onward(others)}
    second = await steps.step(call.database, "upstream", at_hop_1)

    def two_hops(task: Task) -> dict[str, object]:
        identifier = task.ref.partition("-")[0]
        far = [other for near in steps.onward(first[task.id]) for other in second[near.id]]
        inner = {*first[task.id], *(set(far) - set(steps.onward(far)))}
        return {
            "project_id": task.project_id,
            "ref": task.ref,
            "since": task.seen_revision if since is None else since,
            "inner": [task.ref, *(ref_of(identifier, other.number) for other in inner)],
            "walk": list({ref_of(identifier, other.number) for other in (*inner, *far)}),
        }

    (rows,) = await call.database.run(
        "list_context_changes",
        tasks=[two_hops(task) for task in tasks],
        own_fields=_OWN_FIELDS,
        upstream_fields=_UPSTREAM_FIELDS,
        pull_request=f"[^?#]*{PULL_REQUEST_PATH}.*",
        after=window.start("changes"),
        limit=window.fetch,
    )
    return _pages(window, "changes", rows)


def _pages(window: Window, order: str, rows: list[Any]) -> list[Page[Event]]:
    return [
        window.page(order, [read_event(event) for event in events], _revision, total)
        for total, events in rows
    ]


def _revision(event: Event) -> int:
    return event.revision


async def follow(call: Call, project_key: str, after: int | None) -> AsyncIterator[Event]:
    """Reads the next batch only when the last has been sent, so a slow reader costs no memory."""
    project = await get_project(call, project_key)
    if after is not None and not 0 <= after <= project.revision:
        message = f"There is no revision {after}; the project is at {project.revision}."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["after_revision"])
    seen = project.revision if after is None else after
    while True:
        try:
            events = await _next_events(call, project, seen)
        except Unavailable:
            events = []  # nothing is lost by waiting for the database
            await asyncio.sleep(1)
        for event in events:
            seen = event.revision
            yield event


async def _next_events(call: Call, project: Project, seen: int) -> list[Event]:
    with deadline.lifted():
        services = call.services
        await services.keyring.confirm(call.caller)
        events = await events_between(call.database, project.id, seen, seen + _LIVE_BATCH)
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
