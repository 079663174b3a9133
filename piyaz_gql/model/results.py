"""What each write answers. Every field has a default, which is what a refusal leaves."""

from dataclasses import dataclass, field

from piyaz_gql.model.access import Token
from piyaz_gql.model.errors import Refusal, UserError
from piyaz_gql.model.records import Edge, Hint, Project, Task

IN_BRIEF = ("id", "ref", "title", "state")


@dataclass(kw_only=True)
class Result:
    user_errors: list[UserError] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)


@dataclass(kw_only=True)
class Unblocking(Result):
    """The writer fills these in."""

    now_ready: list[str] = field(default_factory=list)  # task ids
    now_ready_in_brief: list[Task] = field(default_factory=list)  # absent from a repeat's answer


@dataclass
class ProjectResult(Result):
    project: Project | None = None


@dataclass
class TaskResult(Unblocking):
    task: Task | None = None


@dataclass
class QuestionResult(Unblocking):
    question: Task | None = None


@dataclass
class EdgeResult(Unblocking):
    edge: Edge | None = None
    deleted: bool = False


@dataclass
class PlanResult(Result):
    created: list[tuple[str, str | None]] = field(default_factory=list)  # plan key, task id
    edge_count: int = 0


@dataclass
class ClaimResult(Result):
    task: Task | None = None
    claim_token: str | None = None


@dataclass
class ShipResult(Result):
    task_refs: list[str] = field(default_factory=list)


@dataclass
class DeleteResult(Result):
    deleted: bool = False
    task_count: int = 0
    edge_count: int = 0


@dataclass
class RedactResult(Result):
    redacted: bool = False
    occurrences: int = 0
    task_refs: list[str] = field(default_factory=list)


@dataclass
class TokenResult(Result):
    token: Token | None = None
    secret: str | None = None


class DuplicateEdge(Refusal):
    """Carries the edge that is there, so that the loser of a race can treat it as success."""

    def __init__(self, edge: Edge, *errors: UserError) -> None:
        super().__init__(*errors)
        self.edge = edge
