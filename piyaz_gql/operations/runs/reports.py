"""Takes in what workers and runners report."""

from collections.abc import Mapping
from typing import Any

from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.writer import archived
from piyaz_gql.model import run_reports, runs
from piyaz_gql.model.checks import Problems, check
from piyaz_gql.model.enums import ErrorCode, ProjectStatus, Role
from piyaz_gql.model.errors import not_found, quoted, refusal
from piyaz_gql.model.names import is_uuid, lookup_key
from piyaz_gql.model.records import Project
from piyaz_gql.model.run_reports import (
    RunnerReport,
    RunnerResult,
    RunProgress,
    RunReport,
    RunsResult,
)
from piyaz_gql.model.runs import Run, Runner, RunnerState
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.runs.ledger import Ledger
from piyaz_gql.operations.runs.silence import interrupt
from piyaz_gql.operations.services import Call


async def report_runs(call: Call, request: RunReport) -> RunsResult:
    project = await _project_for(call, RunReport, request)
    reports = request["runs"]
    ids = [progress["id"].lower() for progress in reports]
    tasks = {lookup_key(key) for progress in reports if (key := progress.get("task_id"))}

    async def work(tx: Transaction) -> RunsResult:
        ledger = _if_visible(await Ledger.lock(tx, project.id, ids, tasks), project)
        _check_runs(ledger, ids, reports)
        taken = [_take(ledger, *pair) for pair in zip(ids, reports, strict=True)]
        await ledger.save()
        return RunsResult(taken)

    return await call.database.transact(work)


async def _project_for(call: Call, shape: type, request: Mapping[str, Any]) -> Project:
    project = await get_project(call, request["project_id"])
    call.caller.require(Role.WRITE)
    check(shape, request)
    if project.status == ProjectStatus.ARCHIVED:
        raise archived(project)
    return project


def _if_visible(ledger: Ledger, project: Project) -> Ledger:
    if not ledger.is_visible:  # it was deleted a moment ago
        raise not_found("project", project.identifier, ["project_id"])
    return ledger


def _check_runs(ledger: Ledger, ids: list[str], reports: list[RunProgress]) -> None:
    problems = Problems()
    for index, (run_id, progress) in enumerate(zip(ids, reports, strict=True)):
        at, known, task = ("runs", index), ledger.runs.get(run_id), progress.get("task_id")
        is_foreign = known and known.project_id != ledger.project_id
        if not is_uuid(run_id) or is_foreign or ids.index(run_id) < index:
            message = f"id must be a UUID that no other run has, not {quoted(run_id)}."
            problems.add(ErrorCode.INVALID_INPUT, message, (*at, "id"))
        elif known:
            continue
        elif task is not None and lookup_key(task) not in ledger.refs:
            message = f"There is no task {quoted(task)} in this project."
            problems.add(ErrorCode.NOT_FOUND, message, (*at, "task_id"))
        elif not (progress.get("kind") and progress.get("worker")):
            message = f"There is no run {run_id}. A first report needs kind and worker."
            problems.add(ErrorCode.NOT_FOUND, message, (*at, "id"))
    problems.refuse_if_any()


def _take(ledger: Ledger, run_id: str, progress: RunProgress) -> Run:
    if known := ledger.runs.get(run_id):
        run = ledger.edit(known)
    else:
        ledger.add(run := _new_run(ledger, run_id, progress))
    run_reports.take_figures(run, progress, ledger.now)
    if (changes := run_reports.changes_in(progress)) is not None:
        ledger.set_changes(run, changes)
    if not run.are_texts_dropped:
        if (diff := progress.get("diff")) is not None:
            run.is_diff_cut = False
            ledger.set_diff(run, diff)
        offset = progress.get("log_offset")
        ledger.append_log(run, progress.get("log") or "", None if offset is None else int(offset))
    return run


def _new_run(ledger: Ledger, run_id: str, progress: Mapping[str, Any]) -> Run:
    ago = progress.get("started_seconds_ago") or progress.get("ended_seconds_ago")
    return Run(
        id=run_id,
        project_id=ledger.project_id,
        number=ledger.counters.last_number + 1,
        kind=progress["kind"],
        worker=progress["worker"],
        started_at=run_reports.seconds_before(ledger.now, ago),
        task_ref=ledger.refs.get(lookup_key(progress.get("task_id") or "")),
    )


async def report_runner(call: Call, request: RunnerReport) -> RunnerResult:
    project = await _project_for(call, RunnerReport, request)
    name, state, until = request["name"], request["state"], request.get("paused_until")
    if state == RunnerState.SILENT:
        raise refusal(ErrorCode.INVALID_INPUT, "A runner that reports is not SILENT.", ["state"])

    async def work(tx: Transaction) -> RunnerResult:
        ledger = _if_visible(await Ledger.lock(tx, project.id), project)
        runner = Runner(name, state, ledger.now, request.get("reason") or None, until)
        others = [other for other in ledger.counters.runners if other.name != name]
        ledger.counters.runners = [runner, *others][: runs.RUNNERS]
        if request.get("is_starting") or state == RunnerState.STOPPED:
            await interrupt(ledger, lambda run: run.runner == name, "Its runner stopped.")
        await ledger.save()
        return RunnerResult(runner)

    return await call.database.transact(work)
