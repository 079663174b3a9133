"""Formats 1 and 2 kept some facts of a task only in its history, stored or exported."""

from collections.abc import Iterable

from piyaz_gql.model import lifecycle
from piyaz_gql.model.enums import FINISHED, UNDER_WAY, EventType, NoteKind, TaskStatus
from piyaz_gql.model.records import Event, Task

# The events that tell those facts, beside a task's creation and claims, and what is read of them.
TELLING_FIELDS = ("status", "commit", "review", "checkCriteria")
EVENT_PARTS = ("at", "type", "worker", "field", "before", "after")
_STATUSES = frozenset(TaskStatus)  # a redaction may have left another text in their place


def upgrade_task(task: Task, events: Iterable[Event]) -> None:
    """From its own events, oldest first. Doing it twice changes nothing."""
    commit = note = changed_at = None
    ticked_by: dict[str | None, str | None] = {}
    was_worked_on_here = False
    task.notes = []
    for event in events:
        if event.type == EventType.TASK_CREATED:
            changed_at = event.at
        elif event.type == EventType.CLAIM_ACQUIRED:
            was_worked_on_here = True
        elif event.field == "commit":
            commit = event.after
        elif event.field == "review":
            note = event.after
        elif event.field == "checkCriteria":
            # Ticks outlived their attempts then, so any worker's counts as the last one's.
            ticked_by[event.after] = event.worker
        elif event.field == "status" and {event.before, event.after} <= _STATUSES:
            before, after = TaskStatus(event.before or ""), TaskStatus(event.after or "")
            _replay_status(task, before, after, commit, note, event.at)
            note, changed_at = None, event.at
            was_worked_on_here |= before == TaskStatus.IN_REVIEW
    since = changed_at or task.status_since
    task.finished_at = since if task.status in FINISHED else None
    if task.status in UNDER_WAY and task.started_at is None:
        task.started_at = since
    task.attempt_checks = [item.id for item in task.criteria if ticked_by.get(item.text)]
    if task.external_id is not None and not was_worked_on_here:
        task.needs_worker = False  # it was imported in progress, and somebody may be on it


def _replay_status(
    task: Task, before: TaskStatus, after: TaskStatus, commit: str | None, note: str | None, at: int
) -> None:
    if after in UNDER_WAY and task.started_at is None:
        task.started_at = at
    if lifecycle.is_sent_back(before, after):
        task.rejected_commit = commit
        lifecycle.add_note(task, NoteKind.REJECTION, note, at)
    elif after == TaskStatus.DONE:
        task.notes = []
        if before == TaskStatus.IN_REVIEW:
            task.approved_commit, task.approval_note, task.rejected_commit = commit, note, None
