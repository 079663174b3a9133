"""Our own export: JSON Lines that hold a whole project. See docs/export.md."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import orjson

from piyaz_gql.model.records import Edge, Event, Project, Task
from piyaz_gql.model.runs import Run, Runner, RunTexts, WholeRun, log_within
from piyaz_gql.model.times import iso

FORMAT, VERSION = "piyaz-gql", 3

TIMES = frozenset(
    """
    created_at updated_at status_since claim_expires_at ended_at at not_before started_at
    finished_at landed_at shipped_at flagged_at silent_at paused_until last_seen_at
    """.split()
)
# By field, where the key is another. Every line has a `kind` of its own.
TASK_KEYS = {"kind": "task_kind", "seen_revision": "baseline", "disturbed_revision": "disturbed"}
RUN_KEYS = {"kind": "run_kind"}
CLAIM_KEYS = {
    "kind": "claim_kind",
    "token": "claim_token",
    "worker": "claim_worker",
    "expires_at": "claim_expires_at",
    "lease_seconds": "lease_seconds",
    "note": "claim_note",
}


def _names(record: type, *derived: str) -> tuple[str, ...]:
    return tuple(field.name for field in fields(record) if field.name not in derived)


# What can be worked out again is left out, so that a file cannot contradict itself.
_FIELDS = {
    "project": (
        *("id", "identifier", "title", "description", "status", "categories", "created_at"),
        *("updated_at", "revision", "last_task_number", "last_edge_number"),
        *("require_review", "rules", "last_rule_number", "imported"),
    ),
    "task": (
        *("ref", "parent_ref"),
        *_names(
            Task,
            *("ref", "project_id", "number", "state", "has_blockers", "parent_number"),
            *("child_count", "claim"),
        ),
    ),
    "edge": ("source_ref", "edge_type", "target_ref", "note", "id", "number", "created_at"),
    "event": _names(Event, "project_id"),
    "run": _names(Run, "project_id", "sequence", "log_length", "log_bytes", "log_tail_bytes"),
    "runner": _names(Runner),
}
TEXT_KEYS = _names(RunTexts)
KEYS = {
    **_FIELDS,
    "task": (*(TASK_KEYS.get(name, name) for name in _FIELDS["task"]), *CLAIM_KEYS.values()),
    "run": (*(RUN_KEYS.get(name, name) for name in _FIELDS["run"]), *TEXT_KEYS),
}
_KINDS = {Project: "project", Task: "task", Edge: "edge", Event: "event", Runner: "runner"}

Record = Project | Task | Edge | Event | Runner


def header_line() -> bytes:
    return _line({"format": FORMAT, "version": VERSION})


def record_lines(records: Iterable[Record]) -> bytes:
    return b"".join(map(_record_line, records))


def run_line(whole: WholeRun, with_log: bool) -> bytes:
    run, texts = whole
    log = texts.log and (log_within(texts.log) if run.is_log_cut else texts.log)
    values = [getattr(run, name) for name in _FIELDS["run"]]
    return _line_of("run", [*values, log if with_log else None, texts.diff, texts.changes])


def line_counts(project: Project, runs: int, runners: int) -> dict[str, int]:
    edges = project.depends_on + project.relates_to
    counts = {"tasks": project.total, "edges": edges, "events": project.revision}
    return counts | {"runs": runs, "runners": runners}


def end_line(counts: dict[str, int]) -> bytes:
    """Its presence and its counts tell a whole file from one that was cut off."""
    return _line({"kind": "end", **counts})


def _record_line(record: Record) -> bytes:
    kind = _KINDS[type(record)]
    values = [getattr(record, name) for name in _FIELDS[kind]]
    if isinstance(record, Task) and record.claim:
        values += [getattr(record.claim, name) for name in CLAIM_KEYS]
    return _line_of(kind, values)


def _line_of(kind: str, values: list[Any]) -> bytes:
    return _line({"kind": kind, **_written(zip(KEYS[kind], values, strict=False))})


def _written(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {key: iso(value) if key in TIMES else value for key, value in pairs if value is not None}


def _part(record: Any) -> dict[str, Any]:
    """A record in a list, such as a criterion."""
    return _written((field.name, getattr(record, field.name)) for field in fields(record))


def _line(values: dict[str, Any]) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_PASSTHROUGH_DATACLASS
    return orjson.dumps(values, _part, options)
