"""The input types. `model.inputs` has the same names, as `operations` takes them."""

from typing import Any

import strawberry
from strawberry import ID

from piyaz_gql.api.common import PROJECT_ID, TASK_ID, about
from piyaz_gql.model import limits
from piyaz_gql.model.enums import EdgeType, Priority, ProjectStatus, Role, TaskState, TaskStatus

_NOTE = (
    "A brief to whoever starts the source task: what does it get from the target? "
    'A placeholder such as "needed" is refused.'
)
_EDGE_TYPE = (
    "If removing the target makes the source impossible, it depends; if only harder, it relates."
)
_IN_A_PLAN = " In a plan, also the key of any of its tasks."
_PREVIEW = "Only say what would go. Send false to delete."
_OVERRIDE = "Write despite another worker's claim, which ends that claim."
_UPDATE = "An absent field stays as it is, and null clears a field that may be null."


def optional(description: str, default: object = strawberry.UNSET) -> Any:
    return strawberry.field(description=description, default=default)


@strawberry.input
class _Keyed:
    idempotency_key: str | None = optional(
        "Makes the call safe to repeat for 24 hours: a repeat writes nothing and answers the same."
    )


@strawberry.input
class _ProjectFields(_Keyed):
    description: str | None = optional("What is being built, and why.")
    status: ProjectStatus | None = optional("A new project is ACTIVE unless this says otherwise.")
    categories: list[str] | None = optional("The whole list of categories.")


@strawberry.input(description="A new project.")
class ProjectCreateInput(_ProjectFields):
    title: str = about("Its name.")
    identifier: str | None = optional(
        "2 to 12 letters and digits, starting with a letter. Derived from the title if left out."
    )


@strawberry.input(description=f"Changes to a project. {_UPDATE}")
class ProjectUpdateInput(_ProjectFields):
    project_id: ID = about(PROJECT_ID)
    title: str | None = optional("Its name.")


@strawberry.input(description="The project to delete, with its tasks and history.")
class ProjectDeleteInput:
    project_id: ID = about(PROJECT_ID)
    preview: bool = optional(_PREVIEW, True)


@strawberry.input(description="An edge that starts at a new task.")
class TaskEdgeInput:
    target_task_id: ID = about(TASK_ID + _IN_A_PLAN)
    note: str = about(_NOTE)


@strawberry.input(description="New words for a criterion.")
class CriterionEditInput:
    id: ID = about("The criterion's short id.")
    text: str = about("Its new text.")


@strawberry.input
class _TaskFields:
    description: str | None = optional("What to build, and why.")
    status: TaskStatus | None = optional("A new task is PLANNED unless this says otherwise.")
    priority: Priority | None = optional("A new task is NORMAL unless this says otherwise.")
    estimate: float | None = optional("In hours, above 0.")
    category: str | None = optional("A new one is added to the project's.")
    pr_url: str | None = optional("Adds a pull request link, whatever its shape.")
    implementation_plan: str | None = optional("How it is to be built.")
    execution_record: str | None = optional("What was built, or why it was dropped.")


@strawberry.input(description="A new task.")
class TaskInput(_TaskFields):
    title: str = about("What it is, in a line.")
    tags: list[str] | None = optional("Free labels.")
    files: list[str] | None = optional("The files and folders that it will touch.")
    assignees: list[str] | None = optional("The only workers that it is handed out to.")
    acceptance_criteria: list[str] | None = optional("What must be true for it to be done.")
    decisions: list[str] | None = optional("Choices already made.")
    links: list[str] | None = optional("http or https URLs.")
    external_id: str | None = optional("Its id in another system, unique in the project.")
    depends_on: list[TaskEdgeInput] | None = optional("The tasks that it is impossible without.")
    relates_to: list[TaskEdgeInput] | None = optional("The tasks that are only worth knowing.")


@strawberry.input(description="A new task, and where to put it.")
class TaskCreateInput(_Keyed):
    project_id: ID = about(PROJECT_ID)
    task: TaskInput = about("The task.")


@strawberry.input(
    description=f"Changes to a task. {_UPDATE} Sets apply first, then removals, edits, additions, "
    "checks and the append. Adding what is there, or removing what is not, changes nothing."
)
class TaskUpdateInput(_TaskFields, _Keyed):
    task_id: ID = about(TASK_ID)
    title: str | None = optional("What it is, in a line.")
    append_execution_record: str | None = optional("Adds a paragraph to the execution record.")
    handover_note: str | None = optional("For whoever takes it next, such as review objections.")
    add_criteria: list[str] | None = optional("Criteria to add.")
    edit_criteria: list[CriterionEditInput] | None = optional("Criteria to reword.")
    check_criteria: list[ID] | None = optional("Ids of criteria that are now met.")
    uncheck_criteria: list[ID] | None = optional("Ids of criteria that are not met after all.")
    remove_criteria: list[ID] | None = optional("Ids of criteria to remove.")
    add_decisions: list[str] | None = optional("Decisions to add.")
    remove_decisions: list[ID] | None = optional("Ids of decisions to remove.")
    add_tags: list[str] | None = optional("Tags to add.")
    remove_tags: list[str] | None = optional("Tags to remove.")
    add_files: list[str] | None = optional("Files or folders to add.")
    remove_files: list[str] | None = optional("Files or folders to remove.")
    add_assignees: list[str] | None = optional("Assignees to add.")
    remove_assignees: list[str] | None = optional("Assignees to remove.")
    add_links: list[str] | None = optional("http or https URLs to add.")
    remove_links: list[str] | None = optional("URLs to remove.")
    expected_version: int | None = optional("Refuse unless the task is still at this version.")
    claim_token: str | None = optional("The token of the worker's claim. It renews the lease.")
    override_claim: bool | None = optional(_OVERRIDE)
    acknowledge_revision: int | None = optional(
        "Says that the changes up to this revision have been seen, which clears `stale`."
    )


