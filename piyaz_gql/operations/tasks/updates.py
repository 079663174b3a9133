"""Changing a task."""

from collections.abc import Sequence

from piyaz_gql.database.changes import Write
from piyaz_gql.model import edits, lifecycle
from piyaz_gql.model.checks import Problems, check
from piyaz_gql.model.edits import Change
from piyaz_gql.model.enums import ClaimKind, ErrorCode, NoteKind, TaskStatus
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import TaskEdits, TaskUpdate
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import TaskResult
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims import leases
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
    _check_version(task, request.get("expected_version"))
    _acknowledge(write, task, request.get("acknowledge_revision"))
    changes = edits.edit_task(task, request, write.now)
    if "parent_id" in request:
        changes += await _move(write, task, request["parent_id"])
    if token is not None:
        _keep_record_from_reviewer(task, changes)
    checked = request.get("check_criteria") or []
    if token is not None and task.claim and task.claim.kind == ClaimKind.IMPLEMENT:
        lifecycle.credit_to_attempt(task, before, checked)
    else:
        vouched_for = set(map(edits.short_id, checked))
        task.attempt_checks = [name for name in task.attempt_checks if name not in vouched_for]
    if task.status != before.status:
        require_review(write, task, ())
    if token is None:
        _respect_claim(write, task, before, changes, bool(request.get("override_claim")))
        note_outside_edit(write, task, before, changes, note)
        _keep_note(write, task, before, note)
    apply_changes(write, task, before, changes, note)
    if not changes and (task.attempts, task.seen_revision) == (
        before.attempts,
        before.seen_revision,
    ):
        result.hints += hints.if_idle(list(edits.idle_parts(task.ref, request)))
    result.hints += hints.if_erased(write, task, before)
    is_anothers = token is None and task.claim is not None
    hints.on_update(write, result.hints, task, before.status, is_anothers)
    return result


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


def _check_version(task: Task, expected: int | None) -> None:
    if expected is not None and expected != task.version:
        message = f"{task.ref} is at version {task.version}, not {expected}. Read it again."
        raise refusal(ErrorCode.VERSION_CONFLICT, message, ["expected_version"])


def _acknowledge(write: Write, task: Task, revision: int | None) -> None:
    if revision is None:
        return
    if not 0 <= revision <= write.project.revision:
        message = f"There is no revision {revision}; the project is at {write.project.revision}."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["acknowledge_revision"])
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
    fields = {change.field for change in changes}
    if note or fields & (edits.SPEC_FIELDS | edits.DECISION_FIELDS):
        task.attempts = 0
    if fields & edits.SPEC_FIELDS and before.claim:
        write.disturb(task)
