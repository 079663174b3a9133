"""piyaz_analyze: what the graph says."""

from functools import partial

from typing_extensions import TypedDict

from piyaz_gql.mcp_tools import items
from piyaz_gql.mcp_tools.answers import Answer, listing, sole
from piyaz_gql.mcp_tools.items import TASK_FIELDS, Item
from piyaz_gql.mcp_tools.queries import AFTER, OfProject, OfTask
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model.enums import AttentionReason, PathMeasure, TaskState
from piyaz_gql.model.inputs import TaskFilter
from piyaz_gql.model.names import listed
from piyaz_gql.model.times import iso
from piyaz_gql.operations.analysis import analysis, attention, walks
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import task_lists

_BLOCKERS_SHOWN = 10
_REMEDIES = {
    AttentionReason.QUESTION: "get a person's answer, then piyaz_task answer",
    AttentionReason.REVIEW: "piyaz_claim acquire with kind review",
    AttentionReason.OUT_OF_ATTEMPTS: "mend its spec, or piyaz_task update with resetAttempts",
    AttentionReason.LEASE_EXPIRED: "piyaz_claim acquire takes it over",
    AttentionReason.UNCLAIMED: "if nobody is on it, set it planned",
    AttentionReason.STALE: "piyaz_query changes, then acknowledgeRevision",
    AttentionReason.QUESTION_CANCELLED: "a person sets it planned to go on, or cancels it",
    AttentionReason.BUILT_ON_REVERTED: "piyaz_task redo, or acknowledge if it still holds",
    AttentionReason.OUTDATED: "piyaz_task redo, or acknowledge if it still holds",
    AttentionReason.SUGGESTED: "a person sets it planned to accept it, or cancelled to drop it",
}


class _OfAnyProject(TypedDict, total=False):
    project_id: str
    after: str


async def _ready(call: Call, request: OfProject) -> Answer:
    project = await get_project(call, request["project_id"])
    tasks = partial(task_lists.queue, call, project, TaskState.READY, fields=TASK_FIELDS)
    return await listing("ready task{s}", tasks, items.task, request.get("after"))


async def _blocked(call: Call, request: OfProject) -> Answer:
    project = await get_project(call, request["project_id"])
    return await listing(
        "blocked task{s}",
        partial(walks.blocked_with_blockers, call, project, fields=TASK_FIELDS),
        lambda found: items.task(found[0]).plus(
            f"waits for {listed(found[1])}", blockers=found[1][:_BLOCKERS_SHOWN]
        ),
        request.get("after"),
    )


async def _plannable(call: Call, request: OfProject) -> Answer:
    project = await get_project(call, request["project_id"])
    by: TaskFilter = {"state": [TaskState.PLANNABLE]}
    tasks = partial(task_lists.list_tasks, call, project, by, fields=TASK_FIELDS, counted=True)
    return await listing("plannable task{s}", tasks, items.task, request.get("after"))


async def _downstream(call: Call, request: OfTask) -> Answer:
    task = await task_lists.get_task(call, request["task_id"], ("id", "number", "ref"))
    walk = partial(walks.reach, call, [task], "downstream", None, fields=TASK_FIELDS)
    return await listing(
        f"task{{s}} downstream of {task.ref}",
        lambda window: sole(walk(window)),
        _hop,
        request.get("after"),
    )


def _hop(found: walks.Reach) -> Item:
    line, data = items.task(found.task)
    return Item(f"hop {found.hops}: {line}", data | {"hops": found.hops})


async def _critical_path(call: Call, request: OfProject) -> Answer:
    project = await get_project(call, request["project_id"])
    path = await analysis.critical_path(call, project, PathMeasure.TASKS)
    tasks = partial(analysis.tasks_on_path, call, project, path, fields=TASK_FIELDS)
    what = "task{s} on the critical path, first to last"
    return await listing(what, tasks, items.task, request.get("after"))


async def _attention(call: Call, request: _OfAnyProject) -> Answer:
    found = partial(attention.everywhere, call, fields=TASK_FIELDS)
    if "project_id" in request:
        project = await get_project(call, request["project_id"])
        found = partial(attention.attention, call, project, fields=TASK_FIELDS)
    what = "task{s} waiting for a person"
    return await listing(what, found, _attention_item, request.get("after"))


def _attention_item(found: attention.Attention) -> Item:
    reason, since, remedy = found.reason.lower(), iso(found.since), _REMEDIES[found.reason]
    item = items.task(found.task).plus(f"{reason} since {since}", reason=reason, since=since)
    if found.note:
        item = item.plus(items.short(found.note), note=items.cut(found.note))
    return item.plus(remedy, remedy=remedy)


ANALYZE = Tool(
    "piyaz_analyze",
    "With projectId: ready, blocked, plannable (drafts fit for planning), critical_path, "
    "attention (what needs a person; without projectId, in all projects). With taskId: downstream."
    " To start work use piyaz_claim.",
    {
        "ready": _ready,
        "blocked": _blocked,
        "plannable": _plannable,
        "downstream": _downstream,
        "critical_path": _critical_path,
        "attention": _attention,
    },
    {"after": AFTER},
    selector="type",
    read_only=True,
)
