"""The sections about the task itself. Each gives its body, or nothing when it has none."""

from piyaz_gql.context.markdown import after_label, as_item, inline, quote
from piyaz_gql.context.parts import Entry, Part, Text, Worth
from piyaz_gql.context.sheet import PROVENANCE, SHORT_TEXT_FLOOR, Sheet, is_blank
from piyaz_gql.model.enums import ContextDepth, TaskStatus
from piyaz_gql.model.records import in_words

_STALE = (
    "**Stale:** a prerequisite or this task's spec changed after work on it began. Read its "
    "`contextChanges`, check the work against them, then send `acknowledgeRevision`."
)
_LENSES = """\
The diff is under review, not this document: a record is the implementer's account, so check it \
against the code.

- Security: Can untrusted input reach a query, path, shell or sheet? Does each new entry point \
check who is calling? Can a secret reach a log?
- Performance: What grows with the data? Is there a query in a loop, or a list with no bound?
- Reliability: What happens on a timeout, a retry, or two callers at once? Can a failure leave \
half a write?
- Observability: If this breaks in production, which log line or metric says so, and why?
- Codebase standards: Does it reuse what is there and keep to the decisions above? Would a test \
fail without each change?
"""


def header(sheet: Sheet) -> list[Part]:
    task = sheet.task
    parts: list[Part] = [f"# {task.ref}: ", sheet.own_line(task.title, "title")]
    parts.append(f"\n\n- State: {task.state}\n- Priority: {task.priority}\n")
    if task.tags:
        parts += ["- Tags: ", sheet.own_line(", ".join(task.tags), "tags"), "\n"]
    if pr_url := task.pr_url:
        parts += ["- Pull request: ", sheet.own_line(pr_url, "pull request"), "\n"]
    if task.files and sheet.depth in (ContextDepth.AGENT, ContextDepth.REVIEW):
        files = [Entry(["  - ", sheet.own(as_item(f, "    "), "file"), "\n"]) for f in task.files]
        parts += ["- Files:\n", *sheet.entries(files, "files", indent="  ")]
    warnings = [_STALE] if task.stale else []
    if sheet.depth == ContextDepth.REVIEW:
        if task.status != TaskStatus.IN_REVIEW:
            warnings.append(f"**Warning:** this task is {task.status}, not IN_REVIEW.")
        if not pr_url:
            warnings.append("**Warning:** this task has no pull request.")
    return parts + [f"\n{paragraph}\n" for paragraph in (*warnings, PROVENANCE)]


def project(sheet: Sheet) -> list[Part]:
    around = sheet.around
    rest = f"the overview of project {around.identifier}"
    title = Text(inline(around.project_title), Worth.OWN, "project title", None, rest)
    title.floor = SHORT_TEXT_FLOOR
    parts: list[Part] = [f"{around.identifier}: ", title, "\n"]
    if not is_blank(about := around.project_description):
        text = Text(quote(about), Worth.BACKGROUND, "project description", None, rest)
        parts += ["\n> ", text, "\n"]
    return parts


def handover(sheet: Sheet) -> list[Part]:
    return sheet.own_quote(sheet.task.handover_note, "handover note")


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
        entries.append(Entry([f"- [{box}] {criterion.id}:", text, "\n"]))
    parts = sheet.entries(entries, "criteria", reserved_share=1)
    if parts and sheet.depth == ContextDepth.REVIEW:
        checked = sum(criterion.checked for criterion in sheet.task.criteria)
        return [f"The implementer checked {checked} of {len(entries)}.\n\n", *parts]
    return parts


def decisions(sheet: Sheet) -> list[Part]:
    entries = []
    for decision in sheet.task.decisions:
        if sheet.depth == ContextDepth.WORKING:
            label, body = f"- {decision.id}:", after_label(decision.text, "  ")
        else:
            label, body = "- ", as_item(decision.text, "  ")
        entries.append(Entry([label, sheet.own(body, "decision"), "\n"]))
    return sheet.entries(entries, "decisions")


def links(sheet: Sheet) -> list[Part]:
    entries = [
        Entry([f"- {in_words(link.kind).capitalize()}: ", sheet.own_line(link.url, "link"), "\n"])
        for link in sheet.task.links
    ]
    return sheet.entries(entries, "links")


def review_lenses(sheet: Sheet) -> list[Part]:
    return [_LENSES]
