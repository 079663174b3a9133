"""Finds the rings that new dependencies and parents would close, before they are written."""

from collections.abc import Container, Sequence
from itertools import groupby

from piyaz_gql.database.changes import Write
from piyaz_gql.model import epics, graphs
from piyaz_gql.model.epics import Arc
from piyaz_gql.model.errors import Path
from piyaz_gql.operations.edges.links import Adoption, Proposal, Surroundings


async def rings(
    write: Write,
    dependencies: Sequence[Proposal],
    adoptions: Sequence[Adoption],
    new_refs: Container[str],
    known: Surroundings | None,
) -> list[tuple[Path, list[int]]]:
    """One ring for each component, by task number, with the input's place of what closes it."""
    if len(dependencies) == 1 and not adoptions:
        source, target = dependencies[0].source, dependencies[0].target
        if source.ref in new_refs or target.ref in new_refs:
            return []
        ends = {"source_id": source.id, "target_id": target.id}
        way_back = known.way_back if known else (await write.tx.run("find_ring", **ends))[0]
        return [(dependencies[0].at, _tasks_of([source.number, *way_back]))] if way_back else []

    proposed: dict[Arc, Path] = {}
    for adoption in adoptions:
        arcs = epics.family_arcs(adoption.child.number, adoption.parent.number)
        proposed |= dict.fromkeys(arcs, adoption.at)
    for edge in dependencies:
        arcs = epics.dependency_arcs(edge.source.number, edge.target.number)
        proposed |= dict.fromkeys(arcs, edge.at)
    every = [*proposed, *await _stored_arcs(write, dependencies, adoptions, new_refs)]
    component = graphs.strong_components(graphs.adjacency(every))
    closers = {component[a]: (a, b) for a, b in proposed if component[a] == component[b]}
    within = graphs.adjacency((a, b) for a, b in every if component[a] == component[b])
    found = {
        proposed[a, b]: _tasks_of([a, *graphs.shortest_path(b, a, within)])
        for a, b in closers.values()
    }
    return list(found.items())


async def _stored_arcs(
    write: Write,
    dependencies: Sequence[Proposal],
    adoptions: Sequence[Adoption],
    new_refs: Container[str],
) -> list[Arc]:
    moved = [adoption.child for adoption in adoptions if adoption.child.ref not in new_refs]
    parents = {a.parent.id for a in adoptions if a.parent.ref not in new_refs}
    # Stored tasks can only be in a ring if one of them comes to wait for more than a bare child.
    is_rewired = any(edge.source.ref not in new_refs for edge in dependencies)
    if not (moved or is_rewired or (parents and dependencies)):
        return []
    targets = {task.id for task in (*moved, *(edge.target for edge in dependencies))}
    (stored,) = await write.tx.run(
        "find_ring_candidates", target_ids=list(targets), parent_ids=list(parents)
    )
    leaving = {
        arc
        for task in moved
        if task.parent_number
        for arc in epics.family_arcs(task.number, task.parent_number)
    }
    return [(a, b) for a, b in stored if (a, b) not in leaving]


def _tasks_of(ring: list[int]) -> list[int]:
    """A start goes by its parent's name."""
    numbers = [number for number, _ in groupby(map(abs, ring))]
    return numbers if len(numbers) > 1 else numbers * 2
