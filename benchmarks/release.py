"""Writes beside those of the first release, which runs from git's history on a Neo4j of its own."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic

from benchmarks import crowds, latency, writes
from benchmarks.results import Result
from benchmarks.stage import Stage, say
from tests.support.releases import FIRST_RELEASE, check_out
from tests.support.servers import COMMAND, Server


@dataclass
class Release:
    """One start of it serves both rows."""

    results: dict[str, Result] = field(default_factory=dict)

    async def mark_done(self, stage: Stage) -> Result:
        return await self._result("mark done", stage)

    async def workers(self, stage: Stage) -> Result:
        return await self._result("workers", stage)

    async def _result(self, name: str, stage: Stage) -> Result:
        if name not in self.results:
            say(f"starting commit {FIRST_RELEASE}")
            with TemporaryDirectory(prefix="piyaz-gql-release-") as folder:
                settings = stage.server.settings | check_out(FIRST_RELEASE, Path(folder, "code"))
                with Server(Path(folder), command=COMMAND, **settings) as server:
                    old = Stage(server, stage.scale, has_earlier_work=False)
                    try:
                        await self._compare(stage, old)
                    finally:
                        old.close_clients()
        return self.results[name]

    async def _compare(self, new: Stage, old: Stage) -> None:
        scale, old_project = new.scale, await old.project("medium")
        # Ours has been writing for minutes, so the other's JVM gets longer than a first warm-up.
        end = monotonic() + 1.5 * scale.first_warm_up_seconds
        while monotonic() < end:
            await writes.claim(old_project)
        async with new.using("medium") as (project,):
            calls = [partial(writes.mark_done, it) for it in (project, old_project)]
            # Ours has stood idle meanwhile, and the system may have taken its pages back.
            both_warm = replace(scale, warm_up_blocks=10 * scale.warm_up_blocks)
            ours, theirs = await latency.interleave(both_warm, *calls)
            self.results["mark done"] = Result(ours, base=median(theirs))

            result, old_rates = Result([], "a second"), []
            for _ in range(scale.repeats):
                for stage, it, rates in (
                    (new, project, result.samples),
                    (old, old_project, old_rates),
                ):
                    run, rate = await crowds.work(stage, it, scale.tasks_for_workers // 3)
                    result.failed_calls += run.failed_calls
                    rates.append(rate)
            result.base = median(old_rates)
            self.results["workers"] = result
