"""A document about a whole project: it opens with what needs a person, and goes on in lists."""

from dataclasses import dataclass

from piyaz_gql.context.budget import fit
from piyaz_gql.context.markdown import inline, opening
from piyaz_gql.context.parts import Entries, Entry, Part, Text, Worth
from piyaz_gql.context.sheet import PROVENANCE, RESERVED_SHARE, SHORT_TEXT_FLOOR, at_depth, heading
from piyaz_gql.model.enums import AttentionReason, ContextDepth, SectionKind, TaskState
from piyaz_gql.model.records import Project, Task

SMALLEST_ENTRY_BYTES = 20
OPENING_BYTES = 240

# The reasons that cannot be settled from a title: a label, and the field that says more.
DETAILS = {
    AttentionReason.QUESTION: ("Asked", "description"),
    AttentionReason.OUT_OF_ATTEMPTS: ("Last note", "handover_note"),
}

_WHY = {
    AttentionReason.QUESTION: "answer it",
    AttentionReason.REVIEW: "review it",
    AttentionReason.OUT_OF_ATTEMPTS: "it has used up its attempts",
    AttentionReason.LEASE_EXPIRED: "its worker went silent",
    AttentionReason.UNCLAIMED: "no worker will pick it up",
    AttentionReason.STALE: "what it builds on has changed",
    AttentionReason.QUESTION_CANCELLED: "its question was cancelled; plan it or cancel it",
    AttentionReason.BUILT_ON_REVERTED: "work that it built on was reverted; redo or acknowledge it",
    AttentionReason.OUTDATED: "it has changed since it was done; redo or acknowledge it",
    AttentionReason.SUGGESTED: "a worker suggests it; accept it or drop it",
}


@dataclass(frozen=True)
class NeedsPerson:
    reasons: dict[int, AttentionReason]  # for all such tasks, by number
    ready: int  # how many of them are in that state
    first: list[Task]  # as many as the budget could show
    details: dict[int, str]  # of the first few, by number
    notes: dict[int, str]  # what leads an entry, by number

    def standing(self, task: Task) -> str:
        return "needs a person" if task.number in self.reasons else task.state


class Report:
    def __init__(self, project: Project, name: str, fact: str, stuck: NeedsPerson) -> None:
        self.rest = f"the {name} of project {project.identifier} with a larger maxBytes"
        title = Text(inline(project.title), Worth.OWN, "title", None, self.rest, SHORT_TEXT_FLOOR)
        self.parts: list[Part] = [f"# {project.identifier}: ", title]
        self.parts.append(f"\n\n- {fact}\n\n{PROVENANCE}\n")
        entries = [_stuck_entry(task, stuck) for task in stuck.first]
        self.add("Needs a person", len(stuck.reasons), entries, RESERVED_SHARE)

    def add(self, name: str, total: int, entries: list[Entry], reserved_share: float = 0) -> None:
        if entries:
            shown = Entries(entries, max(total, len(entries)), name, None, self.rest)
            if reserved_share:
                shown.reserved_share, shown.leading = reserved_share, 1
            self.parts += [heading(name), shown]

    def written(self, max_bytes: int) -> str:
        (section,), _ = fit([(SectionKind.PROJECT, self.parts)], max_bytes)
        return section.markdown


def _stuck_entry(task: Task, stuck: NeedsPerson) -> Entry:
    reason = stuck.reasons[task.number]
    entry = task_entry(task, _status(task), f": {_WHY[reason]}")
    if note := opening(stuck.notes.get(task.number, ""), 2 * OPENING_BYTES):
        entry.parts.append(f"  - Note: {note}\n")
    detail = stuck.details.get(task.number, "")
    if detail.strip() not in ("", task.title):
        entry.parts.append(f"  - {DETAILS[reason][0]}: {opening(detail, OPENING_BYTES)}\n")
    return entry


def _status(task: Task) -> str:
    """Not the state, which is READY for a task that has used up its attempts."""
    return task.state if task.state == TaskState.WAITING else task.status


def task_entry(task: Task, remark: str, advice: str = "") -> Entry:
    title = line_about(task.ref, task.title, "title")
    return Entry(
        [f"- **{task.ref}** ", title, " (", line_about(task.ref, remark, "detail"), f"){advice}\n"]
    )


def line_about(ref: str, text: str, what: str) -> Text:
    rest = at_depth(ref, ContextDepth.SUMMARY)
    return Text(inline(text), Worth.NEAR, what, ref, rest, SHORT_TEXT_FLOOR)
