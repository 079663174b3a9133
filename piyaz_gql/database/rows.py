"""Records to and from the properties that Neo4j stores."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

from piyaz_gql.database.torn import TornRead, whole
from piyaz_gql.model.records import Criterion, Decision, Edge, Event, Link, Project, Task
from piyaz_gql.model.words import index_terms

PROJECT_FIELDS = tuple(field.name for field in fields(Project))
TASK_FIELDS = tuple(field.name for field in fields(Task))
_OPTIONAL = frozenset(field.name for field in fields(Task) if field.default is None)

# A property holds plain values only, so a list of records is stored as a list for each part.
_SPLIT: dict[str, tuple[type, dict[str, str]]] = {
    "criteria": (
        Criterion,
        {"criterion_ids": "id", "criterion_texts": "text", "criterion_checks": "checked"},
    ),
    "decisions": (
        Decision,
        {"decision_ids": "id", "decision_texts": "text", "decision_times": "created_at"},
    ),
    "links": (Link, {"link_kinds": "kind", "link_urls": "url"}),
}
_SEARCHED = frozenset({"title", "tags", "description", "decisions", "execution_record"})


class TaskColumns:
    """Which fields of a task a statement fetches, and how to read its rows."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self._plain = [name for name in self.names if name not in _SPLIT]
        self._split = [(name, *_SPLIT[name]) for name in self.names if name in _SPLIT]
        self.stored = self._plain + [part for _, _, parts in self._split for part in parts]
        self._required = [place for place, name in enumerate(self.stored) if name not in _OPTIONAL]

    def read(self, row: Sequence[Any]) -> Task:
        if None in row:
            whole([row[place] for place in self._required])
        task = object.__new__(Task)
        for name, value in zip(self._plain, row, strict=False):
            setattr(task, name, value)
        start = len(self._plain)
        for name, record, parts in self._split:
            lists = row[start : start + len(parts)]
            if len(set(map(len, lists))) > 1:
                raise TornRead
            setattr(task, name, list(map(record, *lists)))
            start += len(parts)
        return task


@lru_cache(maxsize=512)
def columns(*names: str) -> TaskColumns:
    return TaskColumns(dict.fromkeys(names))


WHOLE_TASK = columns(*TASK_FIELDS)


def task_properties(task: Task, changed: Collection[str] = TASK_FIELDS) -> dict[str, Any]:
    """The changed fields, and what is stored beside them for indexes and neighbours."""
    stored: dict[str, Any] = {}
    for name in changed:
        value = getattr(task, name)
        if name in _SPLIT:
            for stored_name, part in _SPLIT[name][1].items():
                stored[stored_name] = [getattr(item, part) for item in value]
        else:
            stored[name] = value
    if "priority" in changed:
        stored["rank"] = task.rank
    if "links" in changed:
        stored["pr_url"] = task.pr_url
    if "status" in changed or "description" in changed or "criteria" in changed:
        stored["unblocked_state"] = task.unblocked_state
    if not _SEARCHED.isdisjoint(changed):
        texts = [task.title, *task.tags, task.description, task.execution_record or ""]
        terms = index_terms("\n".join(texts + [decision.text for decision in task.decisions]))
        stored["terms"] = " ".join([project_term(task.project_id), *terms])
        stored["title_terms"] = " ".join(["", *index_terms(task.title), ""])
    return stored


def project_term(project_id: str) -> str:
    """Keeps a search inside its project. No word of a user's can hold an underscore."""
    return "p_" + project_id.replace("-", "")


def edge_row(edge: Edge) -> list[Any]:
    properties = {
        "id": edge.id,
        "project_id": edge.project_id,
        "number": edge.number,
        "note": edge.note,
        "created_at": edge.created_at,
    }
    return [edge.source_id, edge.target_id, edge.edge_type, properties]


def read_edge(row: Sequence[Any]) -> Edge:
    return Edge(*whole(row))


def read_event(properties: dict[str, Any] | None) -> Event:
    try:
        return Event(**properties or {})
    except TypeError:
        raise TornRead from None


def properties_of(record: Any) -> dict[str, Any]:
    return {
        name: value for name in record.__slots__ if (value := getattr(record, name)) is not None
    }


def changed_fields(before: Any, after: Any, names: Iterable[str]) -> list[str]:
    return [name for name in names if getattr(before, name) != getattr(after, name)]
