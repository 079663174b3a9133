"""Serves the schema over WebSocket, with the graphql-transport-ws protocol."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import orjson
from starlette.datastructures import State
from starlette.requests import Request
from starlette.responses import Response
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.subscriptions.protocols.graphql_transport_ws.handlers import (
    BaseGraphQLTransportWSHandler,
    Operation,
)
from strawberry.types.execution import PreExecutionError

from piyaz_gql.api.errors import explained, unlocated
from piyaz_gql.api.schema import schema
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Unauthenticated, Unavailable, refusal
from piyaz_gql.operations.access.keyring import bearer_secret
from piyaz_gql.operations.services import Call, Services

OPERATIONS_PER_SOCKET = 100


@dataclass
class _Connection:
    services: Services
    secret: str | None
    state: State
    connection_params: dict[str, Any] | None = None  # Strawberry sets this

    async def __call__(self) -> Call:
        """A socket can outlive its token, so each of its operations shows the token again."""
        caller = await self.services.keyring.identify(self.secret)
        self.state.actor = caller.name  # for the log
        return Call(self.services, caller)


class _Protocol(BaseGraphQLTransportWSHandler[_Connection, None]):
    """Where Strawberry departs from the protocol. Check it when raising that pin."""

    async def handle_connection_init(self, message: Any) -> None:
        if message.get("payload") is None:
            message["payload"] = {}
        await super().handle_connection_init(message)

    async def handle_subscribe(self, message: Any) -> None:
        if not _is_well_formed(message):
            await self.handle_invalid_message("Failed to parse message")
        elif len(self.operations) >= OPERATIONS_PER_SOCKET and message["id"] not in self.operations:
            text = f"A socket may run {OPERATIONS_PER_SOCKET} operations at once."
            (error,) = explained([unlocated(refusal(ErrorCode.LIMIT_EXCEEDED, text))])
            await self.send_message(
                {"id": message["id"], "type": "error", "payload": [error.formatted]}
            )
        else:
            await super().handle_subscribe(message)

    async def _send_result_stream(
        self, operation: Operation[_Connection, None], result_source: AsyncIterator[Any]
    ) -> None:
        """Whatever ends an operation early is its `error`, and leaves the socket open."""
        async for result in result_source:
            if isinstance(result, PreExecutionError):
                return await operation.send_initial_errors(result.errors or [])
            await operation.send_next(result)
        return None


def _is_well_formed(subscribe: Any) -> bool:
    match subscribe:
        case {"id": str(), "payload": {"query": str(), **rest}}:
            variables, name = rest.get("variables"), rest.get("operationName")
            return isinstance(variables, dict | None) and isinstance(name, str | None)
    return False


class Sockets(GraphQL[_Connection, None]):
    graphql_transport_ws_handler_class = _Protocol

    def __init__(self, services: Services) -> None:
        super().__init__(
            schema,
            subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL],
            connection_init_wait_timeout=timedelta(seconds=10),
            max_subscriptions_per_connection=None,  # _Protocol's refusal has a code
        )
        self._services = services

    async def get_context(
        self, request: Request | WebSocket, response: Response | WebSocket
    ) -> _Connection:
        secret = bearer_secret(request.headers.get("authorization"))
        return _Connection(self._services, secret, request.state)

    async def on_ws_connect(self, context: _Connection) -> Any:
        """A browser cannot set a socket's headers, so the token may come in connection_init."""
        for name, value in (context.connection_params or {}).items():
            if name.lower() == "authorization" and isinstance(value, str):
                context.secret = bearer_secret(value)
        try:
            await context()
        except Unauthenticated:
            raise ConnectionRejectionError from None
        except Unavailable:
            pass  # not the token's fault; each operation is told so, and is checked by itself
        return await super().on_ws_connect(context)

    def decode_json(self, data: str | bytes) -> object:
        """Strawberry takes for granted that a message is an object."""
        message = orjson.loads(data)
        return message if isinstance(message, dict) else {}

    def encode_json(self, data: object) -> str:
        return orjson.dumps(data).decode()
