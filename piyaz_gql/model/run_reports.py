"""What workers report of their runs and of themselves, and what a report does to a run."""

from dataclasses import dataclass, field
from typing import Annotated, Required

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from piyaz_gql.model import limits, runs
from piyaz_gql.model.checks import LABEL, REMARK, Problems, between, each, elsewhere, shaped, text
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Path, camel
from piyaz_gql.model.fields import About, Check, Id, Instant
from piyaz_gql.model.results import Result
from piyaz_gql.model.runs import FileChange, Run, RunKind, Runner, RunnerState, RunOutcome

_MOST_SECONDS = 10**8
_MOST_CHARACTERS = 2**50


def _amount(highest: int) -> Check:
    def rule(problems: Problems, value: float, at: Path) -> None:
        if not 0 <= value <= highest:
            code = ErrorCode.LIMIT_EXCEEDED if value > highest else ErrorCode.INVALID_INPUT
            problems.add(code, f"{camel(str(at[-1]))} must be from 0 to {highest:,}.", at)

    return rule


_COUNT = between(0, limits.LARGEST_INT)
_PROJECT = About("The project's UUID or identifier, such as API.")
_OF_ALL_CHANGES = "By default, as `changes` has it. Send it if that list had to be cut."


class ChangedFile(TypedDict, total=False):
    """A file that a run changed."""

    path: Required[Annotated[str, About("From the repository's top.", text(limits.LOCATOR))]]
    added: Annotated[int | None, About("Lines added; null for a binary file.", _COUNT)]
    removed: Annotated[int | None, About("Lines removed; null for a binary file.", _COUNT)]
    is_deleted: Annotated[bool | None, About("Whether the file was deleted.")]


class RunProgress(TypedDict, total=False):
    """What is new of one run. What is null or left out stays as it is."""

    id: Required[Annotated[Id, About("A UUID of your choice. The first report creates the run.")]]
    task_id: Annotated[
        Id | None, About("Its task's UUID or ref, if any. Read in the first report.")
    ]
    kind: Annotated[RunKind | None, About("What it does. Needed in the first report.")]
    worker: Annotated[str | None, About("Who runs it. Needed in the first report.", LABEL)]
    runner: Annotated[
        str | None,
        About(
            "The name that its runner gives to runnerReport. Such a run is taken for INTERRUPTED "
            f"after {runs.RUNNER_SILENT_SECONDS} s without a report, and any other after an hour.",
            LABEL,
        ),
    ]
    outcome: Annotated[RunOutcome | None, About("How it ended. A run that has ended stays so.")]
    started_seconds_ago: Annotated[
        float | None, About("For a first report that comes late.", _amount(_MOST_SECONDS))
    ]
    ended_seconds_ago: Annotated[
        float | None, About("For an outcome that comes late.", _amount(_MOST_SECONDS))
    ]
    profile: Annotated[str | None, About("The agent's profile.", LABEL)]
    model: Annotated[str | None, About("The agent's model.", LABEL)]
    activity: Annotated[
        str | None, About("What it is doing, in a line.", text(runs.ACTIVITY, may_be_blank=True))
    ]
    reason: Annotated[str | None, About("Why it ended as it did.", REMARK)]
    flaky: Annotated[bool | None, About("Whether a check passed only when it was repeated.")]
    input_tokens: Annotated[float | None, About("In all, so far.", _amount(runs.MOST_TOKENS))]
    output_tokens: Annotated[float | None, About("In all, so far.", _amount(runs.MOST_TOKENS))]
    cost_usd: Annotated[float | None, About("In all, so far.", _amount(runs.MOST_DOLLARS))]
    commit: Annotated[str | None, About("The commit of its work.", text(limits.GIT_NAME))]
    changes: Annotated[
        list[ChangedFile] | None,
        About("The files that it changed.", each(shaped(ChangedFile), limits.FILES)),
    ]
    files_changed: Annotated[int | None, About(_OF_ALL_CHANGES, _COUNT)]
    lines_added: Annotated[int | None, About(_OF_ALL_CHANGES, _COUNT)]
    lines_removed: Annotated[int | None, About(_OF_ALL_CHANGES, _COUNT)]
    diff: Annotated[str | None, About("Its whole diff. The first 1 MiB is kept.", elsewhere)]
    log: Annotated[str | None, About("More of its log. The last 256 KiB are kept.", elsewhere)]
    log_offset: Annotated[
        float | None,
        About(
            "How many characters (code points) came before `log`. With it, a report is safe to "
            "repeat.",
            _amount(_MOST_CHARACTERS),
        ),
    ]


