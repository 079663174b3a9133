"""What those who had the task before have left for whoever has it now."""

from piyaz_gql.context.markdown import after_label, inline, opening
from piyaz_gql.context.parts import Entry, Part, Text
from piyaz_gql.context.sheet import Sheet, is_blank
from piyaz_gql.model.records import Attempt, Event

CHANGE_BYTES = 200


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
    entries = [_attempt(sheet, attempt) for attempt in reversed(sheet.task.past_attempts)]
    return (
        ["Past attempts, latest first:\n\n", *sheet.entries(entries, "attempts")] if entries else []
    )


def _attempt(sheet: Sheet, attempt: Attempt) -> Entry:
    parts: list[str | Text] = [f"- {attempt.outcome}"]
    if attempt.worker:
        parts += [" (", sheet.own_line(attempt.worker, "worker"), ")"]
    if attempt.note and not is_blank(attempt.note):
        parts += [":", sheet.own(after_label(attempt.note, "  "), "attempt's note")]
    return Entry([*parts, "\n"])


def _missed(sheet: Sheet) -> list[Part]:
    around = sheet.around
    if not around.missed:
        return []
    entries = [Entry(["- ", sheet.own(_change(event), "change"), "\n"]) for event in around.missed]
    parts = [
        "The last attempt did not know of these changes:\n\n",
        *sheet.entries(entries, "changes"),
    ]
    if others := around.missed_total - len(entries):
        since = sheet.task.past_attempts[-1].stale_since
        parts.append(f"\n`contextChanges(sinceRevision: {since})` has {others} others.\n")
    return parts


def _change(event: Event) -> str:
    summary, text = inline(event.summary), opening(event.after or event.before or "", CHANGE_BYTES)
    return summary if text in summary else f"{summary}: {text}"
