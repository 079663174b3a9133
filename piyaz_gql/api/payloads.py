"""What mutations return. Each is a view of one of `model.results`."""

import strawberry
from strawberry import Parent

from piyaz_gql.api.common import DateTime, about, resolves, short
from piyaz_gql.api.long_texts import with_texts
from piyaz_gql.api.project import Project
from piyaz_gql.api.scope import Info, fields_at
from piyaz_gql.api.task import Edge, Task, load_task
from piyaz_gql.api.values import Hint, UserError
from piyaz_gql.model import limits
from piyaz_gql.model.enums import Role
from piyaz_gql.model.results import IN_BRIEF, Unblocking
from piyaz_gql.operations.tasks import task_lists


@strawberry.type
class _Payload:
    user_errors: list[UserError] = short("Why nothing was written. Empty on success.")


@strawberry.type
class _Hinting:
    hints: list[Hint] = short("Advice. A hint never refuses.")


@strawberry.type
class _Unblocking:
    @resolves(
        list[Task],
        "The other tasks that this write made READY, by priority, at most 250.",
        cost=1,
        items=limits.PAGE,
    )
    @staticmethod
    async def now_ready(result: Parent[Unblocking], info: Info) -> object:
        if not result.now_ready:
            return []
        if result.now_ready_in_brief and set(fields_at(info)) <= set(IN_BRIEF):
            return result.now_ready_in_brief
        fetch = info.context.reading(task_lists.find_tasks, result.now_ready)
        found = await with_texts(info, fetch)
        return [task for task in found if task]


@strawberry.type(description="The result of creating or changing a project.")
class ProjectPayload(_Payload, _Hinting):
    project: Project | None = about("The project.")


@strawberry.type(description="The result of creating or changing a task.")
class TaskPayload(_Payload, _Hinting, _Unblocking):
    task: Task | None = about("The task.")


@strawberry.type(description="The result of asking or answering a question.")
class QuestionPayload(_Payload, _Hinting, _Unblocking):
    question: Task | None = about("The question.")


@strawberry.type(description="The result of marking tasks as shipped.")
class ShipPayload(_Payload):
    task_refs: list[str] = short("The tasks that were not shipped before, by number.")


@strawberry.type(description="The result of a redaction, or of its preview.")
class RedactPayload(_Payload):
    redacted: bool = about("Whether it happened.")
    occurrences: int = about("How often the text was found.")
    task_refs: list[str] = short("The tasks that held it, themselves or in their history.")


@strawberry.type(description="The result of creating, changing or removing an edge.")
class EdgePayload(_Payload, _Unblocking):
    edge: Edge | None = about("The edge; as it was, if removed; the existing one, if a duplicate.")


@strawberry.type(description="A task that a plan created.")
class CreatedTask:
    @resolves(str, "Its key in the plan.", cost=1)
    @staticmethod
    def key(created: Parent[tuple[str, str | None]]) -> str:
        return created[0]

    @resolves(Task | None, "The task; null in a preview.", cost=1)
    @staticmethod
    async def task(created: Parent[tuple[str, str | None]], info: Info) -> object:
        return await load_task(info, created[1]) if created[1] else None


@strawberry.type(description="The result of applying a plan.")
class PlanPayload(_Payload):
    created: list[CreatedTask] = short("Its tasks, in the order given.", items="asked")
    edge_count: int = about("How many edges it made, not counting those that were there.")


@strawberry.type(description="The result of acquiring, renewing or releasing a claim.")
class ClaimPayload(_Payload, _Hinting):
    task: Task | None = about("The task; null if there was nothing to take.")
    claim_token: str | None = short("Send it with every write to the task.")


@strawberry.type(description="The result of a deletion, or of its preview.")
class DeletePayload(_Payload, _Hinting):
    deleted: bool = about("Whether it happened.")
    task_count: int = about("How many tasks went, or would go.")
    edge_count: int = about("How many edges went, or would go.")


@strawberry.type(description="An access token. Its secret is not stored.")
class Token:
    name: str = short("Its name, which events show as their actor.")
    role: Role = about("What it may do.")
    projects: list[str] | None = short("The identifiers of the projects it sees; null for all.")
    created_at: DateTime = about("When it was created.")
    expires_at: DateTime | None = about("When it runs out; null for never.")


@strawberry.type(description="The result of creating, renewing or revoking an access token.")
class TokenPayload(_Payload):
    token: Token | None = about("The token.")
    secret: str | None = short("What to send as the bearer token. It is shown only this once.")
