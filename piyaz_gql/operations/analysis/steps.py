"""One hop through the graph, for many tasks at once."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.torn import read_whole, whole
from piyaz_gql.model.enums import TaskStatus

Side = Literal["upstream", "downstream"]


class Reached(NamedTuple):
    id: str
    number: int
    status: TaskStatus


async def step(runner: Runner, side: Side, ids: Iterable[str]) -> dict[str, list[Reached]]:
    """For each task, by number: what is one hop away, and the cancelled tasks on the way."""

    def decode(rows: list[Any]) -> dict[str, list[Reached]]:
        return {key: [Reached(*whole(other)) for other in others] for key, others in rows}

    found: dict[str, list[Reached]] = {task_id: [] for task_id in ids}
    return found and found | await read_whole(runner, f"step_{side}", decode, ids=list(found))


def onward(reached: Iterable[Reached]) -> list[Reached]:
    return [other for other in reached if other.status != TaskStatus.CANCELLED]


async def blockers(runner: Runner, ids: Iterable[str]) -> dict[str, list[int]]:
    """For each task, their numbers."""
    found: dict[str, list[int]] = {task_id: [] for task_id in ids}
    return found and found | dict((await runner.run("list_blockers", ids=list(found)))[0])
