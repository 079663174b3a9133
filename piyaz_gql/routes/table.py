"""Every route of the server."""

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp

from piyaz_gql import metrics
from piyaz_gql.api.requests import answer
from piyaz_gql.api.sockets import Sockets
from piyaz_gql.operations.services import Services
from piyaz_gql.routes.gate import wants_graphiql
from piyaz_gql.routes.transfer import ExportProject, import_project
from piyaz_gql.web.pages import Pages


def all_routes(services: Services, mcp: ASGIApp, pages: Pages) -> list[BaseRoute]:
    async def graphql(request: Request) -> Response:
        if wants_graphiql(request.scope):
            return await pages.graphiql(request)
        return await answer(request)

    async def healthz(request: Request) -> Response:
        return PlainTextResponse("alive\n")

    async def readyz(request: Request) -> Response:
        if not services.closing and await services.database.ping():
            return PlainTextResponse("ready\n")
        return PlainTextResponse("the database is not available\n", 503)

    async def prometheus(request: Request) -> Response:
        return Response(metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    return [
        Route("/graphql", graphql, methods=["GET", "POST"]),
        WebSocketRoute("/graphql", Sockets(services)),
        Route("/mcp", mcp, methods=["POST"]),
        Route("/import", import_project, methods=["POST"]),
        Route("/export/{project}", ExportProject(), methods=["GET"]),
        Route("/healthz", healthz),
        Route("/readyz", readyz),
        Route("/metrics", prometheus),
        *pages.routes(),
    ]