class RunReport(TypedDict):
    """What is new of some runs of one project."""

    project_id: Annotated[Id, _PROJECT]
    runs: Annotated[
        list[RunProgress], About("Each run once.", each(shaped(RunProgress), runs.RUNS_IN_A_REPORT))
    ]


class RunnerReport(TypedDict, total=False):
    """A runner's sign of life. Send one every 30 s or more often."""

    project_id: Required[Annotated[Id, _PROJECT]]
    name: Required[Annotated[str, About("The same after a restart.", LABEL)]]
    state: Required[Annotated[RunnerState, About("Any but SILENT. STOPPED interrupts its runs.")]]
    reason: Annotated[str | None, About("Why it has paused or stopped.", REMARK)]
    paused_until: Annotated[Instant | None, About("When it means to go on.")]
    is_starting: Annotated[
        bool | None, About("It has just started, so the runs that it left are INTERRUPTED.")
    ]


@dataclass
class RunsResult(Result):
    runs: list[Run] = field(default_factory=list)


@dataclass
class RunnerResult(Result):
    runner: Runner | None = None


_TAKEN_AS_SENT = (
    *("runner", "profile", "model", "activity", "reason", "flaky", "commit"),
    *("input_tokens", "output_tokens", "cost_usd", "files_changed", "lines_added", "lines_removed"),
)


def changes_in(progress: RunProgress) -> list[FileChange] | None:
    if (files := progress.get("changes")) is None:
        return None
    return [
        FileChange(it["path"], it.get("added"), it.get("removed"), bool(it.get("is_deleted")))
        for it in files
    ]


def seconds_before(now: int, seconds: float | None) -> int:
    return now - round((seconds or 0) * 1000)


def take_figures(run: Run, progress: RunProgress, now: int) -> None:
    """All but the log and the diff."""
    if run.is_presumed_ended:
        run.outcome, run.ended_at, run.reason = RunOutcome.RUNNING, None, None
        run.is_presumed_ended = False
    if (changes := changes_in(progress)) is not None:
        deleted = [change.path for change in changes if change.is_deleted]
        run.files_changed, run.files_deleted = len(changes), len(deleted)
        run.deleted_paths = deleted[: runs.DELETED_PATHS]
        run.lines_added = min(sum(it.added or 0 for it in changes), limits.LARGEST_INT)
        run.lines_removed = min(sum(it.removed or 0 for it in changes), limits.LARGEST_INT)
    for name in _TAKEN_AS_SENT:
        if (value := progress.get(name)) is not None:
            setattr(run, name, value)
    if run.outcome == RunOutcome.RUNNING:
        run.outcome = progress.get("outcome") or run.outcome
        if run.outcome != RunOutcome.RUNNING:
            ended_at = seconds_before(now, progress.get("ended_seconds_ago"))
            run.ended_at = max(ended_at, run.started_at)
    run.silent_at = now + _patience_ms(run) if run.outcome == RunOutcome.RUNNING else None


def presume_ended(run: Run, why: str) -> None:
    """It ended when it was last heard of."""
    run.ended_at = max((run.silent_at or 0) - _patience_ms(run), run.started_at)
    run.outcome, run.reason = RunOutcome.INTERRUPTED, why
    run.is_presumed_ended, run.silent_at = True, None


def _patience_ms(run: Run) -> int:
    return 1000 * (runs.RUNNER_SILENT_SECONDS if run.runner else runs.WORKER_SILENT_SECONDS)
