"""Reads a Task Master `tasks.json`, with tags or without."""

import re
from pathlib import Path
from typing import Any

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_size, fit, paragraphs
from piyaz_gql.formats.keywords import whole
from piyaz_gql.formats.lines import bad_line, json_document
from piyaz_gql.formats.plan import ImportedEdge, ImportedTask, ImportPlan
from piyaz_gql.formats.relations import Relation, Relations
from piyaz_gql.formats.taskmaster_outline import Node, outline, task_lists
from piyaz_gql.model import limits
from piyaz_gql.model.enums import Priority, TaskStatus
from piyaz_gql.model.errors import quoted

_STATUSES = {
    "pending": TaskStatus.PLANNED,
    "blocked": TaskStatus.PLANNED,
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
_DEPENDENCY_NOTE = "Imported from a Task Master dependency."
_SUBTASK_NOTE = "Imported from a Task Master subtask list."


def read_taskmaster(path: Path) -> ImportPlan:
    document = json_document(path)
    if not (lists := task_lists(document)):
        raise bad_line(1, "a Task Master file holds a list of tasks, alone or under a tag")
    findings = Findings()
    for key, value in document.items():
        if key not in lists and key not in ("tasks", "metadata") and isinstance(value, dict | list):
            findings.skipped("A top-level entry with no list of tasks", quoted(key))
    nodes = outline(lists, findings)
    tasks: list[ImportedTask] = []
    for node in nodes:
        parent = node.parent.number if node.parent else 0
        tasks.append(_task(node, tasks[parent - 1].priority if parent else Priority.NORMAL))
    title = _project_name([document, *lists.values()], findings)
    edges = _edges(nodes, findings)
    statuses = [task.status for task in tasks]
    return ImportPlan("taskmaster", title, statuses, lambda: iter(tasks), edges, findings.grouped())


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
        status=entry.status(_STATUSES),
        priority=entry.choice("priority", _PRIORITIES, inherited),
        description=entry.text("description"),
        implementation_plan=plan,
        execution_record=record,
        category=entry.label("category") or None,
        criteria=entry.criteria("acceptanceCriteria") + entry.criteria("testStrategy"),
        tags=[*entry.texts("tags"), node.tag],
        assignees=entry.texts("assignee"),
        created_at=entry.time("createdAt"),
        updated_at=entry.time("updatedAt"),
    )
    return fit(task, entry)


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


def _edges(nodes: list[Node], findings: Findings) -> list[ImportedEdge]:
    relations = Relations([node.entry.name for node in nodes], findings)
    by_path = {(node.tag, node.path): node for node in reversed(nodes)}  # the first wins
    for node in nodes:
        if node.parent and node.parent.number:
            relations.add(Relation.PARENT, node.parent.number, node.number, _SUBTASK_NOTE)
        for dependency in node.entry.entries("dependencies", text_is="id"):
            reference = dependency.label("id")
            if target := _resolve(node, reference, by_path):
                relations.add(Relation.DEPENDENT, node.number, target.number, _DEPENDENCY_NOTE)
            else:
                relations.add_dangling(node.entry.name, reference or "no id")
    return relations.edges()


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
