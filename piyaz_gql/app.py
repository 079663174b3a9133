"""Puts one server process together. `serve` has prepared the database before this runs."""

import gc
import multiprocessing
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from types import FrameType
from typing import Any

from starlette.applications import Starlette
from starlette.routing import Router
from starlette.types import ASGIApp

from piyaz_gql.embedded.artifacts import fetch
from piyaz_gql.mcp_tools.server import McpEndpoint
from piyaz_gql.operations.services import Services
from piyaz_gql.routes.gate import Gate
from piyaz_gql.routes.observer import Observer
from piyaz_gql.routes.table import all_routes
from piyaz_gql.settings import load_settings
from piyaz_gql.startup import open_services, warming_up
from piyaz_gql.web.pages import Pages

_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # more than an ordinary request makes, unlike Python's 700


def create_app() -> ASGIApp:
    settings = load_settings()
    services = open_services(settings)
    mcp = McpEndpoint()
    pages = Pages(fetch("browser", settings.cache_dir, mirror=settings.maven_mirror))

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        _notice_shutdown(services)
        async with services.running(), mcp.running(), warming_up(services):
            gc.freeze()  # the collector need not walk the schema again and again
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            yield

    router = Router(all_routes(services, mcp, pages), lifespan=lifespan)
    return Observer(Gate(router, services, settings.max_import_bytes))


def _notice_shutdown(services: Services) -> None:
    """Uvicorn lets requests finish but tells them nothing, and a claim may wait for a minute."""

    def closing(uvicorns: Any, number: int, frame: FrameType | None) -> None:
        services.closing = True
        uvicorns(number, frame)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, partial(closing, signal.getsignal(number)))

    if parent := multiprocessing.parent_process():
        # A worker that outlived a killed parent would keep the port from the next start.
        # It takes a thread: on Windows, an event loop cannot wait for a process.
        def follow_parent() -> None:
            parent.join()
            signal.raise_signal(signal.SIGTERM)

        threading.Thread(target=follow_parent, name="follow-parent", daemon=True).start()
