"""All that follows from a change to a task: events, claims, stale flags and its parent's status."""

from collections.abc import Callable, Sequence
from functools import partial

from piyaz_gql.database.changes import Write
from piyaz_gql.database.rows import columns
from piyaz_gql.formats.last_import import LastImport
from piyaz_gql.model import edits, lifecycle, limits
from piyaz_gql.model.edits import Change, Update
from piyaz_gql.model.enums import (
    FINISHED,
    HANDED_IN,
    UNSTARTED,
    AttemptOutcome,
    ErrorCode,
    EventType,
    TaskKind,
    TaskState,
    TaskStatus,
)
from piyaz_gql.model.errors import Path, refusal
from piyaz_gql.model.records import Project, Task, in_words
from piyaz_gql.model.summaries import summary_of
from piyaz_gql.operations.claims import leases
from piyaz_gql.operations.claims.filters import TERMS
from piyaz_gql.operations.tasks import cascades
from piyaz_gql.operations.tasks.families import count_children

_UNDOING_DECISIONS = edits.DECISION_FIELDS - {"addDecisions"}
_STATUS = columns("id", "ref", "status")
_UNDER_WAY = columns("id", "ref", "files", "tags", "disturbed_revision")


def change_task(
    write: Write,
    task: Task,
    update: Update,
    outcome: AttemptOutcome | None = None,
    note: str | None = None,
) -> None:
    """`outcome` is that of a claim that this ends, where the new status does not tell."""
    before = write.edit_task(task)
    changes = edits.edit_task(task, update, write.now)
    apply_changes(write, task, before, changes, note or update.get("handover_note"), outcome)


def apply_changes(
    write: Write,
    task: Task,
    before: Task,
    changes: Sequence[Change],
    note: str | None = None,
    outcome: AttemptOutcome | None = None,
) -> None:
    """Records changes that have been made to `task`, and all that follows from them."""
    if not changes:
        return
    _record(write, task, before, changes, note, outcome)
    if write.as_imported or not cascades.follow_from(task, before):
        follow_family(write, task, before)
        return

    async def cascade() -> None:
        await cascades.follow(write, task, before, partial(_change_in_cascade, write))
        follow_family(write, task, before)  # last, so that no parent finishes too soon

    write.afterwards(cascade)


def _change_in_cascade(write: Write, task: Task, update: Update) -> None:
    """A cascade has found all that it reaches, so this starts no other."""
    before = write.edit_task(task)
    if changes := edits.edit_task(task, update, write.now):
        _record(write, task, before, changes, None, AttemptOutcome.OVERRIDDEN)
        follow_family(write, task, before)


def _record(
    write: Write,
    task: Task,
    before: Task,
    changes: Sequence[Change],
    note: str | None,
    outcome: AttemptOutcome | None,
) -> None:
    changes = [*changes, *lifecycle.withdraw_ticks(task, before.status, write.now)]
    task.version += 1
    task.updated_at = write.now
    for change in changes:
        former_parent = change.before if change.field == "parentId" else None
        refs = {"task_ref": task.ref, "target_task_ref": former_parent}
        write.record(
            EventType.TASK_UPDATED, summary_of(task.ref, change), **refs, **change._asdict()
        )
    fields = {change.field for change in changes}
    if "category" in fields:
        adopt_category(write.project, task)
    if fields & edits.DECISION_FIELDS and lifecycle.is_being_redone(task):
        # That a worker adds decisions is routine. It changes none that others built on.
        task.decisions_changed |= write.worker is None or bool(fields & _UNDOING_DECISIONS)
    if "status" in fields:
        lifecycle.follow_status(task, before, note, write.now)
        _follow_status(write, task, before.status, note, outcome)
    if fields & (edits.RECORD_FIELDS | edits.DECISION_FIELDS) and (
        task.status != TaskStatus.CANCELLED
    ):
        write.mark_dependents_stale(task)
    if fields & edits.INHERITED_FIELDS and task.child_count:
        _mark_descendants_stale(write, task)


