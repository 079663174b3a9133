"""What the product keeps. Times are milliseconds since 1970, by the database's clock."""

from dataclasses import dataclass, field

from piyaz_gql.model.enums import (
    STARTED,
    UNSTARTED,
    EdgeType,
    EventType,
    HintCode,
    LinkKind,
    Priority,
    ProjectStatus,
    TaskState,
    TaskStatus,
)

PRIORITY_ORDER = {priority: place for place, priority in enumerate(Priority)}


@dataclass(slots=True)
class Project:
    id: str
    identifier: str
    title: str
    created_at: int
    updated_at: int
    description: str = ""
    status: ProjectStatus = ProjectStatus.ACTIVE
    categories: list[str] = field(default_factory=list)
    revision: int = 0
    position: int = 0  # in the order of creation here; a restore keeps the id but not this
    last_task_number: int = 0
    last_edge_number: int = 0
    # Counters, kept by every write so that no read has to count.
    total: int = 0
    done: int = 0
    cancelled: int = 0
    in_progress: int = 0
    in_review: int = 0
    ready: int = 0
    blocked: int = 0
    depends_on: int = 0
    relates_to: int = 0

    @property
    def percent(self) -> int:
        counted = self.total - self.cancelled
        return 100 * self.done // counted if counted else 0

    def count(self, kind: TaskState | EdgeType, change: int) -> None:
        if kind not in (TaskState.DRAFT, TaskState.PLANNABLE):
            setattr(self, kind.lower(), getattr(self, kind.lower()) + change)


@dataclass(frozen=True, slots=True)
class Criterion:
    id: str
    text: str
    checked: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    id: str
    text: str
    created_at: int


@dataclass(frozen=True, slots=True)
class Link:
    kind: LinkKind
    url: str


@dataclass(slots=True)
class Task:
    """A read may fetch only some fields; touching another raises, since slots have no default.

    Lists are replaced and never changed in place, so that a shallow copy is a snapshot.
    """

    id: str
    project_id: str
    number: int
    ref: str
    title: str
    created_at: int
    updated_at: int
    external_id: str | None = None
    description: str = ""
    status: TaskStatus = TaskStatus.PLANNED
    state: TaskState = TaskState.READY
    has_blockers: bool = False  # not kept up while the task is cancelled
    priority: Priority = Priority.NORMAL
    estimate: float | None = None
    category: str | None = None
    tags: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    criteria: list[Criterion] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    implementation_plan: str | None = None
    execution_record: str | None = None
    handover_note: str | None = None
    version: int = 1
    last_criterion_number: int = 0
    last_decision_number: int = 0
    attempts: int = 0
    claim_token: str | None = None
    claim_worker: str | None = None  # outlives the claim, for a task sent back from review
    claim_expires_at: int | None = None  # there is a claim exactly when this is set
    lease_seconds: int | None = None
    baseline: int = 0  # the revision that its worker is known to have seen
    disturbed: int | None = None  # the revision that last changed what it builds on

    @property
    def pr_url(self) -> str | None:
        urls = (link.url for link in reversed(self.links) if link.kind == LinkKind.PULL_REQUEST)
        return next(urls, None)

    @property
    def stale(self) -> bool:
        return self.status in STARTED and (self.disturbed or 0) > self.baseline

    @property
    def unblocked_state(self) -> TaskState:
        if self.status == TaskStatus.PLANNED:
            return TaskState.READY
        if self.status == TaskStatus.DRAFT and self.description.strip() and self.criteria:
            return TaskState.PLANNABLE
        return TaskState(self.status)

    @property
    def rank(self) -> int:
        """Priority and then number, as one sortable value."""
        return PRIORITY_ORDER[self.priority] << 32 | self.number

    def settle_state(self) -> None:
        blocked = self.has_blockers and self.status in UNSTARTED
        self.state = TaskState.BLOCKED if blocked else self.unblocked_state

    def has_live_claim(self, now: int) -> bool:
        return self.claim_expires_at is not None and self.claim_expires_at > now

    def leave_expired_claim(self, now: int) -> None:
        """Work that has begun and that nobody holds goes to the next worker first."""
        self.claim_worker = self.claim_worker or "unknown"
        self.claim_expires_at = now


@dataclass(slots=True)
class Edge:
    id: str
    project_id: str
    number: int
    edge_type: EdgeType
    note: str
    created_at: int
    source_id: str
    target_id: str
    source_ref: str
    target_ref: str

    @property
    def statement(self) -> str:
        return f"{self.source_ref} {in_words(self.edge_type)} {self.target_ref}"


def edge_identity(source_id: str, target_id: str, edge_type: EdgeType) -> tuple[str, ...]:
    """Two edges with the same identity are duplicates. RELATES_TO has no direction in this."""
    ends = (source_id, target_id)
    return (edge_type, *(sorted(ends) if edge_type == EdgeType.RELATES_TO else ends))


def in_words(name: str) -> str:
    return name.lower().replace("_", " ")


@dataclass(slots=True)
class Event:
    project_id: str
    revision: int
    at: int
    type: EventType
    summary: str
    actor: str | None = None
    worker: str | None = None
    task_ref: str | None = None
    target_task_ref: str | None = None
    edge_id: str | None = None
    edge_type: EdgeType | None = None
    field: str | None = None
    before: str | None = None
    after: str | None = None


@dataclass(frozen=True)
class Hint:
    code: HintCode
    message: str
    task_refs: list[str] = field(default_factory=list)
