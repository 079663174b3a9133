"""Works out what one batch of a repeated import has to do. It writes nothing."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from piyaz_gql.database.connection import Runner
from piyaz_gql.formats import difference
from piyaz_gql.formats.bundle import task_of
from piyaz_gql.formats.difference import Difference, Item, WantedEdge
from piyaz_gql.formats.holds import held_note
from piyaz_gql.formats.last_import import FileTask, LastImport, digest
from piyaz_gql.formats.plan import ImportedTask, ImportPlan
from piyaz_gql.model import epics
from piyaz_gql.model.enums import FINISHED, UNDER_WAY, EdgeType, TaskStatus
from piyaz_gql.model.errors import camel
from piyaz_gql.model.names import new_id, number_of, ref_of
from piyaz_gql.model.records import Edge, Project, Task
from piyaz_gql.model.times import iso
from piyaz_gql.operations.transfer import batches
from piyaz_gql.operations.transfer.matching import Match, ProjectIndex
from piyaz_gql.operations.transfer.reports import Action, entry

_LEFT_NOTE = held_note("It is no longer in its source.")


@dataclass
class Batch:
    stated: list[FileTask]
    leavers: list[
        int
    ]  # tasks that have left the file, and may have to be held or to leave a parent
    # Only in the first of several rounds: the parents with children in a later batch.
    incomplete: set[int] | None = None


@dataclass
class ComparedTask:
    position: int  # 0 for a task that has left the file
    task: Task
    external_id: str
    difference: Difference
    is_new: bool = False
    is_provisional: bool = False  # a later round has more to do
    source: ImportedTask | None = None


class Comparer:
    """One import's view of a file and a project."""

    def __init__(self, plan: ImportPlan, index: ProjectIndex, match: Match) -> None:
        self.plan = plan
        self.index = index
        self.numbers = match.numbers
        self._with_children = set(plan.parents.values())
        self._positions = {number: place for place, number in enumerate(self.numbers) if number}

    def learn(self, position: int, number: int) -> None:
        self.numbers[position], self._positions[number] = number, position

    async def compare(
        self, runner: Runner, project: Project, now: int, batch: Batch
    ) -> list[ComparedTask]:
        """Tasks that are to be created get the numbers after the project's last."""
        numbers = await self._numbers(runner, project, batch.stated)
        asked = sorted([*(numbers[stated.position] for stated in batch.stated), *batch.leavers])
        reading = batches.tasks_with_edges(runner, project.id, asked)
        stored = {task.number: (task, edges) async for task, edges in reading}
        compared = []
        for stated in batch.stated:
            if (number := numbers[stated.position]) > project.last_task_number:
                compared.append(self._new(stated, numbers, project, now, batch))
            elif number in stored:  # or it was deleted a moment ago
                compared.append(self._stored(stated, numbers, *stored[number], now, batch))
        left = (stored[number][0] for number in batch.leavers if number in stored)
        return [*compared, *filter(None, (_leaver(task, self._positions) for task in left))]

    async def _numbers(self, runner: Runner, project: Project, stated: list[FileTask]) -> list[int]:
        numbers, ids = self.numbers.copy(), self.plan.ids
        named = {
            position
            for one in stated
            for position in (one.position, one.parent, *(edge.target for edge in one.edges))
        }
        # Another import, or anyone, may have made them since the project was first read.
        if unknown := {ids[place - 1]: place for place in named if place and not numbers[place]}:
            (rows,) = await runner.run(
                "find_external_ids", project_id=project.id, external_ids=list(unknown)
            )
            for name, ref in rows:
                numbers[unknown[name]] = number_of(ref)
        new = (one.position for one in stated if not numbers[one.position])
        for number, position in enumerate(new, project.last_task_number + 1):
            numbers[position] = number
        return numbers

    def _new(
        self, stated: FileTask, numbers: list[int], project: Project, now: int, batch: Batch
    ) -> ComparedTask:
        waits = stated.position in (batch.incomplete or ()) and stated.task.status not in FINISHED
        if waits:
            stated = _with_status(stated, TaskStatus.DRAFT)
        task = task_of(stated.task, project, new_id(), numbers[stated.position], now)
        found = difference.of_new_task(stated, numbers)
        return ComparedTask(
            stated.position, task, stated.task.external_id, found, True, waits, stated.task
        )

    def _stored(
        self,
        stated: FileTask,
        numbers: list[int],
        task: Task,
        edges: list[Edge],
        now: int,
        batch: Batch,
    ) -> ComparedTask:
        remembered = LastImport.read(task.imported) or difference.assumed(
            task, edges, is_unchanged=False
        )
        found = difference.of_stored_task(stated, numbers, task, edges, remembered, now)
        status = stated.task.status
        is_ours = remembered.digests["status"] != digest(task.status) or task.has_live_claim(now)
        if batch.incomplete is not None and not is_ours:
            is_rewired = found.removed or found.move or stated.position in self._with_children
            is_incomplete = stated.position in batch.incomplete
            status = _for_now(task.status, status, is_incomplete, bool(is_rewired))
        if is_provisional := status != stated.task.status:
            provisional = _with_status(stated, status)
            found = difference.of_stored_task(provisional, numbers, task, edges, remembered, now)
        if (
            task.imported and not remembered.notes
        ):  # the first release imported it, and had no parents
            self._make_way_for_parents(stated.position, edges, found)
        if task.external_id != stated.task.external_id:
            found.fields.append(Item("external_id", task.external_id, stated.task.external_id))
        return ComparedTask(
            stated.position,
            task,
            stated.task.external_id,
            found,
            False,
            is_provisional,
            stated.task,
        )

    def _make_way_for_parents(self, position: int, edges: list[Edge], found: Difference) -> None:
        """An edge that stood for a parent and was given a real note keeps it, as RELATES_TO."""
        parents = self.plan.parents
        for edge in edges:
            target = number_of(edge.target_ref)
            other = self._positions.get(target, 0)
            is_kin = position in epics.ancestors(other, parents) or (
                other in epics.ancestors(position, parents)
            )
            if is_kin and edge.edge_type == EdgeType.DEPENDS_ON and edge not in found.removed:
                found.removed.append(edge)
                others = [wanted for wanted in found.added if wanted.target != target]
                found.added = [*others, WantedEdge(EdgeType.RELATES_TO, target, edge.note)]

    def applied(self, compared: ComparedTask) -> Iterator[dict[str, Any]]:
        found = compared.difference
        if compared.is_new:
            yield self._entry("added", compared, Item("title", None, compared.task.title))
        for item in filter(None, (*found.fields, found.move)):
            is_link = item.field == "parent" and item.here is None
            yield self._entry("linked" if is_link else "changed", compared, item)
        for edge in found.removed:
            item = Item(edge.edge_type, number_of(edge.target_ref), None)
            yield self._entry("unlinked", compared, item)
        for wanted in found.added:
            yield self._entry("linked", compared, Item(wanted.edge_type, None, wanted.target))
        for edge, note in found.reworded:
            yield self._entry("changed", compared, Item("edge_note", edge.note, note))

    def kept(self, compared: ComparedTask) -> Sequence[dict[str, Any]]:
        return [self._entry("kept", compared, item) for item in compared.difference.kept]

    def _entry(self, action: Action, compared: ComparedTask, item: Item) -> dict[str, Any]:
        here, file = item.here, item.file
        if item.field == "not_before":
            here, file = (time and iso(time) for time in (here, file))
        elif item.field == "parent" or isinstance(item.field, EdgeType):
            here, file = (number and self._name(number) for number in (here, file))
        return entry(
            action,
            externalId=compared.external_id,
            ref=compared.task.ref,
            field=camel(item.field.lower()),
            here=here,
            file=file,
            reason=item.why,
        )

    def _name(self, number: int) -> str:
        if position := self._positions.get(number):
            return self.plan.ids[position - 1]
        return ref_of(self.index.project.identifier, number)


