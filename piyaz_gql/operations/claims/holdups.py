"""What to tell a worker that got nothing."""

from collections.abc import Callable

from piyaz_gql.database.changes import Write
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ClaimKind, HintCode, ProjectStatus, TaskState
from piyaz_gql.model.names import listed
from piyaz_gql.model.records import Hint, Project, Task
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims.boards import Board
from piyaz_gql.operations.claims.filters import ClaimFilter
from piyaz_gql.operations.claims.picking import CANDIDATE, is_free
from piyaz_gql.operations.claims.waiting import is_finished

_HOLDUPS_OF_A_KIND = 50
_WORTH_WAITING_MILLISECONDS = 3_600_000  # for a deferred task


def of_project(project: Project) -> list[Hint]:
    """Why it hands out nothing to anyone, if so."""
    name = project.identifier
    if project.status != ProjectStatus.ACTIVE:
        message = f"{name} is {project.status}. Wait: work is handed out once it is ACTIVE."
        return [Hint(HintCode.PROJECT_NOT_ACTIVE, message)]
    if is_finished(project):
        return [Hint(HintCode.ALL_FINISHED, f"{name} has no unfinished task. Stop.")]
    return []


async def of_board(write: Write, board: Board, wanted: ClaimFilter) -> list[Hint]:
    if (key := board.alike(wanted)) not in board.advice:
        board.advice[key] = await _advise(write, board, wanted)
    return board.advice[key]


async def _advise(write: Write, board: Board, wanted: ClaimFilter) -> list[Hint]:
    args = {"project_id": write.project.id, "limit": _HOLDUPS_OF_A_KIND, "fields": CANDIDATE.stored}
    tasks = CANDIDATE.read_all((await write.tx.run("list_holdups", **args))[0])
    holdups = _holdups(write, wanted, tasks)
    due = [task.held_until for task in tasks if task.held_until is not None]
    is_due_soon = any(at <= write.now + _WORTH_WAITING_MILLISECONDS for at in due)
    is_moving = is_due_soon or _is_moving(write, board, wanted)
    advice = "Wait, and ask again." if is_moving else "Stop: it takes a person to free the rest."
    reasons = [f"{label}: {listed(refs)}." for label, refs in holdups.items() if refs]
    refs = [ref for some in holdups.values() for ref in some][: limits.PAGE]
    found = [Hint(HintCode.NOTHING_READY, " ".join(["Nothing to take.", advice, *reasons]), refs)]
    if files_busy := board.pick(wanted, write.now).files_busy:
        message = "Wait: {} would touch files of work that is under way or in review."
        found.insert(0, hints.about(HintCode.FILES_BUSY, message, files_busy))
    if not is_moving:
        message = f"The `attention` list of {write.project.identifier} says what a person can do."
        found.append(Hint(HintCode.NEEDS_PERSON, message, refs))
    return found


def _is_moving(write: Write, board: Board, wanted: ClaimFilter) -> bool:
    """Whether other workers can be expected to free something."""
    if board.next_expiry is not None:
        return True
    if wanted.kind == ClaimKind.IMPLEMENT:
        return any(
            t.state == TaskState.IN_REVIEW and not t.has_blockers for t in board.tasks.values()
        )
    return any(
        is_free(task, ClaimKind.IMPLEMENT, write.now) and task.attempts < task.max_attempts
        for task in board.tasks.values()
    )


def _holdups(write: Write, wanted: ClaimFilter, tasks: list[Task]) -> dict[str, list[str]]:
    def is_in(*states: TaskState) -> Callable[[Task], bool]:
        return lambda task: task.state in states

    is_review = wanted.kind == ClaimKind.REVIEW
    kinds: dict[str, Callable[[Task], bool]] = {
        "Being worked on": lambda task: task.has_live_claim(write.now),
        "Deferred by notBefore": lambda task: task.held_until is not None,
        "Waiting for an answer": is_in(TaskState.WAITING),
        "Waiting for review": lambda task: task.state == TaskState.IN_REVIEW and not is_review,
        "Drafts": is_in(TaskState.DRAFT, TaskState.PLANNABLE),
        "In progress with no claim": lambda task: (
            task.state == TaskState.IN_PROGRESS and not (task.claim or task.needs_worker)
        ),
        "Out of attempts": wanted.has_used_up,
        "Started, but blocked": lambda task: task.has_blockers,
        "Not submitted yet": lambda task: is_review and task.state != TaskState.IN_REVIEW,
        "Your own work": lambda task: is_review and not wanted.is_open_to_worker(task),
        "Assigned to others or outside your filter": lambda task: not wanted.suits(task),
    }
    holdups: dict[str, list[str]] = {label: [] for label in kinds}
    for task in tasks:
        if label := next((label for label, applies in kinds.items() if applies(task)), None):
            holdups[label].append(task.ref)
    return holdups
