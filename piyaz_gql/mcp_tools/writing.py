"""The tools that write."""

from functools import partial
from typing import Any, Literal, Required

from piyaz_gql.mcp_tools import text
from piyaz_gql.mcp_tools.reading import briefing, budget_of
from piyaz_gql.mcp_tools.tool import Tool, only
from piyaz_gql.model import inputs
from piyaz_gql.model.enums import ContextDepth
from piyaz_gql.model.times import iso
from piyaz_gql.operations.briefings import contexts
from piyaz_gql.operations.claims import claims
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import projects
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import deletion, plans, task_lists, updates

_GONE = "It has since been deleted."
_KEY = "Any unique string; repeat it when you retry, and the call is done only once."
# On update, a list that creation takes whole is added to what the task has.
_ADDED_ON_UPDATE = {
    "acceptance_criteria": "add_criteria",
    **{name: f"add_{name}" for name in ("tags", "files", "assignees", "decisions", "links")},
}


class _Edge(inputs.EdgeRemove, total=False):
    action: Required[Literal["create", "update", "remove"]]
    note: str | None


class _Task(inputs.NewTask, inputs.TaskEdits, total=False):
    action: Required[Literal["create", "update", "delete"]]
    project_id: str | None
    task_id: str | None
    preview: bool


class _Project(inputs.ProjectCreate, total=False):
    action: Required[Literal["list", "create", "update"]]
    project_id: str | None
    after: str | None


class _Claim(inputs.ClaimWishes, total=False):
    action: Required[Literal["acquire", "renew", "release"]]
    worker: str | None
    claim_token: str | None
    handover_note: str | None
    max_bytes: int | None


class _NewTaskIn(inputs.NewTask, inputs.Keyed):
    project_id: str


async def _edge(call: Call, given: _Edge) -> str:
    if given["action"] == "create":
        verb, outcome = "Created", await edges.create_edge(call, only(given, inputs.EdgeCreate))
    elif given["action"] == "update":
        verb, outcome = "Updated", await edges.update_edge(call, only(given, inputs.EdgeUpdate))
    else:
        verb, outcome = "Removed", await edges.remove_edge(call, only(given, inputs.EdgeRemove))
    line = text.edge_line(outcome.edge) if outcome.edge else _GONE
    return await text.result(call, outcome, f"{verb}: {line}")


async def _task(call: Call, given: _Task) -> str:
    if given["action"] == "delete":
        gone = await deletion.delete_task(call, only(given, inputs.TaskDelete, "project_id"))
        what = f"the task and its {gone.edge_count} edges"
        preview = f"Preview: {what} would go. Send preview: false to delete."
        return await text.result(call, gone, f"Deleted {what}." if gone.deleted else preview)
    if given["action"] == "create":
        task: Any = only(given, _NewTaskIn)
        request: Any = {name: task.pop(name, None) for name in ("project_id", "idempotency_key")}
        request["task"] = task
        verb, outcome = "Created", await plans.create_task(call, request)
    else:
        update: dict[str, Any] = dict(given)
        for whole, addition in _ADDED_ON_UPDATE.items():
            if items := update.pop(whole, None):
                update[addition] = items + (update.get(addition) or [])
        request = only(update, inputs.TaskUpdate, "project_id")
        verb, outcome = "Updated", await updates.update_task(call, request)
    task = outcome.task
    line = f"{text.task_line(task)} (version {task.version})" if task else _GONE
    return await text.result(call, outcome, f"{verb}: {line}")


async def _project(call: Call, given: _Project) -> str:
    if given["action"] == "list":
        page = partial(projects.list_projects, call)
        return await text.listing("projects", page, text.project_line, given.get("after"))
    if given["action"] == "create":
        outcome = await projects.create_project(call, only(given, inputs.ProjectCreate))
    else:
        outcome = await projects.update_project(call, only(given, inputs.ProjectUpdate))
    project = outcome.project
    return f"{text.project_line(project)} (id {project.id})" if project else _GONE


async def _claim(call: Call, given: _Claim) -> str:
    if given["action"] == "acquire":
        return await _acquire(call, given)
    if given["action"] == "renew":
        outcome = await claims.renew(call, only(given, inputs.ClaimRenew, "project_id", "worker"))
        until = outcome.task and outcome.task.claim and outcome.task.claim.expires_at
        return await text.result(call, outcome, f"Renewed until {iso(until or 0)}.")
    outcome = await claims.release(call, only(given, inputs.ClaimRelease, "project_id", "worker"))
    return f"Released: {text.task_line(outcome.task) if outcome.task else _GONE}"


