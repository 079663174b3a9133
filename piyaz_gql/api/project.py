"""Projects, and the analyses of a whole project."""

from collections.abc import Sequence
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
    long,
    page,
    resolves,
    short,
)
from piyaz_gql.api.inputs import TaskFilter
from piyaz_gql.api.long_texts import with_texts
from piyaz_gql.api.runs import ProjectRunFields
from piyaz_gql.api.scope import Info
from piyaz_gql.api.selections import selected
from piyaz_gql.api.task import Edge, OfType, Task
from piyaz_gql.api.values import Event, Progress, Rule
from piyaz_gql.model import records, schedule
from piyaz_gql.model.enums import AttentionReason, PathMeasure, ProjectStatus, TaskOrder, TaskState
from piyaz_gql.model.limits import DEFAULT_BUDGET_BYTES, DEFAULT_PAGE
from piyaz_gql.operations.analysis import analysis, attention
from piyaz_gql.operations.briefings import overviews
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import history, rules
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import task_lists

Row = Parent[records.Project]


class _Path(NamedTuple):
    project: records.Project
    path: schedule.CriticalPath
    length: float


@strawberry.type(description="The heaviest chain of unfinished tasks.")
class CriticalPath:
    length: float = about("The sum of its tasks' weights.")

    @resolves(Page[Task], "Its tasks, prerequisite first.", cost=200)
    @staticmethod
    async def tasks(
        found: Parent[_Path], info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        asked = (found.project, found.path, page(first, after))
        fetch = info.context.reading(analysis.tasks_on_path, *asked)
        return await with_texts(info, fetch, "nodes")


@strawberry.type(description="A task's place in the execution order.")
class Step:
    wave: int = about("1 without blockers, else one more than its blockers'. A wave is parallel.")
    task: Task = about("The task.")


@strawberry.type(description="A task that needs a person.")
class Attention:
    reason: AttentionReason = about("Why: the first of the reasons that applies.")
    since: DateTime = about("Since when.")
    note: str | None = short("What to read first. For a review: the criteria not met, and why.")
    task: Task = about("The task.")


@strawberry.type(description="A graph of tasks with one history.")
class Project(ProjectRunFields):
    id: strawberry.ID = about("Its UUID.")
    identifier: str = short("What its refs start with. It never changes.")
    title: str = short("Its name.")
    description: str = long("What is being built, and why.")
    status: ProjectStatus = about("Where it stands.")
    categories: list[str] = short("The categories of its tasks.")
    require_review: bool = about("Whether work becomes DONE only by reviewSubmit.")
    revision: int = about("The revision of its latest event.")
    created_at: DateTime = about("When it was created.")
    updated_at: DateTime = about("When its latest event happened.")

    @resolves(list[Rule], "What its agents must follow, oldest first.", cost=25, items=10)
    @staticmethod
    async def rules(project: Row, info: Info) -> object:
        return await info.context.load(_rules, project.id)

    @resolves(Page[Attention], "What needs a person: by reason, and then oldest first.", cost=200)
    @staticmethod
    async def attention(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        fetch = info.context.reading(attention.attention, project, page(first, after))
        return await with_texts(info, fetch, "nodes", "task")

    @resolves(Progress, "How far along it is.")
    @staticmethod
    def progress(project: Row) -> object:
        return project

    @resolves(
        Page[Task],
        "Its tasks by number; with `text`, a ref first and then title matches.",
        cost=200,
    )
    @staticmethod
    async def tasks(
        project: Row,
        info: Info,
        filter: Annotated[TaskFilter | None, argument(description="Which tasks.")] = UNSET,
        order_by: Annotated[TaskOrder | None, argument(description="Another order.")] = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        counted = any(node.name.value == "totalCount" for node in selected(info))
        asked = (project, filter or {}, page(first, after))
        fetch = info.context.reading(
            task_lists.list_tasks, *asked, counted=counted, order_by=given(order_by)
        )
        return await with_texts(info, fetch, "nodes")

    @resolves(Page[Edge], "Its edges, oldest first.", cost=5)
    @staticmethod
    async def edges(
        project: Row,
        info: Info,
        edge_type: OfType = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        asked = (given(edge_type), page(first, after))
        return await info.context.read(edges.edges_of_project, project, *asked)

    @resolves(Page[Task], "Its READY tasks, by priority and then number.", cost=5)
    @staticmethod
    async def ready(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        scope, asked = info.context, page(first, after)

        async def fetch(fields: task_lists.Fields) -> object:
            return scope.ahead.take_ready(project, asked, fields) or await scope.read(
                task_lists.queue, project, TaskState.READY, asked, fields
            )

        return await with_texts(info, fetch, "nodes")

    @resolves(Page[Task], "Its BLOCKED tasks, by priority and then number.", cost=5)
    @staticmethod
    async def blocked(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        asked = (project, TaskState.BLOCKED, page(first, after))
        return await with_texts(info, info.context.reading(task_lists.queue, *asked), "nodes")

    @resolves(CriticalPath, "The heaviest chain of its unfinished tasks.", cost=500)
    @staticmethod
    async def critical_path(
        project: Row,
        info: Info,
        by: Annotated[PathMeasure, argument(description="What a task weighs.")] = PathMeasure.TASKS,
    ) -> object:
        path = await info.context.read(analysis.critical_path, project, by)
        return _Path(project, path, path.length)

    @resolves(
        Page[Step],
        "Its unfinished tasks in an order that works: by wave, priority and number.",
        cost=500,
    )
    @staticmethod
    async def execution_order(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        fetch = info.context.reading(analysis.execution_order, project, page(first, after))
        return await with_texts(info, fetch, "nodes", "task")

    @resolves(
        str,
        "A briefing on the whole project, in Markdown, within a budget.",
        cost=500,
        is_document=True,
    )
    @staticmethod
    async def overview(project: Row, info: Info, max_bytes: MaxBytes = DEFAULT_BUDGET_BYTES) -> str:
        return await info.context.read(overviews.overview, project, max_bytes)

    @resolves(
        str,
        "What needs a person, and what has been finished, sent back, cancelled, added, started "
        "and decided since a time. In Markdown, within a budget.",
        cost=500,
        is_document=True,
    )
    @staticmethod
    async def digest(
        project: Row,
        info: Info,
        since: Annotated[DateTime, argument(description="When the reader last looked.")],
        max_bytes: MaxBytes = DEFAULT_BUDGET_BYTES,
    ) -> str:
        return await info.context.read(overviews.digest, project, since, max_bytes)

    @resolves(Page[Event], "Its events, newest first.", cost=5)
    @staticmethod
    async def history(
        project: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        fetch = info.context.reading(history.of_project, project, page(first, after))
        return await with_texts(info, fetch, "nodes")


async def _rules(call: Call, project_ids: Sequence[str]) -> Sequence[object]:
    return await rules.rules_of(call.database, project_ids)
