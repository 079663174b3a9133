"""The mutations: each hands its input to an operation, and turns a refusal into userErrors."""

from collections.abc import Awaitable, Callable
from typing import Any

import strawberry

from piyaz_gql.api import inputs, payloads
from piyaz_gql.api.common import given
from piyaz_gql.api.scope import Info
from piyaz_gql.model.errors import Refusal
from piyaz_gql.model.outcomes import DuplicateEdge, Outcome
from piyaz_gql.operations.access import tokens
from piyaz_gql.operations.claims import claims
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import projects
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import plans, tasks
from piyaz_gql.reporting import report


def _mutation(
    operation: Callable[[Call, Any], Awaitable[Outcome]],
    input_type: type,
    payload_type: type,
    description: str,
) -> Any:
    async def resolve(info: Info, input: object) -> Outcome:
        try:
            return await operation(info.context.call, given(input))
        except Refusal as refusal:
            report(refusal)
            edge = refusal.edge if isinstance(refusal, DuplicateEdge) else None
            return Outcome(edge=edge, user_errors=refusal.errors)

    field = strawberry.mutation(resolve, graphql_type=payload_type, description=description)
    (argument,) = field.arguments
    argument.type_annotation.annotation = input_type
    argument.description = "What to do."
    return field


@strawberry.type(description="Each is one transaction. With any userError, nothing was written.")
class Mutation:
    project_create = _mutation(
        projects.create_project,
        inputs.ProjectCreateInput,
        payloads.ProjectPayload,
        "Creates a project.",
    )
    project_update = _mutation(
        projects.update_project,
        inputs.ProjectUpdateInput,
        payloads.ProjectPayload,
        "Changes, archives or unarchives a project.",
    )
    project_delete = _mutation(
        projects.delete_project,
        inputs.ProjectDeleteInput,
        payloads.DeletePayload,
        "Deletes a project for good. Previews by default.",
    )
    task_create = _mutation(
        plans.create_task,
        inputs.TaskCreateInput,
        payloads.TaskPayload,
        "Creates a task, with the edges that start at it.",
    )
    task_update = _mutation(
        tasks.update_task,
        inputs.TaskUpdateInput,
        payloads.TaskPayload,
        "Changes a task. Concurrent edits of different fields, additions and appends all survive.",
    )
    task_delete = _mutation(
        tasks.delete_task,
        inputs.TaskDeleteInput,
        payloads.DeletePayload,
        "Deletes a task for good. Previews by default. To keep a dead end visible, cancel it.",
    )
    edge_create = _mutation(
        edges.create_edge,
        inputs.EdgeCreateInput,
        payloads.EdgePayload,
        "Creates an edge. Self edges, duplicates, rings and placeholder notes are refused.",
    )
    edge_update = _mutation(
        edges.update_edge,
        inputs.EdgeUpdateInput,
        payloads.EdgePayload,
        "Changes an edge's type or note, under the same rules as creating it.",
    )
    edge_remove = _mutation(
        edges.remove_edge,
        inputs.EdgeRemoveInput,
        payloads.EdgePayload,
        "Removes an edge, and returns it as it was.",
    )
    plan_apply = _mutation(
        plans.apply_plan,
        inputs.PlanApplyInput,
        payloads.PlanPayload,
        "Creates tasks and edges together or not at all, and reports all errors at once.",
    )
    claim_acquire = _mutation(
        claims.acquire,
        inputs.ClaimAcquireInput,
        payloads.ClaimPayload,
        "Picks a task, sets it IN_PROGRESS and gives it to one caller. Select "
        "`task { context(depth: AGENT) { markdown } }` to get the briefing in the same call.",
    )
    claim_renew = _mutation(
        claims.renew,
        inputs.ClaimRenewInput,
        payloads.ClaimPayload,
        "Starts a claim's lease again, and says if the task has turned stale.",
    )
    claim_release = _mutation(
        claims.release,
        inputs.ClaimReleaseInput,
        payloads.ClaimPayload,
        "Gives up a claim, which returns the task to PLANNED.",
    )
    token_create = _mutation(
        tokens.create_token,
        inputs.TokenCreateInput,
        payloads.TokenPayload,
        "Creates an access token. From the first one on, every request needs a token.",
    )
    token_revoke = _mutation(
        tokens.revoke_token,
        inputs.TokenRevokeInput,
        payloads.TokenPayload,
        "Revokes an access token, in every process within 5 seconds.",
    )
