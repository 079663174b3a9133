"""The least that this stack can do: one route, one statement, one property of one node."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from neo4j import AsyncDriver, AsyncGraphDatabase
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from benchmarks.client import HOST
from piyaz_gql.serve import UVICORN_OPTIONS

STATEMENT = "MATCH (t:Task {ref: $ref}) USING INDEX SEEK t:Task(ref) RETURN t.title"
DATABASE = os.getenv("NEO4J_DATABASE", "neo4j")


@asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[dict[str, AsyncDriver]]:
    auth = os.getenv("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]
    async with AsyncGraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth) as driver:
        yield {"driver": driver}


async def title(request: Request) -> Response:
    async with request.state.driver.session(database=DATABASE) as session:
        result = await session.run(STATEMENT, ref=request.path_params["ref"])
        return JSONResponse((await result.single(strict=True))[0])


if __name__ == "__main__":
    app = Starlette(routes=[Route("/title/{ref}", title)], lifespan=lifespan)
    uvicorn.run(app, host=HOST, port=int(sys.argv[1]), log_level="warning", **UVICORN_OPTIONS)
