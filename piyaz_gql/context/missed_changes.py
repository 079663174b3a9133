"""What has changed since a task was built, or since its last attempt was briefed."""

from piyaz_gql.context.markdown import inline, opening
from piyaz_gql.context.parts import Entry, Part
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.model.enums import AttemptOutcome, EventType, NoteKind, TaskStatus
from piyaz_gql.model.records import Event, Task
from piyaz_gql.model.words import ASKED_NOTE

CHANGE_BYTES = 200
CHANGES_READ = 100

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
_SET_WHOLE = ("description", "implementationPlan", "executionRecord", "status")
# A message is among the notes, and the others change no code.
_NO_NEWS = ("message", "branch", "commit", "landedCommit")
_ON_ITS_WAY = (TaskStatus.IN_PROGRESS, TaskStatus.IN_REVIEW)


def is_built_again(task: Task) -> bool:
    return any(note.kind in (NoteKind.REDO, NoteKind.REVERT) for note in task.notes)


def missed_changes(sheet: Sheet) -> list[Part]:
    missed = sheet.around.missed
    news = _last_of_each([event for event in missed.events if _is_news(sheet, event)])
    if not news:
        return []
    entries = [Entry(["- ", sheet.own(_change(event), "change"), "\n"]) for event in news]
    introduction = (
        "What has changed since it was built:\n\n"
        if is_built_again(sheet.task)
        else "The last attempt did not know of these changes:\n\n"
    )
    parts = [introduction, *sheet.entries(entries, "changes")]
    if others := missed.total - len(missed.events):
        parts.append(f"\n`contextChanges(sinceRevision: {missed.since})` has {others} more.\n")
    return parts


def _is_news(sheet: Sheet, event: Event) -> bool:
    task, around = sheet.task, sheet.around
    if event.field in _NO_NEWS or event.after == ASKED_NOTE or _is_own_doing(task, event):
        return False
    if event.field == "status" and event.after in _ON_ITS_WAY and event.before != TaskStatus.DONE:
        return False
    if sheet.is_left_to_verify:  # what its children did is told in full, under Prerequisites
        above = [None, *(task.ref_beside(holder.number) for holder in (task, *around.ancestors))]
        return event.task_ref in above
    return all(event.task_ref != task.ref_beside(it.number) for it in around.answers.nearest)


def _is_own_doing(task: Task, event: Event) -> bool:
    workers = {a.worker for a in task.past_attempts if a.outcome != AttemptOutcome.SENT_BACK}
    workers.add(task.claim.worker if task.claim else None)
    return event.task_ref == task.ref and event.worker in workers - {None}


def _last_of_each(events: list[Event]) -> list[Event]:
    """A text that was replaced again is no longer true."""
    last = {(event.task_ref, event.field): event for event in events}
    return [e for e in events if e.field not in _SET_WHOLE or last[e.task_ref, e.field] is e]


def _change(event: Event) -> str:
    summary, text = inline(event.summary), opening(event.after or event.before or "", CHANGE_BYTES)
    if event.type == EventType.TASK_UPDATED and event.field in _IN_WORDS:
        now = text if event.after or event.field.startswith("remove") else "(nothing)"
        return f"{event.task_ref} {_IN_WORDS[event.field]}: {now}"
    return summary if text in summary else f"{summary}: {text}"
