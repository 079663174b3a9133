"""What runs amount to, read from totals so that it costs the same however many there are."""

import json
from collections.abc import Sequence

from piyaz_gql.database.connection import Database
from piyaz_gql.database.connection import Runner as Statements
from piyaz_gql.database.rows import Columns
from piyaz_gql.model.records import Task
from piyaz_gql.model.run_wording import describe_failed_reviews
from piyaz_gql.model.runs import Run, Runner, RunSummary
from piyaz_gql.model.usage import Totals, slots_of, totals_since
from piyaz_gql.operations.runs import stored

_CHANGE_FIGURES = Columns(
    Run, ("id", "files_changed", "lines_added", "lines_removed", "files_deleted", "deleted_paths")
)


async def project_totals(
    statements: Statements, project_id: str, moments: Sequence[int]
) -> list[Totals]:
    """For each moment, of the runs that ended since then or are still running."""
    keys = {key for moment in moments for key, _ in slots_of(moment)}
    values = await stored.totals_by_key(statements, project_id, keys)
    spans = {key: json.loads(value) for key, value in values.items()}
    return [totals_since(moment, spans) for moment in moments]


async def runners_of(database: Database, project_id: str) -> list[Runner]:
    counters = await stored.counters_of(database, project_id)
    return [runner.as_of(database.now()) for runner in counters.runners]


async def task_totals(statements: Statements, project_id: str, refs: Sequence[str]) -> list[Totals]:
    values = await stored.totals_by_key(statements, project_id, refs)
    return [stored.read_task_runs(values.get(ref)).totals for ref in refs]


async def summaries(
    statements: Statements,
    project_id: str,
    refs: Sequence[str],
    *,
    with_changes: bool = False,
    only_figures: bool = False,
) -> dict[str, RunSummary]:
    """By ref, of the tasks that have runs. With `only_figures`, of its runs a summary has only
    the counts of `last_change`."""
    values = await stored.totals_by_key(statements, project_id, refs) if refs else {}
    kept = {ref: stored.read_task_runs(value) for ref, value in values.items()}
    last = {
        ref: (it.last_change_id, it.last_check_id, it.last_review_id) for ref, it in kept.items()
    }
    wanted, kinds = (_CHANGE_FIGURES, 1) if only_figures else (stored.RUN, 3)
    ids = [run_id for three in last.values() for run_id in three[:kinds] if run_id]
    found = await stored.list_runs(statements, "find_runs", wanted, ids=ids) if ids else []
    by_id = {run.id: run for run in found}
    result = {}
    for ref, it in kept.items():
        change, check, review = (by_id.get(run_id or "") for run_id in last[ref])
        summary = RunSummary(it.totals, it.flaky_checks, it.failed_reviews, change, check, review)
        result[ref] = summary
    changed = {it.last_change.id: it for it in result.values() if it.last_change}
    if with_changes and changed:
        for run_id, (texts, _) in (
            await stored.texts_of(statements, [*changed], ["changes"])
        ).items():
            changed[run_id].changes = texts.changes or []
    return result


async def failing_reviews(statements: Statements, tasks: Sequence[Task]) -> dict[str, str]:
    """By ref, a sentence for each of these tasks in review whose reviewer keeps failing."""
    by_project: dict[str, list[str]] = {}
    for task in tasks:
        if task.review_attempts:
            by_project.setdefault(task.project_id, []).append(task.ref)
    return {
        ref: sentence
        for project_id, refs in by_project.items()
        for ref, summary in (await summaries(statements, project_id, refs)).items()
        if (sentence := describe_failed_reviews(summary))
    }
