"""Gives each request an id, a log line and its metrics, and answers for any failure left over."""

import logging
import secrets
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from piyaz_gql import metrics
from piyaz_gql.reporting import report, request_id
from piyaz_gql.routes.failures import failure_response

logger = logging.getLogger("piyaz_gql.requests")

_ROUTES = frozenset("/ /graphql /mcp /import /export /signin /healthz /readyz /metrics".split())
_CLIENT_HUNG_UP = 499


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        started, status = perf_counter(), 0
        request_id.set(name := secrets.token_hex(6))

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", name.encode())]
            elif not status:
                status = 101 if message["type"] == "websocket.accept" else 403
            await send(message)

        try:
            await self._app(scope, receive, send_noting_status)
        except ClientDisconnect:
            status = _CLIENT_HUNG_UP
        except Exception as error:
            if status or scope["type"] != "http":
                report(error)  # too late to say so: the client sees the response break off
            else:
                await failure_response(error, scope)(scope, receive, send_noting_status)
        finally:
            _record(scope, name, status, perf_counter() - started)
        return None


def _record(scope: Scope, name: str, status: int, seconds: float) -> None:
    route = "/" + scope["path"].lstrip("/").partition("/")[0]
    route = route if route in _ROUTES else "other"
    metrics.REQUESTS.labels(route, status).inc()
    if scope["type"] == "http":
        metrics.LATENCY.labels(route).observe(seconds)
    # The route and not the path, which could hold anything. %r keeps a token's name on its line.
    actor = scope.get("state", {}).get("actor")
    method = scope.get("method", "WEBSOCKET")
    logger.info("%s %s %s %d %.1f ms actor=%r", name, method, route, status, seconds * 1000, actor)
