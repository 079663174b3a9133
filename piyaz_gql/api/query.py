"""The queries and the subscription."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Annotated

import strawberry
from strawberry import ID, UNSET, argument

from piyaz_gql.api.common import PROJECT_ID, TASK_ID, After, First, Page, given, page, resolves
from piyaz_gql.api.payloads import Token
from piyaz_gql.api.project import Project
from piyaz_gql.api.scope import Info, arguments_of, task_fields
from piyaz_gql.api.task import Edge, Task
from piyaz_gql.api.values import Event
from piyaz_gql.model import records
from piyaz_gql.model.enums import ContextDepth, TaskState
from piyaz_gql.model.errors import Refusal
from piyaz_gql.model.limits import DEFAULT_PAGE
from piyaz_gql.model.pages import Window
from piyaz_gql.operations.access import tokens
from piyaz_gql.operations.briefings import contexts
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import history, projects
from piyaz_gql.operations.tasks import task_lists

ProjectId = Annotated[ID, argument(description=PROJECT_ID)]

_WITH_CONTEXT = frozenset(contexts.WITH_CONTEXT)


@strawberry.type(description="An id that names nothing gives null.")
class Query:
    @resolves(Project | None, "One project.")
    async def project(self, info: Info, id: ProjectId) -> object:
        if asked := arguments_of(info, "ready"):
            with suppress(Refusal):  # it is raised again below, on the field that it belongs to
                return await _project_with_ready(info, id, page(asked["first"], asked.get("after")))
        return (await projects.find_projects(info.context.call, [id]))[0]

    @resolves(Page[Project], "The projects, oldest first.")
    async def projects(
        self, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        return await projects.list_projects(info.context.call, page(first, after))

    @resolves(Task | None, "One task.")
    async def task(self, info: Info, id: Annotated[ID, argument(description=TASK_ID)]) -> object:
        fields = task_fields(info)
        if _WITH_CONTEXT.issuperset(fields) and (asked := arguments_of(info, "context")):
            return await _task_with_context(info, id, asked["depth"], asked["maxBytes"])
        return (await task_lists.find_tasks(info.context.call, [id], fields))[0]

    @resolves(Edge | None, "One edge.")
    async def edge(
        self, info: Info, id: Annotated[ID, argument(description="The edge's UUID.")]
    ) -> object:
        return await edges.find_edge(info.context.call, id)

    @resolves(list[Token], "The access tokens in force. For admins.")
    async def tokens(self, info: Info) -> object:
        return await tokens.list_tokens(info.context.call)


async def _project_with_ready(info: Info, key: str, window: Window) -> records.Project | None:
    asked = (TaskState.READY, window, task_fields(info, "ready", "nodes"))
    if (found := await task_lists.project_with_queue(info.context.call, key, *asked)) is None:
        return None
    project, info.context.read_ahead[project.id, *asked] = found
    return project


async def _task_with_context(
    info: Info, key: str, depth: ContextDepth, max_bytes: int
) -> records.Task | None:
    """The commonest call of all, in one round trip instead of two."""
    (found,) = await contexts.read_contexts(info.context.call, [key], depth, max_bytes)
    if found is None:
        return None
    task, info.context.read_ahead[task.id, depth, max_bytes] = found
    return task


@strawberry.type(description="Over WebSocket, with the graphql-transport-ws protocol.")
class Subscription:
    @strawberry.subscription(  # type: ignore[untyped-decorator]
        description="A project's events in order, without gaps or repeats, from any process."
    )
    async def events(
        self,
        info: Info,
        project_id: ProjectId,
        after_revision: Annotated[
            int | None, argument(description="The last revision seen. By default, the latest.")
        ] = UNSET,
    ) -> AsyncGenerator[Event, None]:
        async for event in history.follow(info.context.call, project_id, given(after_revision)):
            yield event  # type: ignore[misc]
