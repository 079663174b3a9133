"""Which sections each depth has, under which headings. Add a section here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from piyaz_gql.context import neighbour_sections as neighbours
from piyaz_gql.context import own_sections as own
from piyaz_gql.context.budget import fit
from piyaz_gql.context.neighbourhood import Neighbourhood
from piyaz_gql.context.parts import Omission, Part, Section
from piyaz_gql.context.sheet import Sheet, heading
from piyaz_gql.model.enums import ContextDepth, SectionKind, TaskStatus


@dataclass(frozen=True)
class Context:
    depth: ContextDepth
    markdown: str
    sections: list[Section]
    omissions: list[Omission]
    revision: int


@dataclass(frozen=True)
class _Slot:
    kind: SectionKind
    title: str
    body: Callable[[Sheet], list[Part]]
    introduction: str = ""
    when_empty: str = ""  # without this, an empty section is left out

    def always(self, what: str) -> "_Slot":
        return replace(self, when_empty=f"No {what} recorded.\n")

    def titled(self, title: str, introduction: str = "") -> "_Slot":
        return replace(self, title=title, introduction=introduction)


_HANDOVER = _Slot(SectionKind.HANDOVER, "Handover note", own.handover)
_PROJECT = _Slot(SectionKind.PROJECT, "Project", own.project)
_DESCRIPTION = _Slot(SectionKind.DESCRIPTION, "Description", own.description)
_COUNTS = _Slot(SectionKind.COUNTS, "Counts", own.counts)
_PLAN = _Slot(SectionKind.PLAN, "Implementation plan", own.plan)
_DECISIONS = _Slot(SectionKind.DECISIONS, "Decisions", own.decisions)
_LINKS = _Slot(SectionKind.LINKS, "Links", own.links)
_RECORD = _Slot(SectionKind.EXECUTION_RECORD, "Execution record", own.execution_record)
_CRITERIA = _Slot(SectionKind.CRITERIA, "Acceptance criteria", own.criteria)
_LENSES = _Slot(SectionKind.REVIEW_LENSES, "Review lenses", own.review_lenses)
_EDGES = _Slot(SectionKind.EDGES, "Edges", neighbours.edges)
_RELATED = _EDGES.titled("Related tasks")
_BLOCKED = _Slot(
    SectionKind.BLOCKED,
    "Blocked",
    neighbours.blocked,
    "Do not start: these prerequisites are not done.",
)
_PREREQUISITES = _Slot(
    SectionKind.PREREQUISITES,
    "Prerequisites",
    neighbours.prerequisites,
    "What this task builds on, nearest first. What they decided is a constraint on this task.",
)
_ABANDONED = _Slot(
    SectionKind.ABANDONED,
    "Abandoned approaches",
    neighbours.abandoned,
    "These were cancelled. Do not try them again, or expect their output.",
)
_DOWNSTREAM = _Slot(
    SectionKind.DOWNSTREAM,
    "Downstream",
    neighbours.downstream,
    "What depends on this task, nearest first.",
)
_ALWAYS_CRITERIA = _CRITERIA.always("acceptance criteria are")
_ALWAYS_RECORD = _RECORD.always("execution record is")

_LAYOUTS = {
    ContextDepth.SUMMARY: (_DESCRIPTION, _COUNTS, _EDGES),
    ContextDepth.WORKING: (_DESCRIPTION, _ALWAYS_CRITERIA, _DECISIONS, _EDGES, _LINKS),
    # Models recall the start and the end best: the job first, what "done" means last.
    ContextDepth.AGENT: (
        _HANDOVER,
        _DESCRIPTION,
        _PLAN,
        _BLOCKED,
        _PREREQUISITES,
        _ABANDONED,
        _RELATED,
        _DECISIONS.titled("Decisions", "These are constraints: keep to them."),
        _LINKS,
        _RECORD.titled("Work so far"),
        _ALWAYS_CRITERIA,
        _DOWNSTREAM,
    ),
    ContextDepth.PLANNING: (
        _PROJECT,
        _DESCRIPTION.always("description is"),
        _ALWAYS_CRITERIA,
        _PLAN,
        _PREREQUISITES,
        _ABANDONED,
        _RELATED,
        _DECISIONS,
        _LINKS,
        _DOWNSTREAM,
    ),
    ContextDepth.REVIEW: (
        _HANDOVER,
        _PROJECT,
        _DESCRIPTION,
        _PLAN.always("implementation plan is"),
        _ALWAYS_RECORD,
        _ALWAYS_CRITERIA,
        _DECISIONS,
        _LINKS,
        _PREREQUISITES,
        _DOWNSTREAM,
        _LENSES,
    ),
}
_FINISHED_AGENT_LAYOUTS = {
    TaskStatus.DONE: (_DESCRIPTION, _ALWAYS_RECORD, _CRITERIA, _DECISIONS, _LINKS, _DOWNSTREAM),
    TaskStatus.CANCELLED: (_DESCRIPTION, _ALWAYS_RECORD, _DECISIONS, _LINKS, _DOWNSTREAM),
}


def render(around: Neighbourhood, depth: ContextDepth, max_bytes: int) -> Context:
    sheet = Sheet.of(around, depth)
    layout: tuple[_Slot, ...] = _LAYOUTS[depth]
    if depth == ContextDepth.AGENT:
        layout = _FINISHED_AGENT_LAYOUTS.get(around.task.status, layout)
    draft = [(SectionKind.HEADER, own.header(sheet))]
    for slot in layout:
        if body := slot.body(sheet):
            draft.append((slot.kind, [heading(slot.title, slot.introduction), *body]))
        elif slot.when_empty:
            draft.append((slot.kind, [heading(slot.title), slot.when_empty]))
    sections, omissions = fit(draft, max_bytes)
    markdown = "".join([section.markdown for section in sections])
    return Context(depth, markdown, sections, omissions, around.revision)
