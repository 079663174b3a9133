"""The mutations: each hands its input to an operation, and turns a refusal into userErrors."""

from collections.abc import Awaitable, Callable
from typing import Any, get_type_hints

import strawberry

from piyaz_gql.api import payloads, runs
from piyaz_gql.api.inputs import input_type
from piyaz_gql.api.scope import Info
from piyaz_gql.model.errors import Refusal
from piyaz_gql.model.results import DuplicateEdge, EdgeResult, Result
from piyaz_gql.operations.access import tokens
from piyaz_gql.operations.claims import claims, reviews
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import projects, redaction
from piyaz_gql.operations.runs import reports
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import deletion, plans, questions, shipping, steering, updates
from piyaz_gql.reporting import report


def _mutation(
    operation: Callable[[Call, Any], Awaitable[Result]], payload_type: type, description: str
) -> Any:
    """Its input is that of the operation's `request`."""
    hints = get_type_hints(operation)
    result_type: type[Result] = hints["return"]

    async def resolve(info: Info, input: object) -> Result:
        try:
            if info.context.oversize:
                raise info.context.oversize
            return await operation(info.context.call, input)
        except Refusal as refusal:
            report(refusal)
            if isinstance(refusal, DuplicateEdge):
                return EdgeResult(refusal.edge, user_errors=refusal.errors)
            return result_type(user_errors=refusal.errors)

    field = strawberry.mutation(resolve, graphql_type=payload_type, description=description)
    (argument,) = field.arguments
    argument.type_annotation.annotation = input_type(hints["request"])
    argument.description = "What to do."
    return field


@strawberry.type(description="Each is one transaction. With any userError, nothing was written.")
class Mutation:
    project_create = _mutation(
        projects.create_project,
        payloads.ProjectPayload,
        "Creates a project.",
    )
    project_update = _mutation(
        projects.update_project,
        payloads.ProjectPayload,
        "Changes a project or its rules, or archives or unarchives it.",
    )
    project_delete = _mutation(
        projects.delete_project,
        payloads.DeletePayload,
        "Deletes a project for good. Previews by default.",
    )
    project_redact = _mutation(
        redaction.redact,
        payloads.RedactPayload,
        "Replaces a secret by [redacted] in all that a project stores, history included. "
        "Admins only. It may take several transactions, so repeat a call that was cut short.",
    )
    task_create = _mutation(
        plans.create_task,
        payloads.TaskPayload,
        "Creates a task, with the edges that start at it.",
    )
    task_update = _mutation(
        updates.update_task,
        payloads.TaskPayload,
        "Changes a task. Concurrent edits of different fields, additions and appends all survive.",
    )
    task_delete = _mutation(
        deletion.delete_task,
        payloads.DeletePayload,
        "Deletes a task for good. Previews by default. To keep a dead end visible, cancel it.",
    )
    task_tell = _mutation(
        steering.tell,
        payloads.TaskPayload,
        "Leaves a note on an open task. Work under way turns stale, so its worker must read it.",
    )
    task_redo = _mutation(
        steering.redo,
        payloads.TaskPayload,
        "Hands a DONE task out again, with its criteria unchecked, to be mended forwards.",
    )
    task_revert = _mutation(
        steering.revert,
        payloads.TaskPayload,
        "Adds and returns an urgent task that undoes a DONE one, whose unfinished dependents wait "
        "for it. When it is DONE, the original is CANCELLED, or with redo PLANNED.",
    )
    task_acknowledge = _mutation(
        steering.acknowledge,
        payloads.TaskPayload,
        "Takes a task that is OUTDATED, BUILT_ON_REVERTED, QUESTION_CANCELLED or STALE off the "
        "attention list, as it is.",
    )
    task_ship = _mutation(
        shipping.ship,
        payloads.ShipPayload,
        "Says that tasks' work has reached the branch that the team merges into.",
    )
    edge_create = _mutation(
        edges.create_edge,
        payloads.EdgePayload,
        "Creates an edge. Self edges, duplicates, rings and placeholder notes are refused.",
    )
    edge_update = _mutation(
        edges.update_edge,
        payloads.EdgePayload,
        "Changes an edge's type or note, under the same rules as creating it.",
    )
    edge_remove = _mutation(
        edges.remove_edge,
        payloads.EdgePayload,
        "Removes an edge, and returns it as it was.",
    )
    plan_apply = _mutation(
        plans.apply_plan,
        payloads.PlanPayload,
        "Creates tasks and edges together or not at all, and reports all errors at once.",
    )
    claim_acquire = _mutation(
        claims.acquire,
        payloads.ClaimPayload,
        "Gives one caller a task to implement, which is set IN_PROGRESS, or to review. Select "
        "`task { context(depth: AGENT) { markdown } }` to get the briefing in the same call.",
    )
    claim_renew = _mutation(
        claims.renew,
        payloads.ClaimPayload,
        "Starts a claim's lease again, and says if the task has turned stale.",
    )
    claim_release = _mutation(
        claims.release,
        payloads.ClaimPayload,
        "Gives up a claim. The task returns to PLANNED, or stays IN_REVIEW for another reviewer.",
    )
    question_ask = _mutation(
        questions.ask,
        payloads.QuestionPayload,
        "Asks a person a question, and makes a task wait for the answer.",
    )
    question_answer = _mutation(
        questions.answer,
        payloads.QuestionPayload,
        "Answers a question, which frees the tasks that wait for it.",
    )
    review_submit = _mutation(
        reviews.submit_review,
        payloads.TaskPayload,
        "Approves a task that is in review, or sends it back.",
    )
    run_report = _mutation(
        reports.report_runs,
        runs.RunsPayload,
        "Stores what is new of some runs. It raises no revision, and waits for no other write.",
    )
    runner_report = _mutation(
        reports.report_runner,
        runs.RunnerPayload,
        "Says that a runner is alive, paused or stopped, and why.",
    )
    token_create = _mutation(
        tokens.create_token,
        payloads.TokenPayload,
        "Creates an access token. Unless it is short-lived, that ends `serve --no-auth`.",
    )
    token_renew = _mutation(
        tokens.renew_token,
        payloads.TokenPayload,
        "Makes a short-lived token last longer. For its maker, or an admin.",
    )
    token_revoke = _mutation(
        tokens.revoke_token,
        payloads.TokenPayload,
        "Revokes an access token, in every process within 5 seconds; not the last admin one.",
    )
