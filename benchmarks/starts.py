"""Restarts on the same data folder, taking turns with a bare Neo4j on the same store."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urlsplit

from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, Neo4jError

from benchmarks import reads
from benchmarks.client import HOST
from benchmarks.latency import interleave
from benchmarks.results import Result
from benchmarks.stage import Stage
from piyaz_gql.embedded.neo4j import DATABASE
from piyaz_gql.embedded.processes import start_java

_POLL_SECONDS = 0.02
_LONGEST_START_SECONDS = 300


@dataclass
class Starts:
    seconds: list[float] = field(default_factory=list)
    bare_seconds: list[float] = field(default_factory=list)
    first_contexts: list[float] = field(default_factory=list)
    first_searches: list[float] = field(default_factory=list)
    first_briefings: list[float] = field(default_factory=list)
    warm_context: float = 0

    async def time_to_ready(self, stage: Stage) -> Result:
        await self._restart(stage)
        return Result(self.seconds, "s", median(self.bare_seconds))

    async def first_context(self, stage: Stage) -> Result:
        await self._restart(stage)
        return Result(self.first_contexts, base=self.warm_context)

    async def first_search(self, stage: Stage) -> Result:
        await self._restart(stage)
        return Result(self.first_searches, "s")

    async def first_briefing(self, stage: Stage) -> Result:
        await self._restart(stage)
        return Result(self.first_briefings, "s")

    async def _restart(self, stage: Stage) -> None:
        if self.seconds:
            return
        server, project = stage.server, await stage.project("medium")
        large = await stage.project("large")
        (warm,) = await interleave(stage, partial(reads.context_without_earlier_work, project))
        self.warm_context = median(warm)
        arguments = _stock(server.neo4j_process().cmdline()[1:])
        for _ in range(stage.scale.restarts):
            stage.close_clients()
            await asyncio.to_thread(server.stop)
            log_file = server.folder / "bare-neo4j.log"
            self.bare_seconds.append(await _bare_start(arguments, log_file, stage.login()))
            started = perf_counter()
            server.launch()
            await _until(partial(_is_ready, stage))
            self.seconds.append(perf_counter() - started)
            self.first_contexts.append(await reads.context_without_earlier_work(project) * 1000)
            self.first_searches.append(await reads.search_rare(large))
            self.first_briefings.append(await reads.context(project))


def _stock(arguments: list[str]) -> list[str]:
    """Drops every tuning (heap, collector, class archive, properties) and keeps module access."""
    return [argument for argument in arguments if not argument.startswith(("-X", "-D"))]


async def _bare_start(arguments: list[str], log_file: Path, login: dict[str, str]) -> float:
    started = perf_counter()
    with start_java(arguments, log_file) as process:
        try:
            await _until(partial(_answers_a_query, login))
            return perf_counter() - started
        finally:
            process.terminate()  # cleanly, or the server's start would pay for a recovery


async def _until(condition: Callable[[], Awaitable[bool]]) -> None:
    async with asyncio.timeout(_LONGEST_START_SECONDS):
        while not await condition():
            await asyncio.sleep(_POLL_SECONDS)


async def _is_ready(stage: Stage) -> bool:
    if stage.server.process.poll() is not None:
        raise RuntimeError(f"The server exited: {stage.server.log[-2000:]}")
    with suppress(ConnectionError):
        return (await stage.api.request("GET", "/readyz")).status == 200
    return False


async def _answers_a_query(login: dict[str, str]) -> bool:
    uri, auth = login["NEO4J_URI"], ("neo4j", login["NEO4J_PASSWORD"])
    with suppress(ConnectionError, DriverError, Neo4jError):
        socket.create_connection((HOST, urlsplit(uri).port)).close()
        with GraphDatabase.driver(uri, auth=auth) as driver:
            with driver.session(database=DATABASE) as session:
                session.run("RETURN 1").consume()
            return True
    return False
