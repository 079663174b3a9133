"""Reading, creating, changing and removing edges."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import read_edge
from piyaz_gql.database.torn import read_whole
from piyaz_gql.database.writer import Anchor, Opening
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.enums import EdgeDirection, EdgeType, ErrorCode, EventType
from piyaz_gql.model.errors import not_found, refusal
from piyaz_gql.model.inputs import EdgeCreate, EdgeRemove, EdgeUpdate
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Edge, Project, Task, in_words
from piyaz_gql.model.results import DuplicateEdge, EdgeResult
from piyaz_gql.operations.edges import edge_rules
from piyaz_gql.operations.edges.links import ENDPOINT, Proposal, Surroundings
from piyaz_gql.operations.services import Call


async def find_edge(call: Call, key: str) -> Edge | None:
    edge = await read_whole(
        call.database, "find_edge", lambda row=None: row and read_edge(row), id=lookup_key(key)
    )
    return edge if edge and call.caller.sees(edge.project_id) else None


async def edges_of_project(
    call: Call, project: Project, edge_type: EdgeType | None, window: Window
) -> Page[Edge]:
    types = [edge_type] if edge_type else list(EdgeType)
    total = sum(getattr(project, kind.lower()) for kind in types)
    return await read_whole(
        call.database,
        "list_project_edges",
        lambda rows: _page(window, rows, total),
        project_id=project.id,
        after=window.start("edges"),
        limit=window.fetch,
        **{kind.lower(): window.fetch if kind in types else 0 for kind in EdgeType},
    )


async def edges_of_tasks(
    runner: Runner,
    tasks: Sequence[Task],
    edge_type: EdgeType | None,
    direction: EdgeDirection | None,
    window: Window,
) -> list[Page[Edge]]:
    pages = await read_whole(
        runner,
        "list_task_edges",
        lambda rows: {task_id: _page(window, edges, total) for task_id, total, edges in rows},
        ids=list({task.id for task in tasks}),
        types=[edge_type] if edge_type else list(EdgeType),
        outgoing=[direction == EdgeDirection.OUTGOING] if direction else [True, False],
        after=window.start("edges"),
        limit=window.fetch,
    )
    return [pages.get(task.id) or _page(window, [], 0) for task in tasks]


def _page(window: Window, rows: list[Any], total: int) -> Page[Edge]:
    edges = [read_edge(row) for row in rows]
    return window.page("edges", edges, lambda edge: edge.number, total)


async def create_edge(call: Call, request: EdgeCreate) -> EdgeResult:
    source_key, target_key = request["source_task_id"], request["target_task_id"]

    async def operation(write: Write) -> EdgeResult:
        source = write.task(source_key, ["source_task_id"])
        target = write.task(target_key, ["target_task_id"])
        proposal = Proposal(source, target, request["edge_type"], request["note"])
        rows, way_back = write.opened_with
        known = Surroundings(list(map(read_edge, rows)), way_back)
        await _admit(write, [proposal], EdgeCreate, request, known)
        return EdgeResult(edge=edge_rules.create(write, proposal))

    anchor = Anchor("task", source_key, "source_task_id")
    ends = {"source_key": lookup_key(source_key), "target_key": lookup_key(target_key)}
    return await call.writer.write(
        call.caller,
        "edgeCreate",
        EdgeResult,
        request,
        anchor,
        operation,
        (source_key, target_key),
        ENDPOINT,
        opening=Opening("lock_for_edge", ends | {"edge_type": request["edge_type"]}),
    )


async def _admit(
    write: Write,
    proposals: list[Proposal],
    shape: type,
    request: Mapping[str, Any],
    known: Surroundings | None = None,
) -> None:
    problems = Problems()
    verdict = await edge_rules.admit(write, proposals, problems, {}, known=known)
    problems.check(shape, request)
    if verdict.existing:
        raise DuplicateEdge(verdict.existing[0], *problems.found)
    problems.refuse_if_any()


async def update_edge(call: Call, request: EdgeUpdate) -> EdgeResult:
    async def operation(write: Write) -> EdgeResult:
        old = await _by_id(write, request["edge_id"])
        source, target = await write.load([old.source_id, old.target_id], ENDPOINT)
        edge_type, note = request.get("edge_type") or old.edge_type, request.get("note")
        edge = replace(old, edge_type=edge_type, note=old.note if note is None else note)
        retyped = edge.edge_type != old.edge_type
        await _admit(
            write, [Proposal(source, target, edge_type, edge.note)] * retyped, EdgeUpdate, request
        )
        if retyped:  # a relationship's type is fixed, so the edge is made again under its id
            write.delete_edge(old, source)
            write.create_edge(edge, source)
            edge_rules.give_attempts_back(write, source)
            _record_change(write, edge, "type", "edgeType", old.edge_type, edge_type)
        if edge.note != old.note:
            await change_note(write, replace(edge, note=old.note), edge.note)
        return EdgeResult(edge=edge)

    anchor = Anchor("edge", request["edge_id"], "edge_id")
    return await call.writer.write(
        call.caller, "edgeUpdate", EdgeResult, request, anchor, operation
    )


async def change_note(write: Write, edge: Edge, note: str) -> None:
    await write.tx.run("update_edge_note", id=edge.id, source_id=edge.source_id, note=note)
    _record_change(write, edge, "note", "note", edge.note, note)


def _record_change(write: Write, edge: Edge, what: str, field: str, old: str, new: str) -> None:
    summary = f"Changed an edge's {what}"
    edge_rules.record(
        write, EventType.EDGE_UPDATED, edge, summary, field=field, before=old, after=new
    )


async def remove_edge(call: Call, request: EdgeRemove) -> EdgeResult:
    edge_id, edge_type = request.get("edge_id"), request.get("edge_type")
    ends = [key for key in (request.get("source_task_id"), request.get("target_task_id")) if key]
    by_ends = edge_id is None and len(ends) == 2 and edge_type
    if not by_ends and (edge_id is None or ends):
        message = "Name the edge by edgeId, or else by sourceTaskId, targetTaskId and edgeType."
        raise refusal(ErrorCode.INVALID_INPUT, message)

    async def operation(write: Write) -> EdgeResult:
        if by_ends and edge_type:
            edge = await _by_ends(write, ends[0], ends[1], edge_type)
        else:
            edge = await _by_id(write, edge_id or "")
        (source,) = await write.load([edge.source_id], ENDPOINT)
        edge_rules.remove(write, edge, source)
        return EdgeResult(edge=edge, deleted=True)

    anchor = (
        Anchor("task", ends[0], "source_task_id")
        if edge_id is None
        else Anchor("edge", edge_id, "edge_id")
    )
    return await call.writer.write(
        call.caller, "edgeRemove", EdgeResult, request, anchor, operation, ends, ENDPOINT
    )


async def _by_id(write: Write, key: str) -> Edge:
    row = await write.tx.run("find_edge", id=lookup_key(key))
    if not row:
        raise not_found("edge", key, ["edge_id"])
    return read_edge(row[0])


async def _by_ends(write: Write, source_key: str, target_key: str, edge_type: EdgeType) -> Edge:
    source = write.task(source_key, ["source_task_id"])
    target = write.task(target_key, ["target_task_id"])
    found = await edge_rules.edges_between(write, [Proposal(source, target, edge_type, "")])
    if not found:
        message = f"There is no edge saying that {source.ref} {in_words(edge_type)} {target.ref}."
        raise refusal(ErrorCode.NOT_FOUND, message)
    return found[0]
