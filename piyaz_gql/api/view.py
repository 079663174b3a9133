"""Serves the schema over HTTP and WebSocket."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import orjson
from starlette.requests import Request
from starlette.responses import Response
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL

from piyaz_gql.api.schema import schema
from piyaz_gql.model.errors import ExpectedError
from piyaz_gql.network.keyring import bearer_secret
from piyaz_gql.network.services import Call, Services


@dataclass
class _Connection:
    services: Services
    secret: str | None = None
    admitted: Call | None = None  # by the gate, for HTTP
    connection_params: dict[str, Any] | None = None  # Strawberry sets this

    async def call(self) -> Call:
        """A socket outlives a token, so each of its operations shows the token again."""
        if self.admitted:
            return self.admitted
        return Call(self.services, await self.services.keyring.identify(self.secret))


class GraphQLView(GraphQL[_Connection, None]):
    def __init__(self, services: Services) -> None:
        super().__init__(
            schema,
            graphql_ide=None,
            subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL],
            connection_init_wait_timeout=timedelta(seconds=10),
        )
        self._services = services

    async def get_context(
        self, request: Request | WebSocket, response: Response | WebSocket
    ) -> _Connection:
        if isinstance(request, Request):
            return _Connection(self._services, admitted=request.state.call)
        return _Connection(self._services, bearer_secret(request.headers.get("authorization")))

    async def on_ws_connect(self, context: _Connection) -> Any:
        """A browser cannot set a socket's headers, so the token may come in connection_init."""
        for name, value in (context.connection_params or {}).items():
            if name.lower() == "authorization" and isinstance(value, str):
                context.secret = bearer_secret(value)
        try:
            await context.call()
        except ExpectedError:
            raise ConnectionRejectionError from None
        return await super().on_ws_connect(context)

    def decode_json(self, data: str | bytes) -> object:
        """Unlike the standard parser, it refuses bad UTF-8, lone surrogates, NaN and deep nests."""
        return orjson.loads(data)

    def encode_json(self, data: object) -> str:
        return orjson.dumps(data).decode()
