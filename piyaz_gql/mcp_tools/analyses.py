"""piyaz_analyze: what the graph says."""

from functools import partial

from piyaz_gql.mcp_tools.queries import AFTER, OfProject, OfTask
from piyaz_gql.mcp_tools.text import TASK_FIELDS, listing, sole, task_line
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model.enums import AttentionReason, PathMeasure, TaskState
from piyaz_gql.model.inputs import TaskFilter
from piyaz_gql.model.names import listed
from piyaz_gql.model.times import iso
from piyaz_gql.operations.analysis import analysis, attention, walks
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import task_lists

_REMEDIES = {
    AttentionReason.QUESTION: "get a person's answer, then piyaz_task answer",
    AttentionReason.REVIEW: "piyaz_claim acquire with kind review",
    AttentionReason.OUT_OF_ATTEMPTS: "mend its spec, or piyaz_task update with resetAttempts",
    AttentionReason.LEASE_EXPIRED: "piyaz_claim acquire takes it over",
    AttentionReason.UNCLAIMED: "acquire it by taskId, or set it planned",
    AttentionReason.STALE: "piyaz_query changes, then acknowledgeRevision",
}


async def _ready(call: Call, request: OfProject) -> str:
    project = await get_project(call, request["project_id"])
    tasks = partial(task_lists.queue, call, project, TaskState.READY, fields=TASK_FIELDS)
    return await listing("ready tasks", tasks, task_line, request.get("after"))


async def _blocked(call: Call, request: OfProject) -> str:
    project = await get_project(call, request["project_id"])
    return await listing(
        "blocked tasks",
        partial(walks.blocked_with_blockers, call, project, fields=TASK_FIELDS),
        lambda found: f"{task_line(found[0])} | waits for {listed(found[1])}",
        request.get("after"),
    )


async def _plannable(call: Call, request: OfProject) -> str:
    project = await get_project(call, request["project_id"])
    by: TaskFilter = {"state": [TaskState.PLANNABLE]}
    tasks = partial(task_lists.list_tasks, call, project, by, fields=TASK_FIELDS, counted=True)
    return await listing("plannable tasks", tasks, task_line, request.get("after"))


async def _downstream(call: Call, request: OfTask) -> str:
    task = await task_lists.get_task(call, request["task_id"], ("id", "number", "ref"))
    walk = partial(walks.reach, call, [task], "downstream", None, fields=TASK_FIELDS)
    return await listing(
        f"tasks downstream of {task.ref}",
        lambda window: sole(walk(window)),
        lambda found: f"hop {found.hops}: {task_line(found.task)}",
        request.get("after"),
    )


async def _critical_path(call: Call, request: OfProject) -> str:
    project = await get_project(call, request["project_id"])
    path = await analysis.critical_path(call, project, PathMeasure.TASKS)
    tasks = partial(analysis.tasks_on_path, call, project, path, fields=TASK_FIELDS)
    what = "tasks on the critical path, first to last"
    return await listing(what, tasks, task_line, request.get("after"))


async def _attention(call: Call, request: OfProject) -> str:
    project = await get_project(call, request["project_id"])
    found = partial(attention.attention, call, project, fields=TASK_FIELDS)
    return await listing("tasks need a person", found, _attention_line, request.get("after"))


def _attention_line(found: attention.Attention) -> str:
    why = f"{found.reason.lower()} since {iso(found.since)}"
    return f"{task_line(found.task)} | {why} | {_REMEDIES[found.reason]}"


ANALYZE = Tool(
    "piyaz_analyze",
    "With projectId: ready, blocked, plannable (drafts fit for planning), critical_path, "
    "attention (what needs a person). With taskId: downstream. To start work use piyaz_claim.",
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
