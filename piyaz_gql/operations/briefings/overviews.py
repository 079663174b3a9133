"""The documents about a whole project."""

from typing import Any

from piyaz_gql.context.digest import Digest, TaskNews, render_digest
from piyaz_gql.context.overview import Overview, render_overview
from piyaz_gql.context.parts import LEADING_ENTRIES
from piyaz_gql.context.report import DETAILS, OPENING_BYTES, SMALLEST_ENTRY_BYTES, NeedsPerson
from piyaz_gql.database.rows import Columns, columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import edits
from piyaz_gql.model.enums import AttentionReason, PathMeasure, TaskState
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Event, Project
from piyaz_gql.operations.analysis import analysis, walks
from piyaz_gql.operations.analysis.attention import attention
from piyaz_gql.operations.briefings.contexts import check_budget
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import list_tasks, queue, tasks_by_number

_LISTED = ("number", "ref", "title", "status", "state", "priority")
_HELD = (*_LISTED, "claim", "seen_revision", "disturbed_revision")
_IN_THE_NEWS = columns(*_LISTED, "kind", "worker")
_NEWS_EVENT = Columns(Event, ("type", "summary", "task_ref", "field", "before", "after"))


async def overview(call: Call, project: Project, max_bytes: int) -> str:
    check_budget(max_bytes)
    stuck = await _needs_person(call, project, max_bytes)
    # With room for those that the lists will leave out.
    window = Window(max_bytes // SMALLEST_ENTRY_BYTES + len(stuck.reasons))
    states = [TaskState.IN_PROGRESS, TaskState.IN_REVIEW]
    under_way = await list_tasks(call, project, {"state": states}, window, _HELD, counted=False)
    ready = await queue(call, project, TaskState.READY, window, _LISTED)
    blocked = await walks.blocked_with_blockers(call, project, window, _LISTED)
    path = await analysis.critical_path(call, project, PathMeasure.TASKS)
    on_path = await analysis.tasks_on_path(call, project, path, window, _LISTED)
    lists = (under_way.nodes, ready.nodes, blocked.nodes, on_path.nodes)
    return render_overview(Overview(project, stuck, *lists, len(path.numbers)), max_bytes)


async def digest(call: Call, project: Project, since_ms: int, max_bytes: int) -> str:
    check_budget(max_bytes)
    stuck = await _needs_person(call, project, max_bytes)

    def decode(tasks: list[Any], events: list[Any]) -> Digest:
        news = {g["name"]: (g["total"], [_news(**row) for row in g["entries"]]) for g in tasks}
        changes = {g["name"]: (g["total"], _NEWS_EVENT.read_all(g["entries"])) for g in events}
        return Digest(project, since_ms, stuck, news, changes)

    found = await read_whole(
        call.database,
        "list_news",
        decode,
        project_id=project.id,
        since=since_ms,
        limit=max_bytes // SMALLEST_ENTRY_BYTES,
        fields=_IN_THE_NEWS.stored,
        event_fields=_NEWS_EVENT.stored,
        decision_fields=sorted(edits.DECISION_FIELDS),
        long=["before", "after"],
        cap=2 * OPENING_BYTES,
    )
    return render_digest(found, max_bytes)


def _news(task: list[Any], text: str | None, approval: str | None) -> TaskNews:
    return TaskNews(_IN_THE_NEWS.read(task), text, approval)


async def _needs_person(call: Call, project: Project, max_bytes: int) -> NeedsPerson:
    found = (await attention(call, project, Window(project.total), ("number", "state"))).nodes
    reasons = {item.task.number: item.reason for item in found}
    numbers = list(reasons)[: max_bytes // SMALLEST_ENTRY_BYTES]
    tasks = await tasks_by_number(call, project.id, numbers, _LISTED)
    first = [tasks[number] for number in numbers if number in tasks]
    ready = sum(item.task.state == TaskState.READY for item in found)
    return NeedsPerson(reasons, ready, first, await _details(call, project, reasons))


async def _details(
    call: Call, project: Project, reasons: dict[int, AttentionReason]
) -> dict[int, str]:
    """Only for the first few, as these texts are long and are read whole."""
    numbers = [number for number in reasons if reasons[number] in DETAILS][:LEADING_ENTRIES]
    if not numbers:
        return {}
    fields = ("number", *(field for _, field in DETAILS.values()))
    tasks = await tasks_by_number(call, project.id, numbers, fields)
    return {n: getattr(task, DETAILS[reasons[n]][1]) or "" for n, task in tasks.items()}
