"""Which sections each depth has, under which headings. Add a section here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from piyaz_gql.context import inherited_sections as inherited
from piyaz_gql.context import neighbour_sections as neighbours
from piyaz_gql.context import own_sections as own
from piyaz_gql.context.changes_section import changes
from piyaz_gql.context.handover_section import handover
from piyaz_gql.context.items import record_label
from piyaz_gql.context.nearby_section import nearby
from piyaz_gql.context.parts import Part
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.model.enums import ContextDepth, SectionKind, TaskKind, TaskStatus
from piyaz_gql.model.records import Task


@dataclass(frozen=True)
class Slot:
    kind: SectionKind
    title: str
    body: Callable[[Sheet], list[Part]]
    introduction: str = ""
    when_empty: str = ""  # without this, an empty section is left out
    turn: int = 0  # it is drafted after those with a lower one, and leaves out the tasks they have

    def always(self, what: str) -> "Slot":
        return replace(self, when_empty=f"No {what} recorded.\n")

    def titled(self, title: str, introduction: str = "") -> "Slot":
        return replace(self, title=title, introduction=introduction)


_HANDOVER = Slot(SectionKind.HANDOVER, "Handover", handover)
_CHANGES = Slot(SectionKind.CHANGES, "Changes", changes)
_PROJECT = Slot(SectionKind.PROJECT, "Project", inherited.project)
_DESCRIPTION = Slot(SectionKind.DESCRIPTION, "Description", own.description)
_COUNTS = Slot(SectionKind.COUNTS, "Counts", own.counts)
_PLAN = Slot(SectionKind.PLAN, "Implementation plan", own.plan)
_DECISIONS = Slot(SectionKind.DECISIONS, "Decisions", own.decisions)
_LINKS = Slot(SectionKind.LINKS, "Links", own.links)
_RECORD = Slot(SectionKind.EXECUTION_RECORD, "Execution record", own.execution_record)
_CRITERIA = Slot(SectionKind.CRITERIA, "Acceptance criteria", own.criteria)
_LENSES = Slot(SectionKind.REVIEW_LENSES, "Review lenses", own.review_lenses)
_EDGES = Slot(SectionKind.EDGES, "Edges", neighbours.edges)
_RELATED = _EDGES.titled("Related tasks")
_BLOCKED = Slot(
    SectionKind.BLOCKED,
    "Blocked",
    neighbours.blocked,
    "Do not start: it waits for these.",
)
_PREREQUISITES = Slot(
    SectionKind.PREREQUISITES,
    "Prerequisites",
    neighbours.prerequisites,
    "What this task builds on, nearest first. What they decided is a constraint on this task.",
)
_PARENTS = Slot(
    SectionKind.PARENTS,
    "Parents",
    inherited.parents,
    "What this task is a part of, nearest first. Keep to their plans and decisions.",
    turn=2,
)
_NEARBY = Slot(
    SectionKind.NEARBY,
    "Others at work",
    nearby,
    "Their work is not merged yet. Leave it to them, and keep out of their files where you can.",
    turn=1,
)
_RULES = Slot(
    SectionKind.RULES, "Rules", inherited.rules, "The project's rules: all work follows them."
)
_EARLIER_WORK = Slot(
    SectionKind.EARLIER_WORK,
    "Earlier work",
    lambda sheet: [],  # it gets the room that the others leave: see `Document.suggest`
    "Finished tasks that look like this one. They are suggestions, and bind nobody.",
)
_ABANDONED = Slot(
    SectionKind.ABANDONED,
    "Abandoned approaches",
    neighbours.abandoned,
    "These were cancelled. Do not try them again, or expect their output.",
)
_DOWNSTREAM = Slot(
    SectionKind.DOWNSTREAM,
    "Downstream",
    neighbours.downstream,
    "What depends on this task, nearest first. That work belongs to others.",
)
_ALWAYS_CRITERIA = _CRITERIA.always("acceptance criteria are")
_ALWAYS_RECORD = replace(_RECORD, when_empty="Nothing is recorded.\n")

_LAYOUTS = {
    ContextDepth.SUMMARY: (_DESCRIPTION, _COUNTS, _EDGES),
    ContextDepth.WORKING: (_DESCRIPTION, _ALWAYS_CRITERIA, _DECISIONS, _EDGES, _LINKS),
    # Models recall the start and the end best: the job first, what "done" means last.
    ContextDepth.AGENT: (
        _HANDOVER,
        _DESCRIPTION,
        _PLAN,
        _PARENTS,
        _BLOCKED,
        _PREREQUISITES,
        _EARLIER_WORK,
        _ABANDONED,
        _RELATED,
        _NEARBY,
        _PROJECT,
        _RULES,
        replace(_DECISIONS, body=own.constraints_and_choices),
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
        _PARENTS,
        _PREREQUISITES,
        _EARLIER_WORK,
        _ABANDONED,
        _RELATED,
        _RULES,
        _DECISIONS,
        _LINKS,
        _DOWNSTREAM,
    ),
    ContextDepth.REVIEW: (
        _HANDOVER,
        _CHANGES,
        _PROJECT,
        _DESCRIPTION,
        _PLAN.always("implementation plan is"),
        _PARENTS,
        _ALWAYS_RECORD,
        _ALWAYS_CRITERIA,
        _RULES,
        _DECISIONS,
        _LINKS,
        _PREREQUISITES,
        _DOWNSTREAM,
        _LENSES,
    ),
}
_FINISHED_AGENT_LAYOUTS = {
    TaskStatus.DONE: (
        *(_DESCRIPTION, _PARENTS, _ALWAYS_RECORD, _CRITERIA),
        *(_DECISIONS, _LINKS, _DOWNSTREAM),
    ),
    TaskStatus.CANCELLED: (_DESCRIPTION, _PARENTS, _ALWAYS_RECORD, _DECISIONS, _LINKS, _DOWNSTREAM),
}


def layout_for(task: Task, depth: ContextDepth) -> Sequence[Slot]:
    layout: Sequence[Slot] = _LAYOUTS[depth]
    if depth == ContextDepth.AGENT:
        layout = _FINISHED_AGENT_LAYOUTS.get(task.status, layout)
    if task.kind == TaskKind.QUESTION:
        outcome = record_label(task.kind, task.status)
        titles = {SectionKind.DESCRIPTION: "Asked", SectionKind.EXECUTION_RECORD: outcome}
        return [replace(s, title=titles.get(s.kind, s.title), when_empty="") for s in layout]
    return layout
