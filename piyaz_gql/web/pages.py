"""Serves the pages, their files, and the browser libraries from the jars that they come in."""

from collections.abc import Mapping
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute


class Pages:
    def __init__(self, jars: Mapping[str, Path]) -> None:
        self._jars = jars

    def routes(self) -> list[BaseRoute]:
        return []

    async def graphiql(self, request: Request) -> Response:
        return PlainTextResponse("GraphiQL")
