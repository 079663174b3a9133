"""The two ways to make one task wait for another, as proposed: an edge, and a parent."""

from dataclasses import dataclass
from typing import NamedTuple

from piyaz_gql.database.rows import columns
from piyaz_gql.model.enums import EdgeType
from piyaz_gql.model.errors import Path
from piyaz_gql.model.records import Edge, Task, edge_identity

# All that has to be known of a task to change its edges or its children.
ENDPOINT = columns(
    *("id", "project_id", "number", "ref", "status", "has_blockers", "attempts", "max_attempts"),
    *("parent_number", "child_count"),
)


@dataclass(frozen=True)
class Proposal:
    source: Task
    target: Task
    edge_type: EdgeType
    note: str
    at: Path = ()

    @property
    def identity(self) -> tuple[str, ...]:
        return edge_identity(self.source.id, self.target.id, self.edge_type)


class Surroundings(NamedTuple):
    """What could refuse one proposed edge, if that was read along with the lock."""

    existing: list[Edge]
    way_back: list[int] | None  # by number, from its target to its source


@dataclass(frozen=True)
class Adoption:
    child: Task
    parent: Task
    at: Path = ("parent_id",)
