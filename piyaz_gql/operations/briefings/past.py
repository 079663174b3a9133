"""What only some briefings need of a task's past: the changes that it missed, and its runs."""

from collections.abc import Collection

from piyaz_gql.context.layouts import layout_for
from piyaz_gql.context.missed_changes import CHANGE_BYTES, CHANGES_READ, is_built_again
from piyaz_gql.context.neighbourhood import Missed, Neighbourhood
from piyaz_gql.model.enums import ContextDepth, SectionKind
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Task
from piyaz_gql.operations.projects import history
from piyaz_gql.operations.runs.summaries import summaries
from piyaz_gql.operations.services import Call

_EVENT_FIELDS = ("type", "summary", "task_ref", "worker", "field", "before", "after")


async def add_missed_changes(
    call: Call, found: Collection[Neighbourhood], depth: ContextDepth
) -> None:
    """Since it was last DONE, if it is being built again. Else what its last attempt missed."""
    shown = [
        around
        for around in found
        if any(slot.kind == SectionKind.HANDOVER for slot in layout_for(around.task, depth))
    ]
    done_at = await _last_done(call, [it.task for it in shown if is_built_again(it.task)])
    behind = [
        (around, since)
        for around in shown
        if (since := done_at.get(around.task.id, _stale_since(around.task))) is not None
    ]
    if not behind:
        return
    asked, window = [(around.task, since) for around, since in behind], Window(CHANGES_READ)
    pages = await history.changes_since(call, asked, window, _EVENT_FIELDS, cap=2 * CHANGE_BYTES)
    for (around, since), page in zip(behind, pages, strict=True):
        around.missed = Missed(since, page.nodes, page.total_count)


def _stale_since(task: Task) -> int | None:
    return task.past_attempts[-1].stale_since if task.past_attempts else None


async def _last_done(call: Call, tasks: list[Task]) -> dict[str, int]:
    """Revisions, by the tasks' ids."""
    if not tasks:
        return {}
    asked = [{"id": task.id, "project_id": task.project_id, "ref": task.ref} for task in tasks]
    (rows,) = await call.database.run("find_last_done", tasks=asked)
    return dict(rows)


async def add_runs(call: Call, found: Collection[Neighbourhood]) -> None:
    with_runs = [around for around in found if around.has_runs]
    for project_id in {around.project.id for around in with_runs}:
        by_ref = {it.task.ref: it for it in with_runs if it.project.id == project_id}
        runs = await summaries(call.database, project_id, list(by_ref), with_changes=True)
        for ref, summary in runs.items():
            by_ref[ref].runs = summary
