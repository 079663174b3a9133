"""Projects whose ready tasks are all held back, because one claim has the folder of their files."""

import asyncio
from statistics import median

from benchmarks import latency, text
from benchmarks.client import expect, keyed, mutation
from benchmarks.project import Project
from benchmarks.results import Result
from benchmarks.stage import Stage
from piyaz_gql.model import limits

_CLAIM = mutation("claimAcquire", "claimToken hints { code }")
_UPDATE = mutation("taskUpdate", "task { ref }")
_ARRIVAL_SECONDS = 1


async def _busy_project(stage: Stage, size: int) -> Project:
    tasks = [{"title": f"Task {n}", "files": [f"src/{n}.py"]} for n in range(size)]
    plans = [tasks[n : n + limits.PLAN_TASKS] for n in range(0, size, limits.PLAN_TASKS)]
    holder = [{"title": "Holds the folder", "files": ["src"]}]
    project = await stage.planned(f"{size:,} busy tasks", lambda _: [holder, *plans])
    await project.change("claimAcquire", taskId=project.ref(1), worker="holder")
    return project


async def empty_claim(stage: Stage) -> Result:
    project = await _busy_project(stage, stage.scale.medium)

    async def claim() -> float:
        reply = await project.write(_CLAIM, projectId=project.identifier, worker="idle")
        found = reply.payload()
        expect("An empty claim", found["claimToken"], None)
        expect("It says why", {"code": "FILES_BUSY"} in found["hints"], True)
        return reply.seconds

    return await latency.beside_floor(claim, stage)


async def write_beside_waiters(stage: Stage) -> Result:
    """Waiters cannot come and go for each block, so the write is timed alone before and after."""
    scale = stage.scale
    project = await _busy_project(stage, scale.busy_tasks)

    async def write() -> float:
        ref = project.ref(project.random.randint(2, scale.busy_tasks))
        description = text.prose(project.random, 800)
        reply = await project.write(_UPDATE, taskId=ref, description=description)
        expect("The changed task", reply.payload()["task"], {"ref": ref})
        return reply.seconds

    async def wait(worker: str) -> None:
        client = stage.new_client(stage.server.port, project.api.token)
        fields = {"projectId": project.identifier, "worker": worker}
        while True:
            given = keyed(**fields, waitSeconds=limits.WAIT_SECONDS)
            reply = await client.graphql(_CLAIM, input=given)
            expect("A waiter's claim", reply.payload()["claimToken"], None)

    (before,) = await latency.interleave(stage, write)
    async with asyncio.TaskGroup() as group:
        waiters = [group.create_task(wait(f"waiter-{n}")) for n in range(scale.waiters)]
        await asyncio.sleep(_ARRIVAL_SECONDS)
        (beside,) = await latency.interleave(stage, write)
        for waiter in waiters:
            waiter.cancel()
    await asyncio.sleep(_ARRIVAL_SECONDS)
    (after,) = await latency.interleave(stage, write)
    return Result(beside, base=median(before + after))
