"""Writes near cancelled work, at two sizes ten times apart. Their cost must grow no faster."""

from collections.abc import Awaitable, Callable
from functools import partial
from statistics import median

from benchmarks import latency, reads
from benchmarks.client import expect, mutation
from benchmarks.project import Project
from benchmarks.results import Result
from benchmarks.stage import Stage

_UPDATE = mutation("taskUpdate", "task { ref }")
_NOTE = "Reads the tables that it creates"
_BLOCKS = 3

Tasks = list[dict[str, object]]


def _needing(*targets: str) -> dict[str, object]:
    edges = [{"targetTaskId": target, "note": _NOTE} for target in targets]
    return {"title": "A step", "dependsOn": edges}


async def _epics(stage: Stage, size: int) -> Project:
    """Task 2 is an epic that depends on the epic that is task 1. Each has `size` children."""

    def plans(project: Project) -> list[Tasks]:
        children = ([_needing() | {"parentId": project.ref(n)}] * size for n in (1, 2))
        return [[_needing(), _needing("t0")], *children]

    return await stage.planned(f"two epics of {size}", plans)


async def _chain(stage: Stage, size: int) -> Project:
    """Behind task 1 is a chain of `size` cancelled tasks, and each has an open dependent."""

    def plans(project: Project) -> list[Tasks]:
        links = [_needing(f"t{n - 1}" if n else project.ref(1)) for n in range(size)]
        chain = [link | {"status": "CANCELLED"} for link in links]
        return [[_needing()], chain, [_needing(project.ref(2 + n)) for n in range(size)]]

    return await stage.planned(f"a cancelled chain of {size}", plans)


async def _set_first_task(project: Project, status: str, ready: int) -> float:
    reply = await project.write(_UPDATE, taskId=project.ref(1), status=status)
    reply.payload()
    try:
        progress = (await reads.of_project(project, "progress { ready }")).field()["progress"]
        expect(f"Ready tasks once the first is {status}", progress, {"ready": ready})
    finally:
        await project.change("taskUpdate", taskId=project.ref(1), status="PLANNED")
    return reply.seconds


async def _growth(
    stage: Stage, make: Callable[[Stage, int], Awaitable[Project]], status: str
) -> Result:
    sizes = (stage.scale.neighbours // 10, stage.scale.neighbours)
    calls = [partial(_set_first_task, await make(stage, size), status, size) for size in sizes]
    scale = latency.for_slow_calls(stage.scale, _BLOCKS)
    small, large = await latency.interleave(stage, *calls, scale=scale)
    return Result(large, base=median(small))


async def cancel_an_epic(stage: Stage) -> Result:
    return await _growth(stage, _epics, "CANCELLED")


async def finish_behind_a_chain(stage: Stage) -> Result:
    return await _growth(stage, _chain, "DONE")
