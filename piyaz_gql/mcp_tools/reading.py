"""The tools that only read."""

from collections.abc import Awaitable
from functools import partial
from typing import Literal, Required, TypeVar

from typing_extensions import TypedDict

from piyaz_gql.mcp_tools import text
from piyaz_gql.mcp_tools.text import TASK_FIELDS, listing, short, task_line
from piyaz_gql.mcp_tools.tool import Tool, need
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ContextDepth, PathMeasure, TaskState
from piyaz_gql.model.errors import not_found
from piyaz_gql.model.inputs import TaskFilter
from piyaz_gql.model.names import listed
from piyaz_gql.model.pages import Page
from piyaz_gql.model.records import Task
from piyaz_gql.model.times import iso
from piyaz_gql.operations.analysis import analysis, walks
from piyaz_gql.operations.briefings import contexts, overviews
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import history
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import task_lists

Item = TypeVar("Item")

REVISION_LINE_BYTES = 30
_AFTER = "The cursor that the last result gave."


class _Context(TypedDict, total=False):
    task_id: Required[str]
    depth: ContextDepth | None
    max_bytes: int | None
    project_id: str | None


class _Query(TypedDict, total=False):
    type: Required[Literal["search", "list", "edges", "meta", "overview", "changes", "history"]]
    project_id: str | None
    task_id: str | None
    query: str | None
    tags: list[str] | None
    category: str | None
    state: TaskState | None
    since_revision: int | None
    after: str | None


class _Analyze(TypedDict, total=False):
    type: Required[Literal["ready", "blocked", "plannable", "downstream", "critical_path"]]
    project_id: str | None
    task_id: str | None
    after: str | None


def budget_of(max_bytes: int | None) -> int:
    return limits.DEFAULT_BUDGET_BYTES if max_bytes is None else max_bytes


async def briefing(call: Call, key: str, depth: ContextDepth, max_bytes: int, before: str) -> str:
    """`before`, the revision and the document, together within the budget."""
    reserved = len(before.encode()) + REVISION_LINE_BYTES
    (found,) = await contexts.read_contexts(call, [key], depth, max_bytes, reserved_bytes=reserved)
    if found is None:
        raise not_found("task", key, ["task_id"])
    return f"{before}revision: {found[1].revision}\n\n{found[1].markdown}"


async def _context(call: Call, given: _Context) -> str:
    depth = given.get("depth") or ContextDepth.WORKING
    return await briefing(call, given["task_id"], depth, budget_of(given.get("max_bytes")), "")


async def _sole(pages: Awaitable[list[Page[Item]]]) -> Page[Item]:
    return (await pages)[0]


async def _query(call: Call, given: _Query) -> str:
    kind, after = given["type"], given.get("after")
    if kind in ("changes", "edges") or (kind in ("meta", "history") and given.get("task_id")):
        return await _query_task(call, given)
    project = await get_project(call, need(given, "project_id"))
    if kind == "overview":
        return await overviews.overview(call, project, limits.DEFAULT_BUDGET_BYTES)
    if kind == "meta":
        lines = [text.project_line(project), f"id: {project.id}", f"revision: {project.revision}"]
        lines.append(f"categories: {short(', '.join(project.categories))}")
        return "\n".join([*lines, f"description: {short(project.description)}"])
    if kind == "history":
        events = partial(history.of_project, call, project)
        return await listing("events, newest first", events, text.event_line, after)
    by: TaskFilter = {"text": given.get("query"), "tags": given.get("tags")}
    by |= {"category": given.get("category")}
    if state := given.get("state"):
        by["state"] = [state]
    tasks = partial(task_lists.list_tasks, call, project, by, fields=TASK_FIELDS, counted=True)
    return await listing("tasks", tasks, task_line, after)


