"""Acquiring, renewing and releasing claims."""

from time import monotonic

from piyaz_gql.database import deadline
from piyaz_gql.database.changes import Write
from piyaz_gql.database.rows import WHOLE_TASK
from piyaz_gql.database.writer import Anchor
from piyaz_gql.model import edits, limits
from piyaz_gql.model.checks import check, check_range
from piyaz_gql.model.enums import ErrorCode, ProjectStatus, TaskState, TaskStatus
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import ClaimAcquire, ClaimRelease, ClaimRenew
from piyaz_gql.model.names import listed
from piyaz_gql.model.outcomes import Outcome
from piyaz_gql.model.records import Project, Task
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims import leases, picking
from piyaz_gql.operations.projects.projects import find_projects
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.tasks import apply_changes

_LOOK_UP_EVERY_SECONDS = 1  # to notice a shutdown, a revoked token or a client that has gone


async def acquire(call: Call, request: ClaimAcquire) -> Outcome:
    if (task_key := request.get("task_id")) is not None:
        return await _acquire_named(call, request, task_key)
    if (project_key := request.get("project_id")) is None:
        message = "Give projectId for the next ready task, or taskId for a particular one."
        raise refusal(ErrorCode.INVALID_INPUT, message)

    async def operation(write: Write) -> Outcome:
        _check(request)
        result = await picking.pick(write.tx, write.project, request, write.now)
        if (task := result.task) is None:
            why = await picking.why_nothing(write.tx, write.project, request, result, write.now)
            return Outcome(project=write.project, hints=why)
        if not result.is_whole:
            (rows,) = await write.tx.run("find_tasks", keys=[task.id], fields=WHOLE_TASK.stored)
            task = WHOLE_TASK.read(rows[0][1])
        return _take(write, task, request)

    give_up_at = monotonic() + request.get("wait_seconds", 0)
    anchor = Anchor("project", project_key, "project_id")
    while True:
        outcome = await call.writer.write(call.caller, "claimAcquire", request, anchor, operation)
        project = outcome.project
        if not project or _is_over(project) or monotonic() >= give_up_at:
            return outcome
        if not await _wait_for_work(call, project, request, give_up_at):
            return outcome
        deadline.restart()


def _is_over(project: Project) -> bool:
    """A project that is empty, or not yet active, may be about to get its plan."""
    if project.status != ProjectStatus.ACTIVE:
        return project.status == ProjectStatus.ARCHIVED
    return project.total > 0 and picking.is_finished(project)


async def _wait_for_work(call: Call, project: Project, request: ClaimAcquire, until: float) -> bool:
    """Whether to try again. Looks without the lock, so that waiting workers slow no writer."""
    database, services = call.database, call.services
    changed, unsure, next_expiry = True, False, None
    while not services.closing and not await call.is_abandoned():
        deadline.restart()
        await services.keyring.confirm(call.caller)
        if monotonic() >= until:
            return True
        if changed or unsure or (next_expiry and next_expiry <= database.now()):
            (current,) = await find_projects(call, [project.id])
            if current is None or _is_over(current):
                return True
            # A commit shows piecemeal, so a revision seen for the first time is looked at twice.
            unsure, project = current.revision != project.revision, current
            result = await picking.pick(database, project, request, database.now())
            if result.task:
                return True
            next_expiry = result.next_expiry
        seconds = min(_LOOK_UP_EVERY_SECONDS, until - monotonic())
        if next_expiry:
            seconds = min(seconds, (next_expiry - database.now()) / 1000 + 0.01)
        changed = await services.revisions.wait_past(project.id, project.revision, seconds)
    return False


async def _acquire_named(call: Call, request: ClaimAcquire, key: str) -> Outcome:
    async def operation(write: Write) -> Outcome:
        _check(request)
        task = write.task(key, ["task_id"])
        if task.has_live_claim(write.now):
            raise leases.held_by_another(task, "Claim another task.")
        if task.state not in (TaskState.READY, TaskState.IN_PROGRESS):
            message = f"{task.ref} is {task.state}, and only a READY task can be claimed."
            if task.state == TaskState.BLOCKED:
                blockers = await hints.unfinished_neighbours(write, task, "upstream")
                message = f"{task.ref} is BLOCKED by {listed(blockers)}."
            raise refusal(ErrorCode.TASK_NOT_READY, message, ["task_id"])
        overlaps = await picking.overlapping(write.tx, write.project, request, task, write.now)
        outcome = _take(write, task, request)
        outcome.hints = overlaps
        return outcome

    anchor = Anchor("task", key, "task_id")
    return await call.writer.write(call.caller, "claimAcquire", request, anchor, operation, [key])


def _check(request: ClaimAcquire) -> None:
    check(request)
    check_range("lease_seconds", _lease_seconds(request), 1, limits.LEASE_SECONDS)
    check_range("wait_seconds", request.get("wait_seconds", 0), 0, limits.WAIT_SECONDS)
    check_range("max_attempts", picking.max_attempts(request), 1, 2**31 - 1)


def _lease_seconds(request: ClaimAcquire) -> int:
    return request.get("lease_seconds", limits.DEFAULT_LEASE_SECONDS)


def _take(write: Write, task: Task, request: ClaimAcquire) -> Outcome:
    before = write.edit_task(task)
    token = leases.start(write, task, request["worker"], _lease_seconds(request))
    changes = edits.edit_task(task, {"status": TaskStatus.IN_PROGRESS}, write.now)
    apply_changes(write, task, before, changes)
    return Outcome(task=task, claim_token=token)


async def renew(call: Call, request: ClaimRenew) -> Outcome:
    async def operation(write: Write) -> Outcome:
        task = write.task(request["task_id"], ["task_id"])
        write.edit_task(task)
        leases.hold(write, task, request["claim_token"])
        return Outcome(task=task, claim_token=task.claim_token, hints=hints.if_stale(task))

    anchor = Anchor("task", request["task_id"], "task_id")
    return await call.writer.write(
        call.caller, "claimRenew", request, anchor, operation, [anchor.key]
    )


async def release(call: Call, request: ClaimRelease) -> Outcome:
    async def operation(write: Write) -> Outcome:
        check(request)
        task = write.task(request["task_id"], ["task_id"])
        before = write.edit_task(task)
        leases.hold(write, task, request["claim_token"])
        changes = edits.edit_task(task, {**request, "status": TaskStatus.PLANNED}, write.now)
        apply_changes(write, task, before, changes)
        return Outcome(task=task)

    anchor = Anchor("task", request["task_id"], "task_id")
    return await call.writer.write(
        call.caller, "claimRelease", request, anchor, operation, [anchor.key]
    )
