"""A whole project, ready to be stored, whichever format it came from."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from piyaz_gql.formats.archive import VERSION
from piyaz_gql.formats.last_import import LastImport, digest, stated_tasks, write_imported_rules
from piyaz_gql.formats.plan import ImportedTask, ImportPlan
from piyaz_gql.model import epics, limits
from piyaz_gql.model.enums import FINISHED, EventType, TaskStatus
from piyaz_gql.model.epics import Arc
from piyaz_gql.model.links import link_to
from piyaz_gql.model.names import counted, new_id, ref_of
from piyaz_gql.model.records import Criterion, Edge, Event, Project, Rule, Task
from piyaz_gql.model.runs import Runner, WholeRun


@dataclass
class Bundle:
    """Lazy, so that a large project never sits in memory. Reading the tasks counts them in."""

    project: Project
    tasks: Iterator[Task]
    edges: Iterator[Edge]
    events: Iterator[Event]
    statuses: Collection[TaskStatus]
    parent_ids: dict[str, str]  # by the child's id
    runs: Iterator[WholeRun] = field(default_factory=lambda: iter(()))  # oldest first
    runners: list[Runner] = field(default_factory=list)
    version: int = VERSION  # of the format that its records follow


def settle(
    project: Project,
    tasks: Iterable[Task],
    statuses: Mapping[int, TaskStatus],
    dependencies: Collection[Arc],
    parents: Mapping[int, int],
    deferred: Collection[int],
) -> Iterator[Task]:
    """Gives each task its state, and the project its counts."""
    blocked = epics.with_blockers(statuses, dependencies, parents, deferred)
    for task in tasks:
        task.has_blockers = task.number in blocked
        task.settle_state()
        project.total += 1
        project.count(task.state, 1)
        yield task


def bundle_of(plan: ImportPlan, project: Project, actor: str | None) -> Bundle:
    now, ids = project.created_at, ["", *(new_id() for _ in plan.ids)]  # by number
    project.revision = 1
    project.last_task_number, project.last_edge_number = len(plan.ids), len(plan.edges)
    for edge in plan.edges:
        project.count(edge.edge_type, 1)
    texts = dict.fromkeys(plan.rules.values())
    project.rules = [Rule(f"r{number}", text, now) for number, text in enumerate(texts, 1)]
    project.last_rule_number = len(texts)
    project.imported = write_imported_rules({digest(k): digest(v) for k, v in plan.rules.items()})
    edges = (
        Edge(
            *(new_id(), project.id, number, edge_type, note, now, ids[source], ids[target]),
            *(ref_of(project.identifier, source), ref_of(project.identifier, target)),
        )
        for number, (source, target, edge_type, note) in enumerate(plan.edges, 1)
    )
    counts = f"{counted(len(plan.ids), 'task')} and {counted(len(plan.edges), 'edge')}"
    summary = f"Imported {counts} from a {plan.format} file"
    event = Event(project.id, 1, now, EventType.PROJECT_IMPORTED, summary, actor)
    statuses = dict(enumerate(plan.statuses, 1))
    graph = plan.dependencies(), plan.parents, plan.deferred
    tasks = settle(project, _tasks(plan, project, ids), statuses, *graph)
    parent_ids = {ids[child]: ids[parent] for child, parent in plan.parents.items()}
    return Bundle(project, tasks, edges, iter([event]), plan.statuses, parent_ids)


def _tasks(plan: ImportPlan, project: Project, ids: list[str]) -> Iterator[Task]:
    categories, numbers = project.categories, range(len(ids))
    for stated in stated_tasks(plan):
        number = stated.position
        task = task_of(stated.task, project, ids[number], number, project.created_at)
        task.parent_number = stated.parent or None
        task.imported = str(LastImport.of(stated, numbers))
        if (
            (name := task.category)
            and name not in categories
            and len(categories) < limits.LIST_ITEMS
        ):
            categories.append(name)
        yield task


def task_of(imported: ImportedTask, project: Project, task_id: str, number: int, now: int) -> Task:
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
        kind=imported.kind,
        description=imported.description,
        status=imported.status,
        status_since=now,
        priority=imported.priority,
        estimate=imported.estimate,
        category=imported.category,
        tags=imported.tags,
        files=imported.files,
        assignees=imported.assignees,
        criteria=[Criterion(f"c{n}", *item) for n, item in enumerate(imported.criteria, 1)],
        last_criterion_number=len(imported.criteria),
        links=[link_to(url) for url in imported.links],
        implementation_plan=imported.implementation_plan,
        execution_record=imported.execution_record,
        handover_note=imported.handover_note,
        not_before=imported.not_before,
        is_due=imported.not_before is not None and imported.not_before <= now,
        seen_revision=project.revision,
    )
    if task.status == TaskStatus.IN_PROGRESS:
        task.worker = next(iter(task.assignees), None)
    take_times(task, imported)
    return task


def take_times(task: Task, imported: ImportedTask) -> None:
    """Where the file does not say when work was finished, its last change is the best guess."""
    task.started_at = imported.started_at or task.started_at
    if task.status in FINISHED:
        task.finished_at = imported.finished_at or imported.updated_at or task.updated_at
