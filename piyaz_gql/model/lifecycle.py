"""What a task remembers of its way from one status to the next."""

from collections.abc import Collection
from dataclasses import replace

from piyaz_gql.model import limits
from piyaz_gql.model.edits import Change, edit_task, short_id
from piyaz_gql.model.enums import FINISHED, UNDER_WAY, AttentionReason, NoteKind, TaskStatus
from piyaz_gql.model.records import Note, Task

_TO_DO = frozenset({TaskStatus.DRAFT, TaskStatus.PLANNED, TaskStatus.IN_PROGRESS})


def is_sent_back(before: TaskStatus, after: TaskStatus) -> bool:
    return before == TaskStatus.IN_REVIEW and after in _TO_DO


def enter_status(task: Task, now: int) -> None:
    """For a task that is new, or whose status has just changed."""
    task.status_since = now
    task.finished_at = now if task.status in FINISHED else None
    if task.status in UNDER_WAY and task.started_at is None:
        task.started_at = now


def follow_status(task: Task, before: Task, note: str | None, now: int) -> None:
    """`note` came with the change: a reviewer's, or a handover note."""
    enter_status(task, now)
    task.review_attempts, task.reviewed_version = 0, None
    task.cancelled_with_number = task.reopens_as = None
    clear_flag(task)
    if is_sent_back(before.status, task.status):
        task.rejected_commit = before.commit
        add_note(task, NoteKind.REJECTION, note, now)
    if task.status != TaskStatus.DONE:
        return
    task.notes = []
    task.decisions = [replace(decision, provisional=False) for decision in task.decisions]
    if before.status == TaskStatus.IN_REVIEW:
        task.approved_commit, task.approval_note, task.rejected_commit = before.commit, note, None


def flag(task: Task, reason: AttentionReason, note: str, now: int) -> None:
    """Lists it for a person. That its base is gone matters most, so that is never replaced."""
    if task.flag == reason == AttentionReason.BUILT_ON_REVERTED and task.flag_note:
        note = "\n".join(dict.fromkeys([note, task.flag_note]))  # each revert counts
    if task.flag != AttentionReason.BUILT_ON_REVERTED or reason == task.flag:
        task.flag, task.flag_note, task.flagged_at = reason, note[: limits.SHORT_TEXT], now


def clear_flag(task: Task) -> None:
    task.flag = task.flag_note = task.flagged_at = None


def add_note(task: Task, kind: NoteKind, text: str | None, now: int) -> None:
    if text:
        others = [note for note in task.notes if note.text != text]
        task.notes = [*others, Note(kind, text, now)][-limits.NOTES :]


def is_being_redone(task: Task) -> bool:
    return any(note.kind == NoteKind.REDO for note in task.notes)


def credit_to_attempt(task: Task, before: Task, checked_ids: Collection[str]) -> None:
    """For a write by its implementer: its ticks and decisions stand or fall with its work."""
    task.attempt_checks = list(dict.fromkeys([*task.attempt_checks, *map(short_id, checked_ids)]))
    known = {decision.id for decision in before.decisions}
    task.decisions = [
        decision if decision.id in known else replace(decision, provisional=True)
        for decision in task.decisions
    ]


def withdraw_ticks(task: Task, before: TaskStatus, now: int) -> list[Change]:
    """A tick vouches for one version of the work, so it goes when that is rejected or reopened."""
    if before not in (TaskStatus.IN_REVIEW, TaskStatus.DONE) or task.status not in _TO_DO:
        return []
    ticked, task.attempt_checks = set(task.attempt_checks), []
    ids = [criterion.id for criterion in task.criteria if criterion.id in ticked]
    return edit_task(task, {"uncheck_criteria": ids}, now)
