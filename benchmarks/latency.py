"""Times one caller's calls, in blocks that alternate so that noise falls on every side alike."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from itertools import count
from statistics import median
from time import monotonic

from benchmarks import reads
from benchmarks.processor import Compilers
from benchmarks.project import Project
from benchmarks.results import Result, Samples
from benchmarks.scales import Scale
from benchmarks.stage import Prepare, Stage

Call = Callable[[Project], Awaitable[float]]
SIZES = ("small", "medium", "large")
_SLOW_BLOCKS = 5


async def interleave(
    stage: Stage, *calls: Callable[[], Awaitable[float]], scale: Scale | None = None
) -> list[Samples]:
    """Each call's milliseconds, once the compilers have come to rest."""
    scale = scale or stage.scale
    compilers, end = Compilers(), monotonic() + scale.longest_warm_up_seconds
    for done in count():
        if done >= scale.warm_up_blocks and not (compilers.are_busy() and monotonic() < end):
            break
        for call in calls:
            await _block(scale, call)
    samples = [Samples() for _ in calls]
    for _ in range(scale.blocks):
        for call, kept in zip(calls, samples, strict=True):
            before = stage.processor_milliseconds()
            kept += await _block(scale, call)
            kept.processor.update(stage.processor_milliseconds() - before)
    return samples


async def _block(scale: Scale, call: Callable[[], Awaitable[float]]) -> list[float]:
    times, end = [], monotonic() + scale.block_seconds
    while not times or (len(times) < scale.block_calls and monotonic() < end):
        times.append(await call() * 1000)
    return times


def for_slow_calls(scale: Scale, blocks: int = _SLOW_BLOCKS) -> Scale:
    blocks = min(scale.blocks, blocks)
    return replace(scale, warm_up_blocks=1, longest_warm_up_seconds=0, blocks=blocks)


async def beside_floor(
    call: Callable[[], Awaitable[float]], stage: Stage, is_slow: bool = False
) -> Result:
    """A slow call, which also has much to undo, gets fewer blocks."""
    scale = for_slow_calls(stage.scale) if is_slow else stage.scale
    floor = partial(reads.floor, stage.floor, await stage.project("medium"))
    samples, floors = await interleave(stage, call, floor, scale=scale)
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
        samples = await interleave(stage, *(partial(call, it) for it in projects))
    sizes = [len(project.graph.tasks) for project in projects]
    by_size = dict(zip(sizes, map(median, samples), strict=True))
    return Result(samples[-1], base=median(samples[0]), by_size=by_size)


async def against_ordinary_context(name: str, last_tasks: int, stage: Stage) -> Result:
    async with stage.using(name, "medium") as (shaped, ordinary):
        samples, bases = await interleave(
            stage,
            partial(reads.context_of_a_last_task, shaped, last_tasks),
            partial(reads.context, ordinary),
        )
    return Result(samples, base=median(bases))
