"""What the product keeps. Times are milliseconds since 1970, by the database's clock."""

from dataclasses import dataclass, field
from typing import Annotated

from piyaz_gql.model import checks, limits
from piyaz_gql.model.enums import (
    STARTED,
    UNSTARTED,
    AttemptOutcome,
    AttentionReason,
    ClaimKind,
    EdgeType,
    EventType,
    HintCode,
    LinkKind,
    NoteKind,
    Priority,
    ProjectStatus,
    TaskKind,
    TaskState,
    TaskStatus,
)
from piyaz_gql.model.fields import Instant, Settable
from piyaz_gql.model.links import Link as Link
from piyaz_gql.model.names import ref_of
from piyaz_gql.model.times import latest_first

PRIORITY_ORDER = {priority: place for place, priority in enumerate(Priority)}


def percent_done(total: int, done: int, cancelled: int) -> int:
    return 100 * done // (total - cancelled) if total > cancelled else 0


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    text: str
    created_at: int
    paths: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Project:
    """`rules` and `imported` can be large, so they are fetched only when asked for."""

    id: str
    identifier: str
    title: Annotated[str, Settable("Its name.", checks.TITLE, at_creation=False)]
    created_at: int
    updated_at: int
    description: Annotated[str, Settable("What is being built, and why.", checks.LONG)] = ""
    status: Annotated[
        ProjectStatus, Settable("A new project is ACTIVE unless this says otherwise.")
    ] = ProjectStatus.ACTIVE
    categories: Annotated[list[str], Settable("The whole list of categories.", checks.LABELS)] = (
        field(default_factory=list)
    )
    require_review: Annotated[
        bool, Settable("Whether work becomes DONE only by reviewSubmit. By default, not.")
    ] = False
    rules: list[Rule] = field(default_factory=list)
    last_rule_number: int = 0
    imported: str | None = None  # what an importer remembers of its source
    stamp: int = 0  # rises with every save, and is put on each task that the save touched
    has_unindexed: bool = False  # tasks whose words the search index has yet to get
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
    waiting: int = 0
    depends_on: int = 0
    relates_to: int = 0

    @property
    def percent(self) -> int:
        return percent_done(self.total, self.done, self.cancelled)

    def count(self, kind: TaskState | EdgeType, change: int) -> None:
        if kind not in (TaskState.DRAFT, TaskState.PLANNABLE):
            setattr(self, kind.lower(), getattr(self, kind.lower()) + change)


@dataclass(frozen=True, slots=True)
class Criterion:
    id: str
    text: str
    checked: bool = False
    unmet_reason: str | None = None


@dataclass(frozen=True, slots=True)
class Decision:
    id: str
    text: str
    created_at: int
    replaces: str | None = None  # the text of the decision that it superseded
    reason: str | None = None
    provisional: bool = False  # made under a claim, on work that is not DONE yet


@dataclass(frozen=True, slots=True)
class Note:
    kind: NoteKind
    text: str
    at: int


@dataclass(frozen=True, slots=True)
class Claim:
    kind: ClaimKind
    worker: str
    token: str
    expires_at: int
    lease_seconds: int
    note: str | None = None  # the last handover note that was sent with its token


@dataclass(frozen=True, slots=True)
class Attempt:
    outcome: AttemptOutcome
    ended_at: int
    worker: str | None = None
    note: str | None = None
    stale_since: int | None = None  # if the task was stale: the last revision that it had seen


