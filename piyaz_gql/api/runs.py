"""Runs and runners: their types, and the fields that tasks, projects and the roots gain."""

from collections.abc import AsyncGenerator, Sequence
from typing import TYPE_CHECKING, Annotated

import strawberry
from strawberry import ID, UNSET, Parent, argument

from piyaz_gql.api.common import (
    PROJECT_ID,
    After,
    DateTime,
    First,
    Page,
    about,
    given,
    page,
    resolves,
    short,
)
from piyaz_gql.api.enums import _expose
from piyaz_gql.api.long_texts import with_texts
from piyaz_gql.api.scope import Info
from piyaz_gql.api.values import UserError
from piyaz_gql.model import records, runs
from piyaz_gql.model.limits import DEFAULT_PAGE
from piyaz_gql.model.pages import Window
from piyaz_gql.model.runs import RunKind, RunnerState, RunOutcome
from piyaz_gql.operations.runs import reading, summaries
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import task_lists

if TYPE_CHECKING:
    from piyaz_gql.api.task import Task

_TEXTS_AT_ONCE = 8  # so that a response that has grown too large stops being fetched

_expose(
    RunKind,
    "What a run does.",
    IMPLEMENT="An agent builds a task.",
    REVIEW="An agent reviews a task.",
    CHECK="A command checks the work.",
)
_expose(
    RunOutcome,
    "How a run ended.",
    RUNNING="It has not ended.",
    SUCCEEDED="It did its job. For a review, that is any verdict.",
    FAILED="It failed.",
    TIMED_OUT="It took too long, or was idle for too long.",
    LIMITED="It met a usage limit, which is not the task's fault.",
    INTERRUPTED="It was stopped, or its worker fell silent.",
)
_expose(
    RunnerState,
    "What a runner is doing.",
    WORKING="It runs agents, or waits for work.",
    PAUSED="It waits for a limit to pass.",
    STOPPED="It has ended.",
    SILENT=f"It has not reported for {runs.RUNNER_SILENT_SECONDS} s, and never said that it ended.",
)


@strawberry.type(description="What runs have used. A figure that none of them gave is null.")
class Usage:
    input_tokens: float | None = about("Tokens that the models read.")
    output_tokens: float | None = about("Tokens that the models wrote.")
    cost_usd: float | None = about("In US dollars.")
    is_complete: bool = about("False if some agent's cost is unknown, so that it may be more.")


@strawberry.type(description="A file that a run changed.")
class FileChange:
    path: str = short("From the repository's top.")
    added: int | None = about("Lines added; null for a binary file.")
    removed: int | None = about("Lines removed; null for a binary file.")
    is_deleted: bool = about("Whether the file was deleted.")


@strawberry.type(description="One run of an agent, a reviewer or a check.")
class Run:
    id: ID = about("Its UUID.")
    kind: RunKind = about("What it does.")
    outcome: RunOutcome = about("How it ended.")
    worker: str = short("Who ran it.")
    runner: str | None = short("The name of the runner that started it.")
    task_ref: str | None = short("Its task's ref; null for a check of no one task.")
    profile: str | None = short("The agent's profile.")
    model: str | None = short("The agent's model.")
    started_at: DateTime = about("When it started.")
    ended_at: DateTime | None = about("When it ended.")
    activity: str | None = short("What it was last doing, in a line.")
    reason: str | None = short("Why it ended as it did.")
    flaky: bool = about("Whether a check passed only when it was repeated.")
    usage: Usage = about("What it has used.")
    commit: str | None = short("The commit of its work.")
    files_changed: int | None = about("How many files it changed.")
    lines_added: int | None = about("In all its files, even if the diff is cut.")
    lines_removed: int | None = about("In all its files, even if the diff is cut.")
    log_end: float = about("How many characters were ever written to its log.")
    is_log_cut: bool = about("Whether its log has lost its start.")
    is_diff_cut: bool = about("Whether its diff has lost its end.")
    are_texts_dropped: bool = about(
        f"Whether its log and diff are gone, as only a task's last {runs.RUNS_WITH_TEXTS} runs "
        "keep them."
    )

    @resolves(Annotated["Task", strawberry.lazy("piyaz_gql.api.task")] | None, "Its task.", cost=1)
    @staticmethod
    def task(run: Parent[runs.Run], info: Info) -> object:
        return run.task_ref and with_texts(
            info, lambda fields: info.context.load(task_lists.find_tasks, run.task_ref, fields)
        )

    @resolves(list[FileChange] | None, "The first 5,000 files that it changed.", cost=25, items=10)
    @staticmethod
    def changes(run: Parent[runs.Run], info: Info) -> object:
        if run.files_changed is None:
            return None
        return info.context.load(reading.texts_of, run, "changes", at_most=_TEXTS_AT_ONCE)

    @resolves(str | None, "Up to 1 MiB of its diff. One that is cut ends by saying so.", cost=100)
    @staticmethod
    def diff(run: Parent[runs.Run], info: Info) -> object:
        return info.context.load(reading.texts_of, run, "diff", at_most=_TEXTS_AT_ONCE)

    @resolves(
        str | None,
        "The last 256 KiB of its log. One that is cut starts by saying so. Needs the write role.",
        cost=100,
    )
    @staticmethod
    def log(
        run: Parent[runs.Run],
        info: Info,
        after: Annotated[
            float | None, argument(description="An earlier logEnd, to get only what is new.")
        ] = UNSET,
    ) -> object:
        start = max(int(given(after) or 0), 0)
        return info.context.load(reading.logs_of, run, start, at_most=_TEXTS_AT_ONCE)


