"""The sections about other tasks. Each gives its body, or nothing when it has none."""

from collections import defaultdict
from collections.abc import Iterable

from piyaz_gql.context.markdown import after_label, inline, quote
from piyaz_gql.context.neighbourhood import Neighbour
from piyaz_gql.context.parts import Entry, Part, Text, Worth
from piyaz_gql.context.sheet import SHORT_TEXT_FLOOR, Sheet, at_depth, is_blank
from piyaz_gql.model.enums import ContextDepth, EdgeType, TaskStatus

# Blockers are cut last, but thousands of them must not crowd out the task itself.
_BLOCKERS_SHARE = 0.25
_MOST_COPIES_OF_A_NOTE = 2
_DETAIL = "    "


class _Item:
    """One other task as a list item, with its details nested under it."""

    def __init__(self, sheet: Sheet, other: Neighbour, worth: Worth = Worth.NEAR) -> None:
        self._other = other
        self._ref = sheet.ref(other.number)
        self._worth = Worth.BACKGROUND if other.hop > 1 else worth
        title = self._text(inline(other.title), "title", ContextDepth.SUMMARY, worth)
        title.floor = SHORT_TEXT_FLOOR
        self.entry = Entry([f"- **{self._ref}** ", title], other.hop)

    def _text(self, body: str, what: str, depth: ContextDepth, worth: Worth | None = None) -> Text:
        return Text(body, worth or self._worth, what, self._ref, at_depth(self._ref, depth))

    def status(self, remark: str = "") -> "_Item":
        self.entry.parts.append(f" ({self._other.status}{remark})\n")
        return self

    def distance(self) -> "_Item":
        return self.status(", indirect" if self._other.hop > 1 else "")

    def lines(
        self, lines: list[tuple[str, str]], what: str, worth: Worth | None = None, floor: int = 0
    ) -> "_Item":
        """Labelled lines that are cut as one text, so that many cost no more than a long one."""
        if lines:
            body = "\n  - ".join([f"{label}:{after_label(text, _DETAIL)}" for label, text in lines])
            first_label = lines[0][0] + ":"
            text = self._text(body[len(first_label) :], what, ContextDepth.WORKING, worth)
            text.floor = floor
            self.entry.parts += [f"  - {first_label}", text, "\n"]
        return self

    def notes(self, lines: list[tuple[str, str]]) -> "_Item":
        return self.lines(lines, "notes", floor=SHORT_TEXT_FLOOR if self._other.hop == 1 else 0)

    def quote(self, label: str, text: str | None, what: str, worth: Worth | None = None) -> "_Item":
        if text and not is_blank(text):
            body = self._text(quote(text, _DETAIL), what, ContextDepth.AGENT, worth)
            self.entry.parts += [f"  - {label}:\n{_DETAIL}> ", body, "\n"]
        return self

    def work(self, record_label: str, decision_label: str) -> "_Item":
        other = self._other
        self.quote(record_label, other.record, "execution record")
        if other.status == TaskStatus.DONE and is_blank(other.record):
            self.entry.parts.append("  - No execution record.\n")
        if other.pr_url:
            self.lines([("Pull request", other.pr_url)], "pull request")
        return self.lines([(decision_label, text) for text in other.decisions or ()], "decisions")


def _reasons(sheet: Sheet, other: Neighbour) -> list[tuple[str, str]]:
    return _without_repeats(
        ("Why, for", sheet.ref(note.source), note.text)
        if note.edge_type == EdgeType.DEPENDS_ON
        else ("Relates to", sheet.task.ref, note.text)
        for note in other.notes
    )


def _expectations(sheet: Sheet, other: Neighbour) -> list[tuple[str, str]]:
    return _without_repeats(("Expects of", sheet.ref(n.target), n.text) for n in other.notes)


def _without_repeats(notes: Iterable[tuple[str, str, str]]) -> list[tuple[str, str]]:
    """Imported edges share a few notes, which would otherwise fill half of a document."""
    notes = list(notes)
    sharing = defaultdict(list)
    for label, ref, text in notes:
        sharing[label, text].append(ref)
    lines = []
    for label, ref, text in notes:
        refs = sharing[label, text]
        if len(refs) <= _MOST_COPIES_OF_A_NOTE:
            lines.append((f"{label} {ref}", text))
        elif ref == refs[0]:
            lines += [(f"{label} {ref}", text), ("Same note for", ", ".join(refs[1:]))]
    return lines


def blocked(sheet: Sheet) -> list[Part]:
    found = sheet.around.blockers
    entries = [_Item(sheet, other, Worth.ESSENTIAL).status().entry for other in found.nearest]
    return sheet.entries(entries, "blockers", found.total, reserved_share=_BLOCKERS_SHARE)


def prerequisites(sheet: Sheet) -> list[Part]:
    found = sheet.around.prerequisites
    entries = [
        _Item(sheet, other).distance().notes(_reasons(sheet, other)).work("Built", "Decided").entry
        for other in found.nearest
    ]
    parts = sheet.entries(entries, "prerequisites", found.total)
    if sheet.around.further.total:
        parts.append("\nThe graph goes on past hop 2; the task's `upstream` lists all of it.\n")
    return parts


def abandoned(sheet: Sheet) -> list[Part]:
    found = sheet.around.abandoned
    entries = [
        _Item(sheet, other)
        .status()
        .notes(_reasons(sheet, other))
        .work("What happened", "Decided then")
        .entry
        for other in found.nearest
    ]
    return sheet.entries(entries, "abandoned tasks", found.total)


def downstream(sheet: Sheet) -> list[Part]:
    found = sheet.around.dependents
    entries = [
        _Item(sheet, other)
        .distance()
        .notes(_expectations(sheet, other))
        .quote("Description", other.description, "description", Worth.BACKGROUND)
        .lines([("Criterion", text) for text in other.criteria or ()], "criteria", Worth.BACKGROUND)
        .entry
        for other in found.nearest
    ]
    return sheet.entries(entries, "dependents", found.total)


def edges(sheet: Sheet) -> list[Part]:
    found = sheet.around.edges
    entries = []
    for other in found.nearest:
        (note,) = other.notes
        direction = "outgoing" if note.source == sheet.task.number else "incoming"
        verb = "depends on" if note.edge_type == EdgeType.DEPENDS_ON else "relates to"
        statement = f"{sheet.ref(note.source)} {verb} {sheet.ref(note.target)}"
        item = _Item(sheet, other).status(f"; {note.edge_type}, {direction}")
        entries.append(item.notes([(statement, note.text)]).entry)
    return sheet.entries(entries, "edges", found.total)
