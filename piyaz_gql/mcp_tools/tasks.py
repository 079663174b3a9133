"""piyaz_task."""

from typing import Any, Literal

from piyaz_gql.mcp_tools import answers
from piyaz_gql.mcp_tools.answers import Answer
from piyaz_gql.mcp_tools.parameters import snake
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import inputs
from piyaz_gql.model.enums import ErrorCode, TaskStatus
from piyaz_gql.model.errors import camel, refusal
from piyaz_gql.model.fields import Settable, declared
from piyaz_gql.model.names import counted, some_of
from piyaz_gql.model.pages import Window
from piyaz_gql.operations.analysis import walks
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import deletion, plans, questions, steering, task_lists, updates

KEY = "Unique; repeat it to retry safely."

_NAMED = 50
_CLEARABLE = (
    *(
        camel(name)
        for name, (_, about) in declared(inputs.TaskUpdate).items()
        if isinstance(about, Settable) and not about.never_null
    ),
    "description",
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


class _Revert(inputs.TaskRevert, total=False):
    preview: bool


async def _create(call: Call, request: _Create) -> Answer:
    task: Any = dict(request)
    creation: Any = {name: task.pop(name, None) for name in ("project_id", "idempotency_key")}
    result = await plans.create_task(call, creation | {"task": task})
    return await answers.of_task(call, "Created", result.task, result)


async def _update(call: Call, request: _Update) -> Answer:
    # Clients fill what they do not use with "" too, and that must erase nothing.
    update: Any = {name: value for name, value in request.items() if value != ""}
    for name in dict.fromkeys(update.pop("clear", ())):
        if snake(name) in update:
            raise refusal(ErrorCode.INVALID_INPUT, f"{name} cannot be both set and cleared.")
        update[snake(name)] = "" if name == "description" else None
    for whole, addition in _ADDED_ON_UPDATE.items():
        if items := update.pop(whole, None):
            update[addition] = items + update.get(addition, [])
    await _refuse_unclaimed_verdict(call, request)
    result = await updates.update_task(call, update)
    return await answers.of_task(call, "Updated", result.task, result)


async def _refuse_unclaimed_verdict(call: Call, request: _Update) -> None:
    """Or a worker could approve its own work."""
    status = request.get("status")
    if status in (None, TaskStatus.IN_REVIEW, TaskStatus.CANCELLED) or "claim_token" in request:
        return
    task = await task_lists.get_task(call, request["task_id"], ("ref", "status"))
    if task.status == TaskStatus.IN_REVIEW:
        message = (
            f"{task.ref} is in review, and a verdict needs a review claim: piyaz_claim acquire "
            "with kind review, then review."
        )
        raise refusal(ErrorCode.INVALID_INPUT, message, ["status"])


async def _delete(call: Call, request: inputs.TaskDelete) -> Answer:
    result = await deletion.delete_task(call, request)
    what = f"the task and its {counted(result.edge_count, 'edge')}"
    preview = f"Preview: {what} would go. Send preview: false to delete."
    message = f"Deleted {what}." if result.deleted else preview
    return await answers.of_write(call, result, message, deleted=result.deleted)


async def _answer(call: Call, request: inputs.QuestionAnswer) -> Answer:
    result = await questions.answer(call, request)
    return await answers.of_task(call, "Answered", result.question, result)


async def _tell(call: Call, request: inputs.TaskTell) -> Answer:
    result = await steering.tell(call, request)
    return await answers.of_task(call, "Told", result.task, result)


async def _redo(call: Call, request: inputs.TaskRedo) -> Answer:
    result = await steering.redo(call, request)
    return await answers.of_task(call, "To be redone", result.task, result)


async def _revert(call: Call, request: _Revert) -> Answer:
    revert: Any = dict(request)
    if revert.pop("preview", True):
        task = await task_lists.get_task(call, request["task_id"])
        built = await answers.sole(walks.built_on_by(call, [task], Window(_NAMED), ("ref",)))
        refs = [other.ref for other in built.nodes]
        message = (
            f"Preview: {some_of(refs, built.total_count) or 'no DONE task'} built on {task.ref}. "
            "Send preview: false to revert it."
        )
        return Answer(message, {"message": message, "builtOnBy": refs})
    result = await steering.revert(call, revert)
    return await answers.of_task(call, "Created", result.task, result)


async def _acknowledge(call: Call, request: inputs.TaskAcknowledge) -> Answer:
    result = await steering.acknowledge(call, request)
    return await answers.of_task(call, "Acknowledged", result.task, result)


TASK = Tool(
    "piyaz_task",
    "create (projectId, title), update or delete (taskId) a task, or answer (questionId). On "
    "update, an absent field stays, clear empties fields, and lists are added to. To split a "
    "task, create children (parentId) and release it. To drop one, cancel it and record why. "
    "For a person, with taskId: tell (text) its worker; redo or revert (note) done work; "
    "acknowledge outdated work. delete and revert preview unless preview is false.",
    {
        "create": _create,
        "update": _update,
        "delete": _delete,
        "answer": _answer,
        "tell": _tell,
        "redo": _redo,
        "revert": _revert,
        "acknowledge": _acknowledge,
    },
    {
        "estimate": "Hours.",
        "files": "Paths it touches; claims keep overlapping work apart.",
        "redo": "revert only: build it again afterwards.",
        "notBefore": "ISO time.",
        "checkCriteria": "Ids such as c1.",
        "dependsOn": "create only.",
        "overrideClaim": "Ends another worker's claim.",
        "acknowledgeRevision": "Clears stale, once you have read the changes.",
        "idempotencyKey": KEY,
    },
    destructive=True,
)
