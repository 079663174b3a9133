"""The layout of a Task Master file: its tags, tasks and subtasks, and the ids that name them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count, check_size
from piyaz_gql.formats.keywords import whole
from piyaz_gql.model import limits
from piyaz_gql.model.errors import quoted

_UNTAGGED = ""


@dataclass
class Node:
    """A tag, or a task or subtask under it. A tag's number is 0."""

    entry: Entry
    tag: str
    number: int = 0
    path: str = ""  # how dependencies name it within its tag: "3", "3.2"
    parent: "Node | None" = None
    children: dict[str, "Node"] = field(default_factory=dict)  # by their own id; the first wins


def task_lists(document: object) -> dict[str, dict[str, Any]]:
    """The objects that hold a list of tasks, by tag. Empty if this is no Task Master file."""
    if not isinstance(document, dict):
        return {}
    untagged = {_UNTAGGED: document} if isinstance(document.get("tasks"), list) else {}
    return untagged | {
        tag: value
        for tag, value in document.items()
        if isinstance(value, dict) and isinstance(value.get("tasks", False), list | None)
    }


def outline(lists: dict[str, dict[str, Any]], findings: Findings) -> list[Node]:
    """Every task, followed by its subtasks. Each entry is named by its external id."""
    nodes: list[Node] = []
    uses: Counter[str] = Counter()
    for name, values in lists.items():
        place = f"Tag {quoted(name)}" if name else "The file"
        holder = Entry(values, place, place, findings)
        root = Node(holder, holder.storable(name, "name").strip())
        prefix = f"{root.tag}/" if len(lists) > 1 and root.tag else ""
        for node in _descendants(root):
            _name(node.entry, prefix + node.path, uses)
            nodes.append(node)
            node.number = len(nodes)
            check_count(node.number, limits.PROJECT_TASKS, "tasks")
    return nodes


def _descendants(root: Node) -> Iterator[Node]:
    stack = [_children(root, "tasks")]
    while stack:
        if node := next(stack[-1], None):
            yield node
            stack.append(_children(node, "subtasks"))
        else:
            stack.pop()


def _children(parent: Node, list_name: str) -> Iterator[Node]:
    for position, entry in enumerate(parent.entry.entries(list_name, text_is="title"), 1):
        entry.place += f", item {position} of {list_name}"
        own_id = entry.label("id")
        if parent.number:  # some files spell a subtask's id in full
            own_id = own_id.removeprefix(parent.entry.label("id") + ".")
        if not own_id:
            own_id = f"#{position}"
            entry.changed("A task with no id was named by its position", own_id)
        own_id = whole(own_id)
        path = f"{parent.path}.{own_id}" if parent.number else own_id
        node = Node(entry, parent.tag, path=path, parent=parent)
        parent.children.setdefault(own_id, node)
        yield node


def _name(entry: Entry, wanted: str, uses: Counter[str]) -> None:
    entry.name = wanted
    while uses[entry.name]:
        uses[wanted] += 1
        entry.name = f"{wanted}~{uses[wanted]}"
    uses[entry.name] = 1
    entry.place = f"Task {quoted(entry.name)}"
    # Checked before the subtasks, each of which would copy it.
    check_size(entry, "the length of the id", len(entry.name), limits.EXTERNAL_ID)
    if entry.name != wanted:
        entry.changed("A repeated id got a suffix; dependencies on it go to its first task")
