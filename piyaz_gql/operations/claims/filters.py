"""What a worker asks for, and what each kind of claim takes and leaves."""

from typing import NamedTuple

from piyaz_gql.model import limits
from piyaz_gql.model.enums import ClaimKind, TaskStatus
from piyaz_gql.model.inputs import ClaimAcquire
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.records import Task


class Terms(NamedTuple):
    held_as: TaskStatus  # the claim ends when the task leaves this
    released_as: TaskStatus
    counter: str  # the field of the task that counts such claims
    quick_look: str  # the statement that locks the project and looks for the likeliest task


TERMS = {
    ClaimKind.IMPLEMENT: Terms(
        TaskStatus.IN_PROGRESS, TaskStatus.PLANNED, "attempts", "lock_for_work"
    ),
    ClaimKind.REVIEW: Terms(
        TaskStatus.IN_REVIEW, TaskStatus.IN_REVIEW, "review_attempts", "lock_for_review"
    ),
}


class ClaimFilter(NamedTuple):
    kind: ClaimKind
    worker: str
    tags: tuple[str, ...]
    category: str | None
    max_attempts: int
    skipped: frozenset[str]  # ids and refs

    @classmethod
    def of(cls, request: ClaimAcquire) -> "ClaimFilter":
        return cls(
            request.get("kind", ClaimKind.IMPLEMENT),
            request["worker"],
            tuple(request.get("tags") or ()),
            request.get("category"),
            request.get("max_attempts", limits.DEFAULT_MAX_ATTEMPTS),
            frozenset(map(lookup_key, request.get("skip_task_ids") or ())),
        )

    def has_used_up(self, task: Task) -> bool:
        return bool(getattr(task, TERMS[self.kind].counter) >= self.max_attempts)

    def is_open_to_worker(self, task: Task) -> bool:
        if self.kind == ClaimKind.REVIEW:
            return task.worker != self.worker
        return not task.assignees or self.worker in task.assignees

    def suits(self, task: Task) -> bool:
        """The quick looks ask the same, but only to find a likely task: this decides."""
        return (
            not self.has_used_up(task)
            and self.is_open_to_worker(task)
            and self.skipped.isdisjoint((task.id, task.ref))
            and all(tag in task.tags for tag in self.tags)
            and self.category in (None, task.category)
        )