@strawberry.type(description="A task's runs, in brief.")
class RunSummary:
    last_change: Run | None = about("The last run that reported changes.")
    last_check: Run | None = about("The last check.")
    last_review: Run | None = about("The last review that succeeded, failed or timed out.")
    flaky_checks: int = about("How many checks passed only when they were repeated.")
    failed_reviews: int = about("How many reviews in a row of its latest work gave no verdict.")


@strawberry.type(description="A process that starts agents, such as `piyaz-gql work`.")
class Runner:
    name: str = short("Its name.")
    state: RunnerState = about("What it is doing.")
    reason: str | None = short("Why it has paused or stopped.")
    paused_until: DateTime | None = about("When it means to go on.")
    last_seen_at: DateTime = about("When it last reported.")


@strawberry.type(description="The result of reporting runs.")
class RunsPayload:
    user_errors: list[UserError] = short("Why nothing was written. Empty on success.")
    runs: list[Run] = short("The runs, in the order given.", items=runs.RUNS_IN_A_REPORT)


@strawberry.type(description="The result of a runner's report.")
class RunnerPayload:
    user_errors: list[UserError] = short("Why nothing was written. Empty on success.")
    runner: Runner | None = about("The runner.")


@strawberry.type
class TaskRunFields:
    @resolves(Page[Run], "Its runs, newest first.", cost=5)
    @staticmethod
    def runs(
        task: Parent[records.Task], info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        return info.context.load_for(_runs, task, page(first, after))

    @resolves(Usage, "What all its runs have used.", cost=1)
    @staticmethod
    def usage(task: Parent[records.Task], info: Info) -> object:
        return info.context.load_for(_usages, task)

    @resolves(RunSummary, "Its runs, in brief.", cost=5)
    @staticmethod
    def run_summary(task: Parent[records.Task], info: Info) -> object:
        return info.context.load_for(_summaries, task)


@strawberry.type
class ProjectRunFields:
    @resolves(Page[Run], "Its runs, newest first.", cost=5)
    @staticmethod
    async def runs(
        project: Parent[records.Project],
        info: Info,
        is_running: Annotated[
            bool | None, argument(description="If true, only those that have not ended.")
        ] = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        fetch = reading.running_runs if is_running else reading.runs_of_project
        asked = page(first, after)
        return await info.context.read(lambda call: fetch(call.database, project.id, asked))

    @resolves(Usage, "What its runs have used.", cost=5)
    @staticmethod
    async def usage(
        project: Parent[records.Project],
        info: Info,
        since: Annotated[
            DateTime | None, argument(description="Only runs that had not ended before this.")
        ] = UNSET,
    ) -> object:
        return await info.context.read(_usage, project.id, given(since) or 0)

    @resolves(list[Runner], "Its runners, the last seen first.", cost=5, items=3)
    @staticmethod
    async def runners(project: Parent[records.Project], info: Info) -> object:
        return await info.context.read(lambda call: summaries.runners_of(call.database, project.id))


@strawberry.type
class RunQueries:
    @resolves(Run | None, "One run.", cost=1)
    async def run(
        self, info: Info, id: Annotated[ID, argument(description="The run's UUID.")]
    ) -> object:
        return await info.context.read(reading.find_run, id)


@strawberry.type
class RunSubscriptions:
    @strawberry.subscription(  # type: ignore[untyped-decorator]
        description="A project's running runs, and then each run that changes, from any process. "
        "A slow reader gets a run's latest state only."
    )
    async def runs(
        self, info: Info, project_id: Annotated[ID, argument(description=PROJECT_ID)]
    ) -> AsyncGenerator[Run, None]:
        async for run in reading.follow(info.context.call, project_id):
            info.context.call.start_clock()  # each is a response of its own
            yield run  # type: ignore[misc]


async def _runs(call: Call, tasks: Sequence[records.Task], asked: Window) -> Sequence[object]:
    refs = [task.ref for task in tasks]
    return await reading.runs_of_tasks(call.database, tasks[0].project_id, refs, asked)


async def _usages(call: Call, tasks: Sequence[records.Task]) -> Sequence[object]:
    refs = [task.ref for task in tasks]
    found = await summaries.task_totals(call.database, tasks[0].project_id, refs)
    return [totals.usage for totals in found]


async def _summaries(call: Call, tasks: Sequence[records.Task]) -> Sequence[object]:
    refs = [task.ref for task in tasks]
    found = await summaries.summaries(call.database, tasks[0].project_id, refs)
    return [found.get(ref) or runs.RunSummary() for ref in refs]


async def _usage(call: Call, project_id: str, since: int) -> object:
    (totals,) = await summaries.project_totals(call.database, project_id, [since])
    return totals.usage
