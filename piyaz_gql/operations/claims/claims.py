"""Acquiring, renewing and releasing claims."""

import asyncio
from contextlib import suppress
from time import monotonic

from piyaz_gql.database import deadline
from piyaz_gql.database.changes import Write
from piyaz_gql.database.rows import WHOLE_TASK
from piyaz_gql.database.writer import Anchor, Opening
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check
from piyaz_gql.model.edits import Update
from piyaz_gql.model.enums import AttemptOutcome, ClaimKind, ErrorCode
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import ClaimAcquire, ClaimRelease, ClaimRenew
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.results import ClaimResult
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims import holdups, leases, refusals
from piyaz_gql.operations.claims.filters import TERMS, ClaimFilter
from piyaz_gql.operations.claims.picking import CANDIDATE, pick
from piyaz_gql.operations.claims.waiting import is_over
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.consequences import change_task

_LOOK_UP_EVERY_SECONDS = 1  # to notice a shutdown, a revoked token or a client that has gone


async def acquire(call: Call, request: ClaimAcquire) -> ClaimResult:
    check(ClaimAcquire, request)
    if (task_key := request.get("task_id")) is not None:
        return await _acquire_named(call, request, task_key)
    if (project_key := request.get("project_id")) is None:
        message = "Give projectId for the next ready task, or taskId for a particular one."
        raise refusal(ErrorCode.INVALID_INPUT, message)
    give_up_at = monotonic() + (0 if request.get("preview") else request.get("wait_seconds", 0))
    while True:
        result, empty = await _acquire_next(call, request, project_key)
        if empty is None or is_over(empty) or monotonic() >= give_up_at:
            return result
        if not await _wait_for_work(call, empty, ClaimFilter.of(request), give_up_at):
            return result
        deadline.restart()


async def _acquire_next(
    call: Call, request: ClaimAcquire, key: str
) -> tuple[ClaimResult, Project | None]:
    """With the project, if it had nothing to take."""
    wanted, empty = ClaimFilter.of(request), None

    async def operation(write: Write) -> ClaimResult:
        nonlocal empty
        empty = None
        advice = holdups.of_project(write.project)
        if not advice:
            under_way, first = write.opened_with
            likely = [*CANDIDATE.read_all(under_way), *map(write.hold, WHOLE_TASK.read_all(first))]
            if not (task := pick(wanted, likely, write.now).task):
                board = call.services.copies.of(write.project).board
                await board.update(write.tx, write.project, write.now)
                task = board.pick(wanted, write.now).task
            if task:
                (task,) = await write.load([task.id])
                return take(write, task, request)
            advice = await holdups.of_board(write, board, wanted)
        empty = write.project
        return ClaimResult(hints=advice)

    fields = {"candidate_fields": CANDIDATE.stored, "whole_fields": WHOLE_TASK.stored}
    opening = Opening(
        TERMS[wanted.kind].quick_look, wanted._asdict() | fields | {"skipped": list(wanted.skipped)}
    )
    anchor = Anchor("project", key, "project_id")
    result = await call.writer.write(
        call.caller, "claimAcquire", ClaimResult, request, anchor, operation, opening=opening
    )
    return result, empty


async def _wait_for_work(call: Call, project: Project, wanted: ClaimFilter, until: float) -> bool:
    """Whether to try again."""
    services = call.services
    with services.waiters.joined(project, wanted) as called:
        while not services.closing and not await call.is_abandoned():
            deadline.restart()
            await services.keyring.confirm(call.caller)
            if called.is_set() or monotonic() >= until:
                return True
            with suppress(TimeoutError):
                async with asyncio.timeout(min(_LOOK_UP_EVERY_SECONDS, until - monotonic())):
                    await called.wait()
    return False


async def _acquire_named(call: Call, request: ClaimAcquire, key: str) -> ClaimResult:
    wanted = ClaimFilter.of(request)

    async def operation(write: Write) -> ClaimResult:
        task = write.task(key, ["task_id"])
        await refusals.check_handing_out(write, task, wanted)
        overlaps = (
            await leases.overlapping(write, task) if wanted.kind == ClaimKind.IMPLEMENT else []
        )
        result = take(write, task, request)
        result.hints = overlaps
        return result

    return await call.write_task("claimAcquire", ClaimResult, request, key, operation)


def take(write: Write, task: Task, request: ClaimAcquire) -> ClaimResult:
    if request.get("preview"):
        write.is_preview = True
        return ClaimResult(task)
    wanted = ClaimFilter.of(request)
    write.edit_task(task)
    lease_seconds = request.get("lease_seconds", limits.DEFAULT_LEASE_SECONDS)
    token = leases.start(write, task, wanted, lease_seconds)
    change_task(write, task, {"status": TERMS[wanted.kind].held_as})
    return ClaimResult(task, token)


async def renew(call: Call, request: ClaimRenew) -> ClaimResult:
    async def operation(write: Write) -> ClaimResult:
        task = write.task(request["task_id"], ["task_id"])
        write.edit_task(task)
        overlaps = await leases.hold(write, task, request["claim_token"])
        return ClaimResult(task, request["claim_token"], hints=overlaps + hints.if_stale(task))

    return await call.write_task("claimRenew", ClaimResult, request, request["task_id"], operation)


async def release(call: Call, request: ClaimRelease) -> ClaimResult:
    async def operation(write: Write) -> ClaimResult:
        check(ClaimRelease, request)
        task = write.task(request["task_id"], ["task_id"])
        note = {
            name: value
            for name, value in request.items()
            if name == "handover_note" and value is not None
        }
        refund = bool(request.get("refund_attempt"))
        await give_up(write, task, request["claim_token"], note, AttemptOutcome.RELEASED, refund)
        return ClaimResult(task)

    return await call.write_task(
        "claimRelease", ClaimResult, request, request["task_id"], operation
    )


async def give_up(
    write: Write, task: Task, token: str, note: Update, outcome: AttemptOutcome, refund: bool
) -> None:
    """`note` holds the handover note, if one was sent."""
    write.edit_task(task)
    await leases.hold(write, task, token, note.get("handover_note"))
    if refund:
        leases.refund(task)
    status = TERMS[task.claim.kind].released_as if task.claim else task.status
    change_task(write, task, {**note, "status": status}, outcome)
    leases.end(write, task, outcome, "it was given up")  # a review ends with no change of status
