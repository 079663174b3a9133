"""The rules for a new edge or parent. Every path that makes one comes through `admit`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from piyaz_gql.database.changes import Write
from piyaz_gql.database.rows import read_edge
from piyaz_gql.model import epics, limits
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.enums import EdgeType, ErrorCode, EventType
from piyaz_gql.model.names import new_id, ref_of
from piyaz_gql.model.records import Edge, Task, edge_identity, in_words
from piyaz_gql.operations.edges.links import Adoption, Proposal, Surroundings
from piyaz_gql.operations.edges.rings import rings
from piyaz_gql.operations.tasks import families

_LONGEST_RING_IN_A_MESSAGE = 12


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
    adoptions: Sequence[Adoption] = (),
    known: Surroundings | None = None,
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
    existing = known.existing if known else await edges_between(write, stored)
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
    adoptions = _sound_adoptions(write, adoptions, problems, name)
    closed = await rings(write, dependencies, adoptions, new_names, known)
    for place, numbers in closed:
        refs = (ref_of(write.project.identifier, number) for number in numbers)
        ring = [new_names.get(ref, ref) for ref in refs]
        problems.add(ErrorCode.CYCLE, _ring_message(ring), place, ring)
    if not closed:
        await _check_levels(write, adoptions, problems)
    return Verdict(list(admitted.values()), existing)


async def edges_between(write: Write, proposals: Sequence[Proposal]) -> list[Edge]:
    if not proposals:
        return []
    pairs = [[p.source.id, p.target.id, p.edge_type] for p in proposals]
    (rows,) = await write.tx.run("find_edges_between", pairs=pairs)
    return [read_edge(row) for row in rows]


def _sound_adoptions(
    write: Write, adoptions: Sequence[Adoption], problems: Problems, name: Callable[[Task], str]
) -> list[Adoption]:
    sound = []
    for adoption in adoptions:
        if adoption.parent.project_id == write.project.id:
            sound.append(adoption)
        else:
            message = f"{name(adoption.parent)} is not in {write.project.identifier}."
            problems.add(ErrorCode.CROSS_PROJECT_EDGE, message, adoption.at)
    return sound


async def _check_levels(write: Write, adoptions: Sequence[Adoption], problems: Problems) -> None:
    """They hold no ring. Levels are counted as they will stand after all of them."""
    by_child = {adoption.child.number: adoption for adoption in adoptions}
    parents = await families.stored_parents(
        write.tx, above=[a.parent for a in adoptions], below=[a.child for a in adoptions]
    )
    parents |= {number: adoption.parent.number for number, adoption in by_child.items()}
    too_deep = set()
    for number in parents:
        if epics.is_too_deep(number, parents):
            line = chain([number], epics.ancestors(number, parents))
            too_deep.add(next(child for child in line if child in by_child))
    message = f"Parents and children may be {limits.LEVELS} levels deep; this is deeper."
    for number in sorted(too_deep):
        problems.add(ErrorCode.LIMIT_EXCEEDED, message, by_child[number].at)


def _ring_message(ring: list[str]) -> str:
    if len(set(ring)) == 1:
        return f"{ring[0]} cannot be its own parent."
    shown = ring if len(ring) <= _LONGEST_RING_IN_A_MESSAGE else [*ring[:6], "…", *ring[-3:]]
    return (
        f"This would close a ring of {len(ring) - 1} dependencies: {' > '.join(shown)}. "
        "Remove one of them, or use RELATES_TO. A parent waits for its children, and they for "
        "whatever it depends on."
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
    follow_edge(write, edge, source)
    record(write, EventType.EDGE_CREATED, edge, "Added an edge", after=edge.note)
    return edge


def remove(write: Write, edge: Edge, source: Task) -> None:
    write.delete_edge(edge, source)
    follow_edge(write, edge, source)
    record(write, EventType.EDGE_REMOVED, edge, "Removed an edge", before=edge.note)


def remove_with_task(write: Write, edge: Edge, source: Task | None) -> None:
    """For an edge that goes with a deleted task. The source is None if it is that task."""
    write.count_edge(edge, source, -1)
    if source:
        follow_edge(write, edge, source)
    record(write, EventType.EDGE_REMOVED, edge, "Removed an edge", before=edge.note)


def adopt(write: Write, child: Task, old_parent: Task | None, new_parent: Task | None) -> None:
    write.move_task(child, old_parent, new_parent)
    if new_parent:
        give_attempts_back(write, new_parent)


def follow_edge(write: Write, edge: Edge, source: Task) -> None:
    if edge.edge_type == EdgeType.DEPENDS_ON:  # prerequisites are part of its spec
        give_attempts_back(write, source)


def give_attempts_back(write: Write, task: Task) -> None:
    if task.attempts:
        write.edit_task(task)
        task.attempts = 0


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
