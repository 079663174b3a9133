"""Makes the everyday calls until Java has compiled them, which takes minutes on two cores."""

from statistics import median
from time import monotonic

from benchmarks import epics, reads, writes
from benchmarks.processor import Compilers
from benchmarks.stage import Stage, say

_WINDOW_SECONDS = 10


async def warm_up(stage: Stage) -> None:
    """It tells how a claim's time falls along with the compilers' work."""
    async with stage.using("small", prepare=epics.add_epics_and_rules) as (project,):
        for _ in range(stage.scale.warm_up_blocks * stage.scale.block_calls):
            await epics.nested_context(project)
    async with stage.using("small") as (project,):
        compilers, end = Compilers(), monotonic() + stage.scale.first_warm_up_seconds
        while monotonic() < end:
            claims, window_end = [], monotonic() + _WINDOW_SECONDS
            while monotonic() < window_end:
                for call in (reads.context, reads.search_rare, writes.create_edge):
                    await call(project)
                claims += [await writes.claim(project) for _ in range(3)]
                await project.restore()
            is_busy = compilers.are_busy()
            say(f"a claim takes {median(claims) * 1000:.1f} ms; compilers {compilers.share:.0%}")
            if not is_busy:
                break
