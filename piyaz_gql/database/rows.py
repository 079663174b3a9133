"""Records to and from the properties that Neo4j stores."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import MISSING, Field, fields
from enum import Enum
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar, get_args, get_type_hints

from piyaz_gql.database.codecs import CODECS
from piyaz_gql.database.terms import WORDED
from piyaz_gql.database.torn import TornRead
from piyaz_gql.model.records import Edge, Event, Project, Task

Record = TypeVar("Record")

STORED_AS = {"seen_revision": "baseline", "disturbed_revision": "disturbed"}
# Every format stores these, so a row without one was read half-way through a commit. A field that
# is added later needs no entry: records from before it take its default.
_ALWAYS_STORED = frozenset(
    """
    description status state has_blockers priority tags files assignees version attempts
    last_criterion_number last_decision_number seen_revision categories revision position
    last_task_number last_edge_number total done cancelled in_progress in_review ready blocked
    depends_on relates_to
    """.split()
)
# Stored beside a task's fields, for indexes and statements: each with the fields that it follows.
_DERIVED = {
    "rank": {"priority"},
    "pr_url": {"links"},
    "unblocked_state": {"status", "kind", "description", "criteria", "not_before", "is_due"},
    "held_until": {"not_before", "is_due"},
    "updated_order": {"updated_at"},
    "finished_order": {"finished_at"},
    "has_unchecked_criteria": {"criteria"},
    "out_of_attempts": {"status", "attempts", "max_attempts"},
    "outline": {"status", "kind", "description", "execution_record", "decisions", "files"}
    | {"links", "branch", "commit", "approval_note"},
}


def field_names(record: Any) -> tuple[str, ...]:
    return tuple(record.__dataclass_fields__)


def _torn() -> Any:
    raise TornRead


def _when_missing(field: Field[Any]) -> Callable[[], Any]:
    if field.default is None:
        return lambda: None
    if field.name in _ALWAYS_STORED:
        return _torn
    if field.default_factory is not MISSING:
        return field.default_factory
    return _torn if field.default is MISSING else lambda: field.default


def _members(hint: Any) -> Mapping[str, Enum] | None:
    kinds = (kind for kind in (hint, *get_args(hint)) if isinstance(kind, type))
    return next((dict(kind.__members__) for kind in kinds if issubclass(kind, Enum)), None)


@cache
def _readers(record: type) -> dict[str, tuple[str, Mapping[str, Enum] | None, Callable[[], Any]]]:
    hints = get_type_hints(record)
    return {f.name: (f.name, _members(hints[f.name]), _when_missing(f)) for f in fields(record)}


class Columns(Generic[Record]):
    """The one decoder: which fields of a record a statement fetches, and how to read its rows."""

    def __init__(self, record: type[Record], names: Iterable[str] | None = None) -> None:
        self.names = field_names(record) if names is None else tuple(dict.fromkeys(names))
        self._record = record
        kind: type = record
        self._plain = [_readers(kind)[name] for name in self.names if name not in CODECS]
        self.stored = [STORED_AS.get(name, name) for name, _, _ in self._plain]
        self._coded = []
        for name in self.names:
            if codec := CODECS.get(name):
                place = slice(len(self.stored), len(self.stored) + len(codec.stored))
                self._coded.append((name, codec.read, place))
                self.stored += codec.stored

    def read(self, row: Sequence[Any]) -> Record:
        """From the values of `stored`, in that order."""
        record = object.__new__(self._record)
        for (name, members, when_missing), value in zip(self._plain, row, strict=False):
            if value is None:
                value = when_missing()
            elif members:
                value = members[value]
            setattr(record, name, value)
        for name, read, place in self._coded:
            setattr(record, name, read(*row[place]))
        return record

    def read_all(self, rows: Iterable[Sequence[Any]]) -> list[Record]:
        return [self.read(row) for row in rows]

    def read_map(self, properties: Mapping[str, Any] | None) -> Record:
        return self.read([(properties or {}).get(name) for name in self.stored])


@lru_cache(maxsize=512)
def columns(*names: str) -> Columns[Task]:
    return Columns(Task, names)


TASK_FIELDS = field_names(Task)
WHOLE_TASK = Columns(Task)
WHOLE_PROJECT = Columns(Project)
PROJECT = Columns(
    Project, (name for name in field_names(Project) if name not in ("rules", "imported"))
)
read_edge = Columns(Edge).read
read_event = Columns(Event).read_map


def properties(record: object, names: Iterable[str]) -> dict[str, Any]:
    """Some of its fields, as they are stored. None removes a property."""
    stored: dict[str, Any] = {}
    for name in names:
        if codec := CODECS.get(name):
            stored.update(zip(codec.stored, codec.write(getattr(record, name)), strict=True))
        else:
            stored[STORED_AS.get(name, name)] = getattr(record, name)
    return stored


def properties_of(record: object) -> dict[str, Any]:
    """A whole record, to create it from."""
    stored = properties(record, field_names(type(record)))
    if isinstance(record, Task):
        stored |= derived_properties(record)
    return {name: value for name, value in stored.items() if value is not None}


def task_properties(task: Task, changed: Collection[str]) -> dict[str, Any]:
    return properties(task, changed) | derived_properties(task, changed)


def derived_properties(task: Task, changed: Collection[str] = TASK_FIELDS) -> dict[str, Any]:
    # False is left out too, which keeps an index on it small.
    stored = {
        name: getattr(task, name) or None
        for name, follows in _DERIVED.items()
        if not follows.isdisjoint(changed)
    }
    return stored if WORDED.isdisjoint(changed) else stored | {"unindexed": True}


def edge_row(edge: Edge) -> list[Any]:
    stored = properties(edge, ("id", "project_id", "number", "note", "created_at"))
    return [edge.source_id, edge.target_id, edge.edge_type, stored]


def changed_fields(before: object, after: object) -> list[str]:
    """Among those that were fetched."""
    return [
        name
        for name in field_names(type(after))
        if getattr(before, name, MISSING) != getattr(after, name, MISSING)
    ]


def fill_in(record: object, fuller: object) -> None:
    """Gives a record the fields that were not fetched for it."""
    for name in field_names(type(record)):
        if not hasattr(record, name) and hasattr(fuller, name):
            setattr(record, name, getattr(fuller, name))
