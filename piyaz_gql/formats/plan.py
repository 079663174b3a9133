"""What a foreign task file becomes, whatever its format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from piyaz_gql.model.enums import EdgeType, Priority, TaskStatus


@dataclass
class ImportedTask:
    """Within every limit of `model.limits`, with no repeats in its lists."""

    external_id: str
    title: str
    status: TaskStatus
    priority: Priority = Priority.NORMAL
    description: str = ""
    implementation_plan: str | None = None
    execution_record: str | None = None
    estimate: float | None = None
    category: str | None = None
    criteria: list[tuple[str, bool]] = field(default_factory=list)  # text, checked
    tags: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    created_at: int | None = None  # milliseconds since 1970, UTC
    updated_at: int | None = None


class ImportedEdge(NamedTuple):
    """Between tasks by number: the first task of the plan is 1."""

    source: int
    target: int
    edge_type: EdgeType
    note: str


@dataclass
class Finding:
    """One reason for changing or skipping something, and how often it applied."""

    action: Literal["changed", "skipped"]
    reason: str
    count: int
    examples: list[str]


@dataclass
class ImportPlan:
    """Its edges hold no ring, self edge or duplicate."""

    format: Literal["beads", "taskmaster"]
    title: str | None  # what the file calls its project, if it says
    statuses: list[TaskStatus]  # of each task, in order
    tasks: Callable[[], Iterator[ImportedTask]]  # lazy, so that the texts never sit in memory
    edges: list[ImportedEdge]
    findings: list[Finding]
