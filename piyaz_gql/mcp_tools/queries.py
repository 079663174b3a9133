"""piyaz_query: looking things up."""

from functools import partial
from typing import Any, Required

from typing_extensions import TypedDict

from piyaz_gql.mcp_tools import items
from piyaz_gql.mcp_tools.answers import Answer, listing, sole
from piyaz_gql.mcp_tools.items import TASK_FIELDS, cut, short
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import limits
from piyaz_gql.model.durations import seconds_with_unit
from piyaz_gql.model.enums import ErrorCode, TaskKind, TaskOrder, TaskState
from piyaz_gql.model.errors import Refusal, camel, quoted, refusal
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Event, Project, Rule, Task
from piyaz_gql.model.times import from_iso, iso
from piyaz_gql.operations.briefings import overviews
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import history, rules
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import families, task_lists

AFTER = "The last result's cursor."
_DECISIONS = 20  # the latest; a briefing has them all
_HANDLE = ("id", "number", "ref", "seen_revision")


class OfProject(TypedDict, total=False):
    project_id: Required[str]
    after: str


class OfTask(TypedDict, total=False):
    task_id: Required[str]
    after: str


class _OfEither(TypedDict, total=False):
    project_id: str
    task_id: str


class _Search(OfProject, total=False):
    query: str
    tags: list[str]
    category: str
    state: TaskState
    kind: TaskKind
    parent_id: str
    top_level: bool
    assignee: str
    worker: str
    stale: bool
    updated_since: str
    unchecked_criteria: bool
    landed: bool
    shipped: bool
    order_by: TaskOrder


class _Overview(TypedDict, total=False):
    project_id: Required[str]
    max_bytes: int


class _Digest(_Overview):
    since: str


class _Changes(OfTask, total=False):
    since_revision: int


class _History(_OfEither, total=False):
    since_revision: int
    after: str


def _past(call: Call, text: str) -> int:
    if (seconds := seconds_with_unit(text)) is not None:
        return max(0, call.database.now() - seconds * 1000)
    try:
        return from_iso(text)
    except Refusal:
        message = f"{quoted(text)} is neither a length of time, such as 12h, nor in ISO 8601."
        raise refusal(ErrorCode.INVALID_INPUT, message) from None


async def _search(call: Call, request: _Search) -> Answer:
    by: Any = {"prefixes": True, **request} if "query" in request else {**request}
    project, after = await get_project(call, by.pop("project_id")), by.pop("after", None)
    by["text"] = by.pop("query", None)
    if "state" in by:
        by["state"] = [by["state"]]
    by = {name: value for name, value in by.items() if value != ""}
    if "updated_since" in by:
        by["updated_since"] = _past(call, by["updated_since"])
    how = {"fields": TASK_FIELDS, "counted": True, "order_by": by.pop("order_by", None)}
    tasks = partial(task_lists.list_tasks, call, project, by, **how)
    return await listing("task{s}", tasks, items.task, after)


async def _edges(call: Call, request: OfTask) -> Answer:
    task = await task_lists.get_task(call, request["task_id"], _HANDLE)
    found = partial(edges.edges_of_tasks, call.database, [task], None, None)
    return await listing("edge{s}", lambda w: sole(found(w)), items.edge, request.get("after"))


async def _task_or_project(call: Call, request: _OfEither) -> Task | Project:
    if "task_id" in request:
        return await task_lists.get_task(call, request["task_id"])
    if "project_id" in request:
        return await get_project(call, request["project_id"])
    raise refusal(ErrorCode.INVALID_INPUT, "This needs projectId or taskId.")


async def _meta(call: Call, request: _OfEither) -> Answer:
    found = await _task_or_project(call, request)
    if isinstance(found, Task):
        (line, data), facts = items.task(found), await _facts_of_task(call, found)
    else:
        (line, data), facts = items.project(found), _facts_of_project(found)
    lines = [f"{name}: {short(_as_text(value))}" for name, value in facts.items() if value]
    data |= {
        camel(name.replace(" ", "_")): cut(value) if isinstance(value, str) else value
        for name, value in facts.items()
    }
    return Answer("\n".join([line, *lines]), data)


def _as_text(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value)


def _facts_of_project(project: Project) -> dict[str, object]:
    return {
        "id": project.id,
        "revision": project.revision,
        "requireReview": project.require_review,
        "waiting questions": project.waiting,
        "categories": project.categories,
        "description": project.description,
    }


