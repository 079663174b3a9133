"""A whole project, ready to be stored, whichever format it came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from piyaz_gql.formats.plan import ImportedTask, ImportPlan
from piyaz_gql.model import epics, graphs, limits
from piyaz_gql.model.enums import EdgeType, EventType, TaskStatus
from piyaz_gql.model.links import link_to
from piyaz_gql.model.names import new_id, ref_of
from piyaz_gql.model.records import Criterion, Edge, Event, Project, Task


@dataclass
class Bundle:
    """Lazy, so that a large project never sits in memory. Reading the tasks counts them in."""

    project: Project
    tasks: Iterator[Task]
    edges: Iterator[Edge]
    events: Iterator[Event]


def settle(
    project: Project,
    tasks: Iterable[Task],
    statuses: Mapping[int, TaskStatus],
    prerequisites: Mapping[int, Sequence[int]],
) -> Iterator[Task]:
    """Gives each task its state, and the project its counts."""
    blocked = epics.with_blockers(
        statuses, [(a, b) for a in prerequisites for b in prerequisites[a]], {}
    )
    for task in tasks:
        task.has_blockers = task.number in blocked
        task.settle_state()
        project.total += 1
        project.count(task.state, 1)
        yield task


def bundle_of(plan: ImportPlan, project: Project, actor: str | None) -> Bundle:
    ids = [new_id() for _ in plan.statuses]
    project.revision = 1
    project.last_task_number, project.last_edge_number = len(ids), len(plan.edges)
    for edge in plan.edges:
        project.count(edge.edge_type, 1)
    tasks = (
        _task(project, ids[number - 1], number, imported)
        for number, imported in enumerate(plan.tasks(), 1)
    )
    edges = (
        Edge(
            *(new_id(), project.id, number, edge_type, note, project.created_at),
            *(ids[source - 1], ids[target - 1]),
            *(ref_of(project.identifier, source), ref_of(project.identifier, target)),
        )
        for number, (source, target, edge_type, note) in enumerate(plan.edges, 1)
    )
    prerequisites = graphs.adjacency(
        (edge.source, edge.target) for edge in plan.edges if edge.edge_type == EdgeType.DEPENDS_ON
    )
    summary = f"Imported {len(ids)} tasks and {len(plan.edges)} edges from a {plan.format} file"
    event = Event(project.id, 1, project.created_at, EventType.PROJECT_IMPORTED, summary, actor)
    statuses = dict(enumerate(plan.statuses, 1))
    return Bundle(project, settle(project, tasks, statuses, prerequisites), edges, iter([event]))


def _task(project: Project, task_id: str, number: int, imported: ImportedTask) -> Task:
    now = project.created_at
    created_at = now if imported.created_at is None else imported.created_at
    task = Task(
        id=task_id,
        project_id=project.id,
        number=number,
        ref=ref_of(project.identifier, number),
        title=imported.title,
        created_at=created_at,
        updated_at=created_at if imported.updated_at is None else imported.updated_at,
        external_id=imported.external_id,
        description=imported.description,
        status=imported.status,
        priority=imported.priority,
        estimate=imported.estimate,
        category=imported.category,
        tags=imported.tags,
        assignees=imported.assignees,
        criteria=[Criterion(f"c{n}", *item) for n, item in enumerate(imported.criteria, 1)],
        last_criterion_number=len(imported.criteria),
        links=[link_to(url) for url in imported.links],
        implementation_plan=imported.implementation_plan,
        execution_record=imported.execution_record,
        seen_revision=project.revision,
        status_since=now,
    )
    if task.status == TaskStatus.IN_PROGRESS:
        task.worker, task.needs_worker = next(iter(task.assignees), None), True
    categories = project.categories
    if task.category and task.category not in categories and len(categories) < limits.LIST_ITEMS:
        categories.append(task.category)
    return task
