"""The rules for a new edge. Every path that makes one comes through `admit`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from piyaz_gql.database.changes import Write
from piyaz_gql.database.rows import columns
from piyaz_gql.model import graphs
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.enums import EdgeType, ErrorCode, EventType
from piyaz_gql.model.errors import Path
from piyaz_gql.model.names import new_id
from piyaz_gql.model.records import Edge, Task, edge_identity, in_words

# All that has to be known of a task to change its edges.
ENDPOINT = columns("id", "project_id", "ref", "status", "has_blockers", "attempts")

_LONGEST_RING_IN_A_MESSAGE = 12


@dataclass(frozen=True)
class Proposal:
    source: Task
    target: Task
    edge_type: EdgeType
    note: str
    at: Path = ()

    @property
    def identity(self) -> tuple[str, ...]:
        return edge_identity(self.source.id, self.target.id, self.edge_type)


@dataclass
class Verdict:
    admitted: list[Proposal]
    existing: list[Edge]


async def admit(
    write: Write,
    proposals: Sequence[Proposal],
    problems: Problems,
    new_names: Mapping[str, str],
    skip_existing: bool = False,
) -> Verdict:
    """`new_names` says, by ref, what to call the tasks that this write has yet to create."""

    def name(task: Task) -> str:
        return new_names.get(task.ref, task.ref)

    sound = []
    for proposal in proposals:
        source, target, at = proposal.source, proposal.target, (*proposal.at, "target_task_id")
        if source.id == target.id:
            problems.add(ErrorCode.SELF_EDGE, f"{name(source)} cannot have an edge to itself.", at)
        elif not source.project_id == target.project_id == write.project.id:
            message = (
                f"{name(source)} and {name(target)} are not both in {write.project.identifier}."
            )
            problems.add(ErrorCode.CROSS_PROJECT_EDGE, message, at)
        else:
            sound.append(proposal)

    stored = [p for p in sound if p.source.ref not in new_names and p.target.ref not in new_names]
    existing = await edges_between(write, stored)
    there = {edge_identity(edge.source_id, edge.target_id, edge.edge_type) for edge in existing}
    admitted: dict[tuple[str, ...], Proposal] = {}
    for proposal in sound:
        twin = admitted.get(proposal.identity)
        if proposal.identity not in there and not twin:
            admitted[proposal.identity] = proposal
        elif not skip_existing or (twin and twin.note != proposal.note):
            words = (
                f"{name(proposal.source)} {in_words(proposal.edge_type)} {name(proposal.target)}"
            )
            message = f"{words} is given twice." if twin else f"{words} already."
            problems.add(ErrorCode.DUPLICATE_EDGE, message, proposal.at)

    dependencies = [p for p in admitted.values() if p.edge_type == EdgeType.DEPENDS_ON]
    for proposal, refs in await _rings(write, dependencies, new_names):
        ring = [new_names.get(ref, ref) for ref in refs]
        problems.add(ErrorCode.CYCLE, _ring_message(ring), proposal.at, ring)
    return Verdict(list(admitted.values()), existing)


async def edges_between(write: Write, proposals: Sequence[Proposal]) -> list[Edge]:
    if not proposals:
        return []
    pairs = [[p.source.id, p.target.id, p.edge_type] for p in proposals]
    (rows,) = await write.tx.run("find_edges_between", pairs=pairs)
    return [Edge(*row) for row in rows]


async def _rings(
    write: Write, proposals: Sequence[Proposal], new_refs: Mapping[str, str]
) -> list[tuple[Proposal, list[str]]]:
    """One ring for each tangle that the proposals would make, with the edge that closes it."""
    if len(proposals) == 1:
        source, target = proposals[0].source, proposals[0].target
        if source.ref in new_refs or target.ref in new_refs:
            return []
        row = await write.tx.run("find_ring", source_id=source.id, target_id=target.id)
        return [(proposals[0], [source.ref, *row[0]])] if row else []

    dependencies = [(p.source.ref, p.target.ref) for p in proposals]
    # Stored tasks can only be in a ring if one of them is given a new prerequisite.
    if any(p.source.ref not in new_refs for p in proposals):
        target_ids = list({p.target.id for p in proposals if p.target.ref not in new_refs})
        (stored,) = await write.tx.run("find_ring_candidates", target_ids=target_ids)
        dependencies += stored
    onward = graphs.adjacency(dependencies)
    tangle = graphs.tangles(onward)
    closers = {
        tangle[p.source.ref]: p for p in proposals if tangle[p.source.ref] == tangle[p.target.ref]
    }
    within = graphs.adjacency(pair for pair in dependencies if tangle[pair[0]] == tangle[pair[1]])
    return [
        (p, [p.source.ref, *graphs.shortest_path(p.target.ref, p.source.ref, within)])
        for p in closers.values()
    ]


def _ring_message(ring: list[str]) -> str:
    shown = ring if len(ring) <= _LONGEST_RING_IN_A_MESSAGE else [*ring[:6], "…", *ring[-3:]]
    return (
        f"This would close a ring of {len(ring) - 1} dependencies: {' > '.join(shown)}. "
        "Remove one of them, or use RELATES_TO."
    )


def create(write: Write, proposal: Proposal) -> Edge:
    project, source, target = write.project, proposal.source, proposal.target
    project.last_edge_number += 1
    edge = Edge(
        id=new_id(),
        project_id=project.id,
        number=project.last_edge_number,
        edge_type=proposal.edge_type,
        note=proposal.note,
        created_at=write.now,
        source_id=source.id,
        target_id=target.id,
        source_ref=source.ref,
        target_ref=target.ref,
    )
    write.create_edge(edge, source)
    record(write, EventType.EDGE_CREATED, edge, "Added an edge", after=edge.note)
    return edge


def record(write: Write, event_type: EventType, edge: Edge, what: str, **change: str) -> None:
    write.record(
        event_type,
        f"{what}: {edge.statement}",
        task_ref=edge.source_ref,
        target_task_ref=edge.target_ref,
        edge_id=edge.id,
        edge_type=edge.edge_type,
        **change,
    )
