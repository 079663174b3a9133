"""What importing again does to one task, from what the source said, says, and what is here."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from piyaz_gql.formats.last_import import (
    FIELDS,
    UNKNOWN,
    FileTask,
    LastImport,
    digests_of,
    edge_key,
    stated_values,
    stored_values,
)
from piyaz_gql.model.enums import EdgeType
from piyaz_gql.model.imported_notes import is_made_up
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Edge, Task

_THE_WORKERS_TO_CHANGE = ("status", "kind", "execution_record", "checked_criteria")


class Why(StrEnum):
    """Why something stays as it is here."""

    BOTH = "It changed on both sides."
    CLAIMED = "A worker holds the task."
    STRUCTURE = "With what was changed here, it would close a ring or be too deep."
    NO_ROOM = "The project has no room for another rule."


class Item(NamedTuple):
    """A field's two values. Those of `parent` and of an edge's type are task numbers."""

    field: str
    here: Any
    file: Any
    why: Why | None = None


class WantedEdge(NamedTuple):
    edge_type: EdgeType
    target: int
    note: str


@dataclass
class Difference:
    remembered: LastImport  # once all of this is done
    fields: list[Item] = field(default_factory=list)
    move: Item | None = None
    added: list[WantedEdge] = field(default_factory=list)
    removed: list[Edge] = field(default_factory=list)
    reworded: list[tuple[Edge, str]] = field(default_factory=list)
    kept: list[Item] = field(default_factory=list)

    def forgo_move(self) -> None:
        if move := self.move:
            self.move, self.remembered.parent = None, move.here
            self.kept.append(move._replace(why=Why.STRUCTURE))

    def forgo_edge(self, edge: WantedEdge, why: Why | None = None) -> None:
        self.added.remove(edge)
        self.remembered.edges.discard(edge_key(edge.edge_type, edge.target))
        if why:
            self.kept.append(Item(edge.edge_type, None, edge.target, why))


def assumed(task: Task, edges: Sequence[Edge], is_unchanged: bool) -> LastImport:
    """For a task of which it was not kept what the source said."""
    digests = digests_of(stored_values(task)) if is_unchanged else dict.fromkeys(FIELDS, UNKNOWN)
    return LastImport(digests, "", None, {_key(edge) for edge in edges if is_made_up(edge.note)})


def of_new_task(stated: FileTask, numbers: Sequence[int]) -> Difference:
    remembered = LastImport.of(stated, numbers)
    move = Item("parent", None, remembered.parent) if remembered.parent else None
    return Difference(remembered, move=move, added=_wanted_edges(stated, numbers))


def of_stored_task(
    stated: FileTask,
    numbers: Sequence[int],
    task: Task,
    edges: Sequence[Edge],
    remembered: LastImport,
    now: int,
) -> Difference:
    says = LastImport.of(stated, numbers)
    difference = Difference(says)
    _compare_fields(difference, stated, task, remembered, task.has_live_claim(now))
    if says.parent not in (remembered.parent, task.parent_number):
        move = Item("parent", task.parent_number, says.parent)
        if task.parent_number == remembered.parent:
            difference.move = move
        else:
            difference.kept.append(move._replace(why=Why.BOTH))
            says.parent = remembered.parent
    _compare_edges(difference, _wanted_edges(stated, numbers), edges, remembered.edges)
    return difference


def _compare_fields(
    difference: Difference, stated: FileTask, task: Task, remembered: LastImport, is_claimed: bool
) -> None:
    theirs, ours = stated_values(stated.task), stored_values(task)
    says, here = difference.remembered.digests, digests_of(ours)
    for name in FIELDS:
        if says[name] in (remembered.digests[name], here[name]):
            continue
        item = Item(name, ours[name], theirs[name])
        # These two explain the file's status, and would mislead beside another.
        is_misplaced = name in ("kind", "handover_note") and ours["status"] != theirs["status"]
        if is_claimed and name in _THE_WORKERS_TO_CHANGE and here[name] == remembered.digests[name]:
            difference.kept.append(item._replace(why=Why.CLAIMED))
        elif here[name] == remembered.digests[name] and not is_misplaced:
            difference.fields.append(item)
            ours[name] = theirs[name]
            continue
        elif not (is_misplaced and name == "handover_note"):
            difference.kept.append(item._replace(why=Why.BOTH))
        says[name] = remembered.digests[name]  # so that it is compared again the next time


def _compare_edges(
    difference: Difference,
    wanted: list[WantedEdge],
    edges: Sequence[Edge],
    remembered: Container[int],
) -> None:
    here = {_key(edge): edge for edge in edges}
    for edge in wanted:
        key = edge_key(edge.edge_type, edge.target)
        if stored := here.pop(key, None):
            if stored.note != edge.note and is_made_up(stored.note):
                difference.reworded.append((stored, edge.note))
        elif key not in remembered:
            difference.added.append(edge)
    for key, stored in here.items():
        if key in remembered and is_made_up(stored.note):
            difference.removed.append(stored)
        elif key in remembered:  # someone has written down why it is there
            difference.kept.append(Item(stored.edge_type, abs(key), None, Why.BOTH))
            difference.remembered.edges.add(key)


def _wanted_edges(stated: FileTask, numbers: Sequence[int]) -> list[WantedEdge]:
    return [WantedEdge(edge.edge_type, numbers[edge.target], edge.note) for edge in stated.edges]


def _key(edge: Edge) -> int:
    return edge_key(edge.edge_type, number_of(edge.target_ref))