async def _acquire(call: Call, given: _Claim) -> str:
    max_bytes = budget_of(given.get("max_bytes"))
    contexts.check_budget(max_bytes)  # before anything is claimed
    outcome = await claims.acquire(call, only(given, inputs.ClaimAcquire, "max_bytes"))
    if (task := outcome.task) is None:
        return await text.result(call, outcome, "No task was claimed.")
    lines = [f"taskId: {task.ref}", f"claimToken: {outcome.claim_token}"]
    if task.claim and task.claim.token == outcome.claim_token:
        lines.append(f"expiresAt: {iso(task.claim.expires_at)}")
    before = "\n".join([*lines, *text.hint_lines(outcome), ""])
    return await briefing(call, task.id, ContextDepth.AGENT, max_bytes, before)


async def _plan(call: Call, given: inputs.PlanApply) -> str:
    outcome = await plans.apply_plan(call, given)
    counts = f"{len(outcome.created)} tasks and {outcome.edge_count} edges"
    if given.get("preview"):
        return f"The plan is sound: it would create {counts}. Nothing was written."
    ids = [task_id or "" for _, task_id in outcome.created]
    created = zip(
        outcome.created, await task_lists.find_tasks(call, ids, ("ref", "state")), strict=True
    )
    lines = [f"{text.short(key)} = {t.ref} [{t.state.lower()}]" for (key, _), t in created if t]
    return text.within_budget([f"Created {counts}.", *lines], "The refs go on in order.")


TOOLS = [
    Tool(
        "piyaz_edge",
        "Create, update or remove an edge. If removing the target makes the source impossible, it "
        "is depends_on; if only harder, relates_to. The note briefs whoever starts the source: "
        'say what it gets from the target ("Reads the users table it creates"); "needed" or '
        '"related" is refused, as are rings and duplicates. update takes edgeId; remove takes '
        "edgeId, or source, target and type.",
        _Edge,
        _edge,
        {"sourceTaskId": "The dependent: UUID or ref.", "targetTaskId": "The prerequisite."},
    ),
    Tool(
        "piyaz_task",
        "create (projectId, title), update or delete (taskId) a task. On update, an absent field "
        "stays, null clears, and lists are added to. To finish: claimToken, status done or "
        "in_review, checkCriteria, and an executionRecord saying what was built and where; "
        "dependents are briefed from it and from decisions. To drop a task, cancel it and record "
        "why. delete previews unless preview is false.",
        _Task,
        _task,
        {
            "estimate": "Hours.",
            "files": "Paths it touches; claims keep overlapping work apart.",
            "checkCriteria": "Ids such as c1.",
            "dependsOn": "create only. See piyaz_edge for notes.",
            "handoverNote": "For whoever takes it next.",
            "overrideClaim": "Ends another worker's claim.",
            "acknowledgeRevision": "Clears stale, once you have read the changes.",
            "idempotencyKey": _KEY,
        },
    ),
    Tool(
        "piyaz_project",
        "list, create (title) or update (projectId) projects.",
        _Project,
        _project,
        {"identifier": "Prefix of refs: 2 to 12 letters and digits."},
    ),
    Tool(
        "piyaz_claim",
        "acquire (worker, and projectId for the next ready task or taskId for that one) sets a "
        "task in_progress for you alone and returns its claimToken and briefing. Send the token "
        "with every piyaz_task update, which renews the lease. renew and release take taskId and "
        "claimToken. With nothing to take, a hint says whether to wait or stop.",
        _Claim,
        _claim,
        {
            "leaseSeconds": "Default 1800.",
            "waitSeconds": "Wait for work, up to 60.",
            "handoverNote": "release: how far you got.",
            "idempotencyKey": _KEY,
        },
    ),
    Tool(
        "piyaz_plan",
        "Create many tasks and edges at once, all or nothing, with all errors reported together. "
        "A task id in an edge may be the key of any task in the plan. Edges and notes follow "
        "piyaz_edge. Give each task a description and acceptanceCriteria. preview only checks.",
        inputs.PlanApply,
        _plan,
        {},
    ),
]
