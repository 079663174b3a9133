"""How a finished task got there: what the digest says below its record."""

from collections.abc import Iterator, Sequence

from piyaz_gql.context.markdown import opening
from piyaz_gql.model.enums import AttemptOutcome
from piyaz_gql.model.names import counted, some_of
from piyaz_gql.model.records import Attempt, Task
from piyaz_gql.model.run_wording import describe_changes, describe_cost
from piyaz_gql.model.runs import RunSummary

TASK_FIELDS = ("ref", "past_attempts", "criteria")

_NOTE_BYTES = 160
_MOST_CRITERIA = 5
_SETBACKS = {
    AttemptOutcome.SENT_BACK: "was sent back",
    AttemptOutcome.RELEASED: "did not finish",
    AttemptOutcome.ASKED: "stopped to ask",
    AttemptOutcome.LEASE_EXPIRED: "fell silent",
    AttemptOutcome.OVERRIDDEN: "was overridden",
}


def track_record(task: Task, runs: RunSummary) -> Iterator[str]:
    """Each line is for a list item. Work that went through at once has few."""
    attempts = _each_once(task.past_attempts)
    facts = [counted(len(attempts), "attempt")] if attempts else []
    if change := runs.last_change:
        facts.append(
            describe_changes(change.files_changed, change.lines_added, change.lines_removed)
        )
    if runs.totals.paid_runs:
        usage = runs.totals.usage
        facts.append(f"cost {describe_cost(usage.cost_usd, usage.is_complete)}")
    if facts and (len(attempts) > 1 or runs.totals.runs):
        yield f"Work: {'; '.join(facts)}"
    for number, attempt in enumerate(attempts, 1):
        if setback := _SETBACKS.get(attempt.outcome):
            note = opening(attempt.note or "", _NOTE_BYTES)
            yield f"Attempt {number} {setback}" + (f": {note}" if note else "")
    if change and change.files_deleted:
        paths = [opening(path, _NOTE_BYTES) for path in change.deleted_paths]
        yield f"Deleted: {some_of(paths, change.files_deleted)}"
    unchecked = [criterion for criterion in task.criteria if not criterion.checked]
    for criterion in unchecked[:_MOST_CRITERIA]:
        why = criterion.unmet_reason and f" ({opening(criterion.unmet_reason, _NOTE_BYTES)})"
        yield f"Unchecked: {criterion.id} {opening(criterion.text, _NOTE_BYTES)}{why or ''}"
    if more := unchecked[_MOST_CRITERIA:]:
        yield f"Unchecked: {len(more)} more"
    if runs.flaky_checks:
        yield f"Flaky: {counted(runs.flaky_checks, 'check')} passed only when repeated"


def _each_once(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Work that was sent back is remembered twice: as handed in, and then as rejected."""
    kept: list[Attempt] = []
    for attempt in attempts:
        if attempt.outcome == AttemptOutcome.RELEASED and not attempt.note:
            continue  # as at a usage limit, which is no try at the task
        is_verdict = attempt.outcome == AttemptOutcome.SENT_BACK
        while is_verdict and kept and kept[-1].outcome == AttemptOutcome.SUBMITTED:
            kept.pop()
        kept.append(attempt)
    return kept
