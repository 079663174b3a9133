"""A task's documents, and a project's overview."""

from collections.abc import Sequence
from typing import Any

from piyaz_gql.context.document import Context, render
from piyaz_gql.context.neighbourhood import Neighbour, Neighbourhood, Neighbours, Note
from piyaz_gql.context.overview import SMALLEST_ENTRY_BYTES, Overview, render_overview
from piyaz_gql.database.rows import columns
from piyaz_gql.database.torn import rereads, whole
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check_range
from piyaz_gql.model.enums import FINISHED, ContextDepth, PathMeasure, TaskState, TaskStatus
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Project, Task
from piyaz_gql.operations.analysis import analysis, walks
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import list_tasks, queue

# The fields of a task that come whole with its context, at no further cost.
WITH_CONTEXT = (
    *("project_id", "id", "number", "ref", "title", "status", "state", "priority"),
    *("tags", "files", "seen_revision", "disturbed_revision", "criteria", "decisions", "links"),
)
_COLUMNS = columns(*WITH_CONTEXT)
_TEXTS = ("description", "implementation_plan", "execution_record", "handover_note")

_UNFINISHED = [status for status in TaskStatus if status not in FINISHED]
_DIRECT_EDGES = {"dependencies": True, "related": True}
_WALKS = {"upstream_statuses": list(TaskStatus), "downstream": True}
_NEEDS: dict[ContextDepth, dict[str, object]] = {
    ContextDepth.SUMMARY: {**_DIRECT_EDGES},
    ContextDepth.WORKING: {**_DIRECT_EDGES},
    ContextDepth.AGENT: {**_WALKS, "upstream_statuses": _UNFINISHED, "related": True},
    ContextDepth.PLANNING: {**_WALKS, "related": True, "project": True, "specs": True},
    ContextDepth.REVIEW: {**_WALKS, "project": True},
}


def check_budget(max_bytes: int) -> None:
    check_range("max_bytes", max_bytes, limits.MIN_BUDGET_BYTES, limits.MAX_BUDGET_BYTES)


@rereads
async def read_contexts(
    call: Call, keys: Sequence[str], depth: ContextDepth, max_bytes: int, reserved_bytes: int = 0
) -> list[tuple[Task, Context] | None]:
    """Each task with the fields in WITH_CONTEXT, and its document. One round trip for all."""
    check_budget(max_bytes)
    lookups = [lookup_key(key) for key in keys]
    (rows,) = await call.database.run(
        "read_neighbourhood",
        keys=list(set(lookups)),
        max_bytes=max_bytes,
        fields=_COLUMNS.stored,
        texts=_TEXTS,
        **_NEEDS[depth],
    )
    found = {}
    for key, *row in rows:
        around = _neighbourhood(*row)
        if call.caller.sees(around.task.project_id):
            found[key] = (around.task, render(around, depth, max_bytes - reserved_bytes))
    return [found.get(key) for key in lookups]


def _neighbourhood(row: list[Any], lists: list[Any], *project_and_counts: Any) -> Neighbourhood:
    task = _COLUMNS.read(row)
    for name, text in zip(_TEXTS, row[len(_COLUMNS.stored) :], strict=True):
        setattr(task, name, text)
    whole([task.description, *project_and_counts])
    neighbours: dict[str, Any] = {
        name: Neighbours(total, [_neighbour(*entry) for entry in entries])
        for name, total, entries in lists
    }
    return Neighbourhood(task, *project_and_counts, **neighbours)


def _neighbour(
    number: int, title: str, status: TaskStatus, hop: int, notes: list[Any], *texts: Any
) -> Neighbour:
    whole((number, title, status))
    return Neighbour(number, title, status, hop, sorted(map(Note._make, map(whole, notes))), *texts)


async def overview(call: Call, project: Project, max_bytes: int) -> str:
    check_budget(max_bytes)
    window = Window(max_bytes // SMALLEST_ENTRY_BYTES)
    fields = ("ref", "title", "state", "priority")
    held = (*fields, "status", "claim", "seen_revision", "disturbed_revision")
    states = [TaskState.IN_PROGRESS, TaskState.IN_REVIEW]
    under_way = await list_tasks(call, project, {"state": states}, window, held, counted=False)
    ready = await queue(call, project, TaskState.READY, window, fields)
    blocked = await walks.blocked_with_blockers(call, project, window, fields)
    path = await analysis.critical_path(call, project, PathMeasure.TASKS)
    on_path = await analysis.tasks_on_path(call, project, path, window, fields)
    lists = (under_way.nodes, ready.nodes, blocked.nodes, on_path.nodes)
    return render_overview(Overview(project, *lists, len(path.numbers)), max_bytes)
