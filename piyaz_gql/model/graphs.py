"""Linear passes over a subgraph that Cypher found. None recurses, so depth is no limit."""

from collections import Counter, deque
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def effective_hops(
    start: int, onward: Mapping[int, Sequence[int]], cancelled: Collection[int]
) -> dict[int, int]:
    """The fewest hops to each task that is not cancelled. Leaving a cancelled task is free."""
    seen = {start}
    hops: dict[int, int] = {}
    frontier, hop = [start], 0
    while frontier:
        hop += 1
        passing, frontier = frontier, []
        for task in passing:
            for neighbour in onward.get(task, ()):
                if neighbour not in seen:
                    seen.add(neighbour)
                    (passing if neighbour in cancelled else frontier).append(neighbour)
        hops.update(dict.fromkeys(frontier, hop))
    return hops


def prerequisites_first(prerequisites: Mapping[Node, Sequence[Node]]) -> list[Node]:
    """The keys in topological order. Any that are in a ring, or that one needs, are left out."""
    # From the dependents' end, which needs no list for each task: those keep the collector busy.
    needed_by = Counter(chain.from_iterable(prerequisites.values()))
    order = [task for task in prerequisites if task not in needed_by]
    for task in order:
        for prerequisite in prerequisites[task]:
            needed_by[prerequisite] = left = needed_by[prerequisite] - 1
            if not left and prerequisite in prerequisites:
                order.append(prerequisite)
    return order[::-1]


def finishing_order(onward: Mapping[Node, Sequence[Node]]) -> list[Node]:
    """As a depth-first walk leaves them: each after all that it leads to, rings aside."""
    finished: list[Node] = []
    seen: set[Node] = set()
    for root in onward:
        if root in seen:
            continue
        seen.add(root)
        stack = [(root, iter(onward[root]))]
        while stack:
            _, neighbours = stack[-1]
            for neighbour in neighbours:
                if neighbour not in seen:
                    seen.add(neighbour)
                    stack.append((neighbour, iter(onward.get(neighbour, ()))))
                    break
            else:
                finished.append(stack.pop()[0])
    return finished


def strong_components(onward: Mapping[Node, Sequence[Node]]) -> dict[Node, Node]:
    """Each node's strongly connected component, named by one of its members (Kosaraju)."""
    backward = adjacency((target, source) for source in onward for target in onward[source])
    component: dict[Node, Node] = {}
    for root in reversed(finishing_order(onward)):
        members = [root]
        for node in members:
            if node not in component:
                component[node] = root
                members += backward.get(node, ())
    return component


def shortest_path(start: Node, end: Node, onward: Mapping[Node, Sequence[Node]]) -> list[Node]:
    """There must be one."""
    came_from = {start: start}
    queue = deque([start])
    while end not in came_from:
        node = queue.popleft()
        for neighbour in onward.get(node, ()):
            if neighbour not in came_from:
                came_from[neighbour] = node
                queue.append(neighbour)
    path = [end]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def adjacency(edges: Iterable[tuple[Node, Node]]) -> dict[Node, list[Node]]:
    onward: dict[Node, list[Node]] = {}
    for source, target in edges:
        onward.setdefault(source, []).append(target)
    return onward
