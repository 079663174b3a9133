"""Our own export, format 1: JSON Lines that hold a whole project. See docs/export.md."""

from collections.abc import Iterable
from dataclasses import asdict, fields
from typing import Any

import orjson

from piyaz_gql.model.records import Edge, Event, Project, Task
from piyaz_gql.model.times import iso

FORMAT, VERSION = "piyaz-gql", 2

TIMES = frozenset({"created_at", "updated_at", "status_since", "expires_at", "at"})


def _names(record: type, *derived: str) -> tuple[str, ...]:
    return tuple(field.name for field in fields(record) if field.name not in derived)


# What can be worked out again is left out, so that a file cannot contradict itself.
KEYS = {
    "project": (
        *("id", "identifier", "title", "description", "status", "categories", "created_at"),
        *("updated_at", "revision", "last_task_number", "last_edge_number"),
    ),
    "task": (
        "ref",
        *_names(
            Task, "ref", "project_id", "number", "state", "has_blockers", "child_count", "kind"
        ),
    ),
    "edge": ("source_ref", "edge_type", "target_ref", "note", "id", "number", "created_at"),
    "event": _names(Event, "project_id"),
}
_KINDS = {Project: "project", Task: "task", Edge: "edge", Event: "event"}


def header_line() -> bytes:
    return _line({"format": FORMAT, "version": VERSION})


def record_lines(records: Iterable[Project | Task | Edge | Event]) -> bytes:
    return b"".join(map(_record_line, records))


def end_line(project: Project) -> bytes:
    """Its presence and its counts tell a whole file from one that was cut off."""
    edges = project.depends_on + project.relates_to
    return _line(
        {"kind": "end", "tasks": project.total, "edges": edges, "events": project.revision}
    )


def _record_line(record: Project | Task | Edge | Event) -> bytes:
    kind = _KINDS[type(record)]
    values: dict[str, Any] = {"kind": kind}
    for name in KEYS[kind]:
        value = getattr(record, name)
        if name == "decisions":
            value = [asdict(d) | {"created_at": iso(d.created_at)} for d in value]
        if name == "claim" and value:
            value = asdict(value) | {"expires_at": iso(value.expires_at)}
        if value is not None:
            values[name] = iso(value) if name in TIMES else value
    return _line(values)


def _line(values: dict[str, Any]) -> bytes:
    return orjson.dumps(values, option=orjson.OPT_APPEND_NEWLINE)
