"""Effective prerequisites and dependents. Each function answers for many tasks of one project."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from piyaz_gql.database import deadline
from piyaz_gql.database.connection import Runner
from piyaz_gql.database.torn import read_whole, whole
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check_range
from piyaz_gql.model.enums import TaskState
from piyaz_gql.model.graphs import effective_hops
from piyaz_gql.model.names import ref_of
from piyaz_gql.model.pages import Page, Window, major_of, sort_key
from piyaz_gql.model.records import Project, Task
from piyaz_gql.operations.analysis import steps
from piyaz_gql.operations.analysis.steps import Side, onward, step
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import relatives
from piyaz_gql.operations.tasks.task_lists import Fields, queue, tasks_behind

_STEPWISE_HOPS = 3  # up to here, a round trip for each hop beats fetching the whole closure
_MOST_NODES = 2 * limits.PROJECT_TASKS  # each task may have a start
_NEAR_PART = 400  # tasks, which nearly always hold every hop of a first page


class Reach(NamedTuple):
    hops: int
    task: Task


async def blockers(
    call: Call, tasks: Sequence[Task], window: Window, fields: Fields
) -> list[Page[Task]]:
    numbers = await steps.blockers(call.database, (task.id for task in tasks))
    keys = [window.page_of_keys("blockers", numbers[task.id]) for task in tasks]
    pages = await tasks_behind(call, tasks[0].project_id, keys, fields)
    return [page.holding([task for _, task in page.nodes]) for page in pages]


async def built_on_by(
    call: Call, tasks: Sequence[Task], window: Window, fields: Fields
) -> list[Page[Task]]:
    keys = [
        window.page_of_keys("built", [other.number for other in dependents if other.is_built])
        for dependents in await relatives.dependents_of(call.database, [task.id for task in tasks])
    ]
    pages = await tasks_behind(call, tasks[0].project_id, keys, fields)
    return [page.holding([task for _, task in page.nodes]) for page in pages]


async def blocked_with_blockers(
    call: Call, project: Project, window: Window, fields: Fields
) -> Page[tuple[Task, list[str]]]:
    """The project's blocked tasks, each with the refs of its blockers."""
    page = await queue(call, project, TaskState.BLOCKED, window, ("id", *fields))
    numbers = await steps.blockers(call.database, (task.id for task in page.nodes))
    return page.holding(
        [
            (task, [ref_of(project.identifier, number) for number in numbers[task.id]])
            for task in page.nodes
        ]
    )


async def reach(
    call: Call,
    tasks: Sequence[Task],
    side: Side,
    max_hops: int | None,
    window: Window,
    fields: Fields,
) -> list[Page[Reach]]:
    max_hops = limits.PROJECT_TASKS if max_hops is None else max_hops
    check_range("max_hops", max_hops, 1, 2**31 - 1)
    keys = None
    if len(tasks) == 1 and max_hops >= limits.PROJECT_TASKS and window.after is None:
        keys = await _first_page(call.database, side, tasks[0], window)
    keys = keys or await _any_pages(call.database, side, tasks, max_hops, window)
    pages = await tasks_behind(call, tasks[0].project_id, keys, fields)
    return [page.holding([Reach(major_of(key), t) for key, t in page.nodes]) for page in pages]


async def _any_pages(
    runner: Runner, side: Side, tasks: Sequence[Task], max_hops: int, window: Window
) -> list[Page[int]]:
    if max_hops <= _STEPWISE_HOPS:
        graph, cancelled = await _nearby(runner, side, tasks, max_hops), set[int]()
    else:
        graph, cancelled, _ = await _closure(runner, side, tasks, _MOST_NODES)
    pages = []
    for task in tasks:
        hops = effective_hops(task.number, graph, cancelled)
        pages.append(window.page_of_keys(side, _keys_within(hops, max_hops)))
        deadline.seconds_left()
        await asyncio.sleep(0)  # a page of large closures must not hold up other requests
    return pages


async def _first_page(
    runner: Runner, side: Side, task: Task, window: Window
) -> list[Page[int]] | None:
    """Counts the whole closure, but fetches only its near part. None if that proves too little."""
    graph, cancelled, total = await _closure(runner, side, [task], _NEAR_PART + 2 * window.first)
    hops = effective_hops(task.number, graph, cancelled)
    # A task that was not fetched may be cancelled, and lead to others at its own distance.
    unsure = [hop for number, hop in hops.items() if number not in graph]
    page = window.page_of_keys(side, _keys_within(hops, min(unsure, default=len(graph) + 1) - 1))
    if unsure:
        page.total_count = total - (task.number not in cancelled)
    return [page] if page.has_next_page or (task.number in graph and not unsure) else None


def _keys_within(hops: Mapping[int, int], max_hops: int) -> list[int]:
    return sorted([sort_key(hop, number) for number, hop in hops.items() if hop <= max_hops])


async def _closure(
    runner: Runner, side: Side, tasks: Sequence[Task], limit: int
) -> tuple[dict[int, list[int]], set[int], int]:
    """Where its first `limit` tasks lead, which of those are transparent, and its whole count."""

    def decode(total: int, rows: list[Any]) -> tuple[dict[int, list[int]], set[int], int]:
        passed = {number for number, is_transparent, _ in rows if is_transparent}
        return whole({number: whole(others) for number, _, others in rows}), passed, total

    ids = [task.id for task in tasks]
    return await read_whole(runner, f"walk_{side}", decode, ids=ids, limit=limit)


async def _nearby(
    runner: Runner, side: Side, tasks: Sequence[Task], hops: int
) -> dict[int, list[int]]:
    graph: dict[int, list[int]] = {}
    frontier = {task.id: task.number for task in tasks}
    for _ in range(hops):
        found = {key: onward(some) for key, some in (await step(runner, side, frontier)).items()}
        graph |= {frontier[key]: [other.number for other in some] for key, some in found.items()}
        frontier = {
            o.id: o.number for some in found.values() for o in some if o.number not in graph
        }
    return graph
