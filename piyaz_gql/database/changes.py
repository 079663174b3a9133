"""What one write has read and means to change, and how that is saved."""

from copy import copy
from typing import Any

from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.rows import (
    PROJECT_FIELDS,
    TASK_FIELDS,
    changed_fields,
    columns,
    edge_row,
    properties_of,
    task_properties,
)
from piyaz_gql.model import limits
from piyaz_gql.model.access import Caller
from piyaz_gql.model.enums import UNSTARTED, EdgeType, EventType, TaskState, TaskStatus
from piyaz_gql.model.errors import Path, not_found
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.outcomes import Outcome
from piyaz_gql.model.records import Edge, Event, Project, Task

# Which tasks block is decided by these, so a move between them is felt by the dependents.
_STANDING = {TaskStatus.DONE: "met", TaskStatus.CANCELLED: "transparent"}
_NOW_READY = columns(*Outcome.IN_BRIEF)


class Write:
    """Operations stage their changes here. Nothing is written before `save`."""

    def __init__(
        self, tx: Transaction, caller: Caller, project: Project, tasks: dict[str, Task], now: int
    ) -> None:
        self.tx = tx
        self.caller = caller
        self.project = project
        self.now = now
        self.worker: str | None = None  # set when the write makes a claim or carries its token
        self.events: list[Event] = []
        self._project_before = copy(project)
        self._tasks = tasks
        self._new_tasks: dict[str, Task] = {}
        self._edited: dict[str, tuple[Task, Task]] = {}
        self._patches: dict[str, dict[str, Any]] = {}
        self._new_baselines: list[Task] = []
        self._new_edges: list[Edge] = []
        self._removals: list[tuple[str, dict[str, Any]]] = []
        self._rewired: dict[str, Task] = {}  # sources of dependencies that came or went
        self._prerequisites: set[str] = set()  # whose dependents need another look
        self._disturbs = False
        self._saved = False
        self.now_ready: list[Task] = []  # made READY through their prerequisites

    @property
    def first_revision(self) -> int:
        return self._project_before.revision + 1

    def find_task(self, key: str) -> Task | None:
        """One of the tasks that the write was opened with. It may be another project's."""
        task = self._tasks.get(lookup_key(key))
        return task if task and self.caller.sees(task.project_id) else None

    def task(self, key: str, at: Path) -> Task:
        if task := self.find_task(key):
            return task
        raise not_found("task", key, at)

    def record(self, event_type: EventType, summary: str, **details: Any) -> None:
        project = self.project
        project.revision += 1
        project.updated_at = self.now
        details |= {"actor": self.caller.name, "worker": self.worker}
        self.events.append(
            Event(project.id, project.revision, self.now, event_type, summary, **details)
        )

    def create_task(self, task: Task) -> None:
        self._new_tasks[task.id] = task
        self.reset_baseline(task)

    def edit_task(self, task: Task) -> Task:
        """Whatever is changed in `task` from now on is saved. Returns it as it was."""
        return self._edited.setdefault(task.id, (copy(task), task))[0]

    def reset_baseline(self, task: Task) -> None:
        self._new_baselines.append(task)

    def disturb_dependents(self, task: Task) -> None:
        self._prerequisites.add(task.id)
        self._disturbs = True

    def delete_task(self, task: Task) -> None:
        self.project.total -= 1
        self.project.count(task.state, -1)
        self._removals.append(("delete_task", {"id": task.id}))

    def create_edge(self, edge: Edge, source: Task) -> None:
        self._new_edges.append(edge)
        self.count_edge(edge, source, 1)

    def delete_edge(self, edge: Edge, source: Task) -> None:
        self._removals.append(("delete_edge", {"id": edge.id, "source_id": edge.source_id}))
        self.count_edge(edge, source, -1)

    def count_edge(self, edge: Edge, source: Task | None, change: int) -> None:
        """Keeps the counters and the source's state in step. A deleted source is None."""
        self.project.count(edge.edge_type, change)
        if source and edge.edge_type == EdgeType.DEPENDS_ON:
            self._rewired[source.id] = source
            if source.id not in self._new_tasks and source.attempts:
                self._patches[source.id] = {"attempts": 0}  # prerequisites are part of its spec

    async def save(self) -> None:
        """The writer calls this; an operation does so first only to read what it has written."""
        if self._saved:
            return
        self._saved = True
        for task in self._new_baselines:
            task.baseline = self.project.revision
        watched = [
            task.id
            for task in self._rewired.values()
            if task.status not in UNSTARTED and task.id not in self._new_tasks
        ]
        before = await self._count_prerequisites(watched)
        unsettled = self._settle_tasks()
        for name, args in self._removals:
            await self.tx.run(name, **args)
        await self._save_changes()
        after = await self._count_prerequisites(watched)
        # A write only adds dependencies or only removes them, so equal counts are equal sets.
        if turned_stale := [task for task in before if after.get(task) != before[task]]:
            patches = {task: {"disturbed": self.first_revision} for task in turned_stale}
            await self.tx.run("save_changes", updates=_updates(patches))
        await self._refresh_states(unsettled)

    def _settle_tasks(self) -> list[str]:
        """Returns the ids of the tasks whose own blockers may have changed."""
        project = self.project
        # One more dependency changes nothing for a task that is blocked already.
        unsettled = [t.id for t in self._rewired.values() if self._removals or not t.has_blockers]
        self._prerequisites.update(
            task.id for task in self._rewired.values() if task.status == TaskStatus.CANCELLED
        )
        for before, task in self._edited.values():
            task.settle_state()
            project.count(before.state, -1)
            project.count(task.state, 1)
            if _STANDING.get(before.status) != _STANDING.get(task.status):
                self._prerequisites.add(task.id)
                if before.status == TaskStatus.CANCELLED:
                    unsettled.append(task.id)
            if names := changed_fields(before, task, TASK_FIELDS):
                self._patches[task.id] = task_properties(task, names)
        for task in self._new_tasks.values():
            task.settle_state()
            project.total += 1
            project.count(task.state, 1)
        return unsettled

    async def _save_changes(self) -> None:
        if not self.events and not self._patches:
            return
        names = changed_fields(self._project_before, self.project, PROJECT_FIELDS)
        await self.tx.run(
            "save_changes",
            updates=_updates(self._patches),
            tasks=[task_properties(task) for task in self._new_tasks.values()],
            edges=[edge_row(edge) for edge in self._new_edges],
            events=[properties_of(event) for event in self.events],
            project_id=self.project.id,
            project={name: getattr(self.project, name) for name in names},
        )

    async def _count_prerequisites(self, source_ids: list[str]) -> dict[str, int]:
        if not source_ids:
            return {}
        (rows,) = await self.tx.run("count_prerequisites", source_ids=source_ids)
        return dict(rows)

    async def _refresh_states(self, task_ids: list[str]) -> None:
        if not task_ids and not self._prerequisites:
            return
        (changed,) = await self.tx.run(
            "refresh_states",
            project_id=self.project.id,
            task_ids=task_ids,
            prerequisite_ids=list(self._prerequisites),
            disturbed=self.first_revision if self._disturbs else None,
        )
        in_hand = self._new_tasks | {task.id: task for _, task in self._edited.values()}
        for _, task_id, has_blockers, before, after, ref, title in sorted(changed):
            self.project.count(before, -1)
            self.project.count(after, 1)
            if task := in_hand.get(task_id):
                task.has_blockers, task.state = has_blockers, after
            elif after == TaskState.READY and len(self.now_ready) < limits.PAGE:
                self.now_ready.append(_NOW_READY.read([task_id, ref, title, after]))


def _updates(patches: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"id": task_id, "changes": changes} for task_id, changes in patches.items()]
