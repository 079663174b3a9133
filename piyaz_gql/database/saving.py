"""Saves what a write has staged, with all that follows for states, counters and stale flags."""

from collections.abc import Iterable
from copy import copy
from typing import Any

from neo4j.exceptions import ClientError

from piyaz_gql.database.changes import Staged, Write
from piyaz_gql.database.rows import (
    TASK_FIELDS,
    changed_fields,
    columns,
    edge_row,
    properties,
    properties_of,
    task_properties,
)
from piyaz_gql.model import limits, waits
from piyaz_gql.model.enums import PARKING, UNSTARTED, TaskState, TaskStatus
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import IN_BRIEF

# Which tasks block is decided by these, so a move between them is felt by the dependents.
_STANDING = {TaskStatus.DONE: "met", TaskStatus.CANCELLED: "transparent"}
_DECIDE_STATE = frozenset({"status", "kind", "description", "criteria", "not_before", "is_due"})
_MOST_WALKS = 8  # from separate tasks in one statement, since each may cover the same ground
_MOST_EVENTS_TO_REPEAT = 100  # a larger save would lose much by being made twice
_DIVIDED_BY_ZERO = "Neo.ClientError.Statement.ArithmeticError"  # see save_changes.cypher
_NOW_READY = columns(*IN_BRIEF)
_DISTURBED = columns("id", "ref", "disturbed_revision")


class NeedsMoreSaves(Exception):
    """A save that was to commit found more to follow from it, so nothing was stored."""


class Saver:
    def __init__(self, write: Write, may_commit: bool = False) -> None:
        """With `may_commit`, a save that looks like the only one commits too."""
        self._write = write
        self._may_commit = may_commit
        self.statements = 0  # how many have stored something
        self._ready: dict[str, tuple[int, list[Any]]] = {}

    @property
    def now_ready(self) -> list[Task]:
        """The first of the tasks that the write made READY."""
        return _NOW_READY.read_all(row for _, row in sorted(self._ready.values())[: limits.PAGE])

    async def save(self, receipt: dict[str, Any] | None = None) -> None:
        """Goes on until nothing is staged and no follow-up is left."""
        write = self._write
        while True:
            staged, write.staged = write.staged, Staged()
            await self._save_once(staged, receipt)
            if write.tx.may_be_stored:
                return
            receipt, self._may_commit = None, False
            for follow_up in staged.follow_ups:
                await follow_up()
            if not (write.staged.edited or write.staged.events or write.staged.follow_ups):
                break
        for look in write.final_looks:
            await look()

    async def _save_once(self, staged: Staged, receipt: dict[str, Any] | None) -> None:
        write, project = self._write, self._write.project
        effects = _Effects(staged)
        updates = self._settle(staged, effects)
        if not (updates or staged.events):
            return
        watched = await self._started_behind(effects)
        before = await self._waits(watched.values())
        project.stamp += 1
        is_wide = len(effects.prerequisites) + len(effects.starts) > _MOST_WALKS
        is_ordinary = not (is_wide or watched or effects.is_rewiring or effects.starts)
        is_ordinary &= len(staged.events) <= _MOST_EVENTS_TO_REPEAT
        is_all = len(staged.follow_ups) == len(staged.awaited) and not write.needs_final_looks
        await self._store(
            "save_rewiring" if effects.is_rewiring else "save_changes",
            commits=self._may_commit and is_ordinary and is_all,
            awaited=staged.awaited,
            project=properties(project, changed_fields(write.stored_project, project)),
            updates=updates,
            tasks=[properties_of(task) for task in staged.new_tasks.values()],
            edges=[edge_row(edge) for edge in staged.new_edges],
            events=[properties_of(event) for event in staged.events],
            receipt=receipt if staged.events else None,
            **effects.arguments(),
            **({} if is_wide else effects.walks()),
        )
        if is_wide:
            await self._refresh_dependents(effects, staged.outdating)
        write.stored_project = copy(project)
        numbers = waits.with_other_prerequisites(before, await self._waits(watched.values()))
        for task in await write.load((watched[n] for n in numbers & watched.keys()), _DISTURBED):
            write.mark_stale(task)

    async def _store(self, statement: str, commits: bool = False, **args: Any) -> None:
        write, project = self._write, self._write.project
        usual = {"project": {}, "project_id": project.id, "stamp": project.stamp}
        run = write.tx.run_last if commits else write.tx.run
        try:
            changed, undecided = await run(
                statement, disturbed=write.first_revision, commits=commits, **usual | args
            )
        except ClientError as error:
            if commits and error.code == _DIVIDED_BY_ZERO:
                raise NeedsMoreSaves from None
            raise
        self.statements += 1
        self._follow_states(changed)
        if undecided:
            blocked = waits.blocked(await self._waits(task_id for task_id, _ in undecided))
            decided = [[task_id, number in blocked] for task_id, number in undecided]
            await self._store("save_blockers", decided=decided)

    async def _refresh_dependents(self, effects: "_Effects", outdating: set[str]) -> None:
        """With one walk for them all, where the save would have made one for each."""
        write, reached = self._write, set()
        marking = {"disturbed": write.first_revision, "stamp": write.project.stamp}
        others = list(effects.prerequisites - outdating)
        for args in (
            {"task_ids": list(outdating), **marking},
            {"task_ids": others, "start_ids": list(effects.starts)},
        ):
            reached.update((await write.tx.run("reach_dependents", **args))[0])
        await self._store("save_changes", task_ids=list(reached))

    def _settle(self, staged: Staged, effects: "_Effects") -> list[dict[str, Any]]:
        """Gives the tasks in hand their states, and returns the changes to stored ones."""
        project, updates = self._write.project, []
        for task in staged.caught_up:
            task.seen_revision = project.revision
        for before, task in staged.edited.values():
            names = changed_fields(before, task)
            if not _DECIDE_STATE.isdisjoint(names):
                task.settle_state()
                project.count(before.state, -1)
                project.count(task.state, 1)
                effects.note_status(task, before)
                if task.state != before.state:
                    self._note_state(task.rank, task.id, task.ref, task.title, task.state)
                names.append("state")
            if names:
                updates.append({"id": task.id, "changes": task_properties(task, names)})
                self._write.note_rewritten(task, names)
        for task in staged.new_tasks.values():
            task.settle_state()
            self._write.note_rewritten(task, TASK_FIELDS)
            project.total += 1
            project.count(task.state, 1)
        return updates

    async def _started_behind(self, effects: "_Effects") -> dict[int, str]:
        """The ids of the started tasks whose prerequisites this save may change, by number."""
        if not (effects.watched or effects.watched_starts):
            return {}
        (rows,) = await self._write.tx.run(
            "list_started_behind", task_ids=effects.watched, start_ids=effects.watched_starts
        )
        return dict(rows)

    async def _waits(self, task_ids: Iterable[str]) -> waits.Waits:
        if not (ids := list(task_ids)):
            return {}
        (rows,) = await self._write.tx.run("list_waits", task_ids=ids)
        return {number: waits.Wait(*wait) for number, *wait in rows}

    def _follow_states(self, changed: list[Any]) -> None:
        write = self._write
        for rank, task_id, has_blockers, before, after, ref, title in changed:
            write.project.count(before, -1)
            write.project.count(after, 1)
            if task := write.in_hand.get(task_id):
                task.has_blockers, task.state = has_blockers, TaskState(after)
            if not has_blockers:
                write.unblocked.add(ref)
            self._note_state(rank, task_id, ref, title, after)

    def _note_state(self, rank: int, task_id: str, ref: str, title: str, state: str) -> None:
        if state == TaskState.READY:
            self._ready[task_id] = rank, [task_id, ref, title, state]
        else:
            self._ready.pop(task_id, None)


