"""Many callers at once. Answers are kept, and checked when the clock has stopped."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from statistics import median
from time import perf_counter

from benchmarks import reads, writes
from benchmarks.client import Client, FailedCall, Reply, expect
from benchmarks.project import Project
from benchmarks.results import Result
from benchmarks.stage import Stage

CALLERS = 16


async def context_rate(stage: Stage) -> Result:
    scale = stage.scale
    callers = [stage.new_client(stage.server.port) for _ in range(CALLERS)]
    floor_callers = [stage.new_client(stage.floor_port) for _ in range(CALLERS)]
    rates, floor_rates = [], []
    ask = partial(reads.ask_context, field=reads.WITHOUT_EARLIER_WORK)
    async with stage.using("medium") as (project,):
        for _ in range(scale.warm_up_blocks + scale.blocks):
            numbers = [project.some_open_task() for _ in range(scale.calls_for_a_rate)]
            contexts = _rate(callers, project, numbers, ask, reads.check_context)
            rates.append(await contexts)
            floors = _rate(floor_callers, project, numbers, reads.ask_floor, reads.check_floor)
            floor_rates.append(await floors)
    return Result(rates[-scale.blocks :], "a second", median(floor_rates[-scale.blocks :]))


async def _rate(
    clients: list[Client],
    project: Project,
    numbers: list[int],
    ask: Callable[[Client, Project, int], Awaitable[Reply]],
    check: Callable[[Reply, Project, int], None],
) -> float:
    waiting = iter(numbers)
    replies: list[tuple[int, Reply]] = []

    async def keep_asking(client: Client) -> None:
        for number in waiting:
            replies.append((number, await ask(client, project, number)))

    started = perf_counter()
    await asyncio.gather(*map(keep_asking, clients))
    seconds = perf_counter() - started
    for number, reply in replies:
        check(reply, project, number)
    return len(replies) / seconds


async def workers(stage: Stage) -> Result:
    async with stage.using("medium") as (project,):
        warm_up, _ = await work(stage, project, stage.scale.tasks_for_workers // 8)
        result, rate = await work(stage, project, stage.scale.tasks_for_workers)
        result.failed_calls += warm_up.failed_calls
    result.note = f"{rate:,.0f} tasks a second, {result.failed_calls} failed calls"
    return result


async def work(stage: Stage, project: Project, claims: int) -> tuple[Result, float]:
    """Each call's time, and the tasks finished in a second."""
    clients = [stage.new_client(stage.server.port, project.api.token) for _ in range(CALLERS)]
    turns = iter(range(claims))
    result = Result([], judged_percentile=0.99)
    briefings: list[tuple[int, str]] = []  # in the order in which the claims were answered

    async def take_turn(client: Client, name: str) -> None:
        reply = await writes.ask_claim(client, project, name)
        result.samples.append(reply.seconds * 1000)
        claimed = reply.payload()
        if task := claimed["task"]:
            number = int(task["ref"].rpartition("-")[2])
            briefings.append((number, task["context"]["markdown"]))
            reply = await writes.ask_finish(client, project, number, claimed["claimToken"])
            result.samples.append(reply.seconds * 1000)
            reply.payload()

    async def keep_working(client: Client, name: str) -> None:
        for _ in turns:
            try:
                await take_turn(client, name)
            except FailedCall:
                result.failed_calls += 1

    started = perf_counter()
    await asyncio.gather(*(keep_working(it, f"worker-{n}") for n, it in enumerate(clients)))
    seconds = perf_counter() - started
    for number, markdown in briefings:
        # A task that was handed out twice, or before its prerequisites, is not in the queue.
        expect(f"{project.ref(number)} was ready", number in project.graph.queue, True)
        reads.check_briefing(markdown, project, number)
        project.note_status(number, "DONE")
    result.base = result.median
    return result, len(briefings) / seconds
