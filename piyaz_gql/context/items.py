"""How another task is written in a list."""

import re
from collections.abc import Iterable, Sequence

from piyaz_gql.context.markdown import after_label, inline, opening, quote
from piyaz_gql.context.neighbourhood import FILES_SHOWN, OPENING_BYTES, Neighbour, Neighbours, Work
from piyaz_gql.context.parts import Entry, Part, Text, Worth
from piyaz_gql.context.sheet import SHORT_TEXT_FLOOR, Sheet, at_depth, is_blank
from piyaz_gql.model.enums import FINISHED, ContextDepth, TaskKind, TaskStatus
from piyaz_gql.model.names import some_of
from piyaz_gql.model.records import Decision

Line = tuple[str, str]  # a label of ours, and users' text

_DETAIL = "    "
_SHARED_TITLE_BYTES = 120
_FULL_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SHORT_HASH = 10
_NOT_MERGED = "; only in a pull request, so its work may not be in your checkout"


class Item:
    """One other task as a list item, with its details nested under it."""

    def __init__(
        self, sheet: Sheet, other: Neighbour, remark: str = "", worth: Worth = Worth.NEAR
    ) -> None:
        self._other = other
        self._ref = sheet.ref(other.number)
        self._worth = Worth.BACKGROUND if other.hop > 1 else worth
        is_first_entry = other.number not in sheet.titled
        sheet.titled.add(other.number)
        title = self._text(inline(other.title), "title", ContextDepth.SUMMARY, worth)
        title.floor = SHORT_TEXT_FLOOR
        parts: list[str | Text] = [f"- **{self._ref}** {title_label(other)}", title]
        remark += _NOT_MERGED if _is_only_a_pull_request(other) else ""
        self.entry = Entry([*parts, f" ({standing(other)}{remark})\n"], other.hop)
        if is_first_entry and (held := sheet.at_work.get(other.number)):
            files = inline(some_of(held.files[:FILES_SHOWN], held.file_count))
            lines = [("At work on it", held.worker), ("In", files)]
            self.lines([line for line in lines if line[1]], "worker and files")

    def _text(self, body: str, what: str, depth: ContextDepth, worth: Worth | None = None) -> Text:
        return Text(body, worth or self._worth, what, self._ref, at_depth(self._ref, depth))

    def lines(
        self, lines: Sequence[Line], what: str, worth: Worth | None = None, floor: int = 0
    ) -> "Item":
        """Labelled lines that are cut as one text, so that many cost no more than a long one."""
        if lines:
            first_label = lines[0][0] + ":"
            body = "\n  - ".join(labelled(lines)).removeprefix(first_label)
            text = self._text(body, what, ContextDepth.WORKING, worth)
            text.floor = floor
            self.entry.parts += [f"  - {first_label}", text, "\n"]
        return self

    def notes(self, lines: Sequence[Line]) -> "Item":
        return self.lines(lines, "notes", floor=SHORT_TEXT_FLOOR if self._other.hop == 1 else 0)

    def quote(self, label: str, text: str | None, what: str, worth: Worth | None = None) -> "Item":
        if text and not is_blank(text):
            body = self._text(quote(text, _DETAIL), what, ContextDepth.AGENT, worth)
            self.entry.parts += [f"  - {label}:\n{_DETAIL}> ", body, "\n"]
        return self

    def decisions(self, decisions: Iterable[Decision], worth: Worth | None = None) -> "Item":
        label = "Decided then" if self._other.status == TaskStatus.CANCELLED else "Decided"
        lines = [line for it in decisions for line in decision_lines(it, f"{label} ({it.id})")]
        return self.lines(lines, "decisions", worth)

    def work(self) -> "Item":
        other, work = self._other, self._other.work
        label = record_label(other.kind, other.status)
        if other.kind == TaskKind.QUESTION:
            if other.description != other.title:
                self.quote("In full", other.description, "description")
            return self.quote(label, work.record if work else None, "execution record")
        if work:
            self.quote(label, work.record, "execution record")
            if asked_for := opening(work.asked_for or "", OPENING_BYTES):
                self.lines([("Asked for", asked_for)], "description")
            self.lines(_left_unmet(other), "unmet criteria", Worth.OWN, SHORT_TEXT_FLOOR)
            if work.approval_note and other.status == TaskStatus.DONE:
                self.lines([("Its reviewer noted", work.approval_note)], "approval's note")
            self.lines(_whereabouts(work), "files and links")
        return self

    def work_in_brief(self, max_bytes: int) -> "Item":
        other, work = self._other, self._other.work
        if work and (record := opening(work.record or "", max_bytes)):
            files = inline(some_of(work.files, work.file_count))
            lines = [(record_label(other.kind, other.status), record), ("Files", files)]
            self.lines([line for line in lines if line[1]], "execution record")
        return self


