"""Why this worker has the task now: what people said, what changed, and how attempts ended."""

from collections.abc import Iterator

from piyaz_gql.context.items import Item
from piyaz_gql.context.markdown import after_label
from piyaz_gql.context.missed_changes import missed_changes
from piyaz_gql.context.parts import Entry, Part, Text, Worth
from piyaz_gql.context.sheet import RESERVED_SHARE, SHORT_TEXT_FLOOR, Sheet, is_blank
from piyaz_gql.model.enums import AttemptOutcome, ContextDepth, NoteKind
from piyaz_gql.model.records import Attempt, Note

_NOTES = {
    NoteKind.REJECTION: "Sent back",
    NoteKind.RETRY: "A note",
    NoteKind.REDO: "It was done, and is to be mended",
    NoteKind.REVERT: "Its work was reverted, and it is to be built again",
    NoteKind.MESSAGE: "A message",
}
_OUTCOMES = {
    AttemptOutcome.SUBMITTED: "Handed in",
    AttemptOutcome.SENT_BACK: "Sent back",
    AttemptOutcome.RELEASED: "Given back",
    AttemptOutcome.ASKED: "Stopped to ask",
    AttemptOutcome.LEASE_EXPIRED: "Fell silent",
    AttemptOutcome.OVERRIDDEN: "Taken away",
}
_SAYS_NOTHING_BY_ITSELF = (AttemptOutcome.SUBMITTED, AttemptOutcome.ASKED)


def handover(sheet: Sheet) -> list[Part]:
    attempts, from_people = sheet.task.past_attempts, [_notes(sheet), _answers(sheet)]
    if attempts and attempts[-1].outcome == AttemptOutcome.ASKED:
        from_people.reverse()
    blocks = [*from_people, missed_changes(sheet), _last_note(sheet), _attempts(sheet)]
    if branch := branch_so_far(sheet):
        blocks.append(["The branch with the work so far: ", sheet.own_line(branch, "branch"), "\n"])
    return [part for block in blocks if block for part in ("\n", *block)][1:]


def branch_so_far(sheet: Sheet) -> str | None:
    """A branch whose commit has landed holds nothing that the agent lacks."""
    task = sheet.task
    is_at_work = sheet.depth == ContextDepth.AGENT and not sheet.is_finished
    return task.branch if is_at_work and task.commit not in task.landed_commits else None


def _answers(sheet: Sheet) -> list[Part]:
    found = sheet.around.answers
    entries = [
        Item(sheet, question, worth=Worth.OWN)
        .work()
        .notes([("Why", note.text) for note in question.notes])
        .decisions(question.decisions)
        .entry
        for question in found.nearest
    ]
    parts = sheet.entries(entries, "answers", found.total, reserved_share=RESERVED_SHARE, leading=1)
    return ["Its questions, latest first. Keep to the answers:\n\n", *parts] if parts else []


def _notes(sheet: Sheet) -> list[Part]:
    entries = [_note(sheet, note) for note in reversed(sheet.task.notes)]
    parts = sheet.entries(entries, "notes", reserved_share=RESERVED_SHARE, leading=1)
    return (
        ["From people and reviewers, latest first. These still hold:\n\n", *parts] if parts else []
    )


def _note(sheet: Sheet, note: Note) -> Entry:
    rejections = (a for a in sheet.task.past_attempts if a.outcome == AttemptOutcome.SENT_BACK)
    author = next((attempt.worker for attempt in rejections if attempt.note == note.text), None)
    text = sheet.own(after_label(note.text, "  "), "note", floor=SHORT_TEXT_FLOOR)
    return Entry([f"- {_NOTES[note.kind]}", *_by(sheet, author), ":", text, "\n"])


def _by(sheet: Sheet, worker: str | None) -> list[str | Text]:
    return [" (", sheet.own_line(worker, "worker"), ")"] if worker else []


def _last_note(sheet: Sheet) -> list[Part]:
    """The handover note, unless it is shown as a person's or as an attempt's."""
    task = sheet.task
    shown = [*(note.text for note in task.notes), *(a.note for a in task.past_attempts)]
    return (
        [] if task.handover_note in shown else sheet.own_quote(task.handover_note, "handover note")
    )


def _attempts(sheet: Sheet) -> list[Part]:
    parts = sheet.entries(list(_attempt_entries(sheet)), "attempts")
    return ["Past attempts, latest first:\n\n", *parts] if parts else []


def _attempt_entries(sheet: Sheet) -> Iterator[Entry]:
    from_people, shown = {note.text for note in sheet.task.notes}, set[str]()
    for attempt in reversed(sheet.task.past_attempts):
        note = "" if is_blank(attempt.note) else attempt.note or ""
        if note in from_people or (not note and attempt.outcome in _SAYS_NOTHING_BY_ITSELF):
            continue
        yield _attempt(sheet, attempt, note, shown)
        shown.add(note)


def _attempt(sheet: Sheet, attempt: Attempt, note: str, shown: set[str]) -> Entry:
    parts: list[str | Text] = [f"- {_OUTCOMES[attempt.outcome]}", *_by(sheet, attempt.worker)]
    if note and note in shown:
        parts.append(", with the same note")
    elif note:
        # An older note tells of work that has changed since.
        worth = Worth.BACKGROUND if any(shown) else Worth.OWN
        text = sheet.own(after_label(note, "  "), "attempt's note", worth, SHORT_TEXT_FLOOR)
        parts += [":", text]
    return Entry([*parts, "\n"])
