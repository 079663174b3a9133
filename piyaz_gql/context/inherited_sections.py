"""The sections about what a task is a part of: its parents, and its project with its rules."""

from piyaz_gql.context.items import Item
from piyaz_gql.context.markdown import after_label, inline, quote
from piyaz_gql.context.neighbourhood import SIBLING_RECORD_BYTES, SIBLINGS_SHOWN, Neighbour
from piyaz_gql.context.parts import Aside, Entry, Part, Text, Worth
from piyaz_gql.context.sheet import RESERVED_SHARE, SHORT_TEXT_FLOOR, Sheet, is_blank
from piyaz_gql.model.records import Rule, Task
from piyaz_gql.model.rules import applying


def parents(sheet: Sheet) -> list[Part]:
    ancestors = sheet.around.ancestors
    entries = [_ancestor(sheet, task, level) for level, task in enumerate(ancestors, 1)]
    return sheet.entries(entries, "ancestors") + (_siblings(sheet, ancestors[0]) if entries else [])


def _ancestor(sheet: Sheet, task: Task, level: int) -> Entry:
    criteria = "\n".join([f"- {criterion.text}" for criterion in task.criteria if level == 1])
    return (
        Item(sheet, Neighbour.of(task)._replace(hop=level))
        .quote("Description", task.description, "description")
        .quote("Plan", task.implementation_plan, "implementation plan")
        .decisions(task.decisions, Worth.NEAR)
        .quote("Its handover note", task.handover_note, "handover note")
        .lines([("Its branch", task.branch)] if task.branch else [], "branch")
        .quote("Its criteria, as context", criteria, "criteria", Worth.BACKGROUND)
        .entry
    )


def _siblings(sheet: Sheet, parent: Task) -> list[Part]:
    entries = [
        Item(sheet, other, worth=Worth.BACKGROUND)
        .work_in_brief(SIBLING_RECORD_BYTES)
        .decisions(other.decisions)
        .entry
        for other in sheet.around.siblings
        if other.number not in sheet.titled
    ]
    if not entries:
        return []
    count = parent.child_count - 1
    which = f" These are near it among {count}; its `children` has all." * (count > SIBLINGS_SHOWN)
    introduction = (
        f"\nThe rest of {sheet.ref(parent.number)} is work that belongs to others.{which}\n\n"
    )
    return [Aside(introduction), *sheet.entries(entries, "siblings", leading=0)]


def project(sheet: Sheet) -> list[Part]:
    project = sheet.around.project
    if project.title == project.identifier and is_blank(project.description):
        return []
    rest = f"the overview of project {project.identifier}"
    title = Text(inline(project.title), Worth.OWN, "project title", None, rest, SHORT_TEXT_FLOOR)
    parts: list[Part] = [f"{project.identifier}: ", title, "\n"]
    if not is_blank(project.description):
        text = Text(quote(project.description), Worth.BACKGROUND, "project description", None, rest)
        parts += ["\n> ", text, "\n"]
    return parts


def rules(sheet: Sheet) -> list[Part]:
    task, around = sheet.task, sheet.around
    tags = [tag for holder in (task, *around.ancestors) for tag in holder.tags]
    entries = [_rule(sheet, rule) for rule in applying(around.project.rules, task.files, tags)]
    return sheet.entries(entries, "rules", reserved_share=RESERVED_SHARE, leading=1)


def _rule(sheet: Sheet, rule: Rule) -> Entry:
    def text(body: str, what: str) -> Text:
        return sheet.own(body, f"{what} {rule.id}", Worth.ESSENTIAL, SHORT_TEXT_FLOOR)

    parts: list[str | Text] = [f"- {rule.id}"]
    if rule.paths:
        or_tags = f", or the tags {', '.join(rule.tags)}" if rule.tags else ""
        parts += [" (for ", text(inline(", ".join(rule.paths) + or_tags), "paths of rule"), ")"]
    return Entry([*parts, ":", text(after_label(rule.text, "  "), "rule"), "\n"])
