"""Reads ralph's `prd.json`."""

from math import inf
from pathlib import Path
from typing import Any

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count, paragraphs
from piyaz_gql.formats.keywords import whole
from piyaz_gql.formats.lines import json_document
from piyaz_gql.formats.plan import ImportedTask
from piyaz_gql.formats.plans.assembly import TOP, Assembly, UniqueIds, WrittenPlan
from piyaz_gql.formats.plans.mentions import paths_in
from piyaz_gql.formats.spool import Spool
from piyaz_gql.model import limits
from piyaz_gql.model.enums import TaskStatus
from piyaz_gql.model.errors import quoted

STORIES = "userStories"
_PLAN_FIELDS = frozenset({"project", "name", "branchName", "description", STORIES})
_STORY_FIELDS = frozenset(
    {
        *("id", "title", "description", "acceptanceCriteria", "priority", "passes", "notes"),
        *("completionNotes", "dependsOn", "labels"),
    }
)
_OUTSIDE = "A task that depends on one outside the file"


def is_ralph(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get(STORIES), list)


def read_ralph(path: Path, spool: Spool, findings: Findings) -> WrittenPlan:
    whole_plan = Entry(json_document(path), "The plan", "the plan", findings)
    stories = whole_plan.entries(STORIES, text_is="title")
    check_count(len(stories), limits.PROJECT_TASKS - 1, "stories")
    if not stories:
        raise whole_plan.refuse(f"{STORIES} is empty")
    title = whole_plan.label("project") or whole_plan.label("name") or None
    feature = whole_plan.label("branchName").rpartition("/")[2]
    unique = _name_stories(stories)
    ids = [unique.take((feature or title or "prd")[: limits.LABEL]), *(s.name for s in stories)]
    positions = {story.name: position for position, story in enumerate(stories, TOP + 1)}

    assembly = Assembly(ids, spool, findings)
    is_done = all(story.flag("passes") for story in stories)
    top = ImportedTask(ids[0], title or ids[0], _status(is_done))
    top.description = whole_plan.text("description")
    whole_plan.report_ignored(_PLAN_FIELDS)
    assembly.add(top, whole_plan, None)
    for story in stories:
        held_as = None
        for name in (whole(name.strip()) for name in story.texts("dependsOn")):
            if name in positions:
                assembly.depend(positions[story.name], positions[name])
            else:
                story.skipped("A dependency on a task that is not in the file", name)
                held_as = None if story.flag("passes") else _OUTSIDE
        assembly.add(_task(story), story, TOP, held_as)

    has_dependencies = any(story.texts("dependsOn") for story in stories)
    in_turn = [] if has_dependencies else sorted(stories, key=_priority)
    plan = assembly.plan("ralph", title, [[[positions[story.name]] for story in in_turn]])
    plan.names_its_feature = bool(feature)
    return plan


def _name_stories(stories: list[Entry]) -> UniqueIds:
    unique = UniqueIds()
    for number, story in enumerate(stories, 1):
        story.place = f"Story {number}"
        stated = whole(story.label("id")) or story.label("title")[: limits.LABEL] or f"#{number}"
        story.name = unique.take(stated)
        story.place = f"Story {quoted(story.name)}"
        if story.name != stated:
            story.changed("An id that is used again got a number, as in 3.2~2")
    return unique


def _task(story: Entry) -> ImportedTask:
    """`notes` are the agent's own, on what it did or has learnt so far."""
    is_done, notes = story.flag("passes"), story.text("notes")
    title, description = story.text("title"), story.text("description")
    criteria = story.criteria("acceptanceCriteria")
    story.report_ignored(_STORY_FIELDS)
    return ImportedTask(
        external_id=story.name,
        title=title,
        status=_status(is_done),
        description=description,
        implementation_plan=None if is_done else paragraphs(notes),
        execution_record=paragraphs(notes if is_done else "", story.text("completionNotes")),
        criteria=[(text, is_done or is_ticked) for text, is_ticked in criteria],
        tags=story.texts("labels"),
        files=paths_in("\n".join([title, description, *(text for text, _ in criteria)])),
    )


def _status(is_done: bool) -> TaskStatus:
    return TaskStatus.DONE if is_done else TaskStatus.PLANNED


def _priority(story: Entry) -> float:
    """Its turn, and no urgency. A story without one goes last."""
    spelt = story.label("priority")
    try:
        return float(spelt.lstrip("Pp")) if spelt else inf
    except ValueError:
        story.changed("A story whose priority is no number goes last", spelt)
        return inf
