"""Serves the tools over Streamable HTTP. It keeps no sessions, so any process can answer."""

import secrets
from contextlib import AbstractAsyncContextManager, suppress
from hashlib import sha256
from typing import Any

import orjson
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from piyaz_gql import __version__
from piyaz_gql.mcp_tools import analyses, briefings, claims, edges, plans, projects, queries, tasks
from piyaz_gql.mcp_tools.refusals import of_error
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import limits
from piyaz_gql.model.errors import quoted
from piyaz_gql.operations.claims.cancellations import Cancellations

TOOLS = {
    tool.name: tool
    for tool in (
        *(briefings.CONTEXT, queries.QUERY, analyses.ANALYZE),
        *(edges.EDGE, tasks.TASK, projects.PROJECT, claims.CLAIM, plans.PLAN),
    )
}
_INSTRUCTIONS = (
    "A dependency graph of tasks. To work: piyaz_claim acquire, follow the briefing, then "
    "piyaz_claim finish, or ask if only a person can decide. To plan: piyaz_plan."
)
_LONGEST_PROTOCOL_MESSAGE = 2**16


def _definition(tool: Tool) -> types.Tool:
    """Clients take a tool that says nothing of itself for destructive and open to the world."""
    effect = {"read_only_hint": True} if tool.read_only else {"destructive_hint": tool.destructive}
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.offered_schema,
        annotations=types.ToolAnnotations.model_validate(effect | {"open_world_hint": False}),
    )


async def _list_tools(context: object, parameters: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=list(map(_definition, TOOLS.values())))


class McpEndpoint:
    def __init__(self) -> None:
        server: Server[Any] = Server(
            "piyaz-gql",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=_list_tools,
            on_call_tool=self._call_tool,
        )
        # Host, Origin and the token have been checked by the gate, as for every route.
        self._sessions = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=limits.REQUEST_BYTES
        )
        self._cancellations = Cancellations()

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._sessions.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Without sessions the SDK drops a cancellation, so that is seen to here."""
        request = Request(scope, receive)
        body = await request.body()
        match _protocol_message(body):
            case {"method": "initialize"}:
                send = _naming_the_client(send)
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                await self._cancellations.cancel(request.state.call, _key(request, request_id))
        await self._sessions.asgi_app(scope, _replaying(body, receive), send)

    async def _call_tool(
        self, context: ServerRequestContext[Any, Any], called: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := TOOLS.get(called.name)) is None:
            message = f"There is no tool {quoted(called.name)}: {', '.join(TOOLS)}."
            raise MCPError(types.INVALID_PARAMS, message)
        request: Any = context.request
        key = _key(request, context.request_id)
        try:
            with self._cancellations.watching(request.state.call, key) as call:
                call.start_clock()
                answer, failed = await tool.run(call, called.arguments or {}), False
        except Exception as error:
            answer, failed = of_error(error), True
        content: Any = [types.TextContent(text=answer.text)]
        return types.CallToolResult(
            content=content, structured_content=answer.data, is_error=failed
        )


def _protocol_message(body: bytes) -> object:
    with suppress(orjson.JSONDecodeError):  # the SDK says what is wrong with it
        return orjson.loads(body) if len(body) <= _LONGEST_PROTOCOL_MESSAGE else None
    return None


def _key(request: Request, request_id: object) -> str:
    client = (request.state.call.caller.token_id, request.headers.get(MCP_SESSION_ID_HEADER))
    return sha256(repr((*client, str(request_id))).encode()).hexdigest()


def _naming_the_client(send: Send) -> Send:
    """Clients number their requests alike. The session id that they send back tells them apart."""

    async def send_with_name(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = secrets.token_hex(16)
        await send(message)

    return send_with_name


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again