async def _query_task(call: Call, given: _Query) -> str:
    task = await task_lists.get_task(call, need(given, "task_id"))
    kind, after = given["type"], given.get("after")
    if kind == "meta":
        return _meta(task, call.database.now())
    if kind == "edges":
        edges_of = partial(edges.edges_of_tasks, call.database, [task], None, None)
        return await listing("edges", lambda w: _sole(edges_of(w)), text.edge_line, after)
    if kind == "history":
        what, events = "events, newest first", partial(history.of_tasks, call, [task])
    else:
        what = "changes, oldest first; pass the last one's number as acknowledgeRevision"
        events = partial(history.context_changes, call, [task], given.get("since_revision"))
    return await listing(what, lambda w: _sole(events(w)), text.event_line, after)


def _meta(task: Task, now: int) -> str:
    facts = {
        "id": task.id,
        "status": task.status.lower(),
        "version": task.version,
        "externalId": task.external_id,
        "estimate": task.estimate,
        "category": task.category,
        "tags": ", ".join(task.tags),
        "assignees": ", ".join(task.assignees),
        "prUrl": task.pr_url,
        "attempts": task.attempts,
        "stale": task.stale,
    }
    if claim := task.shown_claim:
        verb = "expires" if task.has_live_claim(now) else "expired"
        facts["claim"] = f"{claim.worker}, {verb} {iso(claim.expires_at)}"
    lines = [f"{name}: {short(str(value))}" for name, value in facts.items() if value]
    return "\n".join([task_line(task), *lines])


async def _analyze(call: Call, given: _Analyze) -> str:
    kind, after = given["type"], given.get("after")
    if kind == "downstream":
        task = await task_lists.get_task(call, need(given, "task_id"))
        walk = partial(walks.reach, call, [task], "downstream", None, fields=TASK_FIELDS)
        return await listing(
            f"tasks downstream of {task.ref}",
            lambda window: _sole(walk(window)),
            lambda found: f"hop {found.hops}: {task_line(found.task)}",
            after,
        )
    project = await get_project(call, need(given, "project_id"))
    if kind == "critical_path":
        path = await analysis.critical_path(call, project, PathMeasure.TASKS)
        tasks = partial(analysis.tasks_on_path, call, project, path, fields=TASK_FIELDS)
        return await listing("tasks on the critical path, first to last", tasks, task_line, after)
    if kind == "plannable":
        by: TaskFilter = {"state": [TaskState.PLANNABLE]}
        tasks = partial(task_lists.list_tasks, call, project, by, fields=TASK_FIELDS, counted=True)
        return await listing("plannable tasks", tasks, task_line, after)
    if kind == "ready":
        tasks = partial(task_lists.queue, call, project, TaskState.READY, fields=TASK_FIELDS)
        return await listing("ready tasks", tasks, task_line, after)
    return await listing(
        "blocked tasks",
        partial(walks.blocked_with_blockers, call, project, fields=TASK_FIELDS),
        lambda found: f"{task_line(found[0])} | waits for {listed(found[1])}",
        after,
    )


TOOLS = [
    Tool(
        "piyaz_context",
        "The briefing on a task, in Markdown, with the revision it reflects. Depths: summary (a "
        "glance), working (refine the spec; default), agent (before coding: plan, prerequisites' "
        "records and decisions, criteria ids, dependents), planning, review.",
        _Context,
        _context,
        {"taskId": "UUID or ref, such as API-12.", "maxBytes": "4000 to 2000000; default 32000."},
        read_only=True,
    ),
    Tool(
        "piyaz_query",
        "Look things up. With projectId: search (plain words or a ref in query), list, overview (a "
        "briefing on the project). With taskId: edges (with their ids), changes (what changed "
        "under a stale task). With either: meta (version, claim), history.",
        _Query,
        _query,
        {"projectId": "UUID or identifier, such as API.", "after": _AFTER},
        read_only=True,
    ),
    Tool(
        "piyaz_analyze",
        "Read the graph. With projectId: ready, blocked (with blockers), plannable (drafts fit for "
        "planning), critical_path. With taskId: downstream. To start work use piyaz_claim instead.",
        _Analyze,
        _analyze,
        {"after": _AFTER},
        read_only=True,
    ),
]
