"""Kills the server and its Neo4j, and watches their memory."""

import asyncio
import signal
from contextlib import suppress
from itertools import cycle
from time import monotonic

import psutil

from benchmarks.stage import say
from tests.support.servers import Server

_VICTIMS = ("the server", "Neo4j", "both")
_SAMPLE_SECONDS = 0.25


class SoakFailure(Exception):
    pass


class Processes:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._jvms: set[psutil.Process] = set()  # every one that the server has started
        self.recoveries: list[float] = []
        self.peak_mb = 0.0

    def memory_mb(self) -> tuple[float, float]:
        """The resident memory of the server and of Neo4j. What is dead takes none."""
        server = []
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(self._server.process.pid)
            server = [parent, *(child for child in parent.children() if child.name() != "java")]
        return _megabytes(server), _megabytes(self.living_jvms())

    def living_jvms(self) -> list[psutil.Process]:
        # The file is empty for a moment, and names a dead process until the next is launched.
        with suppress(ValueError, psutil.NoSuchProcess):
            jvm = self._server.neo4j_process()
            if jvm.ppid() == self._server.process.pid:
                self._jvms.add(jvm)
        return [jvm for jvm in self._jvms if _is_alive(jvm)]

    async def watch_memory(self, cap_mb: int) -> None:
        while self.peak_mb <= cap_mb:
            await asyncio.sleep(_SAMPLE_SECONDS)
            self.peak_mb = max(self.peak_mb, sum(self.memory_mb()))
        raise SoakFailure(f"Memory reached {self.peak_mb:,.0f} MB, past the cap of {cap_mb:,}.")

    async def kill_in_turn(self, kills: int, seconds: float) -> None:
        """Spread evenly, but never before the callers have been served again for a while."""
        started, interval = monotonic(), seconds / (kills + 1)
        for turn, victim in zip(range(1, kills + 2), cycle(_VICTIMS)):
            await asyncio.sleep(max(started + turn * interval - monotonic(), interval / 3))
            if turn <= kills:
                await self._kill(victim)

    async def _kill(self, victim: str) -> None:
        say(f"kill -9 of {victim}")
        server, killed_at = self._server, monotonic()
        (jvm,) = self.living_jvms()
        if victim != "the server":
            jvm.kill()
        if victim != "Neo4j":
            server.stop(signal.SIGKILL)
            server.launch()
        await asyncio.sleep(_SAMPLE_SECONDS)  # or /readyz might answer from before the kill
        await asyncio.to_thread(server.wait_until_ready)
        self.recoveries.append(monotonic() - killed_at)
        say(f"ready again after {self.recoveries[-1]:.1f} s")
        if _is_alive(jvm):
            raise SoakFailure(f"The JVM {jvm.pid} outlived the kill of {victim}.")

    def end_orphans(self) -> int:
        """For when the server has stopped. Returns how many there were."""
        orphans = self.living_jvms()
        for jvm in orphans:
            jvm.kill()
        return len(orphans)


def _megabytes(processes: list[psutil.Process]) -> float:
    resident = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            resident += process.memory_info().rss
    return resident / 1e6


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
