"""The sections about the task itself. Each gives its body, or nothing when it has none."""

from piyaz_gql.context.items import decision_lines, labelled
from piyaz_gql.context.markdown import after_label
from piyaz_gql.context.parts import Aside, Entry, Part, Worth
from piyaz_gql.context.sheet import SHORT_TEXT_FLOOR, Sheet
from piyaz_gql.model.enums import ContextDepth
from piyaz_gql.model.records import Decision, in_words

_OWN_CHOICES = (
    "These are your own, from work on this task so far. You may withdraw or replace them.\n\n"
)
_LENSES = """\
The diff is under review, not this document: a record is the implementer's account, so check it \
against the code.

- Security: Can untrusted input reach a query, path, shell or page? Does each new entry point \
check who is calling? Can a secret reach a log?
- Performance: What grows with the data? Is there a query in a loop, or a list with no bound?
- Reliability: What happens on a timeout, a retry, or two callers at once? Can a failure leave \
half a write?
- Observability: If this breaks in production, which log line or metric says so, and why?
- Codebase standards: Does it reuse what is there and keep to the decisions above? Would a test \
fail without each change?\
"""


def description(sheet: Sheet) -> list[Part]:
    return sheet.own_quote(sheet.task.description, "description")


def plan(sheet: Sheet) -> list[Part]:
    return sheet.own_quote(sheet.task.implementation_plan, "implementation plan")


def execution_record(sheet: Sheet) -> list[Part]:
    return sheet.own_quote(sheet.task.execution_record, "execution record")


def counts(sheet: Sheet) -> list[Part]:
    prerequisites, dependents, related = sheet.around.edge_counts
    checked = sum(criterion.checked for criterion in sheet.task.criteria)
    return [
        f"- DEPENDS_ON edges: {prerequisites} outgoing, {dependents} incoming\n"
        f"- RELATES_TO edges: {related}\n"
        f"- Criteria: {len(sheet.task.criteria)}, {checked} checked\n"
        f"- Decisions: {len(sheet.task.decisions)}\n"
    ]


def criteria(sheet: Sheet) -> list[Part]:
    entries = []
    for criterion in sheet.task.criteria:
        body, what = after_label(criterion.text, "  "), f"criterion {criterion.id}"
        text = sheet.own(body, what, Worth.ESSENTIAL, SHORT_TEXT_FLOOR)
        box = "x" if criterion.checked else " "
        entries.append(entry := Entry([f"- [{box}] {criterion.id}:", text, "\n"]))
        if criterion.unmet_reason:
            why = sheet.own(after_label(criterion.unmet_reason, "    "), f"reason for {what}")
            entry.parts += ["  - Left unmet, because:", why, "\n"]
    parts = sheet.entries(entries, "criteria", reserved_share=1)
    if parts and sheet.depth == ContextDepth.REVIEW:
        checked = sum(criterion.checked for criterion in sheet.task.criteria)
        return [f"The implementer checked {checked} of {len(entries)}.\n\n", *parts]
    return parts


def decisions(sheet: Sheet) -> list[Part]:
    return _decisions(sheet, sheet.task.decisions, "decisions")


def constraints_and_choices(sheet: Sheet) -> list[Part]:
    """Its decisions, for whoever does the work."""
    fixed = [decision for decision in sheet.task.decisions if not decision.provisional]
    chosen = [decision for decision in sheet.task.decisions if decision.provisional]
    parts: list[Part] = []
    if fixed:
        note_wins = " Where a note above says otherwise, follow it and supersede the decision."
        parts += [
            Aside(f"These are constraints: keep to them.{note_wins * bool(sheet.task.notes)}\n\n")
        ]
        parts += _decisions(sheet, fixed, "decisions")
    if chosen:
        parts += ["\n" * bool(fixed), _OWN_CHOICES, *_decisions(sheet, chosen, "own decisions")]
    return parts


def _decisions(sheet: Sheet, some: list[Decision], what: str) -> list[Part]:
    entries = []
    for decision in some:
        (_, text), *history = decision_lines(decision)
        body = after_label(text, "  ") + "".join([f"\n  - {line}" for line in labelled(history)])
        entries.append(Entry([f"- {decision.id}:", sheet.own(body, "decision"), "\n"]))
    return sheet.entries(entries, what)


def links(sheet: Sheet) -> list[Part]:
    entries = [
        Entry([f"- {in_words(link.kind).capitalize()}: ", sheet.own_line(link.url, "link"), "\n"])
        for link in sheet.task.links
    ]
    return sheet.entries(entries, "links")


def review_lenses(sheet: Sheet) -> list[Part]:
    return [sheet.own(_LENSES, "review lenses", Worth.ESSENTIAL, len(_LENSES)), "\n"]
