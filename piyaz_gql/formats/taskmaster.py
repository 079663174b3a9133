"""Reads a Task Master `tasks.json`, with tags or without."""

import re
from pathlib import Path
from typing import Any

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_size, fit, paragraphs
from piyaz_gql.formats.holds import Hold, Holds, status_holds
from piyaz_gql.formats.keywords import keyword, whole
from piyaz_gql.formats.lines import bad_line, json_document
from piyaz_gql.formats.plan import ImportedTask, ImportPlan
from piyaz_gql.formats.relations import Relation, Relations, Structure
from piyaz_gql.formats.spool import Spool
from piyaz_gql.formats.taskmaster_outline import Node, outline, task_lists
from piyaz_gql.model import limits
from piyaz_gql.model.enums import Priority, TaskStatus
from piyaz_gql.model.errors import quoted
from piyaz_gql.model.imported_notes import TASK_MASTER_DEPENDENCY, TASK_MASTER_SUBTASK

_STATUSES = {
    "pending": TaskStatus.PLANNED,
    "blocked": TaskStatus.PLANNED,
    "deferred": TaskStatus.DRAFT,
    "inprogress": TaskStatus.IN_PROGRESS,
    "review": TaskStatus.IN_REVIEW,
    "done": TaskStatus.DONE,
    "completed": TaskStatus.DONE,
    "cancelled": TaskStatus.CANCELLED,
    "canceled": TaskStatus.CANCELLED,
}
_PRIORITIES = {
    "critical": Priority.URGENT,
    "high": Priority.CORE,
    "medium": Priority.NORMAL,
    "low": Priority.BACKLOG,
}
_INFO_MARK = re.compile(r"<(/?)info added on ([^<>\n]{0,80})>")
_KNOWN_FIELDS = frozenset(
    {
        *("id", "title", "description", "details", "status", "priority", "category", "tags"),
        *("acceptanceCriteria", "testStrategy", "assignee", "createdAt", "updatedAt", "subtasks"),
        *("dependencies", "relevantFiles", "completionNotes"),
        *("parentId", "parentTaskId"),  # these follow from the layout
    }
)
FIRST_TAG = "master"  # where Task Master moves the tasks of an untagged file


def read_taskmaster(path: Path, spool: Spool, findings: Findings) -> ImportPlan:
    document = json_document(path)
    if not (lists := task_lists(document)):
        raise bad_line(1, "a Task Master file holds a list of tasks, alone or under a tag")
    for key, value in document.items():
        if key not in lists and key not in ("tasks", "metadata") and isinstance(value, dict | list):
            findings.skipped("A top-level entry with no list of tasks", quoted(key))
    nodes = outline(lists, findings)
    ids = [node.entry.name for node in nodes]
    holds = Holds(ids, spool, findings)
    tasks: list[ImportedTask] = []
    for node in nodes:
        parent = tasks[node.parent.number - 1] if node.parent and node.parent.number else None
        tasks.append(task := _task(node, parent.priority if parent else Priority.NORMAL))
        holds.add(task, status_holds(node.entry.label("status"), _STATUSES))
        if parent and parent.status == TaskStatus.DONE:
            holds.hold(node.number, Hold.DONE_PARENT, parent.external_id)
    title = _project_name([document, *lists.values()], findings)
    holds.settle(structure := _structure(nodes, Relations(ids, findings), holds))
    return ImportPlan(
        *("taskmaster", title, ids, holds.statuses, holds.task_at),
        *(structure.edges, structure.parents),
        other_ids={node.number: _other_id(node, len(lists) > 1) for node in nodes},
    )


def _other_id(node: Node, is_prefixed: bool) -> tuple[str, str]:
    prefix, name = f"{node.tag or FIRST_TAG}/", node.entry.name
    return node.tag, name.removeprefix(prefix) if is_prefixed else prefix + name


def _project_name(holders: list[dict[str, Any]], findings: Findings) -> str | None:
    for holder in holders:
        metadata = holder.get("metadata")
        if isinstance(metadata, dict) and isinstance(metadata.get("projectName"), str):
            entry = Entry(metadata, "The metadata", "metadata", findings)
            name = entry.label("projectName")
            check_size(entry, "the length of projectName", len(name), limits.TITLE)
            return name or None
    return None


def _task(node: Node, inherited: Priority) -> ImportedTask:
    entry = node.entry
    plan, record = _plan_and_record(entry.text("details"))
    task = ImportedTask(
        external_id=entry.name,
        title=entry.text("title"),
        status=_STATUSES.get(keyword(entry.label("status")), TaskStatus.DRAFT),
        priority=entry.choice("priority", _PRIORITIES, inherited),
        description=entry.text("description"),
        implementation_plan=plan,
        execution_record=paragraphs(record or "", entry.text("completionNotes")),
        category=entry.label("category") or None,
        criteria=entry.criteria("acceptanceCriteria") + entry.criteria("testStrategy"),
        tags=[*entry.texts("tags"), node.tag],
        files=[_path(file) for file in entry.entries("relevantFiles", text_is="path")],
        assignees=entry.texts("assignee"),
        created_at=entry.time("createdAt"),
        updated_at=entry.time("updatedAt"),
    )
    entry.report_ignored(_KNOWN_FIELDS)
    return fit(task, entry)


def _path(file: Entry) -> str:
    if any(file.values.get(name) for name in file.values.keys() - {"path"}):
        file.skipped("What relevantFiles says of a file, beside its path", file.label("path"))
    return file.label("path")


def _plan_and_record(details: str) -> tuple[str | None, str | None]:
    """Task Master logs progress inside `details`. A block left open runs to the next mark."""
    opening, *marked = _INFO_MARK.split(details)
    plan, record = [opening.strip() if marked else opening], []
    for closes, time, text in zip(marked[::3], marked[1::3], marked[2::3], strict=True):
        if closes:
            plan.append(text.strip())
        elif text.strip():
            record.append(f"Added on {time}:\n{text.strip()}")
    return paragraphs(*plan), paragraphs(*record)


def _structure(nodes: list[Node], relations: Relations, holds: Holds) -> Structure:
    by_path = {(node.tag, node.path): node for node in reversed(nodes)}  # the first wins
    for node in nodes:
        if node.parent and node.parent.number:
            relations.add(Relation.CHILD, node.number, node.parent.number, TASK_MASTER_SUBTASK)
        for dependency in node.entry.entries("dependencies", text_is="id"):
            reference = dependency.label("id")
            if target := _resolve(node, reference, by_path):
                relations.add(
                    Relation.DEPENDENT, node.number, target.number, TASK_MASTER_DEPENDENCY
                )
            else:
                relations.add_dangling(node.entry.name, reference or "no id")
                holds.hold(node.number, Hold.OUTSIDE_BLOCKER, reference)
    return relations.settle()


def _resolve(node: Node, reference: str, by_path: dict[tuple[str, str], Node]) -> Node | None:
    if "." in reference and (named_in_full := by_path.get((node.tag, reference))):
        return named_in_full
    reference = whole(reference)
    top_level = by_path.get((node.tag, reference))
    if not node.parent or not node.parent.number:
        return top_level
    sibling = node.parent.children.get(reference)
    # No subtask is its own sibling, so its own number means the task, unless that is its parent.
    if not top_level or (sibling and (sibling is not node or top_level is node.parent)):
        return sibling
    reason = "A subtask's dependency matched no sibling, and was read as the top-level task"
    node.entry.changed(reason, reference)
    return top_level
