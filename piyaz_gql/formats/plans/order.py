"""The edges that a plan's order implies. Tasks go by their positions, from 1."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.rings import Pair, ring_closers
from piyaz_gql.model import epics
from piyaz_gql.model.enums import FINISHED, TaskStatus
from piyaz_gql.model.graphs import adjacency

# Between two groups, every task waits for every task only up to this many edges for each.
_EDGES_FOR_A_TASK = 4
_MOST_PASSED_ON = 2 * _EDGES_FOR_A_TASK


class Order:
    """Nothing waits for a DRAFT, or for a parent that one keeps open: work would stop there."""

    def __init__(
        self,
        ids: Sequence[str],
        statuses: Sequence[TaskStatus],
        parents: Mapping[int, int],
        findings: Findings,
    ) -> None:
        self._ids = ids
        self._statuses = dict(enumerate(statuses, 1))
        self._parents = parents
        self._findings = findings
        self._children = adjacency((parent, child) for child, parent in parents.items())
        self._pairs: dict[Pair, None] = {}
        self._held = {task for task, status in self._statuses.items() if status == TaskStatus.DRAFT}
        self._kept_open: set[int] = set()
        for task in sorted(self._statuses, reverse=True):  # children come after their parents
            stays_open, parent = task in self._held or task in self._kept_open, parents.get(task)
            if stays_open and parent and self._statuses[parent] not in FINISHED:
                self._kept_open.add(parent)
        for task in self._statuses:
            if parents.get(task) in self._held and self._statuses[task] not in FINISHED:
                self._held.add(task)

    def follow(self, groups: Iterable[Sequence[int]]) -> None:
        """Each group waits for the one before. A ticked task ends no wait for open ones."""
        previous: list[int] = []
        still_open: list[int] = []
        for group in groups:
            self._wait(group, previous, still_open)
            if ends := [end for task in group for end in self._ends(task)]:
                previous = ends
                still_open = [end for end in ends if self._is_open(end)] or still_open

    def _wait(self, group: Sequence[int], previous: list[int], still_open: list[int]) -> None:
        nearest = [*previous[-_MOST_PASSED_ON:], *still_open[-_MOST_PASSED_ON:]]
        self._add([task for task in group if task in self._held], nearest)
        ticked = [task for task in group if self._statuses[task] in FINISHED]
        self._add(ticked, previous[-1:] if _is_too_many(ticked, previous) else previous)
        if not (waiting := [task for task in group if self._is_open(task)]):
            return
        targets = list(dict.fromkeys([*previous, *still_open]))
        if _is_too_many(waiting, targets):
            targets = still_open or previous[-1:]
        if _is_too_many(waiting, targets):
            first, *waiting = waiting
            reason = "The first of a large parallel group runs before the rest, to spare edges"
            self._findings.changed(reason, self._ids[first - 1])
            self._add([first], targets)
            targets = [first]
        self._add(waiting, targets)

    def _add(self, sources: Iterable[int], targets: Collection[int]) -> None:
        self._pairs |= {(source, target): None for source in sources for target in targets}

    def _is_open(self, task: int) -> bool:
        return self._statuses[task] not in FINISHED and task not in self._held

    def _ends(self, task: int) -> Iterator[int]:
        """What stands for it when it is waited for."""
        stack = [task]
        while stack:
            if (task := stack.pop()) in self._held:
                continue
            if task in self._kept_open:
                stack += reversed(self._children[task])
            else:
                yield task

    def edges(self, stated: Collection[Pair]) -> list[Pair]:
        """Stated dependencies win. Around an edge that gives way, the rest of the order holds."""
        implied = [pair for pair in self._pairs if pair not in stated]
        kept = self._without_rings(stated, implied)
        if not (lost := sorted(set(implied).difference(kept))):
            return kept
        before, after = adjacency(implied), adjacency(pair[::-1] for pair in implied)
        around: dict[Pair, None] = {}
        for source, target in lost:
            reason = "An edge that only the order implies, and that would close a ring"
            self._findings.skipped(reason, f"{self._ids[source - 1]} -> {self._ids[target - 1]}")
            around |= {(source, task): None for task in before.get(target, [])[-_MOST_PASSED_ON:]}
            around |= {(task, target): None for task in after.get(source, [])[:_MOST_PASSED_ON]}
        offered = [pair for pair in around if pair not in stated and pair not in self._pairs]
        return kept + self._without_rings([*stated, *kept], offered)

    def _without_rings(self, fixed: Collection[Pair], offered: list[Pair]) -> list[Pair]:
        def arc(source: int, target: int) -> Pair:
            return epics.start_of(source) if source in self._children else source, target

        fixed_arcs = list(epics.arcs(fixed, self._parents))
        closers = ring_closers(fixed_arcs, [arc(*pair) for pair in offered])
        return [pair for pair in offered if arc(*pair) not in closers]


def _is_too_many(sources: Collection[int], targets: Collection[int]) -> bool:
    return len(sources) * len(targets) > _EDGES_FOR_A_TASK * (len(sources) + len(targets))