@dataclass(slots=True)
class Task:
    """A read may fetch only some fields; touching another raises, since slots have no default.

    Lists are replaced and never changed in place, so that a shallow copy is a snapshot.
    """

    id: str
    project_id: str
    number: int
    ref: str
    title: Annotated[str, Settable("What it is, in a line.", checks.TITLE, at_creation=False)]
    created_at: int
    updated_at: int
    external_id: Annotated[
        str | None,
        Settable(
            "Its id in another system, unique in the project.",
            checks.text(limits.EXTERNAL_ID),
            on_update=False,
        ),
    ] = None
    plan_key: Annotated[
        str | None,
        Settable(
            "Its `key` in the plan file that added it, by which that file finds it again.",
            checks.LABEL,
            on_update=False,
        ),
    ] = None
    kind: Annotated[
        TaskKind, Settable("WORK, unless this makes it a QUESTION for a person.", on_update=False)
    ] = TaskKind.WORK
    description: Annotated[str, Settable("What to build, and why.", checks.LONG)] = ""
    status: Annotated[TaskStatus, Settable("A new task is PLANNED unless this says otherwise.")] = (
        TaskStatus.PLANNED
    )
    status_since: int = 0
    state: TaskState = TaskState.READY
    has_blockers: bool = False  # not kept up while the task is cancelled
    priority: Annotated[Priority, Settable("A new task is NORMAL unless this says otherwise.")] = (
        Priority.NORMAL
    )
    estimate: Annotated[float | None, Settable("In hours, above 0.", checks.hours)] = None
    category: Annotated[
        str | None, Settable("A new one is added to the project's.", checks.LABEL)
    ] = None
    parent_number: int | None = None
    child_count: int = 0  # kept by the statement that links families
    tags: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    assignees: list[str] = field(default_factory=list)
    criteria: list[Criterion] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    implementation_plan: Annotated[str | None, Settable("How it is to be built.", checks.LONG)] = (
        None
    )
    execution_record: Annotated[
        str | None, Settable("What was built, or why it was dropped.", checks.LONG)
    ] = None
    handover_note: Annotated[
        str | None,
        Settable(
            "For whoever takes it next. Without a claimToken, it gives the task its attempts back.",
            checks.REMARK,
            at_creation=False,
        ),
    ] = None
    branch: Annotated[
        str | None,
        Settable("The git branch that holds its work.", checks.GIT_NAME, at_creation=False),
    ] = None
    commit: Annotated[
        str | None, Settable("The last git commit of its work.", checks.GIT_NAME, at_creation=False)
    ] = None
    not_before: Annotated[
        Instant | None, Settable("It is BLOCKED until then, and so is all below it.")
    ] = None
    is_due: bool = False  # not_before has passed, and the task has been let go
    started_at: int | None = None
    finished_at: int | None = None
    approved_commit: str | None = None
    approval_note: str | None = None
    rejected_commit: str | None = None
    landed_commits: list[str] = field(default_factory=list)
    landed_at: int | None = None
    shipped_at: int | None = None
    notes: list[Note] = field(default_factory=list)  # from people and reviewers, until it is DONE
    # Why it needs a person, where its status does not tell. A change of status clears it.
    flag: AttentionReason | None = None
    flag_note: str | None = None
    flagged_at: int | None = None
    attempt_checks: list[str] = field(default_factory=list)  # criteria that its last worker ticked
    reviewed_version: int | None = None  # what its review claim was shown
    decisions_changed: bool = False  # since the tasks that built on it were done
    reverts_number: int | None = None
    redo_after_revert: bool = False  # the task that it reverts is then to be built again
    reverted_by_number: int | None = None
    cancelled_with_number: int | None = None  # the ancestor that took it along
    reopens_as: TaskStatus | None = None  # if that ancestor is reopened
    version: int = 1
    last_criterion_number: int = 0
    last_decision_number: int = 0
    claim: Claim | None = None
    worker: str | None = None  # who last claimed it to implement it
    needs_worker: bool = False  # it has begun and nobody holds it, so the next worker gets it first
    attempts: int = 0
    review_attempts: int = 0  # since it was last submitted
    max_attempts: int = limits.DEFAULT_MAX_ATTEMPTS  # as its last implementer asked
    past_attempts: list[Attempt] = field(default_factory=list)
    seen_revision: int = 0  # by its worker
    disturbed_revision: int | None = None  # the last to change what it builds on
    imported: str | None = None  # what an importer remembers of its source

    @property
    def parent_ref(self) -> str | None:
        return self.ref_beside(self.parent_number)

    @property
    def reverts_ref(self) -> str | None:
        return self.ref_beside(self.reverts_number)

    def ref_beside(self, number: int | None) -> str | None:
        """The ref of another task of its project."""
        return None if number is None else ref_of(self.ref.partition("-")[0], number)

    @property
    def suggested(self) -> bool:
        return self.flag == AttentionReason.SUGGESTED

    @property
    def held_until(self) -> int | None:
        return None if self.is_due else self.not_before

    @property
    def pr_url(self) -> str | None:
        urls = (link.url for link in reversed(self.links) if link.kind == LinkKind.PULL_REQUEST)
        return next(urls, None)

    @property
    def stale(self) -> bool:
        return self.status in STARTED and self.has_missed_changes

    @property
    def has_missed_changes(self) -> bool:
        return (self.disturbed_revision or 0) > self.seen_revision

    @property
    def out_of_attempts(self) -> bool:
        is_to_do = self.status in (TaskStatus.PLANNED, TaskStatus.IN_PROGRESS)
        return is_to_do and self.attempts >= self.max_attempts

    @property
    def unblocked_state(self) -> TaskState:
        if self.status in UNSTARTED and self.held_until is not None:
            return TaskState.BLOCKED
        if self.status == TaskStatus.PLANNED:
            return TaskState.WAITING if self.kind == TaskKind.QUESTION else TaskState.READY
        if self.status == TaskStatus.DRAFT and self.description.strip() and self.criteria:
            return TaskState.PLANNABLE
        return TaskState(self.status)

    @property
    def rank(self) -> int:
        """Priority and then number, as one sortable value."""
        return PRIORITY_ORDER[self.priority] << 32 | self.number

    @property
    def updated_order(self) -> int:
        return latest_first(self.updated_at, self.number)

    @property
    def finished_order(self) -> int:
        return latest_first(self.finished_at or 0, self.number)

    @property
    def has_unchecked_criteria(self) -> bool:
        return not all(criterion.checked for criterion in self.criteria)

    @property
    def outline(self) -> list[int]:
        """All that a briefing sorts its prerequisites by, since Neo4j reads each property slowly.

        Its number; whether it is DONE; whether it is a question; and the farthest hop at which
        there is more to say of it than its title.
        """
        is_done, is_question = self.status == TaskStatus.DONE, self.kind == TaskKind.QUESTION
        left = self.pr_url, self.branch, self.commit, self.approval_note, self.execution_record
        if self.decisions or is_question or (is_done and (self.files or any(left))):
            tells_to_hop = 2
        else:
            tells_to_hop = int(is_done and bool(self.description))
        return [self.number, int(is_done), int(is_question), tells_to_hop]

    def settle_state(self) -> None:
        blocked = self.has_blockers and self.status in UNSTARTED
        self.state = TaskState.BLOCKED if blocked else self.unblocked_state

    def has_live_claim(self, now: int) -> bool:
        return self.claim is not None and self.claim.expires_at > now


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
    # Of a rule that came or went:
    rule_id: str | None = None
    paths: list[str] | None = None
    tags: list[str] | None = None


@dataclass(frozen=True)
class Hint:
    code: HintCode
    message: str
    task_refs: list[str] = field(default_factory=list)
