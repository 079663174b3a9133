"""Finds the edges that must give way for dependencies to hold no ring. Nothing here recurses."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from piyaz_gql.formats.fitting import check_count
from piyaz_gql.model.graphs import adjacency, finishing_order, strong_components

Pair = tuple[int, int]  # a dependent and its prerequisite
Neighbours = dict[int, list[int]]

# Stops one huge component from holding the server. A ring of 100,000 tasks takes 1% of it.
_SEARCH_STEPS = 10_000_000


def ring_closers(kept: Collection[Pair], offered: Collection[Pair]) -> set[Pair]:
    """The offered edges to leave out: each would close a ring with the edges that stay.

    `kept` holds no ring. Only edges inside a component are searched, so a sound file is one walk.
    """
    if not offered:
        return set()
    prerequisites = adjacency(chain(kept, offered))
    finish = {task: place for place, task in enumerate(finishing_order(prerequisites))}
    if all(finish[source] > finish[target] for source, target in chain(kept, offered)):
        return set()
    component = strong_components(prerequisites)

    def tangled(pairs: Iterable[Pair]) -> list[Pair]:
        return [pair for pair in pairs if component[pair[0]] == component[pair[1]]]

    def turn(pair: Pair) -> tuple[bool, int]:
        # Bottom up, a source has no dependents yet and its search ends at once. Edges that
        # point back up come last, and are the ones to give way.
        return finish[pair[0]] < finish[pair[1]], finish[pair[0]]

    graph = _RingFreeGraph(tangled(kept))
    return {pair for pair in sorted(tangled(offered), key=turn) if not graph.admit(*pair)}


class _RingFreeGraph:
    def __init__(self, pairs: list[Pair]) -> None:
        self._prerequisites = adjacency(pairs)
        self._dependents = adjacency((target, source) for source, target in pairs)
        self._steps = 0

    def admit(self, source: int, target: int) -> bool:
        if self._leads(target, source):
            return False
        self._prerequisites.setdefault(source, []).append(target)
        self._dependents.setdefault(target, []).append(source)
        return True

    def _leads(self, start: int, end: int) -> bool:
        """Searches from both ends in step, so that it costs what the smaller side does."""
        below, above = {start}, {end}
        down, up = walk(self._prerequisites, start, below), walk(self._dependents, end, above)
        for lower, upper in zip(down, up, strict=False):
            if lower in above or upper in below:
                return True
            self._steps += 2
            check_count(self._steps, _SEARCH_STEPS, "steps to untangle its rings of dependencies")
        return False


def walk(neighbours: Neighbours, start: int, seen: set[int]) -> Iterator[int]:
    """The far end of every edge reached from `start`, breadth first. New ones join `seen`."""
    queue = [start]
    for task in queue:
        for neighbour in neighbours.get(task, ()):
            if neighbour not in seen:
                seen.add(neighbour)
                queue.append(neighbour)
            yield neighbour
