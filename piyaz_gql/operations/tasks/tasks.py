"""Changing and deleting a task."""

from collections.abc import Sequence

from piyaz_gql.database.changes import Write
from piyaz_gql.database.writer import Anchor
from piyaz_gql.model import edits, limits
from piyaz_gql.model.checks import check
from piyaz_gql.model.edits import Change
from piyaz_gql.model.enums import UNSTARTED, ErrorCode, EventType, HintCode, TaskStatus
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import TaskDelete, TaskUpdate
from piyaz_gql.model.names import ref_of
from piyaz_gql.model.outcomes import Outcome
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Project, Task
from piyaz_gql.operations import hints
from piyaz_gql.operations.analysis import walks
from piyaz_gql.operations.claims import leases
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.services import Call

_THE_WORKERS_TO_CHANGE = edits.RECORD_FIELDS | {"status", "checkCriteria", "uncheckCriteria"}
_SHORT_VALUES = ("status", "priority", "estimate")


async def update_task(call: Call, request: TaskUpdate) -> Outcome:
    async def operation(write: Write) -> Outcome:
        check(request, not_null=("title", "description", "status", "priority"))
        task = write.task(request["task_id"], ["task_id"])
        before = write.edit_task(task)
        if (token := request.get("claim_token")) is not None:
            leases.hold(write, task, token)
        _check_version(task, request.get("expected_version"))
        _acknowledge(write, task, request.get("acknowledge_revision"))
        changes = edits.edit_task(task, request, write.now)
        if token is None:
            _respect_claim(write, task, before, changes, bool(request.get("override_claim")))
            _note_outside_edit(write, task, before, changes)
        apply_changes(write, task, before, changes)
        await write.save()
        advice = await hints.on_status(write, task, before.status)
        advice += hints.if_stale(task, is_anothers=token is None and task.claim_token is not None)
        return Outcome(task=task, hints=advice)

    anchor = Anchor("task", request["task_id"], "task_id")
    return await call.writer.write(
        call.caller, "taskUpdate", request, anchor, operation, [anchor.key]
    )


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
    task.baseline = max(task.baseline, revision)


def _respect_claim(
    write: Write, task: Task, before: Task, changes: Sequence[Change], override: bool
) -> None:
    if override:
        leases.end(write, task, "it was overridden")
    elif task.has_live_claim(write.now) and (
        task.pr_url != before.pr_url or any(c.field in _THE_WORKERS_TO_CHANGE for c in changes)
    ):
        raise leases.held_by_another(
            task, "Send its claimToken, or overrideClaim to end the claim."
        )


def _note_outside_edit(write: Write, task: Task, before: Task, changes: Sequence[Change]) -> None:
    fields = {change.field for change in changes}
    if fields & (edits.SPEC_FIELDS | edits.DECISION_FIELDS):
        task.attempts = 0
    if fields & edits.SPEC_FIELDS and before.claim_token:
        task.disturbed = write.first_revision


def apply_changes(write: Write, task: Task, before: Task, changes: Sequence[Change]) -> None:
    """Records changes that `edits` has made, and all that follows from them."""
    if not changes:
        return
    task.version += 1
    task.updated_at = write.now
    for change in changes:
        write.record(
            EventType.TASK_UPDATED, _summary(task, change), task_ref=task.ref, **change._asdict()
        )
    if task.category != before.category:
        adopt_category(write.project, task)
    if task.status != before.status:
        _follow_status(write, task, before.status)
    fields = {change.field for change in changes}
    if fields & (edits.RECORD_FIELDS | edits.DECISION_FIELDS) and (
        task.status != TaskStatus.CANCELLED
    ):
        write.disturb_dependents(task)


def _follow_status(write: Write, task: Task, before: TaskStatus) -> None:
    if before == TaskStatus.IN_PROGRESS:
        leases.end(write, task, f"the task is now {task.status}")
    if before == TaskStatus.IN_REVIEW and task.status == TaskStatus.IN_PROGRESS:
        task.leave_expired_claim(write.now)
    if before in UNSTARTED or task.status == TaskStatus.IN_PROGRESS:
        write.reset_baseline(task)
    if before == TaskStatus.DONE or TaskStatus.CANCELLED in (before, task.status):
        write.disturb_dependents(task)


def _summary(task: Task, change: Change) -> str:
    if change.field in _SHORT_VALUES:
        return f"{task.ref} {change.field}: {change.before or 'none'} to {change.after or 'none'}"
    return f"Updated {task.ref}: {change.field}"


def adopt_category(project: Project, task: Task) -> None:
    if task.category is not None and task.category not in project.categories:
        if len(project.categories) >= limits.LIST_ITEMS:
            message = f"A project has at most {limits.LIST_ITEMS:,} categories."
            raise refusal(ErrorCode.LIMIT_EXCEEDED, message, ["category"])
        project.categories = [*project.categories, task.category]


async def delete_task(call: Call, request: TaskDelete) -> Outcome:
    async def operation(write: Write) -> Outcome:
        task = write.task(request["task_id"], ["task_id"])
        everything = Window(write.project.depends_on + write.project.relates_to)
        (page,) = await edges.edges_of_tasks(write.tx, [task], None, None, everything)
        outcome = Outcome(task_count=1, edge_count=page.total_count)
        dependents = walks.onward((await walks.step(write.tx, "downstream", [task.id]))[task.id])
        if refs := [ref_of(write.project.identifier, other.number) for other in dependents]:
            message = f"Deleting {task.ref} takes a prerequisite from {{}}."
            outcome.hints.append(hints.about(HintCode.DEPENDENTS_AFFECTED, message, refs))
        if request.get("preview", True):
            return outcome

        if task.has_live_claim(write.now) and not request.get("override_claim"):
            raise leases.held_by_another(task, "Send overrideClaim to delete it all the same.")
        leases.end(write, task, "the task was deleted")
        sources = await edges.endpoints(write, (edge.source_id for edge in page.nodes))
        for edge, source in zip(page.nodes, sources, strict=True):
            write.count_edge(edge, None if source.id == task.id else source, -1)
            edges.record_removal(write, edge)
        write.delete_task(task)
        summary = f"Deleted {task.ref}"
        write.record(EventType.TASK_DELETED, summary, task_ref=task.ref, before=task.title)
        outcome.deleted = True
        return outcome

    anchor = Anchor("task", request["task_id"], "task_id")
    return await call.writer.write(
        call.caller, "taskDelete", request, anchor, operation, [anchor.key]
    )
