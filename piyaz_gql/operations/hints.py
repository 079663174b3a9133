"""Advice that comes with a write. It never refuses."""

from collections.abc import Iterator, Sequence

from piyaz_gql.database.changes import Write
from piyaz_gql.model import limits
from piyaz_gql.model.enums import FINISHED, HANDED_IN, HintCode, TaskKind, TaskStatus
from piyaz_gql.model.names import listed, number_of, ref_of
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Hint, Task
from piyaz_gql.operations.analysis import steps
from piyaz_gql.operations.tasks import families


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
    write.final_looks.append(once_saved)
    may_be_blocked = (
        task.has_blockers or before == TaskStatus.CANCELLED or task.id in write.staged.rewired
    )
    write.needs_final_looks |= task.has_missed_changes or (
        has_moved_on
        and (
            task.status == TaskStatus.CANCELLED
            or (task.status in HANDED_IN and (may_be_blocked or task.child_count > 0))
        )
    )


def _from_task(task: Task) -> Iterator[Hint]:
    has_record = (task.execution_record or "").strip()
    if task.status == TaskStatus.CANCELLED and not has_record:
        message = "Say in the execution record why {} was cancelled, so that nobody tries it again."
        yield about(HintCode.NO_EXECUTION_RECORD, message, [task.ref])
    if task.status == TaskStatus.CANCELLED and task.landed_commits:
        message = "The code of {} has landed, and stays. To take it out, set it DONE and revert it."
        yield about(HintCode.CODE_STAYS, message, [task.ref])
    if task.status not in HANDED_IN:
        return
    if not has_record:
        what = "the answer" if task.kind == TaskKind.QUESTION else "what was built and where"
        message = f"{{}} has no execution record. Say {what}: its dependents read it."
        yield about(HintCode.NO_EXECUTION_RECORD, message, [task.ref])
    if unchecked := [criterion.id for criterion in task.criteria if not criterion.checked]:
        message = f"{{}} has unchecked criteria: {listed(unchecked)}. Check those that are met."
        yield about(HintCode.UNCHECKED_CRITERIA, message, [task.ref])


async def _from_graph(write: Write, task: Task) -> list[Hint]:
    if task.status == TaskStatus.CANCELLED:
        return await _on_cancelling(write, task)
    found = []
    children = await _open_children(write, task) if task.status == TaskStatus.DONE else []
    if children:
        message = (
            f"{task.ref} has open children, which stay open: {{}}. Finish, cancel or move them."
        )
        found.append(about(HintCode.OPEN_CHILDREN, message, children))
    if task.status in HANDED_IN and task.has_blockers:
        found += await _early(write, task, told=set(children))
    return found


async def _on_cancelling(write: Write, task: Task) -> list[Hint]:
    found = []
    in_hand = {other.ref: other for other in write.in_hand.values()}.values()
    taken = [t.ref for t in in_hand if getattr(t, "cancelled_with_number", None) == task.number]
    if taken:
        message = f"Cancelled with {task.ref}, until it is reopened: {{}}."
        found.append(about(HintCode.OPEN_CHILDREN, message, sorted(taken, key=number_of)))
    if not (refs := await _open_neighbours(write, task, "downstream")):
        return found
    if task.kind == TaskKind.QUESTION:
        message = f"{{}} waited for {task.ref}, and are held until a person plans or cancels them."
    else:
        instead = await _open_neighbours(write, task, "upstream")
        still = f", but for what it waited for: {listed(instead)}" if instead else ""
        message = (
            f"{{}} depended on {task.ref} and will not wait for it now{still}. If something "
            "replaces it, add that edge, then retype the old one to RELATES_TO so the dead end "
            "stays visible."
        )
    return [*found, about(HintCode.DEPENDENTS_AFFECTED, message, refs)]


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
        "Its worker will be told."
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
