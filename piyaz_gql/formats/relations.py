"""The relations that a file states, turned into edges with no ring, self edge or duplicate."""

import sys
from collections.abc import Mapping, Sequence
from enum import IntEnum, auto

from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count
from piyaz_gql.formats.plan import ImportedEdge
from piyaz_gql.formats.rings import Pair, ring_closers, walk
from piyaz_gql.model.enums import EdgeType
from piyaz_gql.model.graphs import adjacency

_STATED_EDGES = 2_000_000
_INHERITED_EDGES = 1_000_000
_INHERITED_NOTE = "Inherited on import from a parent task's prerequisites."
_RING_NOTE = "It does not block, as that would close a ring."
_REPEATED = "An edge that repeats another"


class Relation(IntEnum):
    """What the source task is to the target."""

    DEPENDENT = auto()
    PARENT = auto()
    RELATED = auto()


class Relations:
    def __init__(self, names: Sequence[str], findings: Findings) -> None:
        """`names` are the tasks' ids in the source, in order."""
        self._names = names
        self._findings = findings
        self._stated: dict[Relation, dict[Pair, str]] = {relation: {} for relation in Relation}
        self._count = 0
        self._depends: dict[Pair, str] = {}
        self._relates: dict[Pair, str] = {}

    def add(self, relation: Relation, source: int, target: int, note: str) -> None:
        pair = source, target
        if source == target:
            self._findings.skipped("An edge from a task to itself", self._names[source - 1])
        elif pair in self._stated[relation]:
            self._findings.skipped(_REPEATED, self._spell(pair))
        else:
            self._count += 1
            check_count(self._count, _STATED_EDGES, "edges")
            self._stated[relation][pair] = sys.intern(note)

    def add_dangling(self, source: str, target: str) -> None:
        self._findings.skipped("An edge to a task that is not imported", f"{source} -> {target}")

    def edges(self) -> list[ImportedEdge]:
        """In a ring, inherited edges give way first, then a parent's, then stated dependencies."""
        for pair, note in self._stated[Relation.RELATED].items():
            self._relate(pair, note)
        self._depend(self._stated[Relation.DEPENDENT])
        inherited = self._inherited()
        self._depend(self._stated[Relation.PARENT])
        self._depend({pair: _INHERITED_NOTE for pair in inherited if not self._is_stated(pair)})
        for pair in inherited:
            if self._depends.get(pair) == _INHERITED_NOTE:
                self._findings.changed("A child took an ancestor's prerequisite", self._spell(pair))
        by_type = {EdgeType.DEPENDS_ON: self._depends, EdgeType.RELATES_TO: self._relates}
        return [
            ImportedEdge(*pair, edge_type, note)
            for edge_type, notes in by_type.items()
            for pair, note in notes.items()
        ]

    def _depend(self, offered: Mapping[Pair, str]) -> None:
        closers = ring_closers(self._depends, offered)
        for pair, note in offered.items():
            if pair in self._depends:
                self._findings.skipped(_REPEATED, self._spell(pair))
            elif pair in closers:
                reason = "A dependency that would close a ring became RELATES_TO"
                self._findings.changed(reason, self._spell(pair))
                self._relate(pair, f"{note} {_RING_NOTE}")
            else:
                self._depends[pair] = note

    def _relate(self, pair: Pair, note: str) -> None:
        if pair in self._relates or pair[::-1] in self._relates:
            self._findings.skipped(_REPEATED, self._spell(pair))
        else:
            self._relates[pair] = note

    def _inherited(self) -> list[Pair]:
        """Every task's descendants, each paired with the prerequisites that it has so far."""
        children = adjacency(self._stated[Relation.PARENT])
        prerequisites = adjacency(pair for pair in self._depends if pair[0] in children)
        inherited: list[Pair] = []
        count = 0
        for ancestor, targets in prerequisites.items():
            family = {ancestor}
            descendants = list(walk(children, ancestor, family))
            # An epic blocked by its own children does not make them wait for each other.
            outside = [target for target in targets if target not in family]
            count += len(descendants) * max(len(outside), 1)
            check_count(count, _INHERITED_EDGES, "edges that children inherit from their parents")
            inherited += [(task, target) for task in descendants for target in outside]
        return list(dict.fromkeys(inherited))

    def _is_stated(self, pair: Pair) -> bool:
        return pair in self._stated[Relation.DEPENDENT] or pair in self._stated[Relation.PARENT]

    def _spell(self, pair: Pair) -> str:
        return " -> ".join(self._names[number - 1] for number in pair)
