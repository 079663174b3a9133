"""Advice that comes with a write. It never refuses."""

from collections.abc import Sequence

from piyaz_gql.database.changes import Write
from piyaz_gql.model import limits
from piyaz_gql.model.enums import HintCode, TaskStatus
from piyaz_gql.model.names import listed, ref_of
from piyaz_gql.model.records import Hint, Task
from piyaz_gql.operations.analysis import walks


def about(code: HintCode, message: str, refs: Sequence[str]) -> Hint:
    """`{}` in the message stands for the tasks."""
    return Hint(code, message.replace("{}", listed(refs)), list(refs[: limits.PAGE]))


async def unfinished_neighbours(write: Write, task: Task, side: walks.Side) -> list[str]:
    reached = await walks.step(write.tx, side, [task.id])
    return [ref_of(write.project.identifier, n) for n in walks.unfinished(reached[task.id])]


async def on_status(write: Write, task: Task, before: TaskStatus) -> list[Hint]:
    """For a task that has been saved."""
    if task.status == before:
        return []
    if task.status == TaskStatus.CANCELLED:
        return await _on_cancelling(write, task)
    if task.status in (TaskStatus.DONE, TaskStatus.IN_REVIEW):
        return await _on_finishing(write, task)
    return []


async def _on_finishing(write: Write, task: Task) -> list[Hint]:
    found = []
    if not (task.execution_record or "").strip():
        message = (
            "{} has no execution record. Say what was built and where: its dependents read it."
        )
        found.append(about(HintCode.NO_EXECUTION_RECORD, message, [task.ref]))
    if unchecked := [criterion.id for criterion in task.criteria if not criterion.checked]:
        message = f"{{}} has unchecked criteria: {listed(unchecked)}. Check those that are met."
        found.append(about(HintCode.UNCHECKED_CRITERIA, message, [task.ref]))
    if task.has_blockers:
        refs = await unfinished_neighbours(write, task, "upstream")
        message = f"{task.ref} depends on work that is not done: {{}}."
        found.append(about(HintCode.UNFINISHED_PREREQUISITES, message, refs))
    return found


async def _on_cancelling(write: Write, task: Task) -> list[Hint]:
    found = []
    if not (task.execution_record or "").strip():
        message = "Say in the execution record why {} was cancelled, so that nobody tries it again."
        found.append(about(HintCode.NO_EXECUTION_RECORD, message, [task.ref]))
    if refs := await unfinished_neighbours(write, task, "downstream"):
        message = (
            f"{{}} depended on {task.ref} and will not wait for it now. If something replaces it, "
            "add that edge, then retype the old one to RELATES_TO so the dead end stays visible."
        )
        found.append(about(HintCode.DEPENDENTS_AFFECTED, message, refs))
    return found


def if_stale(task: Task, is_anothers: bool = False) -> list[Hint]:
    advice = (
        "Its worker will be told. Leave acknowledging to them, or they never will be."
        if is_anothers
        else "Read its contextChanges and its context again, then send acknowledgeRevision."
    )
    message = f"What {{}} builds on has changed since work on it began. {advice}"
    return [about(HintCode.STALE_CONTEXT, message, [task.ref])] if task.stale else []
