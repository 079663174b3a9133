"""The sections about other tasks. Each gives its body, or nothing when it has none."""

from collections import defaultdict
from collections.abc import Iterable

from piyaz_gql.context.items import Item, Line, distance, shared_line
from piyaz_gql.context.neighbourhood import Neighbour
from piyaz_gql.context.parts import Aside, Part, Worth
from piyaz_gql.context.sheet import RESERVED_SHARE, Sheet
from piyaz_gql.model.enums import PARKING, EdgeType
from piyaz_gql.model.records import Task

_MOST_COPIES_OF_A_NOTE = 2


def _reasons(sheet: Sheet, other: Neighbour) -> list[Line]:
    return _without_repeats(
        ("Why, for", sheet.ref(note.source), note.text)
        if note.edge_type == EdgeType.DEPENDS_ON
        else ("Relates to", sheet.task.ref, note.text)
        for note in other.notes
    )


def _expectations(sheet: Sheet, other: Neighbour) -> list[Line]:
    return _without_repeats(("Expects of", sheet.ref(n.target), n.text) for n in other.notes)


def _without_repeats(notes: Iterable[tuple[str, str, str]]) -> list[Line]:
    """A note that a script put on many edges would otherwise fill half of a document."""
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


def _parks(ancestor: Task) -> bool:
    return ancestor.status in PARKING or ancestor.held_until is not None


def blocked(sheet: Sheet) -> list[Part]:
    found = sheet.around.blockers
    parking = [Neighbour.of(task) for task in sheet.around.ancestors if _parks(task)]
    items = [Item(sheet, other, ", which parks all below it", Worth.ESSENTIAL) for other in parking]
    items += [
        Item(sheet, other, distance(sheet, other), Worth.ESSENTIAL) for other in found.nearest
    ]
    entries, total = [item.entry for item in items], len(parking) + found.total
    return sheet.entries(entries, "blockers", total, reserved_share=RESERVED_SHARE)


def prerequisites(sheet: Sheet) -> list[Part]:
    found = sheet.around.prerequisites
    entries = [
        Item(sheet, other, distance(sheet, other))
        .notes(_reasons(sheet, other))
        .work()
        .decisions(other.decisions)
        .entry
        for other in found.nearest
    ]
    parts = sheet.entries(entries, "prerequisites", found.total)
    bare = sheet.around.bare_prerequisites
    parts += shared_line(sheet, bare, "other prerequisites", "further back, not done")
    if parts and sheet.around.further.total:
        parts.append(
            Aside("\nThe graph goes on past hop 2; the task's `upstream` lists all of it.\n")
        )
    return parts


def abandoned(sheet: Sheet) -> list[Part]:
    found = sheet.around.abandoned
    entries = [
        Item(sheet, other).notes(_reasons(sheet, other)).work().decisions(other.decisions).entry
        for other in found.nearest
    ]
    return sheet.entries(entries, "abandoned tasks", found.total)


def downstream(sheet: Sheet) -> list[Part]:
    found = sheet.around.dependents
    entries = [
        Item(sheet, other, distance(sheet, other))
        .notes(_expectations(sheet, other))
        .quote("Description", other.description, "description", Worth.BACKGROUND)
        .lines([("Criterion", text) for text in other.criteria or ()], "criteria", Worth.BACKGROUND)
        .entry
        for other in found.nearest
    ]
    bare = shared_line(sheet, sheet.around.bare_dependents, "other dependents", "further on")
    return sheet.entries(entries, "dependents", found.total) + bare


def edges(sheet: Sheet) -> list[Part]:
    found = sheet.around.edges
    entries = []
    for other in found.nearest:
        (note,) = other.notes
        direction = "outgoing" if note.source == sheet.task.number else "incoming"
        verb = "depends on" if note.edge_type == EdgeType.DEPENDS_ON else "relates to"
        statement = f"{sheet.ref(note.source)} {verb} {sheet.ref(note.target)}"
        item = Item(sheet, other, f"; {note.edge_type}, {direction}")
        entries.append(item.notes([(statement, note.text)] if note.text else []).entry)
    bare = shared_line(sheet, sheet.around.bare_edges, "other related tasks")
    return sheet.entries(entries, "edges", found.total) + bare