def record_label(kind: TaskKind, status: TaskStatus) -> str:
    if status == TaskStatus.CANCELLED:
        return "Withdrawn with no answer" if kind == TaskKind.QUESTION else "What happened"
    return "Answered" if kind == TaskKind.QUESTION else "Built"


def title_label(other: Neighbour) -> str:
    return "Asked: " if other.kind == TaskKind.QUESTION else ""


def standing(other: Neighbour) -> str:
    is_open_question = other.kind == TaskKind.QUESTION and other.status not in FINISHED
    return "not answered yet" if is_open_question else other.status


def labelled(lines: Iterable[Line]) -> list[str]:
    """Each to follow the dash of a nested list item."""
    return [f"{label}:{after_label(text, _DETAIL)}" for label, text in lines]


def decision_lines(decision: Decision, label: str = "") -> list[Line]:
    history = [("That replaces", decision.replaces), ("Because", decision.reason)]
    return [(label, decision.text), *((name, text) for name, text in history if text)]


def _is_only_a_pull_request(other: Neighbour) -> bool:
    work = other.work if other.status == TaskStatus.DONE else None
    return bool(work and work.pr_url and not (work.commit or work.is_merged))


def _left_unmet(child: Neighbour) -> list[Line]:
    lines = []
    for criterion in child.unmet:
        lines.append((f"Left unmet ({criterion.id})", criterion.text))
        lines += [("Because", criterion.unmet_reason)] if criterion.unmet_reason else []
    return lines


def _whereabouts(work: Work) -> list[Line]:
    """A branch helps only to find work that is not merged, and that no hash pins down."""
    commit = work.commit or ""
    is_hash = _FULL_HASH.fullmatch(commit)
    places = {
        "Files": inline(some_of(work.files, work.file_count)),
        "Branch": None if work.is_merged or is_hash else work.branch,
        "Commit": commit[:_SHORT_HASH] if is_hash else commit,
        "Pull request": work.pr_url,
    }
    return [(label, text) for label, text in places.items() if text]


def shared_line(sheet: Sheet, bare: Neighbours, what: str, further: str = "") -> list[Part]:
    """Tasks about which there is nothing more to say, less those that have an entry elsewhere.

    At hop 2 only work that exists is given a title. `further` labels the others there.
    """
    described, far = [], []
    siblings = {sibling.number for sibling in sheet.around.siblings}
    for other in bare.nearest:
        name = f"**{sheet.ref(other.number)}**"
        if other.number in sheet.titled or other.number in sheet.at_work:
            continue
        if other.hop == 1 or other.status == TaskStatus.DONE:
            sheet.titled.add(other.number)
            title = title_label(other) + opening(other.title, _SHARED_TITLE_BYTES)
            described.append(f"{name} {title} ({standing(other)}{distance(sheet, other)})")
        elif other.number not in siblings:
            far.append(name)
    others = bare.total - len(bare.nearest)
    if not (line := "; ".join(described + [f"{further}: {', '.join(far)}"] * bool(far))):
        return [f"- {others} more\n"] if others else []
    text = sheet.own(line[0].upper() + line[1:], what, Worth.BACKGROUND, SHORT_TEXT_FLOOR)
    return ["- ", text, f"; and {others} more\n" if others else "\n"]


def distance(sheet: Sheet, other: Neighbour) -> str:
    if other.parent_number == sheet.task.number:
        return ", its child"
    return ", indirect" if other.hop > 1 else ""
