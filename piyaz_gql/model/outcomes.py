"""What a write answers."""

from dataclasses import dataclass, field

from piyaz_gql.model.access import Token
from piyaz_gql.model.errors import Refusal, UserError
from piyaz_gql.model.records import Edge, Hint, Project, Task


@dataclass
class Outcome:
    """Each operation fills the parts that it has."""

    IN_BRIEF = ("id", "ref", "title", "state")

    project: Project | None = None
    task: Task | None = None
    edge: Edge | None = None
    claim_token: str | None = None
    created: list[tuple[str, str | None]] = field(default_factory=list)  # plan key, task id
    now_ready: list[str] = field(default_factory=list)  # task ids
    now_ready_in_brief: list[Task] = field(default_factory=list)  # absent from a repeat's answer
    hints: list[Hint] = field(default_factory=list)
    token: Token | None = None
    secret: str | None = None
    deleted: bool = False
    task_count: int = 0
    edge_count: int = 0
    user_errors: list[UserError] = field(default_factory=list)


class DuplicateEdge(Refusal):
    """Carries the edge that is there, so that the loser of a race can treat it as success."""

    def __init__(self, edge: Edge, *errors: UserError) -> None:
        super().__init__(*errors)
        self.edge = edge
