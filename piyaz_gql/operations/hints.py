"""Advice that comes with a write. It never refuses."""

from collections.abc import Iterator, Sequence

from piyaz_gql.database.changes import Write
from piyaz_gql.model import limits
from piyaz_gql.model.enums import FINISHED, HintCode, TaskKind, TaskStatus
from piyaz_gql.model.names import listed, ref_of
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Hint, Task
from piyaz_gql.operations.analysis import steps
from piyaz_gql.operations.tasks import families

_HANDED_IN = (TaskStatus.DONE, TaskStatus.IN_REVIEW)


def about(code: HintCode, message: str, refs: Sequence[str]) -> Hint:
    """`{}` in the message stands for the tasks."""
    return Hint(code, message.replace("{}", listed(refs)), list(refs[: limits.PAGE]))


async def blockers(write: Write, task: Task) -> list[str]:
    numbers = (await steps.blockers(write.tx, [task.id]))[task.id]
    return [ref_of(write.project.identifier, number) for number in numbers]


def on_update(
    write: Write, found: list[Hint], task: Task, before: TaskStatus, is_anothers: bool = False
) -> None:
    """Adds to `found`: now what the task itself tells, and after the save what the graph does."""
    has_moved_on = task.status != before

    async def once_saved() -> None:
        if has_moved_on:
            found.extend(await _from_graph(write, task))
        found.extend(if_stale(task, is_anothers))

    if has_moved_on:
        found.extend(_from_task(task))
    write.afterwards(once_saved)


def _from_task(task: Task) -> Iterator[Hint]:
    has_record = (task.execution_record or "").strip()
    if task.status == TaskStatus.CANCELLED and not has_record:
        message = "Say in the execution record why {} was cancelled, so that nobody tries it again."
        yield about(HintCode.NO_EXECUTION_RECORD, message, [task.ref])
    if task.status not in _HANDED_IN:
        return
    if not has_record:
        what = "the answer" if task.kind == TaskKind.QUESTION else "what was built and where"
        message = f"{{}} has no execution record. Say {what}: its dependents read it."
        yield about(HintCode.NO_EXECUTION_RECORD, message, [task.ref])
    if unchecked := [criterion.id for criterion in task.criteria if not criterion.checked]:
        message = f"{{}} has unchecked criteria: {listed(unchecked)}. Check those that are met."
        yield about(HintCode.UNCHECKED_CRITERIA, message, [task.ref])


async def _from_graph(write: Write, task: Task) -> list[Hint]:
    found = []
    children = await _open_children(write, task) if task.status in FINISHED else []
    if children:
        parked = "are parked, and hold up whatever depends on it"
        fate = "stay open" if task.status == TaskStatus.DONE else parked
        message = f"{task.ref} has open children, which {fate}: {{}}. Finish, cancel or move them."
        found.append(about(HintCode.OPEN_CHILDREN, message, children))
    if task.status in _HANDED_IN and task.has_blockers:
        found += await _early(write, task, told=set(children))
    is_let_go = task.status == TaskStatus.CANCELLED and not children
    if is_let_go and (refs := await _open_neighbours(write, task, "downstream")):
        advice = (
            "That work goes ahead with no answer; to stop it, cancel it too."
            if task.kind == TaskKind.QUESTION
            else "If something replaces it, add that edge, then retype the old one to RELATES_TO "
            "so the dead end stays visible."
        )
        instead = await _open_neighbours(write, task, "upstream")
        still = f", but for what it waited for: {listed(instead)}" if instead else ""
        message = f"{{}} depended on {task.ref} and will not wait for it now{still}. {advice}"
        found.append(about(HintCode.DEPENDENTS_AFFECTED, message, refs))
    return found


async def _early(write: Write, task: Task, told: set[str]) -> list[Hint]:
    """For a task that was handed in while it had blockers."""
    refs = [ref for ref in await blockers(write, task) if ref not in told]
    above = (await families.stored_parents(write.tx, [task])).values()
    ancestors = {ref_of(write.project.identifier, number) for number in above}
    by_reason = {
        "depends on work that is not done": [ref for ref in refs if ref not in ancestors],
        "is part of work that is in draft or cancelled": [ref for ref in refs if ref in ancestors],
    }
    return [
        about(HintCode.UNFINISHED_PREREQUISITES, f"{task.ref} {reason}: {{}}.", some)
        for reason, some in by_reason.items()
        if some
    ]


async def _open_children(write: Write, task: Task) -> list[str]:
    (page,) = await families.children(write.tx, [task], Window(task.child_count), ("ref", "status"))
    return [child.ref for child in page.nodes if child.status not in FINISHED]


async def _open_neighbours(write: Write, task: Task, side: steps.Side) -> list[str]:
    reached = (await steps.step(write.tx, side, [task.id]))[task.id]
    return [
        ref_of(write.project.identifier, other.number)
        for other in reached
        if other.status not in FINISHED and other.number != task.parent_number
    ]


def if_stale(task: Task, is_anothers: bool = False) -> list[Hint]:
    advice = (
        "Its worker will be told. Leave acknowledging to them, or they never will be."
        if is_anothers
        else "Read its contextChanges and its context again, then send acknowledgeRevision."
    )
    message = f"What {{}} builds on has changed since work on it began. {advice}"
    return [about(HintCode.STALE_CONTEXT, message, [task.ref])] if task.stale else []


def if_idle(reasons: Sequence[str]) -> list[Hint]:
    """For an update that changed nothing. One that only carried a token has no reasons."""
    message = f"Nothing changed: {'; '.join(reasons)}."
    return [Hint(HintCode.NOTHING_CHANGED, message)] if reasons else []


def if_erased(write: Write, task: Task, before: Task) -> list[Hint]:
    if (task.execution_record or "").strip() or not (before.execution_record or "").strip():
        return []
    event = next(e for e in reversed(write.staged.events) if e.field == "executionRecord")
    message = (
        "The execution record of {} is now empty, so its dependents are told nothing. The old "
        f"text is in its history, as `before` of revision {event.revision}."
    )
    return [about(HintCode.RECORD_ERASED, message, [task.ref])]
