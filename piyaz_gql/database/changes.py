"""What one write has read, and what it means to change."""

from collections.abc import Awaitable, Callable, Collection, Iterable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.rows import WHOLE_TASK, Columns, fill_in
from piyaz_gql.database.terms import WORDED
from piyaz_gql.model.access import Caller
from piyaz_gql.model.enums import EdgeType, EventType
from piyaz_gql.model.errors import Path, not_found
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.records import Edge, Event, Project, Task

_TELL_OF_A_TASK = WORDED | {"kind", "status", "status_since"}


@dataclass
class Staged:
    """All that the next save stores. Tasks are by id."""

    events: list[Event] = field(default_factory=list)
    new_tasks: dict[str, Task] = field(default_factory=dict)
    edited: dict[str, tuple[Task, Task]] = field(default_factory=dict)  # as it was, and is
    deleted_tasks: list[str] = field(default_factory=list)
    new_edges: list[Edge] = field(default_factory=list)
    deleted_edges: list[Edge] = field(default_factory=list)
    caught_up: list[Task] = field(default_factory=list)  # have seen all up to this write's end
    outdating: set[str] = field(default_factory=set)  # whose started dependents turn stale
    # Tasks whose prerequisites came or went: those that their descendants inherit, or children.
    rewired: dict[str, Task] = field(default_factory=dict)
    parents: dict[str, Task] = field(default_factory=dict)
    moved: set[str] = field(default_factory=set)
    respecified_parents: set[int] = field(default_factory=set)  # by number
    follow_ups: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    awaited: list[str] = field(default_factory=list)  # for each follow-up that waits for one: a ref


class Write:
    """Operations stage their changes here, and only the writer saves them.

    A task is one object however often it is read, so no change to it can overwrite another.
    """

    def __init__(self, tx: Transaction, caller: Caller, project: Project, now: int) -> None:
        self.tx = tx
        self.caller = caller
        self.project = project
        self.now = now
        self.first_revision = project.revision + 1
        self.stamp_before = project.stamp
        self.worker: str | None = None  # set when the write makes a claim or carries its token
        self.as_imported = False  # statuses are taken as they stand
        self.is_preview = False  # nothing is saved
        self.opened_with: Any = None  # what the writer's `opening` statement added
        self.unblocked: set[str] = set()  # refs that have lost their last blocker in this write
        # Tasks whose texts or status were saved, by number. None if it has to be read to tell.
        self.rewritten: dict[int, Task | None] = {}
        self.staged = Staged()
        self.final_looks: list[Callable[[], Awaitable[object]]] = []  # run when all is saved
        self.needs_final_looks = False  # else an ordinary save can give them nothing to find
        self.stored_project = copy(project)
        self.in_hand: dict[str, Task] = {}  # by id and by ref

    def hold(self, task: Task) -> Task:
        """The one object for a task that was just read. It needs its id and ref."""
        held = self.in_hand[task.ref] = self.in_hand.setdefault(task.id, task)
        if held is not task:
            fill_in(held, task)
            if edit := self.staged.edited.get(task.id):
                fill_in(edit[0], task)
        return held

    async def load(self, keys: Iterable[str], wanted: Columns[Task] = WHOLE_TASK) -> list[Task]:
        """Tasks that are known to exist, by id or ref. Those in hand are not read again."""
        keys = list(keys)
        lacking = {
            key
            for key in keys
            if not all(hasattr(self.in_hand.get(key), name) for name in wanted.names)
        }
        if lacking:
            (rows,) = await self.tx.run("find_tasks", keys=list(lacking), fields=wanted.stored)
            for _, row in rows:
                self.hold(wanted.read(row))
        return [self.in_hand[key] for key in keys]

    async def load_if_there(self, key: str | None) -> Task | None:
        """A whole task that may have been deleted."""
        if key is None:
            return None
        (rows,) = await self.tx.run("find_tasks", keys=[key], fields=WHOLE_TASK.stored)
        return self.hold(WHOLE_TASK.read(rows[0][1])) if rows else None

    def find_task(self, key: str) -> Task | None:
        """One of the tasks in hand. It may be another project's."""
        task = self.in_hand.get(lookup_key(key))
        return task if task and self.caller.sees(task.project_id) else None

    def task(self, key: str, at: Path) -> Task:
        if task := self.find_task(key):
            return task
        raise not_found("task", key, at)

    def afterwards(self, follow_up: Callable[[], Awaitable[object]]) -> None:
        """Runs it once what is staged has been saved. What it stages is saved in turn."""
        self.staged.follow_ups.append(follow_up)

    def once_unblocked(self, ref: str, follow_up: Callable[[], Awaitable[object]]) -> None:
        """As `afterwards`, but only if that task has lost its last blocker in this write."""

        async def if_unblocked() -> None:
            if ref in self.unblocked:
                await follow_up()

        self.afterwards(if_unblocked)
        self.staged.awaited.append(ref)

    def record(self, event_type: EventType, summary: str, **details: Any) -> None:
        project = self.project
        project.revision += 1
        project.updated_at = self.now
        details |= {"actor": self.caller.name, "worker": self.worker}
        self.staged.events.append(
            Event(project.id, project.revision, self.now, event_type, summary, **details)
        )

    def create_task(self, task: Task) -> None:
        self.staged.new_tasks[task.id] = self.hold(task)
        self.catch_up(task)

    def edit_task(self, task: Task) -> Task:
        """Whatever is changed in `task` from now on is saved. Returns it as it is now."""
        if task.id not in self.staged.new_tasks:
            self.staged.edited.setdefault(task.id, (copy(task), task))
        return copy(task)

    def catch_up(self, task: Task) -> None:
        self.staged.caught_up.append(task)

    def mark_stale(self, task: Task) -> None:
        self.edit_task(task)
        task.disturbed_revision = self.first_revision

    def mark_dependents_stale(self, task: Task) -> None:
        self.staged.outdating.add(task.id)

    def note_rewritten(self, task: Task, changed: Collection[str]) -> None:
        """For the search index, and the copies that a process keeps."""
        self.project.has_unindexed |= not WORDED.isdisjoint(changed)
        if not _TELL_OF_A_TASK.isdisjoint(changed):
            self.rewritten[task.number] = task

    def delete_task(self, task: Task) -> None:
        """Its edges must have been counted out, and its children moved."""
        self.project.total -= 1
        self.project.count(task.state, -1)
        self.staged.edited.pop(task.id, None)
        self.staged.deleted_tasks.append(task.id)
        self.rewritten[task.number] = None

    def create_edge(self, edge: Edge, source: Task) -> None:
        self.staged.new_edges.append(edge)
        self.count_edge(edge, source, 1)

    def delete_edge(self, edge: Edge, source: Task) -> None:
        self.staged.deleted_edges.append(edge)
        self.count_edge(edge, source, -1)

    def count_edge(self, edge: Edge, source: Task | None, change: int) -> None:
        """Keeps the counters and the source's state in step. A deleted source is None."""
        self.project.count(edge.edge_type, change)
        if source and edge.edge_type == EdgeType.DEPENDS_ON:
            self.staged.rewired[source.id] = source

    def move_task(self, task: Task, old_parent: Task | None, new_parent: Task | None) -> None:
        self.edit_task(task)
        task.parent_number = new_parent.number if new_parent else None
        self.staged.moved.add(task.id)
        self.staged.rewired[task.id] = task
        for parent in filter(None, (old_parent, new_parent)):
            self.change_children(parent)

    def change_children(self, parent: Task) -> None:
        self.staged.parents[parent.id] = parent
