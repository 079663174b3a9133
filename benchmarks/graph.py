"""A generated graph, which works out the right answers with none of the server's code."""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field


@dataclass(slots=True)
class Task:
    title: str
    description: str
    status: str
    priority: int  # 0 is the most urgent
    record: str | None
    prerequisites: list[int]  # always lower numbers, so numbers are a topological order
    dependents: list[int] = field(default_factory=list)


class Graph:
    def __init__(self, tasks: Iterable[Task]) -> None:
        self.tasks = dict(enumerate(tasks, start=1))
        for number, task in self.tasks.items():
            for other in task.prerequisites:
                self.tasks[other].dependents.append(number)
        self.statuses = Counter(task.status for task in self.tasks.values())
        self.planned_at_first = self._planned()
        self._ready = set(filter(self._is_ready, self.planned_at_first))
        self.queue = sorted(self._ready, key=self._rank)

    @property
    def edge_count(self) -> int:
        return sum(len(task.prerequisites) for task in self.tasks.values())

    def set_status(self, number: int, status: str) -> list[int]:
        """Returns the other tasks that this made ready."""
        self.statuses[self.tasks[number].status] -= 1
        self.statuses[status] += 1
        self.tasks[number].status = status
        self._requeue([number])
        return self._requeue(self.dependents(number))

    def add_edge(self, source: int, target: int) -> None:
        self.tasks[source].prerequisites.append(target)
        self.tasks[target].dependents.append(source)
        self._requeue([source, *self.dependents(source)])

    def remove_edge(self, source: int, target: int) -> None:
        self.tasks[source].prerequisites.remove(target)
        self.tasks[target].dependents.remove(source)
        self._requeue([source, *self.dependents(source)])

    def prerequisites(self, number: int) -> set[int]:
        return self._past_cancelled(number, lambda task: task.prerequisites)

    def dependents(self, number: int) -> set[int]:
        return self._past_cancelled(number, lambda task: task.dependents)

    def blockers(self, number: int) -> list[int]:
        return [n for n in self.prerequisites(number) if self.tasks[n].status != "DONE"]

    def downstream(self, number: int) -> list[tuple[int, int]]:
        """Hops and number, in that order."""
        hops: dict[int, int] = {}
        frontier, distance = {number}, 0
        while frontier:
            distance += 1
            frontier = {n for near in frontier for n in self.dependents(near) if n not in hops}
            hops.update(dict.fromkeys(frontier, distance))
        return sorted((distance, n) for n, distance in hops.items())

    def waves(self) -> dict[int, int]:
        waves: dict[int, int] = {}
        for number in self._planned():
            waves[number] = 1 + max((waves[n] for n in self.blockers(number)), default=0)
        return waves

    def execution_order(self) -> list[tuple[int, int]]:
        steps = [(wave, number) for number, wave in self.waves().items()]
        return sorted(steps, key=lambda step: (step[0], self._rank(step[1])))

    def critical_path(self) -> list[int]:
        waves = self.waves()
        path: list[int] = []
        candidates = list(waves)
        while candidates:
            path.append(max(candidates, key=lambda n: (waves[n], -n)))
            candidates = self.blockers(path[-1])
        return path[::-1]

    def _planned(self) -> list[int]:
        return [number for number, task in self.tasks.items() if task.status == "PLANNED"]

    def _rank(self, number: int) -> tuple[int, int]:
        return self.tasks[number].priority, number

    def _is_ready(self, number: int) -> bool:
        return self.tasks[number].status == "PLANNED" and not self.blockers(number)

    def _requeue(self, numbers: Iterable[int]) -> list[int]:
        joined = []
        for number in numbers:
            is_ready = self._is_ready(number)
            if is_ready and number not in self._ready:
                self._ready.add(number)
                insort(self.queue, number, key=self._rank)
                joined.append(number)
            elif not is_ready and number in self._ready:
                self._ready.remove(number)
                self.queue.remove(number)
        return sorted(joined, key=self._rank)

    def _past_cancelled(self, number: int, step: Callable[[Task], list[int]]) -> set[int]:
        seen: set[int] = set()
        waiting = list(step(self.tasks[number]))
        while waiting:
            if (other := waiting.pop()) not in seen:
                seen.add(other)
                if self.tasks[other].status == "CANCELLED":
                    waiting += step(self.tasks[other])
        return {other for other in seen if self.tasks[other].status != "CANCELLED"}
