"""What a foreign task file becomes, whatever its format. Its tasks are numbered from 1."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from piyaz_gql.model.enums import EdgeType, Priority, TaskKind, TaskStatus


@dataclass(slots=True)
class ImportedTask:
    """Within every limit of `model.limits`, with no repeats in its lists."""

    external_id: str
    title: str
    status: TaskStatus
    kind: TaskKind = TaskKind.WORK
    priority: Priority = Priority.NORMAL
    description: str = ""
    implementation_plan: str | None = None
    execution_record: str | None = None
    handover_note: str | None = None
    estimate: float | None = None
    category: str | None = None
    criteria: list[tuple[str, bool]] = field(default_factory=list)  # text, checked
    tags: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    created_at: int | None = None  # milliseconds since 1970, UTC
    updated_at: int | None = None
    started_at: int | None = None
    finished_at: int | None = None
    not_before: int | None = None


class ImportedEdge(NamedTuple):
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
    """Its edges and parents hold no ring, self edge or duplicate."""

    format: str
    title: str | None  # what the file calls its project, if it says
    ids: list[str]  # of each task, in order
    statuses: list[TaskStatus]  # likewise
    task_at: Callable[[int], ImportedTask]
    edges: list[ImportedEdge]
    parents: dict[int, int]  # by child
    rules: dict[str, str] = field(default_factory=dict)  # by their name in the file
    # Task Master ids hold their tag only if the file has several. By task: its tag, and its id
    # in a file that is laid out the other way.
    other_ids: dict[int, tuple[str, str]] = field(default_factory=dict)
    deferred: set[int] = field(default_factory=set)  # whose `not_before` has yet to come

    def dependencies(self) -> list[tuple[int, int]]:
        return [edge[:2] for edge in self.edges if edge.edge_type == EdgeType.DEPENDS_ON]
