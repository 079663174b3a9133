"""piyaz_task, piyaz_edge and piyaz_plan: changing the graph."""

from typing import Any, Literal

from piyaz_gql.mcp_tools import text
from piyaz_gql.mcp_tools.parameters import snake
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import inputs
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import camel, refusal
from piyaz_gql.model.fields import Settable, declared
from piyaz_gql.model.names import counted
from piyaz_gql.model.results import EdgeResult, PlanResult
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import deletion, plans, questions, task_lists, updates

KEY = "Unique; repeat it to retry safely."

_SET_WHOLE = {
    name: about.never_null
    for name, (_, about) in declared(inputs.TaskUpdate).items()
    if isinstance(about, Settable)
}
_NEVER_NULL = [camel(name) for name, never_null in _SET_WHOLE.items() if never_null]
_CLEARABLE = (
    *(camel(name) for name, never in _SET_WHOLE.items() if not never),
    "prUrl",
    "parentId",
)
# On update, a list that creation takes whole is added to what the task has.
_ADDED_ON_UPDATE = {
    "acceptance_criteria": "add_criteria",
    **{name: f"add_{name}" for name in ("tags", "files", "assignees", "decisions", "links")},
}


class _Create(inputs.NewTask, inputs.Keyed):
    project_id: str


class _Update(inputs.TaskUpdate, total=False):
    clear: list[Literal[_CLEARABLE]]  # type: ignore[valid-type]
    acceptance_criteria: list[str]
    tags: list[str]
    files: list[str]
    assignees: list[str]
    decisions: list[str]
    links: list[str]


async def _create(call: Call, request: _Create) -> str:
    task: Any = dict(request)
    creation: Any = {name: task.pop(name, None) for name in ("project_id", "idempotency_key")}
    result = await plans.create_task(call, creation | {"task": task})
    return await text.of_task(call, "Created", result.task, result)


def _nulls_as_clear(arguments: dict[str, Any]) -> dict[str, Any]:
    """Null clears, but not from a client that sends it for whatever it does not use."""
    nulls = {name for name, value in arguments.items() if value is None}
    is_update = str(arguments.get("action")).lower() == "update"
    if not is_update or "clear" in arguments or not nulls.isdisjoint(_NEVER_NULL):
        return arguments
    return arguments | {"clear": [name for name in _CLEARABLE if name in nulls]}


async def _update(call: Call, request: _Update) -> str:
    update: Any = dict(request)
    for name in dict.fromkeys(update.pop("clear", ())):
        if snake(name) in update:
            raise refusal(ErrorCode.INVALID_INPUT, f"{name} cannot be both set and cleared.")
        update[snake(name)] = None
    for whole, addition in _ADDED_ON_UPDATE.items():
        if items := update.pop(whole, None):
            update[addition] = items + update.get(addition, [])
    result = await updates.update_task(call, update)
    return await text.of_task(call, "Updated", result.task, result)


async def _delete(call: Call, request: inputs.TaskDelete) -> str:
    result = await deletion.delete_task(call, request)
    what = f"the task and its {counted(result.edge_count, 'edge')}"
    preview = f"Preview: {what} would go. Send preview: false to delete."
    return await text.result(call, result, f"Deleted {what}." if result.deleted else preview)


async def _answer(call: Call, request: inputs.QuestionAnswer) -> str:
    result = await questions.answer(call, request)
    return await text.of_task(call, "Answered", result.question, result)


TASK = Tool(
    "piyaz_task",
    "create (projectId, title), update or delete (taskId) a task, or answer (questionId). On "
    "update, an absent field stays, clear empties fields, and lists are added to. To split a "
    "task, create children (parentId) and release it. To drop one, cancel it and record why. "
    "delete previews unless preview is false.",
    {"create": _create, "update": _update, "delete": _delete, "answer": _answer},
    {
        "estimate": "Hours.",
        "files": "Paths it touches; claims keep overlapping work apart.",
        "checkCriteria": "Ids such as c1.",
        "dependsOn": "create only.",
        "overrideClaim": "Ends another worker's claim.",
        "acknowledgeRevision": "Clears stale, once you have read the changes.",
        "idempotencyKey": KEY,
    },
    destructive=True,
    rewrite=_nulls_as_clear,
)


async def _create_edge(call: Call, request: inputs.EdgeCreate) -> str:
    return await _of_edge(call, "Created", await edges.create_edge(call, request))


async def _update_edge(call: Call, request: inputs.EdgeUpdate) -> str:
    return await _of_edge(call, "Updated", await edges.update_edge(call, request))


async def _remove_edge(call: Call, request: inputs.EdgeRemove) -> str:
    return await _of_edge(call, "Removed", await edges.remove_edge(call, request))


async def _of_edge(call: Call, verb: str, result: EdgeResult) -> str:
    line = text.edge_line(result.edge) if result.edge else text.GONE
    return await text.result(call, result, f"{verb}: {line}")


EDGE = Tool(
    "piyaz_edge",
    "Create, update or remove an edge. If removing the target makes the source impossible, it "
    "is depends_on; if only harder, relates_to. The note briefs whoever starts the source: "
    'say what it gets from the target ("Reads the users table it creates"); "needed" or '
    '"related" is refused, as are rings and duplicates. update takes edgeId; remove takes '
    "edgeId, or source, target and type.",
    {"create": _create_edge, "update": _update_edge, "remove": _remove_edge},
    {"sourceTaskId": "The dependent: UUID or ref.", "targetTaskId": "The prerequisite."},
    destructive=True,
)


async def _plan(call: Call, request: inputs.PlanApply) -> str:
    result = await plans.apply_plan(call, request)
    counts = f"{counted(len(result.created), 'task')} and {counted(result.edge_count, 'edge')}"
    if request.get("preview"):
        return f"The plan is sound: it would create {counts}. Nothing was written."
    refs = await text.after_writing(_refs(call, result), "Use piyaz_query list for their refs.")
    return text.within_budget(
        [f"Created {counts}.", *refs.splitlines()], "The refs go on in order."
    )


async def _refs(call: Call, result: PlanResult) -> str:
    ids = [task_id or "" for _, task_id in result.created]
    found = zip(
        result.created, await task_lists.find_tasks(call, ids, ("ref", "state")), strict=True
    )
    return "\n".join(
        f"{text.short(key)} = {t.ref} [{t.state.lower()}]" for (key, _), t in found if t
    )


PLAN = Tool(
    "piyaz_plan",
    "Create many tasks, edges and rules, all or nothing. A task id or parentId may be a key in "
    "the plan. Notes follow piyaz_edge. Give each task a description and acceptanceCriteria; kind"
    " question waits for a person. preview only checks.",
    {"plan": _plan},
    selector=None,
)
