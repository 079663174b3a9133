"""Creating tasks: one alone, or a plan of many with their edges, together or not at all."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from piyaz_gql.database import deadline
from piyaz_gql.database.changes import Write
from piyaz_gql.database.writer import Anchor
from piyaz_gql.model import lifecycle, limits
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.edits import fill_task
from piyaz_gql.model.enums import EdgeType, ErrorCode, EventType, TaskStatus
from piyaz_gql.model.errors import Path, quoted
from piyaz_gql.model.inputs import NewEdge, NewTask, PlanApply, PlanTask, TaskCreate
from piyaz_gql.model.names import new_id, ref_of
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import PlanResult, TaskResult
from piyaz_gql.operations import hints
from piyaz_gql.operations.edges import edge_rules
from piyaz_gql.operations.edges.links import ENDPOINT, Adoption, Proposal
from piyaz_gql.operations.projects.rules import change_rules
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.consequences import adopt_category, follow_family, require_review


class Wanted(NamedTuple):
    key: str | None
    given: NewTask
    at: Path


class WantedEdge(NamedTuple):
    source: str | int  # a key, id or ref; or the place of the new task that it was given in
    target: str
    edge_type: EdgeType
    note: str
    at: Path


async def create_task(call: Call, request: TaskCreate) -> TaskResult:
    wanted = [Wanted(None, request["task"], ("task",))]
    edges = list(edges_within(wanted))
    oversize = Problems()
    oversize.within(len(edges), limits.LIST_ITEMS, "edges", ["task", "depends_on"])

    async def operation(write: Write) -> TaskResult:
        oversize.refuse_if_any()
        (task,), _ = await stage_plan(write, wanted, edges)
        result = TaskResult(task)
        hints.on_update(write, result.hints, task, TaskStatus.PLANNED)
        return result

    stored = () if oversize.found else _stored_keys(wanted, edges)
    anchor = Anchor("project", request["project_id"], "project_id")
    return await call.writer.write(
        call.caller, "taskCreate", TaskResult, request, anchor, operation, stored, ENDPOINT
    )


async def apply_plan(call: Call, request: PlanApply) -> PlanResult:
    wanted = [
        Wanted(entry["key"], entry["task"], ("tasks", index, "task"))
        for index, entry in enumerate(request.get("tasks") or ())
    ]
    edges = list(edges_within(wanted))
    for index, edge in enumerate(request.get("edges") or ()):
        ends = edge["source_task_id"], edge["target_task_id"]
        edges.append(WantedEdge(*ends, edge["edge_type"], edge["note"], ("edges", index)))
    early = Problems()
    early.within(len(wanted), limits.PLAN_TASKS, "tasks", ["tasks"])
    early.within(len(edges), limits.PLAN_EDGES, "edges", ["edges"])
    early.check(PlanApply, request)

    async def operation(write: Write) -> PlanResult:
        early.refuse_if_any()
        # A preview stages it all too, so that it is refused whenever applying would be.
        write.is_preview = preview = bool(request.get("preview"))
        await change_rules(write, request.get("add_rules"))
        tasks, edge_count = await stage_plan(write, wanted, edges, skip_existing=True)
        created = [
            (entry.key or "", None if preview else task.id)
            for entry, task in zip(wanted, tasks, strict=True)
        ]
        return PlanResult(created, edge_count)

    stored = () if early.found else _stored_keys(wanted, edges)
    anchor = Anchor("project", request["project_id"], "project_id")
    if not early.found:  # on a busy machine, the largest plan takes more than the usual time
        deadline.extend((len(wanted) + len(edges)) / limits.PLAN_ITEMS_PER_SECOND)
    return await call.writer.write(
        call.caller, "planApply", PlanResult, request, anchor, operation, stored, ENDPOINT
    )


def _stored_keys(wanted: Sequence[Wanted], edges: Sequence[WantedEdge]) -> set[str]:
    named = [end for edge in edges for end in edge[:2]]
    named += [entry.given.get("parent_id") or 0 for entry in wanted]
    return {key for key in named if isinstance(key, str)} - {entry.key for entry in wanted}


def edges_within(wanted: Sequence[Wanted]) -> Iterator[WantedEdge]:
    for place, (_, given, at) in enumerate(wanted):
        lists = (given.get("depends_on"), given.get("relates_to"))
        for edge_type, edges in zip(EdgeType, lists, strict=True):
            for index, edge in enumerate(edges or ()):
                path = (*at, edge_type.lower(), index)
                yield WantedEdge(place, edge["target_task_id"], edge_type, edge["note"], path)


async def stage_plan(
    write: Write, wanted: Sequence[Wanted], edges: Sequence[WantedEdge], skip_existing: bool = False
) -> tuple[list[Task], int]:
    """Refuses with every problem at once. Returns the new tasks, and how many edges it made.

    The stored tasks that it names must be in hand.
    """
    project, problems = write.project, Problems()
    problems.within(project.total + len(wanted), limits.PROJECT_TASKS, "tasks", ["project_id"])
    tasks: list[Task] = []
    by_key: dict[str | int, Task] = {}
    for place, (key, given, at) in enumerate(wanted):
        number = project.last_task_number + place + 1
        ref = ref_of(project.identifier, number)
        tasks.append(Task(new_id(), project.id, number, ref, "", write.now, write.now))
        problems.check(PlanTask, {"key": key}, at[:-1])
        if key in by_key:
            message = f"The key {quoted(str(key))} is used twice."
            problems.add(ErrorCode.INVALID_INPUT, message, (*at[:-1], "key"))
        elif key is not None:
            by_key[key] = tasks[-1]
        problems.check(NewTask, {**given, "title": given.get("title") or ""}, at)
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
        problems.check(NewEdge, {"note": edge.note}, edge.at)
        if source and target:
            proposals.append(Proposal(source, target, edge.edge_type, edge.note, edge.at))
    adoptions = []
    for task, (_, given, at) in zip(tasks, wanted, strict=True):
        key, at = given.get("parent_id"), (*at, "parent_id")
        if key is not None and (parent := find(key, at)):
            adoptions.append(Adoption(task, parent, at))
    names = {task.ref: key or "The new task" for task, (key, *_) in zip(tasks, wanted, strict=True)}
    verdict = await edge_rules.admit(write, proposals, problems, names, skip_existing, adoptions)
    problems.refuse_if_any()
    _stage(write, wanted, tasks, adoptions, verdict.admitted)
    return tasks, len(verdict.admitted)


async def _check_external_ids(write: Write, wanted: Sequence[Wanted], problems: Problems) -> None:
    given = [(str(name), at) for _, task, at in wanted if (name := task.get("external_id"))]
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


def add_task(write: Write, task: Task, at: Path = ()) -> None:
    """It must have the project's next number."""
    write.project.last_task_number += 1
    lifecycle.enter_status(task, write.now)
    require_review(write, task, at)
    adopt_category(write.project, task, at)
    write.create_task(task)
    write.record(EventType.TASK_CREATED, f"Created {task.ref}", task_ref=task.ref, after=task.title)


def _stage(
    write: Write,
    wanted: Sequence[Wanted],
    tasks: Sequence[Task],
    adoptions: Sequence[Adoption],
    proposals: Sequence[Proposal],
) -> None:
    for entry, task in zip(wanted, tasks, strict=True):
        fill_task(task, entry.given, write.now)
        add_task(write, task, entry.at)
    for adoption in adoptions:
        edge_rules.adopt(write, adoption.child, None, adoption.parent)
        follow_family(write, adoption.child, None)
    for proposal in proposals:
        edge_rules.create(write, proposal)
