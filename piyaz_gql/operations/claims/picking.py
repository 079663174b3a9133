"""Which task a worker gets next, and what to tell it when there is none."""

from collections.abc import Callable
from dataclasses import dataclass, field

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import WHOLE_TASK, columns
from piyaz_gql.database.torn import rereads
from piyaz_gql.model import limits
from piyaz_gql.model.enums import HintCode, ProjectStatus, TaskState
from piyaz_gql.model.files import FileSet
from piyaz_gql.model.inputs import ClaimAcquire
from piyaz_gql.model.names import listed
from piyaz_gql.model.records import Hint, Project, Task
from piyaz_gql.operations import hints

_CANDIDATE = columns(
    *("id", "ref", "number", "priority", "state", "has_blockers", "claim_expires_at"),
    *("attempts", "files", "tags", "category", "assignees"),
)
_BATCH = 250
_HOLDUPS_OF_A_KIND = 50


@dataclass
class Pick:
    task: Task | None = None
    is_whole: bool = False  # else only some of its fields were read
    files_busy: list[str] = field(default_factory=list)
    next_expiry: int | None = None


def max_attempts(request: ClaimAcquire) -> int:
    return request.get("max_attempts", limits.DEFAULT_MAX_ATTEMPTS)


async def pick(runner: Runner, project: Project, request: ClaimAcquire, now: int) -> Pick:
    if project.status != ProjectStatus.ACTIVE:
        return Pick()
    # The first ready task is nearly always the one, so it is read whole, and alone.
    under_way, ready, next_expiry = await _candidates(runner, project, request, now, None)
    result = Pick(next_expiry=next_expiry)
    busy = FileSet(path for task in _holding_files(under_way, now) for path in task.files)

    def first_free(tasks: list[Task]) -> Task | None:
        for task in tasks:
            if not busy.overlaps(task.files):
                return task
            result.files_busy.append(task.ref)
        return None

    abandoned = [task for task in under_way if _is_abandoned(task, now) and _suits(task, request)]
    result.task = first_free(sorted(abandoned, key=lambda task: task.rank))
    if not result.task:
        result.task = first_free(ready)
        result.is_whole = result.task is not None
    while ready and not result.task:
        _, ready, _ = await _candidates(runner, project, request, now, ready[-1])
        result.task = first_free(ready)
    return result


async def overlapping(
    runner: Runner, project: Project, request: ClaimAcquire, task: Task, now: int
) -> list[Hint]:
    if not task.files:
        return []
    under_way, _, _ = await _candidates(runner, project, request, now, None)
    own = FileSet(task.files)
    refs = [other.ref for other in _holding_files(under_way, now) if own.overlaps(other.files)]
    message = f"{task.ref} shares files with work under way or in review: {{}}."
    return [hints.about(HintCode.FILES_BUSY, message, refs)] if refs else []


@rereads
async def _candidates(
    runner: Runner, project: Project, request: ClaimAcquire, now: int, after: Task | None
) -> tuple[list[Task], list[Task], int | None]:
    wanted = _CANDIDATE if after else WHOLE_TASK
    under_way, ready, next_expiry = await runner.run(
        "list_claim_candidates",
        project_id=project.id,
        now=now,
        worker=request["worker"],
        tags=request.get("tags") or [],
        category=request.get("category"),
        max_attempts=max_attempts(request),
        after=after.rank if after else 0,
        limit=_BATCH if after else 1,
        fields=_CANDIDATE.stored,
        ready_fields=wanted.stored,
    )
    return list(map(_CANDIDATE.read, under_way)), list(map(wanted.read, ready)), next_expiry


def _holding_files(under_way: list[Task], now: int) -> list[Task]:
    return [t for t in under_way if t.state == TaskState.IN_REVIEW or t.has_live_claim(now)]


def _is_abandoned(task: Task, now: int) -> bool:
    expired = task.claim_expires_at is not None and not task.has_live_claim(now)
    return expired and not task.has_blockers


def _suits(task: Task, request: ClaimAcquire) -> bool:
    """The statement asks the same of ready tasks."""
    return (
        task.attempts < max_attempts(request)
        and (not task.assignees or request["worker"] in task.assignees)
        and set(request.get("tags") or ()) <= set(task.tags)
        and request.get("category") in (None, task.category)
    )


def is_finished(project: Project) -> bool:
    return project.done + project.cancelled == project.total


async def why_nothing(
    runner: Runner, project: Project, request: ClaimAcquire, result: Pick, now: int
) -> list[Hint]:
    name = project.identifier
    if project.status != ProjectStatus.ACTIVE:
        message = f"{name} is {project.status}. Wait: work is handed out once it is ACTIVE."
        return [Hint(HintCode.PROJECT_NOT_ACTIVE, message)]
    if is_finished(project):
        return [Hint(HintCode.ALL_FINISHED, f"{name} has no unfinished task. Stop.")]

    (rows,) = await runner.run(
        "list_holdups", project_id=project.id, limit=_HOLDUPS_OF_A_KIND, fields=_CANDIDATE.stored
    )
    kinds: dict[str, Callable[[Task], bool]] = {
        "Being worked on": lambda task: task.has_live_claim(now),
        "Waiting for review": lambda task: task.state == TaskState.IN_REVIEW,
        "Drafts": lambda task: task.state in (TaskState.DRAFT, TaskState.PLANNABLE),
        "In progress with no claim": lambda task: (
            task.state == TaskState.IN_PROGRESS and task.claim_expires_at is None
        ),
        "Out of attempts": lambda task: task.attempts >= max_attempts(request),
        "Started, but blocked": lambda task: task.has_blockers,
        "Assigned to others or outside your filter": lambda task: not _suits(task, request),
    }
    holdups: dict[str, list[str]] = {label: [] for label in kinds}
    for task in map(_CANDIDATE.read, rows):
        if label := next((label for label, applies in kinds.items() if applies(task)), None):
            holdups[label].append(task.ref)
    moving = result.next_expiry is not None or project.in_review
    advice = "Wait, and ask again." if moving else "Stop: it takes a person to free the rest."
    reasons = [f"{label}: {listed(refs)}." for label, refs in holdups.items() if refs]
    refs = [ref for some in holdups.values() for ref in some][: limits.PAGE]
    found = [Hint(HintCode.NOTHING_READY, " ".join(["Nothing to take.", advice, *reasons]), refs)]
    if result.files_busy:
        message = "Wait: {} would touch files of work that is under way or in review."
        found.insert(0, hints.about(HintCode.FILES_BUSY, message, result.files_busy))
    return found
