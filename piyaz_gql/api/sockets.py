"""Serves the schema over WebSocket, with the graphql-transport-ws protocol."""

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

from piyaz_gql.api.schema import schema
from piyaz_gql.model.errors import Unauthenticated, Unavailable
from piyaz_gql.operations.access.keyring import bearer_secret
from piyaz_gql.operations.services import Call, Services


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


class Sockets(GraphQL[_Connection, None]):
    def __init__(self, services: Services) -> None:
        super().__init__(
            schema,
            subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL],
            connection_init_wait_timeout=timedelta(seconds=10),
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