def _mark_descendants_stale(write: Write, parent: Task) -> None:
    """One look at the work under way serves all the parents that a save changes."""
    changed = write.staged.respecified_parents
    if not changed:
        mark_under_way_stale(write, lambda _, ancestors, tags: not changed.isdisjoint(ancestors))
    changed.add(parent.number)


def _follow_status(
    write: Write, task: Task, before: TaskStatus, note: str | None, outcome: AttemptOutcome | None
) -> None:
    status = task.status
    if task.claim and status != TERMS[task.claim.kind].held_as:
        usual = AttemptOutcome.SUBMITTED if status in HANDED_IN else AttemptOutcome.RELEASED
        leases.end(write, task, outcome or usual, f"the task is now {in_words(status)}")
    is_sent_back = lifecycle.is_sent_back(before, status)
    if is_sent_back:
        reviewer = write.worker or write.caller.name
        leases.remember(write, task, AttemptOutcome.SENT_BACK, reviewer, note)
    task.needs_worker = status == TaskStatus.IN_PROGRESS and is_sent_back
    if before in UNSTARTED or (status == TaskStatus.IN_PROGRESS and not is_sent_back):
        write.catch_up(task)
    if before == TaskStatus.DONE or TaskStatus.CANCELLED in (before, status):
        write.mark_dependents_stale(task)


def follow_family(write: Write, task: Task | None, before: Task | None) -> None:
    """A parent is reopened by a child that opens, and may be finished by one that closes or goes.

    `before` is None for a new task, and `task` for a deleted one.
    """
    was, now = (t.parent_ref if t and t.status not in FINISHED else None for t in (before, task))
    if was != now:
        if now:
            write.afterwards(partial(_reopen, write, now))
        if was and not write.as_imported:
            # Its open children are among its blockers.
            write.once_unblocked(was, partial(_finish_if_complete, write, was))


async def _reopen(write: Write, ref: str) -> None:
    if (await write.load([ref], _STATUS))[0].status == TaskStatus.DONE:
        (parent,) = await write.load([ref])
        in_its_file = LastImport.read(parent.imported) if write.as_imported else None
        if not (in_its_file and in_its_file.is_done):  # a file may close a parent before a child
            change_task(write, parent, {"status": TaskStatus.PLANNED})


async def _finish_if_complete(write: Write, ref: str) -> None:
    (parent,) = await write.load([ref])
    if (
        (parent.status, parent.kind) == (TaskStatus.PLANNED, TaskKind.WORK)
        and not parent.has_blockers
        and all(criterion.checked for criterion in parent.criteria)
        and (await count_children(write.tx, [parent]))[0][TaskState.DONE]
    ):
        change_task(write, parent, {"status": TaskStatus.DONE})


def mark_under_way_stale(
    write: Write, applies: Callable[[Task, set[int], set[str]], object]
) -> None:
    """`applies` gets each task in progress or in review, its ancestors, and its and their tags."""

    async def mark() -> None:
        (rows,) = await write.tx.run(
            "list_under_way", project_id=write.project.id, fields=_UNDER_WAY.stored
        )
        for row, ancestors in rows:
            task = _UNDER_WAY.read(row)
            tags = set(task.tags).union(*(some for _, some in ancestors))
            if applies(task, {number for number, _ in ancestors}, tags):
                write.mark_stale(write.hold(task))

    write.afterwards(mark)


def require_review(write: Write, task: Task, at: Path) -> None:
    """For a task whose status a caller has just set."""
    is_guarded = write.project.require_review and task.kind == TaskKind.WORK
    if is_guarded and task.status == TaskStatus.DONE and not write.as_imported:
        message = (
            f"{write.project.identifier} requires a review: set the task IN_REVIEW, "
            "and a reviewer's approval makes it DONE."
        )
        raise refusal(ErrorCode.REVIEW_REQUIRED, message, (*at, "status"))


def adopt_category(project: Project, task: Task, at: Path = ()) -> None:
    if task.category is not None and task.category not in project.categories:
        if len(project.categories) >= limits.LIST_ITEMS:
            message = f"A project has at most {limits.LIST_ITEMS:,} categories."
            raise refusal(ErrorCode.LIMIT_EXCEEDED, message, (*at, "category"))
        project.categories = [*project.categories, task.category]
