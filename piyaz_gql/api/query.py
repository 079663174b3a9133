"""The queries and the subscription."""

from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Annotated

import strawberry
from strawberry import ID, UNSET, argument

from piyaz_gql.api.common import PROJECT_ID, TASK_ID, After, First, Page, given, page, resolves
from piyaz_gql.api.long_texts import with_texts
from piyaz_gql.api.payloads import Token
from piyaz_gql.api.project import Attention, Project
from piyaz_gql.api.read_ahead import ContextAsked
from piyaz_gql.api.runs import RunQueries, RunSubscriptions
from piyaz_gql.api.scope import Info, fields_at
from piyaz_gql.api.selections import arguments_of
from piyaz_gql.api.task import Edge, Task
from piyaz_gql.api.values import Event, Viewer
from piyaz_gql.model.errors import Refusal
from piyaz_gql.model.limits import DEFAULT_PAGE
from piyaz_gql.operations.access import tokens
from piyaz_gql.operations.analysis import attention
from piyaz_gql.operations.briefings import contexts
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import history, projects
from piyaz_gql.operations.tasks import task_lists

ProjectId = Annotated[ID, argument(description=PROJECT_ID)]

_WITH_CONTEXT = frozenset(contexts.WITH_CONTEXT)


@strawberry.type(description="An id that names nothing gives null.")
class Query(RunQueries):
    @resolves(Project | None, "One project.", cost=1)
    async def project(self, info: Info, id: ProjectId) -> object:
        scope = info.context
        if asked := arguments_of(info, "ready"):
            fields = scope.selection(info, "ready", "nodes").without_long_texts
            with suppress(Refusal):  # it is raised again below, on the field that it belongs to
                window = page(asked["first"], asked.get("after"))
                return await scope.read(scope.ahead.project_with_ready, id, window, fields)
        return (await scope.read(projects.find_projects, [id]))[0]

    @resolves(Page[Project], "The projects, oldest first.", cost=5)
    async def projects(
        self, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        return await info.context.read(projects.list_projects, page(first, after))

    @resolves(
        Page[Attention],
        "What needs a person in all projects that are not archived: by reason, then oldest first.",
        cost=500,
    )
    async def attention(
        self, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        fetch = info.context.reading(attention.everywhere, page(first, after))
        return await with_texts(info, fetch, "nodes", "task")

    @resolves(Task | None, "One task.", cost=1)
    async def task(self, info: Info, id: Annotated[ID, argument(description=TASK_ID)]) -> object:
        scope, fields = info.context, fields_at(info)
        if _WITH_CONTEXT.issuperset(fields) and (asked := arguments_of(info, "context")):
            context = ContextAsked(asked["depth"], asked["maxBytes"], asked["earlierWork"])
            return await scope.read(scope.ahead.task_with_context, id, context)
        return (await scope.read(task_lists.find_tasks, [id], fields))[0]

    @resolves(Edge | None, "One edge.", cost=1)
    async def edge(
        self, info: Info, id: Annotated[ID, argument(description="The edge's UUID.")]
    ) -> object:
        return await info.context.read(edges.find_edge, id)

    @resolves(list[Token], "The access tokens in force. For admins.", cost=1)
    async def tokens(self, info: Info) -> object:
        return await info.context.read(tokens.list_tokens)

    @resolves(Viewer, "Whoever is asking.")
    def viewer(self, info: Info) -> object:
        return info.context.call.caller


@strawberry.type(description="Over WebSocket, with the graphql-transport-ws protocol.")
class Subscription(RunSubscriptions):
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
        asked = (project_id, given(after_revision), fields_at(info))
        async for event in history.follow(info.context.call, *asked):
            yield event  # type: ignore[misc]