def _parks(task: Task) -> bool:
    return task.status in PARKING or task.held_until is not None


class _Effects:
    """Where in the graph a save is felt. Everything is by task id."""

    def __init__(self, staged: Staged) -> None:
        self._staged = staged
        removes = bool(staged.deleted_edges or staged.deleted_tasks or staged.moved)
        changed = (staged.rewired | staged.parents).values()
        # One more dependency changes nothing for a task that is blocked already.
        self._tasks = {task.id for task in changed if removes or not task.has_blockers}
        self.prerequisites = {t.id for t in changed if t.status == TaskStatus.CANCELLED}
        self.prerequisites |= staged.outdating
        self.starts = {task.id for task in staged.rewired.values() if task.child_count}
        self._parents = [*self.starts | staged.parents.keys()]
        self.is_rewiring = removes or bool(self._parents)
        self.watched_starts = list(self.starts)
        self.watched = [
            task.id
            for task in changed
            if task.status not in UNSTARTED and task.id not in staged.new_tasks
        ]

    def note_status(self, task: Task, before: Task) -> None:
        if _STANDING.get(before.status) != _STANDING.get(task.status):
            self.prerequisites.add(task.id)
            if before.status == TaskStatus.CANCELLED:
                self._tasks.add(task.id)
        if _parks(before) != _parks(task) and task.child_count:
            self.starts.add(task.id)

    def arguments(self) -> dict[str, Any]:
        staged = self._staged
        return {
            "deleted_edges": [edge.id for edge in staged.deleted_edges],
            "deleted_tasks": staged.deleted_tasks,
            "children": list(staged.moved),
            "parents": self._parents,
            "task_ids": list(self._tasks),
        }

    def walks(self) -> dict[str, Any]:
        outdating = self._staged.outdating
        return {
            "start_ids": list(self.starts),
            "prerequisites": [[task_id, task_id in outdating] for task_id in self.prerequisites],
        }
