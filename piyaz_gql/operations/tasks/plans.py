"""Creating tasks: one alone, or a plan of many with their edges, together or not at all."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from piyaz_gql.database.changes import Write
from piyaz_gql.database.writer import Anchor
from piyaz_gql.model import limits
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.edits import fill_task
from piyaz_gql.model.enums import EdgeType, ErrorCode, EventType, TaskStatus
from piyaz_gql.model.errors import Path, quoted
from piyaz_gql.model.inputs import NewTask, PlanApply, TaskCreate
from piyaz_gql.model.names import new_id, ref_of
from piyaz_gql.model.outcomes import Outcome
from piyaz_gql.model.records import Task
from piyaz_gql.operations import hints
from piyaz_gql.operations.edges import edge_rules
from piyaz_gql.operations.edges.edge_rules import ENDPOINT, Proposal
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.tasks import adopt_category


class _Wanted(NamedTuple):
    key: str | None
    given: NewTask
    at: Path


class _WantedEdge(NamedTuple):
    source: str | int  # a key, id or ref; or the place of the new task that it was given in
    target: str
    edge_type: EdgeType
    note: str
    at: Path


async def create_task(call: Call, request: TaskCreate) -> Outcome:
    wanted = [_Wanted(None, request["task"], ("task",))]
    edges = list(_edges_within(wanted))

    async def operation(write: Write) -> Outcome:
        problems = Problems()
        problems.within(len(edges), limits.LIST_ITEMS, "edges", ["task", "depends_on"])
        problems.refuse_if_any()
        (task,), proposals = await _check(write, wanted, edges, skip_existing=False)
        _stage(write, wanted, [task], proposals)
        await write.save()
        return Outcome(task=task, hints=await hints.on_status(write, task, TaskStatus.PLANNED))

    anchor = Anchor("project", request["project_id"], "project_id")
    targets = [edge.target for edge in edges[: limits.LIST_ITEMS]]
    return await call.writer.write(
        call.caller, "taskCreate", request, anchor, operation, targets, ENDPOINT
    )


async def apply_plan(call: Call, request: PlanApply) -> Outcome:
    wanted = [
        _Wanted(entry["key"], entry["task"], ("tasks", index, "task"))
        for index, entry in enumerate(request.get("tasks") or ())
    ]
    edges = list(_edges_within(wanted))
    for index, edge in enumerate(request.get("edges") or ()):
        ends = edge["source_task_id"], edge["target_task_id"]
        edges.append(_WantedEdge(*ends, edge["edge_type"], edge["note"], ("edges", index)))
    oversize = Problems()
    oversize.within(len(wanted), limits.PLAN_TASKS, "tasks", ["tasks"])
    oversize.within(len(edges), limits.PLAN_EDGES, "edges", ["edges"])

    async def operation(write: Write) -> Outcome:
        oversize.refuse_if_any()
        tasks, proposals = await _check(write, wanted, edges, skip_existing=True)
        if not (preview := request.get("preview")):
            _stage(write, wanted, tasks, proposals)
        created = [
            (entry.key or "", None if preview else task.id)
            for entry, task in zip(wanted, tasks, strict=True)
        ]
        return Outcome(created=created, edge_count=len(proposals))

    named = {end for edge in edges for end in edge[:2] if isinstance(end, str)}
    stored = set() if oversize.found else named - {entry.key for entry in wanted}
    anchor = Anchor("project", request["project_id"], "project_id")
    return await call.writer.write(
        call.caller, "planApply", request, anchor, operation, stored, ENDPOINT
    )


def _edges_within(wanted: Sequence[_Wanted]) -> Iterator[_WantedEdge]:
    for place, (_, given, at) in enumerate(wanted):
        lists = (given.get("depends_on"), given.get("relates_to"))
        for edge_type, edges in zip(EdgeType, lists, strict=True):
            for index, edge in enumerate(edges or ()):
                path = (*at, edge_type.lower(), index)
                yield _WantedEdge(place, edge["target_task_id"], edge_type, edge["note"], path)


async def _check(
    write: Write, wanted: Sequence[_Wanted], edges: Sequence[_WantedEdge], skip_existing: bool
) -> tuple[list[Task], list[Proposal]]:
    """Refuses with every problem at once. Returns the tasks, still bare, and the edges to make."""
    project, problems = write.project, Problems()
    problems.within(project.total + len(wanted), limits.PROJECT_TASKS, "tasks", ["project_id"])
    tasks: list[Task] = []
    by_key: dict[str | int, Task] = {}
    for place, (key, given, at) in enumerate(wanted):
        number = project.last_task_number + place + 1
        ref = ref_of(project.identifier, number)
        tasks.append(Task(new_id(), project.id, number, ref, "", write.now, write.now))
        problems.check({"key": key}, at[:-1])
        if key in by_key:
            message = f"The key {quoted(str(key))} is used twice."
            problems.add(ErrorCode.INVALID_INPUT, message, (*at[:-1], "key"))
        elif key is not None:
            by_key[key] = tasks[-1]
        problems.check({**given, "title": given.get("title") or ""}, at)
    await _check_external_ids(write, wanted, problems)

    def find(end: str | int, at: Path) -> Task | None:
        task = tasks[end] if isinstance(end, int) else by_key.get(end) or write.find_task(end)
        if task is None:
            problems.add(ErrorCode.NOT_FOUND, f"There is no task {quoted(str(end))}.", at)
        return task

    proposals = []
    for edge in edges:
        source = find(edge.source, (*edge.at, "source_task_id"))
        target = find(edge.target, (*edge.at, "target_task_id"))
        problems.check({"note": edge.note}, edge.at)
        if source and target:
            proposals.append(Proposal(source, target, edge.edge_type, edge.note, edge.at))
    names = {task.ref: key or "The new task" for task, (key, *_) in zip(tasks, wanted, strict=True)}
    verdict = await edge_rules.admit(write, proposals, problems, names, skip_existing)
    problems.refuse_if_any()
    return tasks, verdict.admitted


async def _check_external_ids(write: Write, wanted: Sequence[_Wanted], problems: Problems) -> None:
    given = [(name, at) for _, task, at in wanted if (name := task.get("external_id"))]
    if not given:
        return
    (rows,) = await write.tx.run(
        "find_external_ids",
        project_id=write.project.id,
        external_ids=[name for name, _ in given if len(name) <= limits.EXTERNAL_ID],
    )
    holders = dict(rows)
    for name, at in given:
        if name in holders:
            message = f"The externalId {quoted(name)} belongs to {holders[name]}."
            problems.add(ErrorCode.EXTERNAL_ID_TAKEN, message, (*at, "external_id"))
        holders.setdefault(name, "an earlier task of this plan")


def _stage(
    write: Write, wanted: Sequence[_Wanted], tasks: Sequence[Task], proposals: Sequence[Proposal]
) -> None:
    write.project.last_task_number += len(tasks)
    for entry, task in zip(wanted, tasks, strict=True):
        fill_task(task, entry.given, write.now)
        adopt_category(write.project, task)
        write.create_task(task)
        summary = f"Created {task.ref}"
        write.record(EventType.TASK_CREATED, summary, task_ref=task.ref, after=task.title)
    for proposal in proposals:
        edge_rules.create(write, proposal)
