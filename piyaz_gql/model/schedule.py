"""The critical path and the execution order of a project's unfinished work."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from piyaz_gql.model.enums import PathMeasure, Priority
from piyaz_gql.model.graphs import adjacency, prerequisites_first
from piyaz_gql.model.pages import sort_key
from piyaz_gql.model.records import PRIORITY_ORDER

_PRIORITY_WEIGHTS = dict(zip(Priority, (8, 4, 2, 1), strict=True))
_ESTIMATE_UNITS = 10**9  # whole units, so that 0.1 + 0.2 ties with 0.3


class OpenTask(NamedTuple):
    transparent: bool
    priority: Priority
    estimate: float | None
    prerequisites: list[int]  # but for its children
    parent: int | None = None


class CriticalPath(NamedTuple):
    length: float
    numbers: list[int]


class Schedule:
    """Over the tasks that are not done, by number. Cancelled ones pass on what they wait for,
    and so do the starts of `epics`."""

    def __init__(self, tasks: Mapping[int, OpenTask]) -> None:
        self.tasks = tasks
        self._paths: dict[PathMeasure, CriticalPath] = {}

    @cached_property
    def _prerequisites(self) -> dict[int, list[int]]:
        found = {number: task.prerequisites for number, task in self.tasks.items()}
        families = adjacency((task.parent, n) for n, task in self.tasks.items() if task.parent)
        return found | {n: found[n] + children for n, children in families.items() if n in found}

    @cached_property
    def _order(self) -> list[int]:
        return prerequisites_first(self._prerequisites)

    @cached_property
    def steps(self) -> list[int]:
        """Sorted keys of wave, priority and number; `wave_of` reads one."""
        waves: dict[int, int] = {}
        steps = []
        for number in self._order:
            transparent, priority, _, _, _ = self.tasks[number]
            wave = max([waves.get(other, 0) for other in self._prerequisites[number]], default=0)
            if not transparent:
                wave += 1
                steps.append(sort_key(wave * len(Priority) + PRIORITY_ORDER[priority], number))
            waves[number] = wave
        return sorted(steps)

    def critical_path(self, by: PathMeasure) -> CriticalPath:
        if by not in self._paths:
            self._paths[by] = self._heaviest_chain(by)
        return self._paths[by]

    def _heaviest_chain(self, by: PathMeasure) -> CriticalPath:
        # A chain is (weight, -last number), so that max() sends ties to the lowest number.
        nothing = (0, 0)
        chains: dict[int, tuple[int, int]] = {}
        before: dict[int, int] = {}
        for number in self._order:
            task, prerequisites = self.tasks[number], self._prerequisites[number]
            best = max([chains.get(other, nothing) for other in prerequisites] or [nothing])
            if not task.transparent:
                before[number] = -best[1]
                best = (best[0] + _weight(task, by), -number)
            chains[number] = best
        weight, last = max(chains.values(), default=nothing)
        numbers = [-last]
        while numbers[-1]:
            numbers.append(before[numbers[-1]])
        length = weight / _ESTIMATE_UNITS if by == PathMeasure.ESTIMATE else weight
        return CriticalPath(length, numbers[-2::-1])


def wave_of(step: int) -> int:
    return step // sort_key(len(Priority), 0)


def _weight(task: OpenTask, by: PathMeasure) -> int:
    if by == PathMeasure.TASKS:
        return 1
    if by == PathMeasure.PRIORITY:
        return _PRIORITY_WEIGHTS[task.priority]
    return max(1, round((task.estimate or 1) * _ESTIMATE_UNITS))
