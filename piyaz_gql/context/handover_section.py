"""What those who had the task before have left for whoever has it now."""

from functools import partial

from piyaz_gql.context.markdown import after_label, inline, opening
from piyaz_gql.context.parts import Entry, Part, Text
from piyaz_gql.context.sheet import Sheet, is_blank
from piyaz_gql.model.enums import AttemptOutcome, EventType
from piyaz_gql.model.records import Attempt, Event, Task
from piyaz_gql.model.words import ASKED_NOTE

CHANGE_BYTES = 200

# An event's summary ends in the name of an input, which a reader of briefings need not know.
_IN_WORDS = {
    "description": "changed its description to",
    "implementationPlan": "changed its plan to",
    "executionRecord": "changed its record to",
    "appendExecutionRecord": "added to its record",
    "addDecisions": "decided",
    "supersedeDecisions": "replaced a decision by",
    "removeDecisions": "withdrew the decision",
    "addCriteria": "gained the criterion",
    "editCriteria": "reworded a criterion to",
    "removeCriteria": "dropped the criterion",
}


def handover(sheet: Sheet) -> list[Part]:
    task = sheet.task
    is_repeated = task.past_attempts and task.past_attempts[-1].note == task.handover_note
    note = [] if is_repeated else sheet.own_quote(task.handover_note, "handover note")
    blocks = [block for block in (note, _attempts(sheet), _missed(sheet)) if block]
    if task.branch:
        blocks.append(
            ["The branch with the work so far: ", sheet.own_line(task.branch, "branch"), "\n"]
        )
    return [part for block in blocks for part in ("\n", *block)][1:]


def _attempts(sheet: Sheet) -> list[Part]:
    attempts = sheet.task.past_attempts[::-1]
    notes_above = [None, *(attempt.note for attempt in attempts)]
    entries = list(map(partial(_attempt, sheet), attempts, notes_above))
    return (
        ["Past attempts, latest first:\n\n", *sheet.entries(entries, "attempts")] if entries else []
    )


def _attempt(sheet: Sheet, attempt: Attempt, note_above: str | None) -> Entry:
    parts: list[str | Text] = [f"- {attempt.outcome}"]
    if attempt.worker:
        parts += [" (", sheet.own_line(attempt.worker, "worker"), ")"]
    if attempt.note and not is_blank(attempt.note):
        task = sheet.task
        if attempt.note == note_above:
            parts.append(", with the same note")
        elif attempt.note == task.handover_note != task.past_attempts[-1].note:
            parts.append(", with the note above")
        else:
            parts += [":", sheet.own(after_label(attempt.note, "  "), "attempt's note")]
    return Entry([*parts, "\n"])


def _missed(sheet: Sheet) -> list[Part]:
    around = sheet.around
    news = [event for event in around.missed if not _is_own_doing(sheet.task, event)]
    if not news:
        return []
    entries = [Entry(["- ", sheet.own(_change(event), "change"), "\n"]) for event in news]
    parts = [
        "The last attempt did not know of these changes:\n\n",
        *sheet.entries(entries, "changes"),
    ]
    if others := around.missed_total - len(around.missed):
        since = sheet.task.past_attempts[-1].stale_since
        parts.append(f"\n`contextChanges(sinceRevision: {since})` has {others} more.\n")
    return parts


def _is_own_doing(task: Task, event: Event) -> bool:
    """A question's edge, or what one of the task's own workers wrote on it."""
    workers = {a.worker for a in task.past_attempts if a.outcome != AttemptOutcome.SENT_BACK}
    is_by_worker = event.task_ref == task.ref and event.worker in workers - {None}
    return is_by_worker or event.after == ASKED_NOTE


def _change(event: Event) -> str:
    summary, text = inline(event.summary), opening(event.after or event.before or "", CHANGE_BYTES)
    if event.type == EventType.TASK_UPDATED and event.field in _IN_WORDS:
        now = text if event.after or event.field.startswith("remove") else "(nothing)"
        return f"{event.task_ref} {_IN_WORDS[event.field]}: {now}"
    return summary if text in summary else f"{summary}: {text}"
