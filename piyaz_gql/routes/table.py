"""Every route of the server."""

import os
from functools import partial

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp

from piyaz_gql import metrics
from piyaz_gql.api.requests import answer
from piyaz_gql.api.sockets import Sockets
from piyaz_gql.operations.services import Services
from piyaz_gql.proof import CHALLENGE_HEADER, KEY_VARIABLE, PROOF_HEADER, proof_of
from piyaz_gql.routes import sign_in
from piyaz_gql.routes.gate import wants_graphiql
from piyaz_gql.routes.transfer import ExportProject, import_project
from piyaz_gql.web.pages import Pages


def all_routes(services: Services, mcp: ASGIApp, pages: Pages) -> list[BaseRoute]:
    async def graphql(request: Request) -> Response:
        if wants_graphiql(request.scope):
            return await pages.graphiql(request)
        return await answer(request)

    async def healthz(request: Request) -> Response:
        response = PlainTextResponse("alive\n")
        if (challenge := request.headers.get(CHALLENGE_HEADER)) and (
            key := os.getenv(KEY_VARIABLE)
        ):
            ends = request.scope["client"], request.scope["server"]
            response.headers[PROOF_HEADER] = proof_of(key, challenge, *ends)
        return response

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
        Route("/signin/code", sign_in.create_code, methods=["POST"]),
        Route("/signin", partial(sign_in.trade_code, services), methods=["POST"]),
        Route("/healthz", healthz),
        Route("/readyz", readyz),
        Route("/metrics", prometheus),
        *pages.routes(),
    ]
