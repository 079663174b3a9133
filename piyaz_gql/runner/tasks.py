"""What the runner reads of a task, as the API gives it."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

BASE_MERGE = "base-merge:"  # starts the externalId of a task that merges the base into the target

FACTS = """id ref status version branch commit externalId prUrl finishedAt
  landedCommits landedAt shippedAt approvedCommit rejectedCommit"""
TASK = f"""{FACTS} title priority tags assignees files attempts stale executionRecord
  acceptanceCriteria {{ id text checked }} decisions {{ id text }} childProgress {{ total }}
  reverts {{ {FACTS} }} project {{ requireReview }}"""


class Answer(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class TaskFacts(Answer):
    """Where its work is. Every decision on landing is made from these."""

    id: str
    ref: str
    status: str
    version: int
    branch: str | None
    commit: str | None
    external_id: str | None
    pr_url: str | None
    finished_at: datetime | None
    landed_commits: list[str]
    landed_at: datetime | None
    shipped_at: datetime | None
    approved_commit: str | None
    rejected_commit: str | None

    @property
    def has_landed(self) -> bool:
        """Whether its latest work has."""
        return self.commit in self.landed_commits

    @property
    def is_shipped(self) -> bool:
        """A person may say so of work that never landed, until the task is finished anew."""
        if not self.shipped_at:
            return False
        return self.has_landed or not self.finished_at or self.shipped_at >= self.finished_at

    @property
    def awaits_landing(self) -> bool:
        is_there = self.has_landed or self.is_shipped
        return self.status == "DONE" and bool(self.commit) and not is_there

    @property
    def is_only_a_pull_request(self) -> bool:
        return self.status == "DONE" and bool(self.pr_url) and not (self.commit or self.is_shipped)

    @property
    def base_to_merge(self) -> str | None:
        is_a_merge = self.external_id and self.external_id.startswith(BASE_MERGE)
        return (self.external_id or "").rpartition(":")[2] if is_a_merge else None


class Criterion(Answer):
    id: str
    text: str
    checked: bool


class Decision(Answer):
    id: str
    text: str


class Count(Answer):
    total: int


class Policy(Answer):
    require_review: bool


class Briefing(Answer):
    markdown: str
    revision: int


class Task(TaskFacts):
    title: str
    priority: str
    tags: list[str]
    assignees: list[str]
    files: list[str]
    attempts: int
    stale: bool
    execution_record: str | None
    acceptance_criteria: list[Criterion]
    decisions: list[Decision]
    child_progress: Count
    reverts: TaskFacts | None
    project: Policy

    @property
    def is_parent(self) -> bool:
        return self.child_progress.total > 0

    @property
    def unchecked(self) -> list[Criterion]:
        return [criterion for criterion in self.acceptance_criteria if not criterion.checked]


class BriefedTask(Task):
    context: Briefing


class Ancestor(Answer):
    tags: list[str]
    commit: str | None
    worker: str | None


class Event(Answer):
    revision: int
    type: str
    task_ref: str | None
    worker: str | None
    summary: str
    field: str | None
    before: str | None
    after: str | None


class Project(Answer):
    id: str
    identifier: str
    revision: int
    updated_at: datetime
