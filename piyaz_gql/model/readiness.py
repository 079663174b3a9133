"""Whether a task may be handed out, and whether it may be finished, for every front end."""

from enum import Enum, auto

from piyaz_gql.model.enums import HANDED_IN, ClaimKind, TaskKind, TaskState, TaskStatus
from piyaz_gql.model.records import Task


class Hindrance(Enum):
    CLAIMED = auto()
    QUESTION = auto()
    DEFERRED = auto()
    BLOCKED = auto()
    WRONG_STATE = auto()
    UNCLAIMED = auto()  # in progress outside any claim, so somebody may be on it
    CHANGED = auto()
    STALE = auto()


def to_handing_out(
    task: Task, kind: ClaimKind, now: int, by_name: bool = False
) -> Hindrance | None:
    """Asking for work in progress `by_name` takes it over, whatever else holds it."""
    is_review = kind == ClaimKind.REVIEW
    if task.has_live_claim(now):
        return Hindrance.CLAIMED
    if task.kind == TaskKind.QUESTION:
        return Hindrance.QUESTION
    if task.state == TaskState.IN_PROGRESS and by_name and not is_review:
        return None
    open_states = [TaskState.IN_REVIEW] if is_review else [TaskState.READY, TaskState.IN_PROGRESS]
    if task.state not in (*open_states, TaskState.BLOCKED):
        return Hindrance.WRONG_STATE
    if task.held_until is not None:
        return Hindrance.DEFERRED
    if task.has_blockers:
        return Hindrance.BLOCKED
    if task.state == TaskState.IN_PROGRESS and not (task.needs_worker or task.claim):
        return Hindrance.UNCLAIMED
    return None


def to_finishing(
    task: Task, status: TaskStatus, by_worker: bool, version_seen: int | None
) -> Hindrance | None:
    """For a task as it stands before it is given `status`."""
    is_approval = (task.status, status) == (TaskStatus.IN_REVIEW, TaskStatus.DONE)
    if is_approval and version_seen not in (None, task.version):
        return Hindrance.CHANGED
    if not (is_approval or (by_worker and status in HANDED_IN and status != task.status)):
        return None
    if task.stale:
        return Hindrance.STALE
    # Blocked work may wait in review, where it lets nothing go.
    return Hindrance.BLOCKED if status == TaskStatus.DONE and task.has_blockers else None
