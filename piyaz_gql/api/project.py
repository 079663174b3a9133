"""Projects, and the analyses of a whole project."""

from typing import Annotated, NamedTuple

import strawberry
from strawberry import UNSET, Parent, argument

from piyaz_gql.api.common import (
    After,
    DateTime,
    First,
    MaxBytes,
    Page,
    about,
    given,
    page,
    resolves,
)
from piyaz_gql.api.inputs import TaskFilter
from piyaz_gql.api.scope import Info, selected, task_fields
from piyaz_gql.api.task import Edge, OfType, Task
from piyaz_gql.api.values import Event, Progress
from piyaz_gql.model import records, schedule
from piyaz_gql.model.enums import PathMeasure, ProjectStatus, TaskState
from piyaz_gql.model.limits import DEFAULT_BUDGET_BYTES, DEFAULT_PAGE
from piyaz_gql.operations.analysis import analysis
from piyaz_gql.operations.briefings import contexts
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import history
from piyaz_gql.operations.tasks import task_lists

Row = Parent[records.Project]


class _Path(NamedTuple):
    project: records.Project
    path: schedule.CriticalPath
    length: float


@strawberry.type(description="The heaviest chain of unfinished tasks.")
class CriticalPath:
    length: float = about("The sum of its tasks' weights.")

    @resolves(Page[Task], "Its tasks, prerequisite first.")
    @staticmethod
    async def tasks(
        found: Parent[_Path], info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        asked = (page(first, after), task_fields(info, "nodes"))
        return await analysis.tasks_on_path(info.context.call, found.project, found.path, *asked)


@strawberry.type(description="A task's place in the execution order.")
class Step:
    wave: int = about("1 without blockers, else one more than its blockers'. A wave is parallel.")
    task: Task = about("The task.")


@strawberry.type(description="A graph of tasks with one history.")
class Project:
    id: strawberry.ID = about("Its UUID.")
    identifier: str = about("What its refs start with. It never changes.")
    title: str = about("Its name.")
    description: str = about("What is being built, and why.")
    status: ProjectStatus = about("Where it stands.")
    categories: list[str] = about("The categories of its tasks.")
    revision: int = about("The revision of its latest event.")
    created_at: DateTime = about("When it was created.")
    updated_at: DateTime = about("When its latest event happened.")

    @resolves(Progress, "How far along it is.")
    @staticmethod
    def progress(project: Row) -> object:
        return project

    @resolves(
        Page[Task],
        "Its tasks by number; with `text`, a ref first and then title matches.",
    )
    @staticmethod
    async def tasks(
        project: Row,
        info: Info,
        filter: Annotated[TaskFilter | None, argument(description="Which tasks.")] = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        counted = any(node.name.value == "totalCount" for node in selected(info))
        asked = (page(first, after), task_fields(info, "nodes"), counted)
        return await task_lists.list_tasks(info.context.call, project, given(filter or {}), *asked)

    @resolves(Page[Edge], "Its edges, oldest first.")
    @staticmethod
    async def edges(
        project: Row,
        info: Info,
        edge_type: OfType = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        asked = (given(edge_type), page(first, after))
        return await edges.edges_of_project(info.context.call, project, *asked)

    @resolves(Page[Task], "Its READY tasks, by priority and then number.")
    @staticmethod
    async def ready(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        asked = (TaskState.READY, page(first, after), task_fields(info, "nodes"))
        ahead = info.context.read_ahead.get((project.id, *asked))
        return ahead or await task_lists.queue(info.context.call, project, *asked)

    @resolves(Page[Task], "Its BLOCKED tasks, by priority and then number.")
    @staticmethod
    async def blocked(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        asked = (page(first, after), task_fields(info, "nodes"))
        return await task_lists.queue(info.context.call, project, TaskState.BLOCKED, *asked)

    @resolves(CriticalPath, "The heaviest chain of its unfinished tasks.")
    @staticmethod
    async def critical_path(
        project: Row,
        info: Info,
        by: Annotated[PathMeasure, argument(description="What a task weighs.")] = PathMeasure.TASKS,
    ) -> object:
        path = await analysis.critical_path(info.context.call, project, by)
        return _Path(project, path, path.length)

    @resolves(
        Page[Step],
        "Its unfinished tasks in an order that works: by wave, priority and number.",
    )
    @staticmethod
    async def execution_order(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        asked = (page(first, after), task_fields(info, "nodes", "task"))
        return await analysis.execution_order(info.context.call, project, *asked)

    @resolves(str, "A briefing on the whole project, in Markdown, within a budget.")
    @staticmethod
    async def overview(project: Row, info: Info, max_bytes: MaxBytes = DEFAULT_BUDGET_BYTES) -> str:
        return await contexts.overview(info.context.call, project, max_bytes)

    @resolves(Page[Event], "Its events, newest first.")
    @staticmethod
    async def history(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        return await history.of_project(info.context.call, project, page(first, after))
