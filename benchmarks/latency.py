"""Times one caller's calls, in blocks that alternate so that noise falls on every side alike."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from statistics import median
from time import monotonic

from benchmarks import reads, writes
from benchmarks.project import Project
from benchmarks.results import Result
from benchmarks.scales import Scale
from benchmarks.stage import Prepare, Stage

Call = Callable[[Project], Awaitable[float]]
SIZES = ("small", "medium", "large")
_SLOW_BLOCKS = 5


async def interleave(scale: Scale, *calls: Callable[[], Awaitable[float]]) -> list[list[float]]:
    """Each call's milliseconds, less those of the warm-up."""
    samples: list[list[float]] = [[] for _ in calls]
    for block in range(-scale.warm_up_blocks, scale.blocks):
        for call, kept in zip(calls, samples, strict=True):
            end = monotonic() + scale.block_seconds
            for _ in range(scale.block_calls):
                seconds = await call()
                if block >= 0:
                    kept.append(seconds * 1000)
                if monotonic() > end:
                    break
    return samples


async def warm_up(stage: Stage) -> None:
    """The JVM compiles a path only after thousands of calls: more than one row makes."""
    async with stage.using("small") as (project,):
        end = monotonic() + stage.scale.first_warm_up_seconds
        while monotonic() < end:
            for _ in range(10):
                await reads.floor(stage.floor, project)
                await reads.context(project)
            await reads.ready(project)
            await writes.claim(project)
            await writes.mark_done(project)
            await project.restore()


async def beside_floor(
    call: Callable[[], Awaitable[float]], stage: Stage, is_slow: bool = False
) -> Result:
    """A slow call, which also has much to undo, gets fewer blocks."""
    scale = stage.scale
    if is_slow:
        scale = replace(scale, warm_up_blocks=1, blocks=min(scale.blocks, _SLOW_BLOCKS))
    floor = partial(reads.floor, stage.floor, await stage.project("medium"))
    samples, floors = await interleave(scale, call, floor)
    return Result(samples, base=median(floors))


async def against_floor(
    call: Call, name: str, stage: Stage, prepare: Prepare | None = None, is_slow: bool = False
) -> Result:
    async with stage.using(name, prepare=prepare) as (project,):
        return await beside_floor(partial(call, project), stage, is_slow)


async def against_size(
    call: Call, base: str, stage: Stage, prepare: Prepare | None = None
) -> Result:
    """The largest project against `base`, with the sizes between for the plot."""
    async with stage.using(*SIZES[SIZES.index(base) :], prepare=prepare) as projects:
        samples = await interleave(stage.scale, *(partial(call, it) for it in projects))
    sizes = [len(project.graph.tasks) for project in projects]
    by_size = dict(zip(sizes, map(median, samples), strict=True))
    return Result(samples[-1], base=median(samples[0]), by_size=by_size)


async def against_ordinary_context(name: str, last_tasks: int, stage: Stage) -> Result:
    async with stage.using(name, "medium") as (shaped, ordinary):
        samples, bases = await interleave(
            stage.scale,
            partial(reads.context_of_a_last_task, shaped, last_tasks),
            partial(reads.context, ordinary),
        )
    return Result(samples, base=median(bases))
