"""The relations that a file states, as parents and edges with no ring, self edge or duplicate."""

import sys
from collections.abc import Collection, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count
from piyaz_gql.formats.plan import ImportedEdge
from piyaz_gql.formats.rings import Pair, ring_closers
from piyaz_gql.model import epics, imported_notes, limits
from piyaz_gql.model.enums import EdgeType
from piyaz_gql.model.graphs import prerequisites_first

_STATED_EDGES = 2_000_000
_REPEATED = "An edge that repeats another"


class Relation(IntEnum):
    """What the source task is to the target."""

    DEPENDENT = auto()
    CHILD = auto()
    RELATED = auto()


class Structure(NamedTuple):
    edges: list[ImportedEdge]
    dependencies: Collection[Pair]
    parents: dict[int, int]
    lost_parents: list[Pair]  # child and parent, where only RELATES_TO is left between them


class Relations:
    def __init__(self, names: Sequence[str], findings: Findings) -> None:
        """`names` are the tasks' ids in the source, in order."""
        self._names = names
        self._findings = findings
        self._stated: dict[Relation, dict[Pair, str]] = {relation: {} for relation in Relation}
        self._count = 0
        self._relates: dict[Pair, str] = {}

    def add(self, relation: Relation, source: int, target: int, note: str) -> None:
        pair = source, target
        self._count += 1
        check_count(self._count, _STATED_EDGES, "edges")
        if source == target:
            self._findings.skipped("An edge from a task to itself", self._names[source - 1])
        elif pair in self._stated[relation]:
            self._findings.skipped(_REPEATED, self._spell(pair))
        else:
            self._stated[relation][pair] = sys.intern(note)

    def add_dangling(self, source: str, target: str) -> None:
        self._findings.skipped("An edge to a task that is not imported", f"{source} -> {target}")

    def stated(self, relation: Relation) -> Collection[Pair]:
        return self._stated[relation].keys()

    def settle(self) -> Structure:
        """Parents come first: in a ring with them, it is a dependency that gives way."""
        for pair, note in self._stated[Relation.RELATED].items():
            self._relate(pair, note)
        parents = self._parents()
        lost = [pair for pair in self.stated(Relation.CHILD) if parents.get(pair[0]) != pair[1]]
        depends = self._dependencies(parents)
        by_type = {EdgeType.DEPENDS_ON: depends, EdgeType.RELATES_TO: self._relates}
        edges = [
            ImportedEdge(*pair, edge_type, note)
            for edge_type, notes in by_type.items()
            for pair, note in notes.items()
        ]
        return Structure(edges, depends.keys(), parents, lost)

    def _parents(self) -> dict[int, int]:
        parents: dict[int, int] = {}

        def lose(which: str, pair: Pair) -> None:
            self._findings.changed(f"{which} became RELATES_TO", self._spell(pair))
            self._relate(pair, self._stated[Relation.CHILD][pair])

        for child, parent in self.stated(Relation.CHILD):
            if parents.setdefault(child, parent) != parent:
                lose("A further parent", (child, parent))
        for child, _ in sorted(ring_closers((), parents.items())):
            lose("A parent that would close a ring", (child, parents.pop(child)))
        levels: dict[int, int] = {}
        for child in prerequisites_first({child: [parent] for child, parent in parents.items()}):
            levels[child] = levels.get(parents[child], 1) + 1
            if levels[child] > limits.LEVELS:
                levels[child] = 1
                lose(f"A parent past {limits.LEVELS} levels", (child, parents.pop(child)))
        return parents

    def _dependencies(self, parents: dict[int, int]) -> dict[Pair, str]:
        stated = self._stated[Relation.DEPENDENT]
        with_children = set(parents.values())

        def arc(source: int, target: int) -> Pair:
            # A parent leads to its own start, so that arc alone closes all the rings that two do.
            return epics.start_of(source) if source in with_children else source, target

        closers = ring_closers(list(epics.arcs((), parents)), [arc(*pair) for pair in stated])
        for pair in [pair for pair in stated if arc(*pair) in closers]:
            reason = "A dependency that would close a ring became RELATES_TO"
            self._findings.changed(reason, self._spell(pair))
            self._relate(pair, imported_notes.gave_way(stated.pop(pair)))
        return stated

    def _relate(self, pair: Pair, note: str) -> None:
        if pair in self._relates or pair[::-1] in self._relates:
            self._findings.skipped(_REPEATED, self._spell(pair))
        else:
            self._relates[pair] = note

    def _spell(self, pair: Pair) -> str:
        return " -> ".join(self._names[number - 1] for number in pair)
