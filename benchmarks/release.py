"""Races the last release, which runs from git's history on a Neo4j of its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import crowds, latency
from benchmarks.results import Result
from benchmarks.stage import Load, Prepare, Stage, say
from benchmarks.warming import warm_up
from tests.support.releases import LAST_RELEASE, check_out
from tests.support.servers import COMMAND, Server


class Release:
    """One start of it serves all its rows."""

    def __init__(self) -> None:
        self._stage: Stage | None = None
        self._loads: tuple[list[Load], list[Load]] = ([], [])

    async def race(
        self,
        call: latency.Call,
        stage: Stage,
        graph: str = "medium",
        prepare: Prepare | None = None,
    ) -> Result:
        old = await self._started(stage)
        async with (
            stage.using(graph, prepare=prepare) as (ours,),
            old.using(graph, prepare=prepare) as (theirs,),
        ):
            # Long blocks, so that what a write leaves to the background falls on its own side.
            scale = replace(stage.scale, block_seconds=2 * stage.scale.block_seconds)
            calls = partial(call, ours), partial(call, theirs)
            samples, bases = await latency.interleave(stage, *calls, scale=scale)
        return Result(samples, base=median(bases))

    async def workers(self, stage: Stage) -> Result:
        old = await self._started(stage)
        result, old_rates = Result([], "a second"), []
        for _ in range(stage.scale.repeats):
            for side, rates in ((stage, result.samples), (old, old_rates)):
                async with side.using("medium") as (project,):
                    run, rate = await crowds.work(side, project, stage.scale.tasks_for_workers // 2)
                result.failed_calls += run.failed_calls
                rates.append(rate)
        result.base = median(old_rates)
        return result

    async def import_rate(self, seconds_of: Callable[[Load], float], stage: Stage) -> Result:
        if not self._loads[0]:
            sides = stage, await self._started(stage)
            for _ in range(stage.scale.repeats):
                for side, loads in zip(sides, self._loads, strict=True):
                    loads.append(await side.load("medium"))
        size = stage.size("medium")
        ours, theirs = ([size / seconds_of(load) for load in loads] for loads in self._loads)
        return Result(ours, "a second", median(theirs))

    async def _started(self, stage: Stage) -> Stage:
        if self._stage is None:
            say(f"starting commit {LAST_RELEASE}")
            folder = Path(stage.rivals.enter_context(TemporaryDirectory(prefix="piyaz-gql-race-")))
            settings = stage.server.settings | check_out(LAST_RELEASE, folder / "code")
            server = stage.rivals.enter_context(Server(folder, command=COMMAND, **settings))
            self._stage = Stage(server, stage.scale)
            stage.rivals.callback(self._stage.close_clients)
            await warm_up(self._stage)
        return self._stage
