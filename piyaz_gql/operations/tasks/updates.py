"""Changing a task."""

from collections.abc import Sequence
from copy import copy

from piyaz_gql.database.changes import Write
from piyaz_gql.model import edits, lifecycle
from piyaz_gql.model.checks import Problems, check
from piyaz_gql.model.edits import Change
from piyaz_gql.model.enums import (
    AttentionReason,
    ClaimKind,
    ErrorCode,
    NoteKind,
    TaskKind,
    TaskStatus,
)
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import TaskEdits, TaskUpdate
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import TaskResult
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims import leases, refusals
from piyaz_gql.operations.edges import edge_rules
from piyaz_gql.operations.edges.links import ENDPOINT, Adoption
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.consequences import apply_changes, require_review

_THE_WORKERS_TO_CHANGE = edits.RECORD_FIELDS | {
    *(
        "status",
        "checkCriteria",
        "uncheckCriteria",
        "unmetCriteria",
        "branch",
        "commit",
        "landedCommit",
    )
}


async def update_task(call: Call, request: TaskUpdate) -> TaskResult:
    async def operation(write: Write) -> TaskResult:
        check(TaskUpdate, request)
        return await stage_update(write, write.task(request["task_id"], ["task_id"]), request)

    parent = [key] if (key := request.get("parent_id")) else []
    return await call.write_task(
        "taskUpdate", TaskResult, request, request["task_id"], operation, parent
    )


async def stage_update(write: Write, task: Task, request: TaskEdits) -> TaskResult:
    """The request has been checked, and a parent that it names is in hand."""
    before, result = write.edit_task(task), TaskResult(task)
    note = request.get("handover_note")
    note = note if isinstance(note, str) and note.strip() else None
    if (token := request.get("claim_token")) is not None:
        result.hints += await leases.hold(write, task, token, note)
    refusals.check_version(task, request.get("expected_version"))
    _acknowledge(write, task, request)
    acknowledged = copy(task)
    changes = edits.edit_task(task, request, write.now)
    if "parent_id" in request:
        changes += await _move(write, task, request["parent_id"])
    if task.status != before.status:
        require_review(write, task, ())
    if token is None:
        _respect_claim(write, task, before, changes, bool(request.get("override_claim")))
        note_outside_edit(write, task, before, changes, note)
        _keep_note(write, task, before, note)
    else:
        _keep_record_from_reviewer(task, changes)
    if not request.get("force"):
        claimed_at = None if token is None else before.reviewed_version
        seen = request.get("expected_version") or claimed_at
        await refusals.check_finishing(write, acknowledged, task.status, token is not None, seen)
    _credit(task, before, request)
    apply_changes(write, task, before, changes, note)
    if token is not None and task.reviewed_version == before.version:
        task.reviewed_version = task.version  # a reviewer has seen its own changes
    if not changes and (task.attempts, task.seen_revision) == (
        before.attempts,
        before.seen_revision,
    ):
        result.hints += hints.if_idle(list(edits.idle_parts(task.ref, request)))
    result.hints += hints.if_erased(write, task, before)
    is_anothers = token is None and task.claim is not None
    hints.on_update(write, result.hints, task, before.status, is_anothers)
    return result


def _credit(task: Task, before: Task, request: TaskEdits) -> None:
    checked = request.get("check_criteria") or []
    if request.get("claim_token") and task.claim and task.claim.kind == ClaimKind.IMPLEMENT:
        lifecycle.credit_to_attempt(task, before, checked)
    else:
        vouched_for = set(map(edits.short_id, checked))
        task.attempt_checks = [name for name in task.attempt_checks if name not in vouched_for]


def _keep_note(write: Write, task: Task, before: Task, note: str | None) -> None:
    """A person's handover note outlasts the workers' notes, until that person clears it."""
    if note and task.status != TaskStatus.DONE:
        lifecycle.add_note(task, NoteKind.RETRY, note, write.now)
    elif not task.handover_note:
        task.notes = [kept for kept in task.notes if kept.text != before.handover_note]


def _keep_record_from_reviewer(task: Task, changes: Sequence[Change]) -> None:
    """A reviewer that hands in as a coder does would put its remark where dependents read."""
    is_reviewer = task.claim and task.claim.kind == ClaimKind.REVIEW
    if is_reviewer and any(change.field == "executionRecord" for change in changes):
        message = (
            f"This claim is for reviewing {task.ref}, whose record is its implementer's. "
            "End the review with a verdict instead: approve it, or send it back with a note."
        )
        raise refusal(ErrorCode.INVALID_INPUT, message, ["execution_record"])


def _acknowledge(write: Write, task: Task, request: TaskEdits) -> None:
    if (revision := request.get("acknowledge_revision")) is None:
        return
    if not 0 <= revision <= write.project.revision:
        message = f"There is no revision {revision}; the project is at {write.project.revision}."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["acknowledge_revision"])
    if request.get("claim_token") is None and not request.get("override_claim"):
        leases.leave_news_to_worker(task)
    task.seen_revision = max(task.seen_revision, revision)


async def _move(write: Write, task: Task, parent_key: str | None) -> list[Change]:
    parent = None if parent_key is None else write.task(parent_key, ["parent_id"])
    old_ref = task.parent_ref
    if (parent and parent.ref) == old_ref:
        return []
    if parent:
        problems = Problems()
        await edge_rules.admit(write, [], problems, {}, adoptions=[Adoption(task, parent)])
        problems.refuse_if_any()
    old_parent = (await write.load([old_ref], ENDPOINT))[0] if old_ref else None
    edge_rules.adopt(write, task, old_parent, parent)
    return [Change("parentId", old_ref, task.parent_ref)]


def _respect_claim(
    write: Write, task: Task, before: Task, changes: Sequence[Change], override: bool
) -> None:
    if (
        override
        or task.pr_url != before.pr_url
        or any(change.field in _THE_WORKERS_TO_CHANGE for change in changes)
    ):
        leases.respect(write, task, override)


def note_outside_edit(
    write: Write, task: Task, before: Task, changes: Sequence[Change], note: str | None
) -> None:
    edited = {change.field for change in changes} & (edits.SPEC_FIELDS | edits.DECISION_FIELDS)
    if note or edited:
        task.attempts = 0
    if edited and before.claim:
        write.mark_stale(task)
    if write.as_imported or task.kind != TaskKind.WORK:
        return
    stays_done = before.status == task.status == TaskStatus.DONE
    if edited & edits.DECISION_FIELDS and before.status == TaskStatus.DONE:
        task.decisions_changed = True
    if edited and stays_done:
        what = "A decision" if edited & edits.DECISION_FIELDS else "Its spec"
        lifecycle.flag(
            task, AttentionReason.OUTDATED, f"{what} changed after it was done.", write.now
        )
