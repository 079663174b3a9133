"""Runs and runners in words, the same in the digest, in briefings and on the command line."""

from piyaz_gql.model.names import counted
from piyaz_gql.model.runs import Run, RunnerState, RunOutcome, RunSummary
from piyaz_gql.model.times import to_the_minute

_CHECK_RESULTS = {
    RunOutcome.RUNNING: "is running",
    RunOutcome.SUCCEEDED: "passed",
    RunOutcome.FAILED: "failed",
    RunOutcome.TIMED_OUT: "timed out",
    RunOutcome.LIMITED: "met a limit",
    RunOutcome.INTERRUPTED: "was interrupted",
}


def describe_cost(cost_usd: float | None, is_complete: bool) -> str:
    if cost_usd is None:
        return "unknown"
    amount = f"${cost_usd:.4f}" if 0 < cost_usd < 0.01 else f"${cost_usd:,.2f}"
    return amount if is_complete else f"at least {amount} (some runs' cost is unknown)"


def describe_runner(
    name: str, state: str, reason: str | None, paused_until: int | None, last_seen_at: int
) -> str:
    seen = to_the_minute(last_seen_at)
    until = f" until {to_the_minute(paused_until)}" if paused_until else ""
    doing = {
        RunnerState.WORKING: "is working",
        RunnerState.PAUSED: f"is paused{until}",
        RunnerState.STOPPED: f"stopped at {seen}",
        RunnerState.SILENT: f"has been silent since {seen}",
    }[RunnerState(state)]
    return f"Runner {name} {doing}" + (f": {reason}" if reason else "")


def describe_changes(files: int | None, added: int | None, removed: int | None) -> str:
    return f"{counted(files or 0, 'file')}, +{added or 0:,} -{removed or 0:,} lines"


def describe_check(run: Run) -> str:
    """What follows "The check"."""
    result = _CHECK_RESULTS[run.outcome] + (" only when it was repeated" if run.flaky else "")
    return result + (f": {run.reason}" if run.reason else "")


def describe_failed_reviews(summary: RunSummary) -> str | None:
    if summary.failed_reviews < 2:
        return None
    reason = summary.last_review and summary.last_review.reason
    failing = f"Its reviewer keeps failing ({summary.failed_reviews} times in a row)"
    return f"{failing}: {reason}" if reason else f"{failing}."