def _with_status(stated: FileTask, status: TaskStatus) -> FileTask:
    return stated._replace(task=replace(stated.task, status=status))


def _for_now(
    here: TaskStatus, wanted: TaskStatus, is_incomplete: bool, is_rewired: bool
) -> TaskStatus:
    """Workers claim between batches. So what holds work back comes in the first round, and what
    lets work go waits for the second, by when every edge and child is in place."""
    if wanted in FINISHED:
        return TaskStatus.DRAFT if is_rewired and here == TaskStatus.PLANNED else here
    if is_incomplete and here not in UNDER_WAY:
        return TaskStatus.DRAFT
    return wanted if here in FINISHED or wanted == TaskStatus.DRAFT else here


def _leaver(task: Task, staying: Container[int]) -> ComparedTask | None:
    """Its source no longer hands it out, and no parent there waits for it. So it is here."""
    if not (remembered := LastImport.read(task.imported)):
        return None
    found = Difference(remembered)
    if remembered.parent and remembered.parent in staying:
        if remembered.parent == task.parent_number:
            found.move = Item("parent", remembered.parent, None)
        remembered.parent = None
    would_be_let_go = found.move and task.has_blockers
    if task.status == TaskStatus.PLANNED and (remembered.is_planned or would_be_let_go):
        found.fields.append(Item("status", task.status, TaskStatus.DRAFT))
        if not task.handover_note:
            found.fields.append(Item("handover_note", None, _LEFT_NOTE))
        # So it follows the file if it comes back, and stays free once a person has let it go.
        remembered.digests |= {item.field: digest(item.file) for item in found.fields}
    return ComparedTask(0, task, task.external_id or "", found)
