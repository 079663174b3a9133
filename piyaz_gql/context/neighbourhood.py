"""All that a task's documents are made from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from piyaz_gql.model.enums import EdgeType, TaskStatus
from piyaz_gql.model.records import Task


class Note(NamedTuple):
    """An edge, by the numbers of its ends; sorts by source."""

    source: int
    target: int
    edge_type: EdgeType
    text: str


class Neighbour(NamedTuple):
    number: int
    title: str
    status: TaskStatus
    hop: int
    notes: list[Note]
    # Only in the lists that show them:
    record: str | None = None
    pr_url: str | None = None
    decisions: list[str] | None = None
    description: str | None = None
    criteria: list[str] | None = None


@dataclass(frozen=True)
class Neighbours:
    """Nearest first. The list may stop short of `total` once it is longer than the budget."""

    total: int = 0
    nearest: list[Neighbour] = field(default_factory=list)


@dataclass(frozen=True)
class Neighbourhood:
    """Any text in it may stop short once it is longer than the budget."""

    task: Task
    revision: int
    identifier: str
    project_title: str
    project_description: str
    edge_counts: list[int]  # prerequisites, dependents, related
    blockers: Neighbours = Neighbours()
    prerequisites: Neighbours = Neighbours()
    further: Neighbours = Neighbours()  # prerequisites at hop 3: only the total is known
    abandoned: Neighbours = Neighbours()
    dependents: Neighbours = Neighbours()
    edges: Neighbours = Neighbours()
