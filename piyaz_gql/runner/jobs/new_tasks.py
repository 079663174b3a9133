"""The tasks that a report asks for, as the input of `planApply`."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from piyaz_gql.client import Json
from piyaz_gql.model import limits
from piyaz_gql.model.plan_shape import Entry, Plan
from piyaz_gql.model.plan_tree import Unreadable, tree_of
from piyaz_gql.runner.names import one_line
from piyaz_gql.runner.report import RefusedReport
from piyaz_gql.runner.tasks import Task

_FIELDS = (
    *("key", "title", "description", "implementationPlan", "acceptanceCriteria", "files"),
    *("dependsOn", "children", "tags", "priority", "kind", "estimate"),
)
_APPROVAL = "approval of the split"

Guard = Callable[[Sequence[str]], Collection[str]]  # finds the paths that only a person may name


def subtasks_of(task: Task, given: list[Any], guard: Guard, why_ask: str | None) -> list[Json]:
    """With `why_ask`, they wait behind one question that shows them."""
    entries = _entries("subtasks", given, guard)
    for entry in entries:
        # What chose the task for this runner must choose its parts too.
        entry.task.setdefault("priority", task.priority)
        entry.task["tags"] = list(dict.fromkeys([*task.tags, *entry.task.get("tags", ())]))
        entry.task["assignees"] = task.assignees
        if not entry.depth:
            entry.task["parentId"] = task.id
            if why_ask:
                approval = {"targetTaskId": _APPROVAL, "note": "A person approves the split first"}
                entry.task["dependsOn"] = [*entry.task.get("dependsOn", ()), approval]
    question = [_approval(task, entries, why_ask)] if entries and why_ask else []
    return [*({"key": entry.key, "task": entry.task} for entry in entries), *question]


def suggestions_of(task: Task, given: list[Any], guard: Guard) -> list[Json]:
    entries = _entries("followUps", given, guard)
    found_here = {"targetTaskId": task.id, "note": f"Came up during work on {task.ref}"}
    suggested = {"suggested": True, "relatesTo": [found_here]}
    return [{"key": entry.key, "task": entry.task | suggested} for entry in entries]


def _entries(name: str, given: list[Any], guard: Guard) -> list[Entry]:
    if not given:
        return []
    try:
        note = "Builds on what it delivers"
        plan = Plan(tree_of(given), key_prefix=f"{name}.", default_note=note, fields=_FIELDS)
    except Unreadable as problem:
        raise RefusedReport(f"{name}: {problem}") from None
    if plan.problems:
        raise RefusedReport(" ".join(f"{name}: {problem}" for problem in plan.problems[:10]))
    # Or an agent could open the gate for itself, by naming a path in a subtask.
    guarded = guard([path for entry in plan.entries for path in entry.task.get("files", ())])
    for entry in plan.entries:
        entry.task["files"] = [path for path in entry.task.get("files", ()) if path not in guarded]
    return plan.entries


def _approval(task: Task, entries: Sequence[Entry], why: str) -> Json:
    outline = "\n".join(
        f"{'  ' * entry.depth}- {one_line(entry.task['title'])}" for entry in entries
    )
    description = (
        f"{why} Any answer lets these subtasks start. To refuse them, cancel this question.\n\n"
        f"{outline}"
    )
    question = {
        "title": f"May {task.ref} be split into {len(entries)}?",
        "kind": "QUESTION",
        "description": description[: limits.LONG_TEXT],
        "priority": task.priority,
    }
    return {"key": _APPROVAL, "task": question}
