"""Stored runs: many agents reporting beside other calls, and reads over many runs."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median
from time import monotonic
from uuid import uuid4

from benchmarks import latency, reads, text
from benchmarks.client import Client, expect, mutation
from benchmarks.project import Project
from benchmarks.results import Result
from benchmarks.stage import Stage, say
from piyaz_gql.model.runs import LOG_BYTES, RUNS_IN_A_REPORT

AGENTS = 50

_REPORT = mutation("runReport")
_EVERY_SECONDS = 2  # as the runner reports
_LOG_CHARACTERS = 2_000  # of each agent in each report
_TASKS = 50  # of a project with stored runs: half are DONE, and half in review
_SECONDS_APART = 30
_COST = 0.25
_LONG_AGO = "2020-01-01"


async def beside_reporting_agents(call: latency.Call, stage: Stage) -> Result:
    """The agents cannot come and go for each block, so it is timed alone before and after."""
    # Long enough for each side to meet several rounds of reports.
    seconds = stage.scale.blocks * _EVERY_SECONDS / 4

    async def timed(project: Project) -> list[float]:
        samples, end = [], monotonic() + seconds
        while monotonic() < end:
            samples += (await latency.interleave(stage, partial(call, project)))[0]
        return samples

    async with stage.using("medium") as (project,):
        client = stage.new_client(stage.server.port, project.api.token)
        before = await timed(project)
        agents = [str(uuid4()) for _ in range(AGENTS)]
        await _start_agents(client, project, agents)
        stop = asyncio.Event()
        async with asyncio.TaskGroup() as group:
            reporting = group.create_task(_keep_reporting(client, project, agents, stop))
            beside = await timed(project)
            stop.set()
        await _report(client, project, [{"id": it, "outcome": "SUCCEEDED"} for it in agents])
        after = await timed(project)
    return Result(
        beside, base=median(before + after), note=f"{reporting.result()} rounds of reports"
    )


async def _start_agents(client: Client, project: Project, agents: list[str]) -> None:
    """With full logs, as after an hour's work."""
    log = text.prose(project.random, _LOG_CHARACTERS) * (LOG_BYTES // _LOG_CHARACTERS)
    for number, run_id in enumerate(agents, 1):
        run = {"id": run_id, "taskId": project.ref(number), "kind": "IMPLEMENT", "log": log}
        await _report(client, project, [run | {"worker": f"agent-{number}"}])


async def _keep_reporting(
    client: Client, project: Project, agents: list[str], stop: asyncio.Event
) -> int:
    log, rounds = text.prose(project.random, _LOG_CHARACTERS), 0
    while not stop.is_set():
        rounds += 1
        news = {"log": log, "activity": f"Step {rounds}", "costUsd": rounds / 100}
        await _report(client, project, [{"id": it, **news} for it in agents])
        await asyncio.sleep(_EVERY_SECONDS)
    return rounds


async def _report(client: Client, project: Project, runs: list[dict[str, object]]) -> None:
    (await client.graphql(_REPORT, input={"projectId": project.identifier, "runs": runs})).payload()


async def against_fewer_runs(read: Callable[[Project], Awaitable[float]], stage: Stage) -> Result:
    """The two projects differ only in their runs."""
    counts = stage.scale.small, stage.scale.large
    projects = [await _project_with_runs(stage, count) for count in counts]
    few, many = await latency.interleave(stage, *(partial(read, it) for it in projects))
    return Result(many, base=median(few))


async def _project_with_runs(stage: Stage, count: int) -> Project:
    tasks = [{"title": f"Task {number}"} for number in range(_TASKS)]
    project = await stage.planned(f"{count:,} stored runs", lambda _: [tasks])
    if "runs" not in project.known:
        say(f"reporting {count:,} runs")
        for number in range(1, _TASKS + 1):
            status = "DONE" if number % 2 else "IN_REVIEW"
            await project.change("taskUpdate", taskId=project.ref(number), status=status)
        for first in range(0, count, RUNS_IN_A_REPORT):
            places = range(first, min(first + RUNS_IN_A_REPORT, count))
            await _report(project.api, project, [_ended(project, n, count) for n in places])
        await project.change(
            "runnerReport", projectId=project.identifier, name="b", state="STOPPED"
        )
        project.known["runs"] = count
    return project


def _ended(project: Project, place: int, count: int) -> dict[str, object]:
    return {
        "id": str(uuid4()),
        "taskId": project.ref(place % _TASKS + 1),
        "worker": "agent",
        "kind": "IMPLEMENT",
        "outcome": "SUCCEEDED",
        "costUsd": _COST,
        "log": "Built it.\n",
        "endedSecondsAgo": (count - place) * _SECONDS_APART,
        "changes": [{"path": "src/app.py", "added": 10, "removed": 2}],
    }


async def inbox(project: Project) -> float:
    asked = """runners { name state reason } usage { costUsd isComplete }
      attention { totalCount
        nodes { reason note task { ref title runSummary { failedReviews } } } }"""
    reply = await reads.of_project(project, asked)
    expect("What needs a person", reply.field()["attention"]["totalCount"], _TASKS // 2)
    return reply.seconds


async def digest(project: Project) -> float:
    reply = await reads.of_project(project, f'digest(since: "{_LONG_AGO}")')
    markdown = reply.field()["digest"]
    expect("Its cost", f"Cost: ${project.known['runs'] * _COST:,.2f}" in markdown, True)
    expect("Its finished tasks", markdown.count("+10 -2 lines"), _TASKS // 2)
    return reply.seconds


async def usage(project: Project) -> float:
    """Of the later half of its runs."""
    count = project.known["runs"]
    if "since" not in project.known:
        ago = timedelta(seconds=count // 2 * _SECONDS_APART)
        project.known["since"] = (datetime.now(UTC) - ago).isoformat()
    reply = await reads.of_project(
        project, f'usage(since: "{project.known["since"]}") {{ costUsd }}'
    )
    expect("Its cost", 0 < reply.field()["usage"]["costUsd"] < count * _COST, True)
    return reply.seconds
