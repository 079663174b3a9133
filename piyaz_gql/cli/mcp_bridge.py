"""An MCP server on standard input and output that passes each request on to `/mcp`."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from piyaz_gql import __version__
from piyaz_gql.cli.output import tell
from piyaz_gql.client.address import login_for, proxy_for
from piyaz_gql.client.challenge import LONGEST_ANSWER_BYTES, Challenge
from piyaz_gql.client.connection import ANSWER_SECONDS, CONNECT_SECONDS
from piyaz_gql.client.failures import Failure, NoServer, bad_response, broke_off

_GREETING_SECONDS = 5


def run_bridge(url: str, token: str | None) -> None:
    login_for(url, token)  # so that a bad token is told at once
    # The SDK would log a traceback for each failure that the agent is told about in a sentence.
    logging.getLogger("mcp.client").setLevel(logging.CRITICAL)
    anyio.run(_Bridge(url, token).run)


class _Bridge:
    def __init__(self, url: str, token: str | None) -> None:
        self._url, self._token = url, token
        self._http = httpx2.AsyncClient(
            timeout=httpx2.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS),
            # With a transport given, httpx leaves the environment's proxies to us.
            transport=httpx2.AsyncHTTPTransport(
                proxy=proxy_for(url),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            ),
            event_hooks={"request": [self._log_in], "response": [self._check_status]},
        )

    async def run(self) -> None:
        async with self._http:
            server: Server[object] = Server(
                "piyaz-gql",
                version=__version__,
                instructions=await self._instructions(),
                on_list_tools=self._list_tools,
                on_call_tool=self._call_tool,
            )
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())

    async def _instructions(self) -> str | None:
        """A server that is away now may be there by the first call, so that is no reason to end."""
        try:
            with anyio.move_on_after(_GREETING_SECONDS), suppress(MCPError):
                async with self._connected() as client:
                    return client.instructions
        except Failure as failure:
            tell(str(failure))
        return None

    async def _list_tools(self, context: object, parameters: object) -> types.ListToolsResult:
        try:
            async with self._connected() as client:
                return types.ListToolsResult(tools=(await client.list_tools()).tools)
        except Failure as failure:
            raise MCPError(types.INTERNAL_ERROR, str(failure)) from None

    async def _call_tool(
        self, context: object, request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            async with self._connected() as client:
                result = await client.call_tool(request.name, request.arguments)
        except Failure as failure:
            text = f"{failure.exit_code.name}: {failure}"
            return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
        return types.CallToolResult(content=result.content, is_error=result.is_error)

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Client]:
        """Anew for each request, so that a restart of the server leaves nothing stale."""
        transport = streamable_http_client(f"{self._url}/mcp", http_client=self._http)
        try:
            async with Client(transport, validate_tool_results=False) as client:
                yield client
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise NoServer(self._url) from None
            if isinstance(cause, httpx2.TransportError | ConnectionError):
                raise broke_off(self._url) from None
            raise cause from None

    async def _log_in(self, request: httpx2.Request) -> None:
        login = login_for(self._url, self._token)
        request.headers.update(login.headers)
        if login.is_owners:
            request.extensions["trace"] = partial(self._challenge, login.token)

    async def _challenge(self, token: Any, event: str, details: dict[str, Any]) -> None:
        """No connection is kept, so every request passes here before it is sent."""
        if event == "connection.connect_tcp.complete":
            stream = details["return_value"]
            ends = map(stream.get_extra_info, ("client_addr", "server_addr"))
            challenge = Challenge(self._url, token, *ends)
            read = partial(stream.read, LONGEST_ANSWER_BYTES, ANSWER_SECONDS)
            try:
                await stream.write(challenge.request)
                while not challenge.is_met_by(await read()):
                    pass
            except BaseException:
                await stream.aclose()
                raise

    async def _check_status(self, response: httpx2.Response) -> None:
        """The SDK would drop the server's reason. A 400 is a protocol error, which it does read."""
        if response.status_code > 400:
            raise bad_response(self._url, response.status_code, await response.aread())
