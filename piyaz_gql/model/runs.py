"""What is kept of each run of an agent, a reviewer or a check, and of the runners."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from piyaz_gql.model.usage import Totals, Usage

LOG_BYTES = 256 * 2**10
DIFF_BYTES = 2**20
RUNS_WITH_TEXTS = 5  # of each task
RUNS_IN_A_REPORT = 250
RUNNERS = 50  # of a project; the one that was seen longest ago is forgotten
ACTIVITY = 1_000
DELETED_PATHS = 10
MOST_TOKENS = 10**12  # of one run
MOST_DOLLARS = 10**6
RUNNER_SILENT_SECONDS = 90
# A worker that is no runner may report nothing between a run's start and its end.
WORKER_SILENT_SECONDS = 3_600

LOG_IS_CUT = "[The start of this log was cut.]\n"
DIFF_IS_CUT = "[The rest of this diff was cut.]\n"


class RunKind(StrEnum):
    IMPLEMENT = "IMPLEMENT"
    REVIEW = "REVIEW"
    CHECK = "CHECK"


class RunOutcome(StrEnum):
    RUNNING = "RUNNING"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"
    TIMED_OUT = "TIMED_OUT"
    LIMITED = "LIMITED"
    INTERRUPTED = "INTERRUPTED"


class RunnerState(StrEnum):
    WORKING = "WORKING"
    PAUSED = "PAUSED"
    STOPPED = "STOPPED"
    SILENT = "SILENT"


FAILURES = frozenset({RunOutcome.FAILED, RunOutcome.TIMED_OUT})


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    added: int | None = None  # None for a binary file
    removed: int | None = None
    is_deleted: bool = False


@dataclass(slots=True)
class Run:
    """Its figures. What can be large is in `RunTexts`, and is fetched only when asked for."""

    id: str
    project_id: str
    number: int
    kind: RunKind
    worker: str
    started_at: int
    task_ref: str | None = None
    outcome: RunOutcome = RunOutcome.RUNNING
    ended_at: int | None = None
    runner: str | None = None
    profile: str | None = None
    model: str | None = None
    activity: str | None = None
    reason: str | None = None
    flaky: bool = False
    input_tokens: float | None = None
    output_tokens: float | None = None
    cost_usd: float | None = None
    commit: str | None = None
    files_changed: int | None = None
    lines_added: int | None = None
    lines_removed: int | None = None
    files_deleted: int = 0
    deleted_paths: list[str] = field(default_factory=list)  # the first few
    log_end: int = 0  # how many characters were ever written to its log
    is_log_cut: bool = False
    is_diff_cut: bool = False
    are_texts_dropped: bool = False
    is_presumed_ended: bool = False  # by the server, so a later report may take that back
    silent_at: int | None = None  # when it is presumed to have ended, unless it reports again
    sequence: int = 0  # the place of its last change among all those of the project's runs
    # The stored log, whose tail is kept apart so that appending does not rewrite it all.
    log_length: int = 0
    log_bytes: int = 0
    log_tail_bytes: int = 0

    @property
    def totals(self) -> Totals:
        figures = self.input_tokens, self.output_tokens, self.cost_usd
        return Totals.of_run(*figures, is_free=self.kind == RunKind.CHECK)

    @property
    def usage(self) -> Usage:
        return self.totals.usage


@dataclass(slots=True)
class RunTexts:
    log: str | None = None
    diff: str | None = None
    changes: list[FileChange] | None = None


class WholeRun(NamedTuple):
    run: Run
    texts: RunTexts


@dataclass(slots=True)
class TaskRuns:
    """What is kept up for one task, so that no read has to go through its runs."""

    totals: Totals = field(default_factory=Totals)
    recent_ids: list[str] = field(default_factory=list)  # oldest first; these keep their texts
    last_change_id: str | None = None
    last_check_id: str | None = None
    last_review_id: str | None = None
    flaky_checks: int = 0
    failed_reviews: int = 0

    def count(self, before: Run | None, run: Run) -> None:
        """Takes in a new run, or a change to one."""
        self.totals = self.totals.plus(run.totals).minus(before.totals if before else Totals())
        self.flaky_checks += run.flaky - bool(before and before.flaky)
        if before is None:
            self.recent_ids = [*self.recent_ids, run.id][-RUNS_WITH_TEXTS:]
            if run.kind == RunKind.CHECK:
                self.last_check_id = run.id
            elif run.kind == RunKind.IMPLEMENT:
                self.failed_reviews = 0
        if run.files_changed is not None and (before is None or before.files_changed is None):
            self.last_change_id = run.id
        if run.kind == RunKind.REVIEW and run.outcome != (before and before.outcome):
            if run.outcome == RunOutcome.SUCCEEDED:
                self.last_review_id, self.failed_reviews = run.id, 0
            elif run.outcome in FAILURES:
                self.last_review_id, self.failed_reviews = run.id, self.failed_reviews + 1


@dataclass(slots=True)
class RunSummary:
    """A task's runs, in brief."""

    totals: Totals = field(default_factory=Totals)
    flaky_checks: int = 0
    failed_reviews: int = 0
    last_change: Run | None = None
    last_check: Run | None = None
    last_review: Run | None = None
    changes: list[FileChange] = field(default_factory=list)  # of `last_change`, if asked for


@dataclass(frozen=True, slots=True)
class Runner:
    name: str
    state: RunnerState
    last_seen_at: int
    reason: str | None = None
    paused_until: int | None = None

    def as_of(self, now: int) -> "Runner":
        is_overdue = now - self.last_seen_at > RUNNER_SILENT_SECONDS * 1000
        if is_overdue and self.state != RunnerState.STOPPED:
            return Runner(self.name, RunnerState.SILENT, self.last_seen_at)
        return self


def log_within(log: str, most_bytes: int = LOG_BYTES - len(LOG_IS_CUT)) -> str:
    """Its end, from the start of a line if one is near."""
    if len(encoded := log.encode()) <= most_bytes:
        return log
    kept = encoded[-most_bytes:].decode(errors="ignore")
    return kept[kept.find("\n", 0, 1_000) + 1 :]


def shown_log(run: Run, stored: str, stored_end: int, after: int) -> str:
    """The log between two places. It may have grown since `run` was read."""
    kept = log_within(stored) if run.is_log_cut else stored
    start = stored_end - len(kept)  # not where it was written, once it has been redacted
    first = max(after - start, 0) if after else 0
    is_cut = run.is_log_cut and (not after or after < start)
    return LOG_IS_CUT * is_cut + kept[first : max(run.log_end - start, 0)]


def diff_within(diff: str) -> str:
    if len(encoded := diff.encode()) <= DIFF_BYTES:
        return diff
    kept = encoded[: DIFF_BYTES - len(DIFF_IS_CUT) - 1].decode(errors="ignore")
    return f"{kept.rpartition(chr(10))[0] or kept}\n{DIFF_IS_CUT}"
