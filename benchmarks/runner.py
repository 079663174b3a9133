"""`piyaz-gql work` with many agents that only sleep, so that all other time is the runner's."""

import asyncio
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.client import expect, mutation
from benchmarks.results import Result
from benchmarks.scales import TINY
from benchmarks.stage import Stage
from tests.support.servers import COMMAND, environment

_DONE = "query($id: ID!) { project(id: $id) { progress { done } } }"
# It fails unless the files of its prerequisites, which its briefing names, are in its worktree.
_AGENT = """
for file in $(grep -o "task ${PIYAZ_GQL_TASK##*-} reads needs-[0-9]*" | cut -d " " -f 4); do
    test -f "$file" || exit 1
done
sleep "$0"
echo done > "needs-${PIYAZ_GQL_TASK##*-}"
"""


@dataclass(frozen=True)
class Crew:
    agents: int
    seconds: float  # that each sleeps
    waves: int = 4
    check_seconds: float = 0  # with a check, the tasks are independent and land in batches

    @property
    def tasks(self) -> int:
        return self.agents * self.waves

    @property
    def ideal_seconds(self) -> float:
        """Only the last check need hold anyone up."""
        return self.waves * self.seconds + self.check_seconds

    @property
    def options(self) -> list[str]:
        check = ["--check", f"sleep {self.check_seconds}", "--batch", str(self.agents)]
        return ["--agents", str(self.agents), *(check if self.check_seconds else [])]


LARGE_CREW, CHECKED_CREW = Crew(50, 20), Crew(20, 16, waves=2, check_seconds=4)


@dataclass
class Runs:
    """One run serves both rows."""

    crew: Crew
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0

    async def duration(self, stage: Stage) -> Result:
        crew = await self._run(stage)
        return Result(self.seconds, "s", crew.ideal_seconds)

    async def memory(self, stage: Stage) -> Result:
        await self._run(stage)
        return Result([self.megabytes], "MB")

    async def _run(self, stage: Stage) -> Crew:
        crew = self.crew
        if stage.scale == TINY:
            crew = Crew(2, 0.1, crew.waves, crew.check_seconds / 100)
        if self.seconds:
            return crew
        project = f"B{token_hex(4).upper()}"
        await _write(stage, "projectCreate", title="Waves", identifier=project)
        try:
            await _write(stage, "planApply", projectId=project, tasks=_waves(crew))
            with TemporaryDirectory(prefix="piyaz-gql-bench-") as folder:
                await self._work(stage, crew, project, Path(folder))
            progress = (await stage.api.graphql(_DONE, id=project)).field()
            expect("The finished tasks", progress, {"progress": {"done": crew.tasks}})
        finally:
            await _write(stage, "projectDelete", projectId=project, preview=False)
        return crew

    async def _work(self, stage: Stage, crew: Crew, project: str, folder: Path) -> None:
        checkout = folder / "checkout"
        subprocess.run(["git", "init", "--quiet", checkout], check=True)
        command = [*COMMAND, "work", project, *crew.options]
        command += ["--work-dir", str(folder / "work"), "--", "sh", "-c", _AGENT, str(crew.seconds)]
        login = environment(PIYAZ_GQL_URL=stage.server.url, PIYAZ_GQL_TOKEN=stage.server.token)
        started = perf_counter()
        with subprocess.Popen(
            command, cwd=checkout, env=login, stdout=subprocess.DEVNULL
        ) as runner:
            while runner.poll() is None:
                self.megabytes = max(self.megabytes, _peak_megabytes(runner.pid))
                await asyncio.sleep(0.1)
        self.seconds.append(perf_counter() - started)
        expect("The runner's exit code", runner.returncode, 0)
        listing = ["git", "ls-tree", "--name-only", f"piyaz/{project}"]
        landed = subprocess.check_output(listing, cwd=checkout, text=True).split()
        expect("The landed files", set(landed), {f"needs-{n + 1}" for n in range(crew.tasks)})


def _waves(crew: Crew) -> list[dict[str, object]]:
    """Each task depends on two of the wave before."""

    def task(wave: int, place: int) -> dict[str, object]:
        places = {place, (place + 1) % crew.agents} if wave and not crew.check_seconds else set()
        numbers = [(wave - 1) * crew.agents + other + 1 for other in places]
        # A briefing shows its dependents' notes too, so each says whose it is.
        reads = f"The agent of task {wave * crew.agents + place + 1} reads"
        needs = [{"targetTaskId": f"t{n}", "note": f"{reads} needs-{n}"} for n in numbers]
        title = f"Task {place + 1} of wave {wave + 1}"
        key = f"t{wave * crew.agents + place + 1}"
        return {"key": key, "task": {"title": title, "dependsOn": needs}}

    return [task(wave, place) for wave in range(crew.waves) for place in range(crew.agents)]


def _peak_megabytes(pid: int) -> float:
    with suppress(OSError, ValueError):  # it has just ended
        (kibibytes,) = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
        return int(kibibytes) * 1024 / 1e6
    return 0


async def _write(stage: Stage, name: str, **fields: object) -> None:
    (await stage.api.graphql(mutation(name), input=fields)).payload()
