"""Imports and exports, and the memory that they take. One run serves all of their rows."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import orjson

from benchmarks import generator, reads
from benchmarks.client import expect
from benchmarks.project import Project
from benchmarks.results import Result
from benchmarks.stage import Stage

_BRIEFINGS_TO_FILL_A_COPY = 12  # each reads at most 5,000 finished tasks


@dataclass
class Transfers:
    imports: dict[str, list[float]] = field(default_factory=dict)
    reimports: dict[str, list[float]] = field(default_factory=dict)
    exports: dict[str, list[float]] = field(default_factory=dict)

    async def import_rate(self, stage: Stage) -> Result:
        if not self.imports:
            await self._import(stage, ["medium"] * stage.scale.repeats)
        return Result([stage.size("medium") / it for it in self.imports["medium"]], "a second")

    async def import_growth(self, stage: Stage) -> Result:
        if "large" not in self.imports:
            await self._import(stage, _large_among_medium(stage))
        return Result(self.imports["large"], "s", median(self.imports["medium"]))

    async def reimport(self, stage: Stage) -> Result:
        await self.import_rate(stage)
        return Result(await self._reimport(stage, "medium"), "s", median(self.imports["medium"]))

    async def reimport_growth(self, stage: Stage) -> Result:
        base = median(await self._reimport(stage, "medium"))
        return Result(await self._reimport(stage, "large"), "s", base)

    async def export_growth(self, stage: Stage) -> Result:
        if not self.exports:
            await _export(await stage.project("medium"))  # to warm up
            for name in _large_among_medium(stage):
                self.exports.setdefault(name, []).append(await _export(await stage.project(name)))
        return Result(self.exports["large"], "s", median(self.exports["medium"]))

    async def api_memory(self, stage: Stage) -> Result:
        return await self._peak_memory(stage, stage.server.process.pid)

    async def neo4j_memory(self, stage: Stage) -> Result:
        return await self._peak_memory(stage, stage.server.neo4j_process().pid)

    async def _peak_memory(self, stage: Stage, pid: int) -> Result:
        await self.import_growth(stage)
        await self.reimport_growth(stage)
        await self.export_growth(stage)
        large = await stage.project("large")
        for _ in range(_BRIEFINGS_TO_FILL_A_COPY):
            await reads.context(large)
        await reads.critical_path(large)
        (kibibytes,) = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
        return Result([int(kibibytes) * 1024 / 1e6], "MB")

    async def _import(self, stage: Stage, names: list[str]) -> None:
        await stage.load("small")  # to warm up
        for name in names:
            self.imports.setdefault(name, []).append((await stage.load(name)).seconds)

    async def _reimport(self, stage: Stage, name: str) -> list[float]:
        if name not in self.reimports:
            project, repeats = (
                await stage.project(name),
                1 if name == "large" else stage.scale.repeats,
            )
            file = b"".join(generator.beads_lines(project.graph))
            self.reimports[name] = [await _import_again(project, file) for _ in range(repeats)]
        return self.reimports[name]


async def _import_again(project: Project, file: bytes) -> float:
    before = (await reads.of_project(project, "revision")).field()
    reply = await project.api.request("POST", f"/import?into={project.identifier}", file)
    reply.json()
    expect("After the same file", (await reads.of_project(project, "revision")).field(), before)
    return reply.seconds


def _large_among_medium(stage: Stage) -> list[str]:
    names = ["medium"] * stage.scale.repeats
    names.insert(len(names) // 2, "large")
    return names


async def _export(project: Project) -> float:
    reply = await project.api.request("GET", f"/export/{project.identifier}")
    expect("The export's status", reply.status, 200)
    tasks, edges = {}, []
    for record in map(orjson.loads, reply.body.splitlines()):
        if record.get("kind") == "task":
            tasks[record["ref"]] = record["title"], record["status"], record["description"]
        elif record.get("kind") == "edge":
            edges.append((record["source_ref"], record["target_ref"]))
    generated = {project.ref(number): task for number, task in project.graph.tasks.items()}
    expected_tasks = {ref: (t.title, t.status, t.description) for ref, t in generated.items()}
    expected_edges = [(r, project.ref(n)) for r, t in generated.items() for n in t.prerequisites]
    expect("Exported tasks", tasks, expected_tasks)
    expect("Exported edges", sorted(edges), sorted(expected_edges))
    return reply.seconds
