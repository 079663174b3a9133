"""Which task a worker gets next."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from piyaz_gql.database.rows import columns
from piyaz_gql.model import readiness
from piyaz_gql.model.enums import ClaimKind, Priority, TaskState
from piyaz_gql.model.files import FileSet
from piyaz_gql.model.records import PRIORITY_ORDER, Task
from piyaz_gql.operations.claims.filters import ClaimFilter

CANDIDATE = columns(
    *("id", "ref", "number", "kind", "priority", "state", "status_since", "has_blockers"),
    *("claim", "worker", "needs_worker", "attempts", "review_attempts", "max_attempts"),
    *("files", "tags", "category", "assignees", "not_before", "is_due"),
)


@dataclass
class Pick:
    task: Task | None = None
    files_busy: list[str] = field(default_factory=list)  # refs


def pick(wanted: ClaimFilter, tasks: Iterable[Task], now: int) -> Pick:
    """`tasks` are under way or ready."""
    tasks = list(tasks)
    free = [task for task in tasks if is_free(task, wanted.kind, now) and wanted.suits(task)]
    if wanted.kind == ClaimKind.REVIEW:
        return Pick(min(free, key=lambda task: (task.status_since, task.number), default=None))

    busy = FileSet(chain.from_iterable(task.files for task in holding_files(tasks, now)))
    # By priority: the files that tasks above it wait for, which lesser ones must not keep busy.
    awaited = {priority: FileSet() for priority in Priority}
    result = Pick()
    for task in sorted(free, key=lambda task: (task.state == TaskState.READY, task.rank)):
        if not (busy.overlaps(task.files) or awaited[task.priority].overlaps(task.files)):
            result.task = task
            break
        result.files_busy.append(task.ref)
        for lower in list(Priority)[PRIORITY_ORDER[task.priority] + 1 :]:
            awaited[lower].add(task.files)
    return result


def is_free(task: Task, kind: ClaimKind, now: int) -> bool:
    return readiness.to_handing_out(task, kind, now) is None


def holding_files(tasks: Iterable[Task], now: int) -> list[Task]:
    """Work in review that is blocked holds none, or it could keep its own blocker waiting."""
    return [
        task
        for task in tasks
        if task.has_live_claim(now) or (task.state == TaskState.IN_REVIEW and not task.has_blockers)
    ]
