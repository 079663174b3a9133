"""A person's word on work that is under way or done: tell, redo, revert and acknowledge."""

from typing import Any

from piyaz_gql.database.changes import Write
from piyaz_gql.model import lifecycle, limits
from piyaz_gql.model.checks import check
from piyaz_gql.model.edits import Change
from piyaz_gql.model.enums import (
    FINISHED,
    UNDER_WAY,
    EdgeType,
    ErrorCode,
    EventType,
    HintCode,
    NoteKind,
    Priority,
    TaskKind,
    TaskStatus,
)
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import TaskAcknowledge, TaskRedo, TaskRevert, TaskTell
from piyaz_gql.model.names import listed, ref_of
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import TaskResult
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims import leases
from piyaz_gql.operations.edges import edge_rules
from piyaz_gql.operations.edges.links import ENDPOINT, Proposal
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import cascades, plans, relatives
from piyaz_gql.operations.tasks.consequences import apply_changes, change_task


async def tell(call: Call, request: TaskTell) -> TaskResult:
    async def operation(write: Write) -> TaskResult:
        check(TaskTell, request)
        task = write.task(request["task_id"], ["task_id"])
        if task.status in FINISHED:
            message = f"{task.ref} is {task.status}, so no worker would read it. Redo or reopen it."
            raise refusal(ErrorCode.TASK_NOT_READY, message, ["task_id"])
        before = write.edit_task(task)
        lifecycle.add_note(task, NoteKind.MESSAGE, request["text"], write.now)
        apply_changes(write, task, before, [Change("message", None, request["text"])])
        if task.status in UNDER_WAY:
            write.mark_stale(task)
        return TaskResult(task)

    return await call.write_task("taskTell", TaskResult, request, request["task_id"], operation)


async def redo(call: Call, request: TaskRedo) -> TaskResult:
    async def operation(write: Write) -> TaskResult:
        check(TaskRedo, request)
        task, note = await _done_work(write, request["task_id"], "redone"), request["note"]
        if task.flag:  # so that its next briefing says what has changed since it was built
            write.mark_stale(task)
        details = {"task_ref": task.ref, "field": "redo", "after": note}
        write.record(EventType.TASK_UPDATED, f"Asked for {task.ref} to be redone", **details)
        change_task(write, task, cascades.to_build_again(task, note))
        lifecycle.add_note(task, NoteKind.REDO, note, write.now)
        await cascades.outdate_dependents(write, task)
        return TaskResult(task)

    return await call.write_task("taskRedo", TaskResult, request, request["task_id"], operation)


async def revert(call: Call, request: TaskRevert) -> TaskResult:
    async def operation(write: Write) -> TaskResult:
        check(TaskRevert, request)
        original = await _done_work(write, request["task_id"], "reverted")
        if original.child_count and not original.commit:
            message = f"The work of {original.ref} is in its children. Revert those."
            raise refusal(ErrorCode.INVALID_INPUT, message, ["task_id"])
        (task,), _ = await plans.stage_plan(write, [_reverting(original, request["note"])], [])
        task.reverts_number, task.redo_after_revert = original.number, bool(request.get("redo"))
        write.edit_task(original)
        original.reverted_by_number = task.number
        undoes = "Undoes the work that it did"
        edge_rules.create(write, Proposal(task, original, EdgeType.RELATES_TO, undoes))
        (dependents,) = await relatives.dependents_of(write.tx, [original.id])
        await _make_wait(write, [d.id for d in dependents if d.status not in FINISHED], task)
        result = TaskResult(task)
        if refs := [ref_of(write.project.identifier, d.number) for d in dependents if d.is_built]:
            message = f"{{}} built on {original.ref}, and will be listed once it is reverted."
            result.hints.append(hints.about(HintCode.BUILT_ON, message, refs))
        return result

    return await call.write_task("taskRevert", TaskResult, request, request["task_id"], operation)


def _reverting(original: Task, note: str) -> plans.Wanted:
    commits = original.landed_commits or list(filter(None, [original.commit]))
    where = f" Its commits, oldest first: {listed(commits, 100)}." if commits else ""
    given: Any = {
        "title": f"Revert {original.ref}: {original.title}"[: limits.TITLE],
        "description": note,
        "implementation_plan": f"Undo what {original.ref} changed, and keep later work.{where}",
        "priority": Priority.URGENT,
        "category": original.category,
        "tags": original.tags,
    }
    return plans.Wanted(None, given, ())


async def _make_wait(write: Write, ids: list[str], revert: Task) -> None:
    """The revert is new and waits for nothing, so these edges close no ring."""
    tasks = await write.load(ids, ENDPOINT)
    numbers = {task.number for task in tasks}
    note = f"Must not build on {revert.reverts_ref}, whose work that task undoes"
    for task in tasks:
        if task.parent_number not in numbers:  # or it inherits the edge
            edge_rules.create(write, Proposal(task, revert, EdgeType.DEPENDS_ON, note))


async def _done_work(write: Write, key: str, verb: str) -> Task:
    task = write.task(key, ["task_id"])
    if task.kind != TaskKind.WORK:
        message = f"{task.ref} is a question. To change its answer, update its executionRecord."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["task_id"])
    if task.status != TaskStatus.DONE:
        message = f"{task.ref} is {task.state}; only a task that is DONE can be {verb}."
        raise refusal(ErrorCode.TASK_NOT_READY, message, ["task_id"])
    pending = await write.load_if_there(task.ref_beside(task.reverted_by_number))
    if pending and pending.status not in FINISHED:
        message = f"{pending.ref} is reverting {task.ref}. Wait for that, or cancel it."
        raise refusal(ErrorCode.TASK_NOT_READY, message, ["task_id"])
    return task


async def acknowledge(call: Call, request: TaskAcknowledge) -> TaskResult:
    async def operation(write: Write) -> TaskResult:
        task = write.task(request["task_id"], ["task_id"])
        if task.suggested:
            message = f"{task.ref} is a suggestion. Set it PLANNED to accept, or CANCELLED to drop."
            raise refusal(ErrorCode.INVALID_INPUT, message, ["task_id"])
        if not (task.flag or task.stale):
            return TaskResult(task, hints=hints.if_idle([f"{task.ref} has nothing to acknowledge"]))
        leases.leave_news_to_worker(task)
        details = {"task_ref": task.ref, "field": "attention", "before": task.flag}
        write.record(EventType.TASK_UPDATED, f"Acknowledged {task.ref}", **details)
        write.edit_task(task)
        lifecycle.clear_flag(task)
        write.catch_up(task)
        return TaskResult(task)

    key = request["task_id"]
    return await call.write_task("taskAcknowledge", TaskResult, request, key, operation)
