"""piyaz_plan. It takes a plan in the shape of a plan file, or in that of `planApply`."""

from dataclasses import replace
from typing import Any, Required

from piyaz_gql.mcp_tools import answers, items
from piyaz_gql.mcp_tools.answers import Answer
from piyaz_gql.mcp_tools.items import Item, Json
from piyaz_gql.mcp_tools.parameters import as_inputs, schema_of, validated
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import inputs
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, UserError, refusal
from piyaz_gql.model.names import counted
from piyaz_gql.model.plan_shape import Plan, Remark
from piyaz_gql.model.plan_tree import Unreadable, tree_of
from piyaz_gql.model.results import PlanResult
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import plans, task_lists

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_EDGE = {"type": "object", "properties": {"key": _TEXT, "note": _TEXT}}
_ENTRY = {
    "type": "object",
    "properties": {
        **dict.fromkeys(("key", "title", "description"), _TEXT),
        **dict.fromkeys(("criteria", "files"), _TEXTS),
        "dependsOn": {"type": "array", "items": _EDGE},
        "children": {"type": "array", "items": {"type": "object"}},
        "task": schema_of(inputs.NewTask),
    },
}


class _Plan(inputs.Keyed, total=False):
    project_id: Required[str]
    tasks: list[Json | str]
    rules: list[Json | str]
    edges: list[inputs.NewEdge]
    add_rules: list[inputs.NewRule]
    preview: bool


async def _plan(call: Call, request: _Plan) -> Answer:
    given: Any = dict(request)
    tasks = [_used(task) for task in given.pop("tasks", ())]
    as_in_api = any(isinstance(task, dict) and "task" in task for task in tasks)
    read = _read([] if as_in_api else tasks, given.pop("rules", []))
    parts = {"tasks": tasks if as_in_api else read.tasks, "addRules": read.rules}
    parts = as_inputs(parts, schema_of(inputs.PlanApply))
    parts["add_rules"] += given.pop("add_rules", [])
    try:
        result = await plans.apply_plan(call, validated(inputs.PlanApply, given | parts))
    except Refusal as refused:
        raise Refusal(*(_placed(read, error) for error in refused.errors)) from None
    counts = f"{counted(len(result.created), 'task')} and {counted(result.edge_count, 'edge')}"
    data: Json = {"taskCount": len(result.created), "edgeCount": result.edge_count}
    if request.get("preview"):
        message = f"The plan is sound: it would create {counts}. Nothing was written."
        return Answer(message, {"message": message, **data})
    lines = [f"Created {counts}."]
    made = await answers.after_writing(_made(call, result), "Use piyaz_query list for their refs.")
    if isinstance(made, str):
        lines, made = [*lines, made], []
    data = {"message": " ".join(lines), **data}
    return answers.with_items(lines, data, "created", made, "The refs go on in order.")


def _used(task: Json | str) -> Json | str:
    return task if isinstance(task, str) else {k: v for k, v in task.items() if v is not None}


def _read(tasks: list[Json | str], rules: list[Json | str]) -> Plan:
    try:
        read = Plan(tree_of({"tasks": tasks, "rules": rules}))
    except Unreadable as error:
        raise refusal(ErrorCode.INVALID_INPUT, str(error), ["tasks"]) from None
    if read.problems and (tasks or rules):
        raise Refusal(*(UserError(ErrorCode.INVALID_INPUT, str(it)) for it in read.problems))
    return read


def _placed(read: Plan, error: UserError) -> UserError:
    """The caller never saw the list that the error's path leads into."""
    if not (place := read.place_of(error.field or ())).owner:
        return error
    return replace(error, message=str(Remark(place, error.message)), field=None)


async def _made(call: Call, result: PlanResult) -> list[Item]:
    ids = [task_id or "" for _, task_id in result.created]
    tasks = await task_lists.find_tasks(call, ids, ("ref", "state"))
    return [
        Item(
            f"{items.short(key)} = {task.ref} [{task.state.lower()}]",
            {"key": key, "ref": task.ref, "state": task.state.lower()},
        )
        for (key, _), task in zip(result.created, tasks, strict=True)
        if task
    ]


PLAN = Tool(
    "piyaz_plan",
    "Create many tasks, edges and rules, all or nothing. Give each task a title, description and "
    "criteria; children are tasks too. Any field of `task` may stand beside title instead; kind "
    "question waits for a person. A key or task id is a key in the plan, or a ref. Notes follow "
    "piyaz_edge. preview only checks.",
    {"plan": _plan},
    selector=None,
    offered_as={"tasks": {"type": "array", "items": _ENTRY}, "rules": _TEXTS},
    limited_as=(inputs.PlanApply,),
)
