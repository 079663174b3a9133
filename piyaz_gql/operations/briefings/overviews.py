"""The documents about a whole project."""

import asyncio
from typing import Any

from piyaz_gql.context.digest import Digest, RunNews, TaskNews, render_digest, showable
from piyaz_gql.context.overview import Overview, render_overview
from piyaz_gql.context.parts import LEADING_ENTRIES
from piyaz_gql.context.report import DETAILS, OPENING_BYTES, SMALLEST_ENTRY_BYTES, NeedsPerson
from piyaz_gql.context.track_record import TASK_FIELDS, track_record
from piyaz_gql.database.rows import Columns, columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import edits, limits
from piyaz_gql.model.enums import AttentionReason, PathMeasure, TaskState
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Event, Project, Task
from piyaz_gql.model.runs import RunSummary
from piyaz_gql.operations.analysis import analysis, walks
from piyaz_gql.operations.analysis.attention import attention
from piyaz_gql.operations.briefings.contexts import check_budget
from piyaz_gql.operations.runs import summaries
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
    stuck, runs = await asyncio.gather(
        _needs_person(call, project, max_bytes), _run_news(call, project, since_ms)
    )

    def shown(entries: list[Any]) -> list[TaskNews]:
        return list(showable((_news(**row) for row in entries), max_bytes))

    def decode(tasks: list[Any], events: list[Any]) -> Digest:
        news = {g["name"]: (g["total"], shown(g["entries"])) for g in tasks}
        changes = {g["name"]: (g["total"], _NEWS_EVENT.read_all(g["entries"])) for g in events}
        return Digest(project, since_ms, stuck, news, changes, runs)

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
    finished = [news.task for news in found.tasks.get("finished", (0, []))[1]]
    for start in range(0, len(finished), limits.PAGE):
        found.track_records.update(
            await _track_records(call, found, finished[start : start + limits.PAGE])
        )
    return render_digest(found, max_bytes)


async def _run_news(call: Call, project: Project, since_ms: int) -> RunNews:
    runners, totals = await asyncio.gather(
        summaries.runners_of(call.database, project.id),
        summaries.project_totals(call.database, project.id, [since_ms, 0]),
    )
    return RunNews(runners, *totals)


async def _track_records(call: Call, found: Digest, tasks: list[Task]) -> dict[int, list[str]]:
    project_id = found.project.id
    refs = [task.ref for task in tasks] if found.runs.in_all.runs else []
    fuller, runs = await asyncio.gather(
        tasks_by_number(call, project_id, [task.number for task in tasks], TASK_FIELDS),
        summaries.summaries(call.database, project_id, refs, only_figures=True),
    )
    return {
        number: list(track_record(task, runs.get(task.ref) or RunSummary()))
        for number, task in fuller.items()
    }


def _news(task: list[Any], text: str | None, approval: str | None) -> TaskNews:
    return TaskNews(_IN_THE_NEWS.read(task), text, approval)


async def _needs_person(call: Call, project: Project, max_bytes: int) -> NeedsPerson:
    found = (await attention(call, project, Window(project.total), ("number", "state"))).nodes
    reasons = {item.task.number: item.reason for item in found}
    numbers = list(reasons)[: max_bytes // SMALLEST_ENTRY_BYTES]
    tasks = await tasks_by_number(call, project.id, numbers, _LISTED)
    first = [tasks[number] for number in numbers if number in tasks]
    ready = sum(item.task.state == TaskState.READY for item in found)
    notes = {item.task.number: item.note for item in found if item.note}
    return NeedsPerson(reasons, ready, first, await _details(call, project, reasons), notes)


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
