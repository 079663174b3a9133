"""The life of a claim inside a write: starting, fencing, renewing and ending it."""

import secrets
from dataclasses import replace

from piyaz_gql.database.changes import Write
from piyaz_gql.model import limits
from piyaz_gql.model.enums import (
    UNDER_WAY,
    AttemptOutcome,
    ClaimKind,
    ErrorCode,
    EventType,
    HintCode,
)
from piyaz_gql.model.errors import Refusal, quoted, refusal
from piyaz_gql.model.files import FileSet
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Attempt, Claim, Hint, Task
from piyaz_gql.model.times import iso
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims.filters import TERMS, ClaimFilter
from piyaz_gql.operations.claims.picking import CANDIDATE, holding_files


def start(write: Write, task: Task, wanted: ClaimFilter, lease_seconds: int) -> str:
    write.worker = wanted.worker
    end(write, task, AttemptOutcome.LEASE_EXPIRED, "its lease ran out and it was taken over")
    token = secrets.token_urlsafe(16)
    expires_at = write.now + lease_seconds * 1000
    task.claim = Claim(wanted.kind, wanted.worker, token, expires_at, lease_seconds)
    _count(task, wanted.kind, 1)
    summary = f"Claimed {task.ref}" + (" for review" if wanted.kind == ClaimKind.REVIEW else "")
    write.record(EventType.CLAIM_ACQUIRED, summary, task_ref=task.ref, after=wanted.worker)
    if wanted.kind == ClaimKind.IMPLEMENT:
        task.worker, task.needs_worker, task.max_attempts = (
            wanted.worker,
            False,
            wanted.max_attempts,
        )
        task.attempt_checks = []
        if task.past_attempts and task.has_missed_changes:  # its branch predates them
            *earlier, last = task.past_attempts
            task.past_attempts = [*earlier, replace(last, stale_since=task.seen_revision)]
        write.catch_up(task)
    else:
        task.reviewed_version = task.version
    return token


async def hold(write: Write, task: Task, token: str, note: str | None = None) -> list[Hint]:
    """The fence: only the task's current claim passes, expired or not. Passing renews it."""
    if (claim := task.claim) is None or token != claim.token:
        message = (
            f"This is no longer the claim on {task.ref}, which is {task.status}. "
            "Stop working on it, and claim another task."
        )
        raise refusal(ErrorCode.CLAIM_LOST, message, ["claim_token"])
    # While its lease had run out, its files may have gone to others.
    overlaps = [] if task.has_live_claim(write.now) else await overlapping(write, task)
    write.worker = claim.worker
    expires_at = write.now + claim.lease_seconds * 1000
    task.claim = replace(claim, expires_at=expires_at, note=note or claim.note)
    return overlaps


async def overlapping(write: Write, task: Task) -> list[Hint]:
    if not task.files:
        return []
    (rows,) = await write.tx.run(
        "list_candidates",
        project_id=write.project.id,
        states=list(UNDER_WAY),
        fields=CANDIDATE.stored,
    )
    own, others = FileSet(task.files), holding_files(CANDIDATE.read_all(rows), write.now)
    refs = [other.ref for other in others if other.id != task.id and own.overlaps(other.files)]
    message = f"{task.ref} shares files with work under way or in review: {{}}."
    return [hints.about(HintCode.FILES_BUSY, message, sorted(refs, key=number_of))] if refs else []


def end(write: Write, task: Task, outcome: AttemptOutcome, why: str) -> None:
    if (claim := task.claim) is None:
        return
    if not task.has_live_claim(write.now):
        outcome = AttemptOutcome.LEASE_EXPIRED
    summary = f"The claim on {task.ref} ended: {why}"
    write.record(EventType.CLAIM_ENDED, summary, task_ref=task.ref, before=claim.worker)
    task.claim = None
    if claim.kind == ClaimKind.IMPLEMENT or claim.note:
        remember(write, task, outcome, claim.worker, claim.note)


def respect(write: Write, task: Task, override: bool) -> None:
    """For a write with no token to what is the worker's to change."""
    is_live = task.has_live_claim(write.now)
    if is_live and not override:
        raise held_by_another(task, "Send its claimToken, or overrideClaim to end the claim.")
    if override and task.claim:
        # Taking a task from a live worker is taking it over; one that had none still needs one.
        task.needs_worker = task.claim.kind == ClaimKind.IMPLEMENT and not is_live
        end(write, task, AttemptOutcome.OVERRIDDEN, "it was overridden")


def leave_news_to_worker(task: Task) -> None:
    """For an acknowledgement with no token. An expired claim counts, as its token still works."""
    if task.claim and task.stale:
        advice = "Only its worker may acknowledge what changed, or it would never be told."
        raise held_by_another(task, advice)


def refund(task: Task) -> None:
    if task.claim:
        _count(task, task.claim.kind, -1)


def _count(task: Task, kind: ClaimKind, change: int) -> None:
    counter = TERMS[kind].counter
    setattr(task, counter, max(0, getattr(task, counter) + change))


def remember(
    write: Write, task: Task, outcome: AttemptOutcome, worker: str | None, note: str | None
) -> None:
    stale_since = task.seen_revision if task.has_missed_changes else None
    attempt = Attempt(outcome, write.now, worker, note or None, stale_since)
    task.past_attempts = [*task.past_attempts, attempt][-limits.PAST_ATTEMPTS :]


def held_by_another(task: Task, advice: str) -> Refusal:
    holder, until = (task.claim.worker, task.claim.expires_at) if task.claim else ("", 0)
    message = f"{task.ref} is claimed by {quoted(holder)} until {iso(until)}. {advice}"
    return refusal(ErrorCode.TASK_CLAIMED, message, ["task_id"])
