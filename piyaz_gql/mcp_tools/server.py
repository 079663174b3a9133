"""Serves the tools over Streamable HTTP. It keeps no sessions, so any process can answer."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from piyaz_gql import __version__
from piyaz_gql.mcp_tools import reading, writing
from piyaz_gql.mcp_tools.text import refusal_text
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, quoted, refusal
from piyaz_gql.reporting import report

TOOLS = {tool.name: tool for tool in (*reading.TOOLS, *writing.TOOLS)}
_INSTRUCTIONS = (
    "A dependency graph of tasks. To work: piyaz_claim acquire, follow the briefing, then "
    "piyaz_task update with the claimToken, the record and the status. To plan: piyaz_plan."
)


async def _list_tools(context: object, parameters: object) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(read_only_hint=True) if tool.read_only else None,
            )
            for tool in TOOLS.values()
        ]
    )


async def _call_tool(
    context: ServerRequestContext[Any, Any], request: types.CallToolRequestParams
) -> types.CallToolResult:
    try:
        if (tool := TOOLS.get(request.name)) is None:
            message = f"There is no tool {quoted(request.name)}: {', '.join(TOOLS)}."
            raise refusal(ErrorCode.INVALID_INPUT, message)
        call = context.request.state.call  # type: ignore[union-attr]
        call.start_clock()
        text, failed = await tool.run(call, tool.read(request.arguments or {})), False
    except Exception as error:
        code, message = report(error)
        text = refusal_text(error) if isinstance(error, Refusal) else f"{code}: {message}"
        failed = True
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)


class McpEndpoint:
    def __init__(self) -> None:
        server: Server[Any] = Server(
            "piyaz-gql",
            version=__version__,
            instructions=_INSTRUCTIONS,
            on_list_tools=_list_tools,
            on_call_tool=_call_tool,
        )
        # Host, Origin and the token have been checked by the gate, as for every route.
        self._sessions = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=limits.REQUEST_BYTES
        )

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._sessions.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._sessions.asgi_app(scope, receive, send)
