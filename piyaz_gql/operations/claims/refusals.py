"""Puts what `model.readiness` decides into words."""

from piyaz_gql.database.changes import Write
from piyaz_gql.model import readiness
from piyaz_gql.model.enums import ClaimKind, ErrorCode, TaskStatus
from piyaz_gql.model.errors import Refusal, refusal
from piyaz_gql.model.names import listed, some_of
from piyaz_gql.model.pages import Window
from piyaz_gql.model.readiness import Hindrance
from piyaz_gql.model.records import Task
from piyaz_gql.model.times import iso
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims import leases
from piyaz_gql.operations.claims.filters import ClaimFilter
from piyaz_gql.operations.projects import history

_CHANGES_SHOWN = 10


async def check_handing_out(write: Write, task: Task, wanted: ClaimFilter) -> None:
    """For a task that a worker asks for by name."""
    is_review = wanted.kind == ClaimKind.REVIEW
    match readiness.to_handing_out(task, wanted.kind, write.now, by_name=True):
        case Hindrance.CLAIMED:
            raise leases.held_by_another(task, "Claim another task.")
        case Hindrance.QUESTION:
            why = "is a question, for a person to answer"
        case Hindrance.DEFERRED:
            why = f"is held until {iso(task.not_before or 0)}; clear its notBefore to start sooner"
        case Hindrance.BLOCKED:
            why = f"is BLOCKED by {listed(await hints.blockers(write, task))}"
        case None if is_review and not wanted.is_open_to_worker(task):
            why = "is your own work, so another must review it"
        case None:
            return
        case _ if is_review:
            why = f"is {task.state}, and only a task that is IN_REVIEW can be reviewed"
        case _:
            why = f"is {task.state}, and only a READY task can be claimed"
    raise refusal(ErrorCode.TASK_NOT_READY, f"{task.ref} {why}.", ["task_id"])


async def check_finishing(
    write: Write, task: Task, status: TaskStatus, by_worker: bool, version_seen: int | None
) -> None:
    """For a task as it stands before it is given `status`."""
    match readiness.to_finishing(task, status, by_worker, version_seen):
        case Hindrance.CHANGED:
            raise version_conflict(task, version_seen)
        case Hindrance.STALE:
            raise await _stale(write, task, by_worker)
        case Hindrance.BLOCKED:
            advice = (
                "Approve it once that is settled, or with force."
                if task.status == TaskStatus.IN_REVIEW
                else "Release it with a handover note, or set it IN_REVIEW."
            )
            message = (
                f"{task.ref} is blocked by {listed(await hints.blockers(write, task))}. {advice}"
            )
            raise refusal(ErrorCode.TASK_NOT_READY, message, ["task_id"])


def check_version(task: Task, expected: int | None) -> None:
    if expected not in (None, task.version):
        raise version_conflict(task, expected)


def version_conflict(task: Task, expected: int | None) -> Refusal:
    message = f"{task.ref} is at version {task.version}, not {expected}. Read it again."
    return refusal(ErrorCode.VERSION_CONFLICT, message, ["expected_version"])


async def _stale(write: Write, task: Task, by_worker: bool) -> Refusal:
    asked = [(task, task.seen_revision)], Window(_CHANGES_SHOWN), ("summary",)
    (page,) = await history.read_changes(write.tx, *asked)
    changes = some_of([event.summary for event in page.nodes], page.total_count)
    advice = (
        "The claim stays. Read its contextChanges and its context again, adjust the work, and "
        f"send acknowledgeRevision: {write.first_revision - 1} with the claim token."
        if by_worker
        else "Send it back to be brought up to date, or approve it with force."
    )
    what = f" ({changes})" if changes else ""
    message = f"What {task.ref} builds on has changed since work on it began{what}. {advice}"
    return refusal(ErrorCode.STALE_CONTEXT, message, ["task_id"])
