"""What a task's new status does to the statuses and flags of other tasks."""

from collections.abc import Callable, Iterable

from piyaz_gql.database.changes import Write
from piyaz_gql.database.rows import columns
from piyaz_gql.model import lifecycle, limits
from piyaz_gql.model.edits import Update
from piyaz_gql.model.enums import (
    FINISHED,
    AttentionReason,
    EventType,
    NoteKind,
    TaskKind,
    TaskStatus,
)
from piyaz_gql.model.records import Task
from piyaz_gql.operations.tasks import relatives

ChangeTask = Callable[[Task, Update], None]

_FLAGGED = columns("id", "ref", "flag", "flag_note", "flagged_at")


def follow_from(task: Task, before: Task) -> bool:
    """Whether `follow` can have anything to do. Most writes are spared its round trips."""
    if task.status == before.status:
        return False
    if TaskStatus.CANCELLED in (task.status, before.status) and task.child_count:
        return True
    if task.status == TaskStatus.CANCELLED:
        return task.kind == TaskKind.QUESTION
    return task.status == TaskStatus.DONE and bool(task.reverts_number or task.decisions_changed)


async def follow(write: Write, task: Task, before: Task, change: ChangeTask) -> None:
    if task.status == TaskStatus.CANCELLED:
        if task.child_count:
            await _cancel_family(write, task, change)
        if task.kind == TaskKind.QUESTION:
            await _hold(write, task, await relatives.waiting_for(write.tx, task), change)
    elif task.status == TaskStatus.DONE:
        await _settle_reverted(write, task, change)
        await outdate_dependents(write, task)
    else:
        await _reopen_family(write, task, before, change)


async def _cancel_family(write: Write, epic: Task, change: ChangeTask) -> None:
    (family,) = await relatives.families_of(write.tx, [epic.id])
    going = family.going_with_it()
    for member, task in zip(going, await write.load(member.id for member in going), strict=True):
        reopens_as = TaskStatus.PLANNED if task.status == TaskStatus.IN_PROGRESS else task.status
        change(task, {"status": TaskStatus.CANCELLED})
        task.cancelled_with_number, task.reopens_as = epic.number, reopens_as
        await _hold(write, task, family.others_waiting_for(member), change)


async def _reopen_family(write: Write, epic: Task, before: Task, change: ChangeTask) -> None:
    (family,) = await relatives.families_of(write.tx, [epic.id])
    takers = {epic.number, before.cancelled_with_number or epic.number}
    for task in await write.load(m.id for m in family.members if m.cancelled_with in takers):
        change(task, {"status": task.reopens_as or TaskStatus.PLANNED})


async def _hold(write: Write, question: Task, waiting: Iterable[str], change: ChangeTask) -> None:
    """Cancelling a question refuses what it asked, so it must not let the waiting work go."""
    note = f"It waited for {question.ref}, which was cancelled: {question.title}"
    for task in await write.load(waiting):
        if task.status not in FINISHED:
            change(task, {"status": TaskStatus.DRAFT})
            _flag(write, task, AttentionReason.QUESTION_CANCELLED, note)


async def _settle_reverted(write: Write, revert: Task, change: ChangeTask) -> None:
    original = await write.load_if_there(revert.reverts_ref)
    if original is None or original.reverted_by_number != revert.number:
        return
    write.edit_task(original)
    original.reverted_by_number, note = None, revert.description
    said = f"Reverted by {revert.ref}: {note}"
    record = "\n\n".join(filter(None, [said, original.execution_record]))[: limits.LONG_TEXT]
    if revert.redo_after_revert:
        change(original, {**to_build_again(original, note), "execution_record": record})
        lifecycle.add_note(original, NoteKind.REVERT, note[: limits.SHORT_TEXT], write.now)
    else:
        change(original, {"status": TaskStatus.CANCELLED, "execution_record": record})
    why = f"It built on {original.ref}, which was reverted: {note}"
    await _flag_built_on(write, original, AttentionReason.BUILT_ON_REVERTED, why)


def to_build_again(task: Task, note: str) -> Update:
    return {
        "status": TaskStatus.PLANNED,
        "handover_note": note[: limits.SHORT_TEXT],
        "uncheck_criteria": [criterion.id for criterion in task.criteria],
        "reset_attempts": True,
    }


async def outdate_dependents(write: Write, task: Task) -> None:
    """For a task that is being redone, or has been."""
    if task.decisions_changed:
        write.edit_task(task)
        task.decisions_changed = False
        why = f"It built on {task.ref}, which was redone with a changed decision."
        await _flag_built_on(write, task, AttentionReason.OUTDATED, why)


async def _flag_built_on(write: Write, base: Task, reason: AttentionReason, note: str) -> None:
    (dependents,) = await relatives.dependents_of(write.tx, [base.id])
    for task in await write.load((other.id for other in dependents if other.is_built), _FLAGGED):
        _flag(write, task, reason, note)


def _flag(write: Write, task: Task, reason: AttentionReason, note: str) -> None:
    before = write.edit_task(task).flag
    lifecycle.flag(task, reason, note, write.now)
    if task.flag != before:
        details = {"task_ref": task.ref, "field": "attention", "before": before, "after": reason}
        write.record(EventType.TASK_UPDATED, f"{task.ref} needs a person", **details)
