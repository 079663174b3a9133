"""Finds, for a dry run, the new edges and parents that a repeated import would have to leave out.

The import itself asks the database, batch by batch. A dry run writes no batch for the next one to
see, so it changes a copy of the graph instead.
"""

import asyncio

from piyaz_gql.database.connection import Runner
from piyaz_gql.formats.difference import Why
from piyaz_gql.model import epics, graphs
from piyaz_gql.model.enums import EdgeType
from piyaz_gql.model.epics import Arc
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Project
from piyaz_gql.operations.transfer.comparing import ComparedTask

Link = tuple[
    int, EdgeType | None, int
]  # a task, a type of edge or None for its parent, and the end

_BATCH = 5_000


class Rehearsal:
    def __init__(self) -> None:
        self._added: dict[Link, None] = {}  # an ordered set
        self._removed: set[Link] = set()
        self._stored: set[Link] = set()
        self._refused: set[Link] = set()

    def note(self, one: ComparedTask) -> None:
        task, found = one.task.number, one.difference
        if found.move and found.move.file:
            self._added[task, None, found.move.file] = None
        elif found.move:
            self._removed.add((task, None, found.move.here))
        self._added |= dict.fromkeys((task, edge.edge_type, edge.target) for edge in found.added)
        self._removed.update((task, it.edge_type, number_of(it.target_ref)) for it in found.removed)

    async def refuses_some(self, runner: Runner, project: Project) -> bool:
        """Once every task has been noted."""
        for first in range(1, project.last_task_number + 1 if self._added else 0, _BATCH):
            some = {"first": first, "last": min(first + _BATCH - 1, project.last_task_number)}
            (rows,) = await runner.run("list_task_links", project_id=project.id, **some)
            for task, parent, edges in rows:
                self._stored.update((task, EdgeType(kind), target) for kind, target in edges)
                self._stored.update([(task, None, parent)] if parent else [])
        self._stored -= self._removed
        while refused := await asyncio.to_thread(self._next_refused):
            self._refused |= refused
        return bool(self._refused)

    def leave_out(self, one: ComparedTask) -> None:
        task, found = one.task.number, one.difference
        if found.move and (task, None, found.move.file) in self._refused:
            found.forgo_move()
        for edge in list(found.added):
            if (task, edge.edge_type, edge.target) in self._refused:
                is_dependency = edge.edge_type == EdgeType.DEPENDS_ON
                found.forgo_edge(edge, Why.STRUCTURE if is_dependency else None)

    def _next_refused(self) -> set[Link]:
        added = [link for link in self._added if link not in self._refused]
        links = [*self._stored, *added]  # a new parent comes later, and so replaces the old one
        parents = {task: end for task, kind, end in links if kind is None}
        dependencies = [(task, end) for task, kind, end in links if kind == EdgeType.DEPENDS_ON]
        there_already = {
            (task, kind, end)
            for task, kind, end in added
            if kind == EdgeType.RELATES_TO and (end, kind, task) in self._stored
        }
        closers = _closing_rings(added, list(epics.arcs(dependencies, parents)))
        return there_already | (closers or _too_deep(added, parents))


def _closing_rings(added: list[Link], arcs: list[Arc]) -> set[Link]:
    """One for each knot of rings: the last, with edges after parents, as the import chooses."""
    knots, last = graphs.strong_components(graphs.adjacency(arcs)), {}
    for link in sorted(added, key=lambda link: link[1] is not None):
        task, kind, end = link
        arcs_of = epics.family_arcs if kind is None else epics.dependency_arcs
        for source, target in arcs_of(task, end) if kind != EdgeType.RELATES_TO else ():
            if source in knots and knots[source] == knots.get(target):
                last[knots[source]] = link
    return set(last.values())


def _too_deep(added: list[Link], parents: dict[int, int]) -> set[Link]:
    moves = {link[0]: link for link in added if link[1] is None}
    lines = ([n, *epics.ancestors(n, parents)] for n in parents if epics.is_too_deep(n, parents))
    return {next(moves[task] for task in line if task in moves) for line in lines}
