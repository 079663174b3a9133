"""What parents add to the graph of dependencies. Tasks go by their numbers here.

Each parent has a start: a node that a walk passes through, as it does a cancelled task. Children
wait for it, and it waits for whatever the parent does, but for the children. So every walk and
ring check works on epics as it does on edges, with arcs that are linear in the tasks.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from piyaz_gql.model import limits
from piyaz_gql.model.enums import PARKING, TaskStatus
from piyaz_gql.model.graphs import adjacency, prerequisites_first

Arc = tuple[int, int]  # the first waits for the second


def start_of(parent: int) -> int:
    return -parent


def dependency_arcs(source: int, target: int) -> list[Arc]:
    return [(source, target), (start_of(source), target)]


def family_arcs(child: int, parent: int) -> list[Arc]:
    return [(parent, child), *dependency_arcs(child, start_of(parent))]


def arcs(dependencies: Iterable[Arc], parents: Mapping[int, int]) -> Iterator[Arc]:
    """Those of a whole project. `parents` is by child."""
    starts = set(map(start_of, parents.values()))
    for source, target in dependencies:
        yield from (
            arc for arc in dependency_arcs(source, target) if arc[0] > 0 or arc[0] in starts
        )
    for child, parent in parents.items():
        yield from (arc for arc in family_arcs(child, parent) if arc[0] > 0 or arc[0] in starts)


def ancestors(task: int, parents: Mapping[int, int]) -> Iterator[int]:
    """Nearest first. The parents must hold no ring."""
    while task in parents:
        task = parents[task]
        yield task


def is_too_deep(task: int, parents: Mapping[int, int]) -> bool:
    return len(list(islice(ancestors(task, parents), limits.LEVELS))) == limits.LEVELS


def with_blockers(
    statuses: Mapping[int, TaskStatus],
    dependencies: Collection[Arc],
    parents: Mapping[int, int],
    deferred: Collection[int] = (),
) -> set[int]:
    """The tasks of a whole project that have blockers. It must hold no ring."""
    prerequisites = adjacency(arcs(dependencies, parents))
    found: set[int] = set()
    for task in prerequisites_first(prerequisites):
        for prerequisite in prerequisites[task]:
            status = statuses.get(prerequisite, TaskStatus.CANCELLED)
            passed = status == TaskStatus.CANCELLED and prerequisite not in found
            if status != TaskStatus.DONE and not passed:
                found.add(task)
    parking = {task for task, status in statuses.items() if status in PARKING}.union(deferred)
    parked = (task for task in parents if not parking.isdisjoint(ancestors(task, parents)))
    return {task for task in found if task > 0}.union(parked)
