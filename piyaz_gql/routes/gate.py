"""Decides who is calling, and holds the body to its limit, before any route sees a request."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import ExpectedError, Refusal, refusal
from piyaz_gql.model.hosts import is_loopback
from piyaz_gql.operations.access.keyring import bearer_secret
from piyaz_gql.operations.services import Call, Services

# These give and take no data. Every other path, known or not, needs a caller.
_PUBLIC_PATHS = frozenset({"/", "/healthz", "/readyz", "/favicon.ico", "/signin"})
_PUBLIC_FOLDERS = ("/static/", "/vendor/")
_SIGN_IN_BYTES = 1_000


def wants_graphiql(scope: Scope) -> bool:
    if scope["path"] != "/graphql" or scope["method"] not in ("GET", "HEAD"):
        return False
    return "query" not in Request(scope).query_params


class Gate:
    def __init__(self, app: ASGIApp, services: Services, max_import_bytes: int) -> None:
        self._app = app
        self._services = services
        self._body_limits = {"/import": max_import_bytes, "/signin": _SIGN_IN_BYTES}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            receive = await self._admit(scope, receive)
        elif scope["type"] == "websocket":  # its token is checked with its first message
            try:
                await self._refuse_foreign_pages(Headers(scope=scope))
            except ExpectedError:
                return await WebSocketClose(1008)(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        headers, path = Headers(scope=scope), scope["path"]
        await self._refuse_foreign_pages(headers)
        if path == "/mcp" and not _has_own_origin(headers):
            raise refusal(ErrorCode.FORBIDDEN, "MCP is not served to pages of another Origin.")
        if not (path in _PUBLIC_PATHS or path.startswith(_PUBLIC_FOLDERS) or wants_graphiql(scope)):
            secret = bearer_secret(headers.get("authorization"))
            caller = await self._services.keyring.identify(secret)
            has_hung_up = Request(scope, receive).is_disconnected
            scope.setdefault("state", {})["call"] = Call(self._services, caller, has_hung_up)
            scope["state"]["actor"] = caller.name
        limit = self._body_limits.get(path, limits.REQUEST_BYTES)
        if int(headers.get("content-length", 0)) > limit:
            raise _too_large(limit)
        return _counting(receive, limit)

    async def _refuse_foreign_pages(self, headers: Headers) -> None:
        """With no token to stop it, a web page could reach us directly or by rebinding its name."""
        keyring = self._services.keyring
        if keyring.is_open and not _is_local(headers):
            await keyring.refresh(unless_within_seconds=1)
            if keyring.is_open:
                message = "With --no-auth, only a loopback Host and Origin are served."
                raise refusal(ErrorCode.FORBIDDEN, message)


def _is_local(headers: Headers) -> bool:
    try:
        host = urlsplit(f"//{headers.get('host', '')}")
        if not is_loopback(host.hostname or "") or host.username is not None:
            return False
        if "origin" not in headers:
            return True
        origin = urlsplit(headers["origin"])
        return is_loopback(origin.hostname or "") and origin.port == host.port
    except ValueError:
        return False


def _has_own_origin(headers: Headers) -> bool:
    """A name that matches Host is not enough, since it may be rebound. With TLS it cannot be."""
    if "origin" not in headers or _is_local(headers):
        return True
    return headers["origin"] == f"https://{headers.get('host', '').removesuffix(':443')}"


def _counting(receive: Receive, limit: int) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        return message

    return receive_within_limit


def _too_large(limit: int) -> Refusal:
    size = f"{limit // 2**20} MiB" if limit % 2**20 == 0 else f"{limit:,} bytes"
    return refusal(ErrorCode.LIMIT_EXCEEDED, f"The body of this request may hold {size}.")