async def _facts_of_task(call: Call, task: Task) -> dict[str, object]:
    (children,) = await families.progress(call.database, [task])
    facts: dict[str, object] = {
        "id": task.id,
        "kind": task.kind.lower(),
        "status": task.status.lower(),
        "version": task.version,
        "externalId": task.external_id,
        "parent": task.parent_ref,
        "children": children.total
        and f"{children.done} of {children.total - children.cancelled} done",
        "estimate": task.estimate,
        "category": task.category,
        "tags": task.tags,
        "assignees": task.assignees,
        "prUrl": task.pr_url,
        "branch": task.branch,
        "commit": task.commit,
        "worker": task.worker,
        "attempts": task.attempts,
        "stale": task.stale,
    }
    times = {"notBefore": task.not_before, "landedAt": task.landed_at, "shippedAt": task.shipped_at}
    times |= {"startedAt": task.started_at, "finishedAt": task.finished_at}
    facts |= {name: time and iso(time) for name, time in times.items()}
    facts |= {f"decision {decision.id}": decision.text for decision in task.decisions[-_DECISIONS:]}
    if claim := task.claim:
        verb = "expires" if task.has_live_claim(call.database.now()) else "expired"
        facts["claim"] = f"{claim.worker}, {verb} {iso(claim.expires_at)}, to {claim.kind.lower()}"
    for number, attempt in enumerate(task.past_attempts, 1):
        parts = (attempt.outcome.lower(), iso(attempt.ended_at), attempt.worker, attempt.note)
        facts[f"past attempt {number}"] = ", ".join(filter(None, parts))
    return facts


async def _overview(call: Call, request: _Overview) -> Answer:
    project = await get_project(call, request["project_id"])
    max_bytes = request.get("max_bytes", limits.DEFAULT_BUDGET_BYTES)
    return Answer(await overviews.overview(call, project, max_bytes))


async def _digest(call: Call, request: _Digest) -> Answer:
    since = _past(call, request["since"])
    project = await get_project(call, request["project_id"])
    max_bytes = request.get("max_bytes", limits.DEFAULT_BUDGET_BYTES)
    return Answer(await overviews.digest(call, project, since, max_bytes))


async def _rules(call: Call, request: OfProject) -> Answer:
    project = await get_project(call, request["project_id"])
    (found,) = await rules.rules_of(call.database, [project.id])
    by_number = {int(rule.id.removeprefix("r")): rule for rule in found}

    async def fetch(window: Window) -> Page[Rule]:
        numbers = window.page_of_keys("rules", sorted(by_number))
        return numbers.holding([by_number[number] for number in numbers.nodes])

    return await listing("rule{s}", fetch, items.rule, request.get("after"))


async def _changes(call: Call, request: _Changes) -> Answer:
    task = await task_lists.get_task(call, request["task_id"])
    events = partial(history.context_changes, call, [task], request.get("since_revision"))
    what = "change{s}, oldest first; pass the last one's number as acknowledgeRevision"
    return await listing(what, lambda w: sole(events(w)), items.event, request.get("after"))


async def _history(call: Call, request: _History) -> Answer:
    found, since = await _task_or_project(call, request), request.get("since_revision", 0)

    async def fetch(window: Window) -> Page[Event]:
        if isinstance(found, Task):
            page = await sole(history.of_tasks(call, [found], window))
        else:
            page = await history.of_project(call, found, window)
        newer = page.holding([event for event in page.nodes if event.revision > since])
        newer.has_next_page &= page.nodes[-1].revision > since + 1 if page.nodes else False
        return newer

    what = f"event{{s}} in all; those after revision {since}" if since else "event{s}"
    return await listing(f"{what}, newest first", fetch, items.event, request.get("after"))


QUERY = Tool(
    "piyaz_query",
    "With projectId: search or list (query: words or their starts, a ref or externalId), "
    "overview, digest (since: 12h or ISO), rules. With taskId: edges, changes (under a stale "
    "task). With either: meta (version, parent, claim), history.",
    {
        "search": _search,
        "list": _search,
        "edges": _edges,
        "meta": _meta,
        "overview": _overview,
        "changes": _changes,
        "history": _history,
        "digest": _digest,
        "rules": _rules,
    },
    {"projectId": "UUID or identifier, such as API.", "updatedSince": "As since.", "after": AFTER},
    selector="type",
    read_only=True,
)