@strawberry.input(description="The task to delete, with its edges. Its history stays.")
class TaskDeleteInput(_Keyed):
    task_id: ID = about(TASK_ID)
    preview: bool = optional(_PREVIEW, True)
    override_claim: bool | None = optional(_OVERRIDE)


@strawberry.input(description="An edge of a plan. One that already exists is skipped.")
class PlanEdgeInput:
    source_task_id: ID = about("The dependent's UUID or ref." + _IN_A_PLAN)
    target_task_id: ID = about("The prerequisite's UUID or ref." + _IN_A_PLAN)
    edge_type: EdgeType = about(_EDGE_TYPE)
    note: str = about(_NOTE)


@strawberry.input(description="A new edge.")
class EdgeCreateInput(PlanEdgeInput, _Keyed):
    pass


@strawberry.input(description="A new type for an edge, a new note, or both.")
class EdgeUpdateInput(_Keyed):
    edge_id: ID = about("The edge's UUID.")
    edge_type: EdgeType | None = optional(_EDGE_TYPE)
    note: str | None = optional(_NOTE)


@strawberry.input(description="The edge to remove: by edgeId, or by source, target and type.")
class EdgeRemoveInput(_Keyed):
    edge_id: ID | None = optional("The edge's UUID.")
    source_task_id: ID | None = optional("Its source; for RELATES_TO, either end.")
    target_task_id: ID | None = optional("Its target; for RELATES_TO, the other end.")
    edge_type: EdgeType | None = optional("Its type.")


@strawberry.input(description="A task of a plan.")
class PlanTaskInput:
    key: str = about("What the plan's edges call it. Keys match exactly, and win over refs.")
    task: TaskInput = about("The task.")


@strawberry.input(
    description="Inside a plan, a task ID may also be the key of any task in the plan, "
    "earlier or later."
)
class PlanApplyInput(_Keyed):
    project_id: ID = about(PROJECT_ID)
    tasks: list[PlanTaskInput] | None = optional("The tasks to create, numbered in this order.")
    edges: list[PlanEdgeInput] | None = optional("Edges between new or existing tasks.")
    preview: bool = optional("Check everything and write nothing.", False)


@strawberry.input(description="With taskId, that task; with projectId, the next ready one.")
class ClaimAcquireInput(_Keyed):
    project_id: ID | None = optional(PROJECT_ID)
    task_id: ID | None = optional(TASK_ID)
    worker: str = about("The worker's name, which assignees are matched against.")
    tags: list[str] | None = optional("Only a task that has all of these.")
    category: str | None = optional("Only a task of this category.")
    lease_seconds: int = optional(
        "How long the claim lasts without a write, from 1 second to a day.",
        limits.DEFAULT_LEASE_SECONDS,
    )
    wait_seconds: int = optional(f"How long to wait for work, at most {limits.WAIT_SECONDS}.", 0)
    max_attempts: int = optional(
        "Pass over tasks that have been claimed this often.", limits.DEFAULT_MAX_ATTEMPTS
    )


@strawberry.input(description="The claim to renew.")
class ClaimRenewInput:
    task_id: ID = about(TASK_ID)
    claim_token: str = about("The token that claimAcquire returned.")


@strawberry.input(description="The claim to give up.")
class ClaimReleaseInput(ClaimRenewInput, _Keyed):
    handover_note: str | None = optional("How far the work got, for whoever takes it next.")


@strawberry.input(description="All the parts must hold. Within a list, any value will do.")
class TaskFilter:
    text: str | None = optional(
        "A ref, or words that must all be in the title, tags, description, decisions or record. "
        "Plain text, in any letter case."
    )
    status: list[TaskStatus] | None = optional("Any of these statuses.")
    state: list[TaskState] | None = optional("Any of these states.")
    priority: list[Priority] | None = optional("Any of these priorities.")
    tags: list[str] | None = optional("All of these tags.")
    category: str | None = optional("This category.")
    assignee: str | None = optional("This assignee, among any others.")
    external_id: str | None = optional("This external id.")
    stale: bool | None = optional("Only stale tasks, or only the others.")


@strawberry.input(description="A new access token.")
class TokenCreateInput:
    name: str = about("Its name, which events show as their actor.")
    role: Role = about("What it may do.")
    project_ids: list[ID] | None = optional("The only projects that it sees; by default, all.")


@strawberry.input(description="The access token to revoke.")
class TokenRevokeInput:
    name: str = about("Its name.")
