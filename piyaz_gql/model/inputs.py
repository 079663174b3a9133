"""What callers send, whichever front end they use. An absent key is not the same as None."""

from typing import Required

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from piyaz_gql.model.enums import EdgeType, Priority, ProjectStatus, Role, TaskState, TaskStatus


class Keyed(TypedDict, total=False):
    idempotency_key: str | None


class ProjectFields(Keyed, total=False):
    title: str | None
    description: str | None
    status: ProjectStatus | None
    categories: list[str] | None


class ProjectCreate(ProjectFields, total=False):
    identifier: str | None


class ProjectUpdate(ProjectFields):
    project_id: str


class ProjectDelete(TypedDict):
    project_id: str
    preview: bool


class TaskEdge(TypedDict):
    target_task_id: str
    note: str


class TaskFields(TypedDict, total=False):
    title: str | None
    description: str | None
    status: TaskStatus | None
    priority: Priority | None
    estimate: float | None
    category: str | None
    pr_url: str | None
    implementation_plan: str | None
    execution_record: str | None


class NewTask(TaskFields, total=False):
    tags: list[str] | None
    files: list[str] | None
    assignees: list[str] | None
    acceptance_criteria: list[str] | None
    decisions: list[str] | None
    links: list[str] | None
    external_id: str | None
    depends_on: list[TaskEdge] | None
    relates_to: list[TaskEdge] | None


class TaskCreate(Keyed):
    project_id: str
    task: NewTask


class CriterionEdit(TypedDict):
    id: str
    text: str


class TaskEdits(TaskFields, Keyed, total=False):
    append_execution_record: str | None
    handover_note: str | None
    add_criteria: list[str] | None
    edit_criteria: list[CriterionEdit] | None
    check_criteria: list[str] | None
    uncheck_criteria: list[str] | None
    remove_criteria: list[str] | None
    add_decisions: list[str] | None
    remove_decisions: list[str] | None
    add_tags: list[str] | None
    remove_tags: list[str] | None
    add_files: list[str] | None
    remove_files: list[str] | None
    add_assignees: list[str] | None
    remove_assignees: list[str] | None
    add_links: list[str] | None
    remove_links: list[str] | None
    expected_version: int | None
    claim_token: str | None
    override_claim: bool | None
    acknowledge_revision: int | None


class TaskUpdate(TaskEdits):
    task_id: str


class TaskDelete(Keyed, total=False):
    task_id: Required[str]
    preview: bool
    override_claim: bool | None


class NewEdge(TypedDict):
    source_task_id: str
    target_task_id: str
    edge_type: EdgeType
    note: str


class EdgeCreate(NewEdge, Keyed):
    pass


class EdgeUpdate(Keyed, total=False):
    edge_id: Required[str]
    edge_type: EdgeType | None
    note: str | None


class EdgeRemove(Keyed, total=False):
    edge_id: str | None
    source_task_id: str | None
    target_task_id: str | None
    edge_type: EdgeType | None


class PlanTask(TypedDict):
    key: str
    task: NewTask


class PlanApply(Keyed, total=False):
    project_id: Required[str]
    tasks: list[PlanTask] | None
    edges: list[NewEdge] | None
    preview: bool


class ClaimWishes(Keyed, total=False):
    project_id: str | None
    task_id: str | None
    tags: list[str] | None
    category: str | None
    lease_seconds: int
    wait_seconds: int
    max_attempts: int


class ClaimAcquire(ClaimWishes):
    worker: str


class ClaimRenew(TypedDict):
    task_id: str
    claim_token: str


class ClaimRelease(ClaimRenew, Keyed, total=False):
    handover_note: str | None


class TaskFilter(TypedDict, total=False):
    text: str | None
    status: list[TaskStatus] | None
    state: list[TaskState] | None
    priority: list[Priority] | None
    tags: list[str] | None
    category: str | None
    assignee: str | None
    external_id: str | None
    stale: bool | None


class TokenRevoke(TypedDict):
    name: str


class TokenCreate(TokenRevoke, total=False):
    role: Required[Role]
    project_ids: list[str] | None
