"""What all plan readers share: one top task, unique ids, stated dependencies and implied order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import fit
from piyaz_gql.formats.holds import held_note
from piyaz_gql.formats.plan import ImportedEdge, ImportedTask, ImportPlan
from piyaz_gql.formats.plans.order import Order
from piyaz_gql.formats.relations import Relation, Relations
from piyaz_gql.formats.spool import Spool
from piyaz_gql.model import imported_notes
from piyaz_gql.model.enums import EdgeType, TaskStatus

TOP = 1  # the position of the task that stands for the whole plan
TOP_CATEGORY = "plan"  # by which a later import tells a project's plans apart


@dataclass
class WrittenPlan(ImportPlan):
    """One of the several that a project can hold."""

    names_its_feature: bool = False  # its top task's id is a feature's, and not just a file's


class UniqueIds:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._copies = dict.fromkeys(taken, 1)

    def __contains__(self, name: str) -> bool:
        return name in self._copies

    def take(self, name: str) -> str:
        """The name, or else `name~2`, `name~3` and so on."""
        unique = name
        while unique in self._copies:
            self._copies[name] += 1
            unique = f"{name}~{self._copies[name]}"
        self._copies[unique] = 1
        return unique


class Assembly:
    """Takes the tasks in order, each after its parent, and then what joins them."""

    def __init__(self, ids: list[str], spool: Spool, findings: Findings) -> None:
        self._ids = ids
        self._spool = spool
        self._findings = findings
        self._statuses: list[TaskStatus] = []
        self._relations = Relations(ids, findings)

    def add(
        self, task: ImportedTask, source: Entry, parent: int | None, held_as: str | None = None
    ) -> None:
        """`held_as` says what kind of task it is, if that is one to hold back."""
        if held_as:
            task.status, task.handover_note = TaskStatus.DRAFT, held_note(f"{held_as}.")
            source.changed(f"{held_as} became DRAFT")
        if parent is None:
            task.category = TOP_CATEGORY
        self._spool.add(fit(task, source))
        self._statuses.append(task.status)
        if parent:
            position = len(self._statuses)
            self._relations.add(Relation.CHILD, position, parent, imported_notes.PLAN_ORDER)

    def depend(self, source: int, target: int) -> None:
        self._relations.add(Relation.DEPENDENT, source, target, imported_notes.PLAN_DEPENDENCY)

    def plan(
        self, name: str, title: str | None, orders: Iterable[Iterable[Sequence[int]]]
    ) -> WrittenPlan:
        """In each of `orders`, a group of tasks waits for the group before it."""
        ids, spool, stated = self._ids, self._spool, self._relations.settle()
        order = Order(ids, self._statuses, stated.parents, self._findings)
        for groups in orders:
            order.follow(groups)
        implied = [
            ImportedEdge(*pair, EdgeType.DEPENDS_ON, imported_notes.PLAN_ORDER)
            for pair in order.edges(stated.dependencies)
        ]

        def task_at(position: int) -> ImportedTask:
            task = spool.read(position)
            task.external_id = ids[position - 1]  # which `recognise` may have changed
            return task

        edges = stated.edges + implied
        return WrittenPlan(name, title, ids, self._statuses, task_at, edges, stated.parents)
