"""What a source last said of a task, kept as `Task.imported` for the next import of it.

Texts are kept as digests, so this holds nothing that a redaction would have to find.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson

from piyaz_gql.formats.plan import ImportedEdge, ImportedTask, ImportPlan
from piyaz_gql.model.enums import EdgeType, TaskStatus
from piyaz_gql.model.records import Task

PLAIN_FIELDS = (
    *("status", "title", "description", "kind", "priority", "estimate", "category"),
    *("implementation_plan", "execution_record", "handover_note", "tags", "files", "assignees"),
)
# Digests are stored in this order, so a new field goes last.
FIELDS = (*PLAIN_FIELDS, "links", "criteria", "checked_criteria", "not_before")
UNKNOWN = "?"

_NUMBER = r"-?\d{1,10}"
_STORED = re.compile(rf"([\w?,]*);(\w*);({_NUMBER})?;((?:{_NUMBER}(?: {_NUMBER})*)?)", re.ASCII)


class FileTask(NamedTuple):
    """A task with its relations, which name tasks by their position in the file."""

    position: int
    task: ImportedTask
    parent: int
    edges: Sequence[ImportedEdge]


@dataclass(slots=True)
class LastImport:
    """Tasks go by their numbers in the project."""

    digests: dict[str, str]
    notes: str  # a digest of its edges' notes; empty if all this is only assumed
    parent: int | None
    edges: set[int]  # see `edge_key`

    @classmethod
    def of(cls, stated: FileTask, numbers: Sequence[int]) -> "LastImport":
        """`numbers` has each task's by its position, and 0 for one that has none yet."""
        return cls(
            digests_of(stated_values(stated.task)),
            digest([edge.note for edge in stated.edges]),
            numbers[stated.parent] or None,
            {edge_key(edge.edge_type, numbers[edge.target]) for edge in stated.edges},
        )

    @classmethod
    def read(cls, text: str | None) -> "LastImport | None":
        if not (parts := _STORED.fullmatch(text or "")):
            return None
        known = zip(FIELDS, parts[1].split(","), strict=False)
        digests = dict.fromkeys(FIELDS, "") | dict(known)
        return cls(digests, parts[2], int(parts[3] or 0) or None, set(map(int, parts[4].split())))

    @property
    def is_planned(self) -> bool:
        return self.digests["status"] == digest(TaskStatus.PLANNED)

    @property
    def is_done(self) -> bool:
        return self.digests["status"] == digest(TaskStatus.DONE)

    def __str__(self) -> str:
        edges = " ".join(map(str, sorted(self.edges)))
        # An empty last one is left out, as it was before there was such a field.
        digests = ",".join(self.digests.values()).removesuffix(",")
        return f"{digests};{self.notes};{self.parent or ''};{edges}"


def stated_tasks(plan: ImportPlan) -> Iterator[FileTask]:
    edges: dict[int, list[ImportedEdge]] = {}
    for edge in plan.edges:
        edges.setdefault(edge.source, []).append(edge)
    for position in range(1, len(plan.ids) + 1):
        task = plan.task_at(position)
        yield FileTask(position, task, plan.parents.get(position, 0), edges.get(position, ()))


def edge_key(edge_type: EdgeType, target: int) -> int:
    return target if edge_type == EdgeType.DEPENDS_ON else -target


def stated_values(task: ImportedTask) -> dict[str, Any]:
    return _values(task, task.links, task.criteria)


def stored_values(task: Task) -> dict[str, Any]:
    criteria = [(criterion.text, criterion.checked) for criterion in task.criteria]
    return _values(task, [link.url for link in task.links], criteria)


def _values(
    task: ImportedTask | Task, links: list[str], criteria: list[tuple[str, bool]]
) -> dict[str, Any]:
    values = {name: getattr(task, name) for name in PLAIN_FIELDS}
    values["links"] = links
    values["criteria"] = [text for text, _ in criteria]
    values["checked_criteria"] = sorted(text for text, checked in criteria if checked)
    values["not_before"] = task.not_before
    return values


def digests_of(values: dict[str, Any]) -> dict[str, str]:
    return {name: digest(value) if value else "" for name, value in values.items()}


def digest(value: object) -> str:
    return blake2b(orjson.dumps(value), digest_size=6).hexdigest()


def write_imported_rules(remembered: dict[str, str]) -> str | None:
    """For `Project.imported`: a digest of each memory's text, by a digest of its name."""
    return " ".join(f"{name}={text}" for name, text in remembered.items()) or None


def read_imported_rules(text: str | None) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(\w+)", text or ""))
