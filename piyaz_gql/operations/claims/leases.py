"""The life of a claim inside a write: starting, fencing, renewing and ending it."""

import secrets

from piyaz_gql.database.changes import Write
from piyaz_gql.model.enums import ErrorCode, EventType
from piyaz_gql.model.errors import Refusal, quoted, refusal
from piyaz_gql.model.records import Task
from piyaz_gql.model.times import iso


def start(write: Write, task: Task, worker: str, lease_seconds: int) -> str:
    write.worker = worker
    end(write, task, "its lease ran out and it was taken over")
    task.claim_token = token = secrets.token_urlsafe(16)
    task.claim_worker, task.lease_seconds = worker, lease_seconds
    task.claim_expires_at = write.now + lease_seconds * 1000
    task.attempts += 1
    write.record(EventType.CLAIM_ACQUIRED, f"Claimed {task.ref}", task_ref=task.ref, after=worker)
    write.reset_baseline(task)
    return token


def hold(write: Write, task: Task, token: str) -> None:
    """The fence: only the task's current claim passes, expired or not. Passing renews it."""
    if token != task.claim_token:
        message = (
            f"This is no longer the claim on {task.ref}, which is {task.status}. "
            "Stop working on it, and claim another task."
        )
        raise refusal(ErrorCode.CLAIM_LOST, message, ["claim_token"])
    write.worker = task.claim_worker
    task.claim_expires_at = write.now + (task.lease_seconds or 0) * 1000


def end(write: Write, task: Task, why: str) -> None:
    if task.claim_expires_at is not None:
        summary = f"The claim on {task.ref} ended: {why}"
        write.record(EventType.CLAIM_ENDED, summary, task_ref=task.ref, before=task.claim_worker)
        task.claim_token = task.claim_expires_at = task.lease_seconds = None


def held_by_another(task: Task, advice: str) -> Refusal:
    holder, until = quoted(task.claim_worker or ""), iso(task.claim_expires_at or 0)
    message = f"{task.ref} is claimed by {holder} until {until}. {advice}"
    return refusal(ErrorCode.TASK_CLAIMED, message, ["task_id"])
