"""Runs mixed load on a server of its own, kills it and Neo4j in turn, and checks what is left."""

import argparse
import asyncio
import secrets
import shutil
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from tempfile import mkdtemp

import uvloop

from benchmarks import generator
from benchmarks.client import Client
from benchmarks.report import machine
from benchmarks.soak import audit, copies
from benchmarks.soak.caller import Caller
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.processes import Processes
from benchmarks.soak.traffic import PROJECT, Agent, subscribe
from benchmarks.stage import say
from tests.support.servers import COMMAND, Server

_FIRST_TASKS = 1_000
_CATCH_UP_SECONDS = 60


class Soak:
    def __init__(self, server: Server, options: argparse.Namespace) -> None:
        self._server = server
        self._options = options
        self._ledger = Ledger()
        self._refs = [f"{PROJECT}-{number}" for number in range(1, _FIRST_TASKS + 1)]
        self._memory: list[tuple[float, float]] = []
        self.processes = Processes(server)

    async def run(self) -> dict[str, int]:
        """Returns how often each promise was broken."""
        with closing(Client(self._server.port, self._server.token)) as client:
            file = b"".join(generator.beads_lines(generator.streams(_FIRST_TASKS)))
            (await client.request("POST", f"/import?identifier={PROJECT}", file)).json()
            async with asyncio.TaskGroup() as group:
                watchdog = group.create_task(self.processes.watch_memory(self._options.cap_mb))
                subscriber = group.create_task(subscribe(self._server, self._ledger))
                await self._load()
                say("checking")
                exports = await audit.read_exports(Caller(client, self._ledger))
                await self._let_subscriber_reach(audit.last_revision(exports[PROJECT]))
                watchdog.cancel()
                subscriber.cancel()
        differing = await copies.disagreements(self._server, self._refs)
        faults = audit.faults(self._ledger, exports)
        return faults | {"Briefings and schedules unlike those of a new process": differing}

    async def _load(self) -> None:
        stop = asyncio.Event()

        async def work(seed: int) -> None:
            with closing(Client(self._server.port, self._server.token)) as client:
                await Agent(Caller(client, self._ledger), self._refs, seed).work_until(stop)

        async with asyncio.TaskGroup() as group:
            self._memory.append(self.processes.memory_mb())
            for seed in range(self._options.clients):
                group.create_task(work(seed))
            await self.processes.kill_in_turn(self._options.kills, self._options.seconds)
            self._memory.append(self.processes.memory_mb())
            stop.set()

    async def _let_subscriber_reach(self, revision: int) -> None:
        with suppress(TimeoutError):  # the audit counts what it missed
            async with asyncio.timeout(_CATCH_UP_SECONDS):
                while revision not in self._ledger.revisions_seen[-1:]:
                    await asyncio.sleep(0.1)

    def figures(self) -> dict[str, str]:
        ledger, recoveries = self._ledger, self.processes.recoveries
        waits = ledger.unavailable_seconds
        start, end = (f"{api:,.0f} MB and {neo4j:,.0f} MB" for api, neo4j in self._memory)
        return {
            "Clients": f"{self._options.clients}, for at least {self._options.seconds:g} s",
            "Worker processes": str(self._options.workers),
            "Kills": f"{len(recoveries)}; the slowest recovery {max(recoveries, default=0):.1f} s",
            "Reads answered": f"{ledger.reads:,}",
            "Writes acknowledged": _tally(Counter(w.kind for w in ledger.writes if w.acknowledged)),
            "Epics and open questions": f"{len(ledger.epics):,} and {len(ledger.open_questions):,}",
            "Writes refused": _tally(ledger.refusals),
            "Connections lost or refused": f"{ledger.lost_connections:,}",
            "UNAVAILABLE answers": f"{len(waits):,}; the slowest {max(waits, default=0):.1f} s",
            "Events seen": f"{len(ledger.revisions_seen):,}, {ledger.subscriptions} subscriptions",
            "Memory of the server and Neo4j at the start": start,
            "Memory of the server and Neo4j at the end": end,
            "Peak memory of both": (
                f"{self.processes.peak_mb:,.0f} MB; "
                f"a watchdog, not a cgroup, caps it at {self._options.cap_mb:,} MB"
            ),
        }


def _tally(counts: Counter[str]) -> str:
    parts = ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
    return f"{counts.total():,} ({parts})" if parts else "0"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    add = parser.add_argument
    add("--seconds", type=float, default=600, help="slow recoveries make it longer")
    add("--kills", type=int, default=10)
    add("--clients", type=int, default=32)
    add("--workers", type=int, default=3, help="processes of the server")
    add("--cap-mb", type=int, default=2_500, help="the most memory for the server and Neo4j")
    options = parser.parse_args()

    folder = Path(mkdtemp(prefix="piyaz-gql-soak-"))
    say(f"the data and the logs are in {folder}, which is kept if the run fails")
    token = {"PIYAZ_GQL_ADMIN_TOKEN": secrets.token_urlsafe(24)}
    server = Server(folder, "--workers", options.workers, command=COMMAND, **token)
    soak = Soak(server, options)
    try:
        with server:
            faults = uvloop.run(soak.run())
    finally:
        orphans = soak.processes.end_orphans()
    faults["Orphaned JVMs"] = orphans

    print(f"Run on {machine()}.\n\n| What | Found |\n|---|---|")
    for name, value in (soak.figures() | faults).items():
        print(f"| {name} | {value} |")
    if broken := [name for name, count in faults.items() if count]:
        print(f"\nFailed: {'; '.join(broken)}.")
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
