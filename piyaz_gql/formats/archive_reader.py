"""Reads an export back. The whole file is checked before any of it is handed on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from piyaz_gql.formats.archive import KEYS, TIMES, VERSION
from piyaz_gql.formats.bundle import Bundle, settle
from piyaz_gql.formats.lines import bad_line, json_lines
from piyaz_gql.formats.times import parse_time
from piyaz_gql.model import graphs, limits, names
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.enums import UNDER_WAY, EdgeType, ErrorCode, TaskStatus
from piyaz_gql.model.errors import quoted, refusal
from piyaz_gql.model.first_format import upgrade_task
from piyaz_gql.model.inputs import NewTask
from piyaz_gql.model.records import Edge, Event, Project, Task, edge_identity

_ADAPTERS: dict[str, TypeAdapter[Any]] = {
    "project": TypeAdapter(Project),
    "task": TypeAdapter(Task),
    "edge": TypeAdapter(Edge),
    "event": TypeAdapter(Event),
}
_ENUMS = frozenset({"status", "priority", "edge_type", "type"})
_LARGEST = 2**31 - 1  # of GraphQL's Int


def read_archive(path: Path) -> Bundle:
    return _Reader(path).read()


class _Reader:
    project: Project

    def __init__(self, path: Path) -> None:
        self._path = path
        self._ids: dict[str, str] = {}  # by ref
        self._statuses: dict[int, TaskStatus] = {}
        self._dependencies: list[tuple[int, int]] = []
        self._seen: set[int] = set()  # hashes of what may occur only once
        self._counts = {"tasks": 0, "edges": 0, "events": 0}

    def read(self) -> Bundle:
        lines = json_lines(self._path)
        line, header = next(lines)
        self._version = header.get("version")
        if self._version not in (1, VERSION):
            found = quoted(str(header.get("version")))
            reads = f"this release reads the number {VERSION}, and a higher one needs an upgrade"
            raise bad_line(line, f"this export has format {found}; {reads}")
        ended = False
        for place, (line, values) in enumerate(lines):
            try:
                _require(not ended, "there is more after the end line")
                kind = values.get("kind")
                _require((kind == "project") == (place == 0), "the project comes first, once")
                ended = kind == "end"
                self._check_end(values) if ended else self._check(self._record(values))
            except ValueError as error:
                raise bad_line(line, _cause(error)) from None
        if not ended:
            raise bad_line(line, "the export is cut off after this line: it has no end line")
        prerequisites = graphs.adjacency(self._dependencies)
        if len(graphs.prerequisites_first(prerequisites)) < len(prerequisites):
            raise refusal(ErrorCode.CYCLE, "The export's dependencies hold a ring.")
        tasks = settle(self.project, self._again("task"), self._statuses, prerequisites)
        return Bundle(self.project, tasks, self._again("edge"), self._again("event"))

    def _again(self, kind: str) -> Iterator[Any]:
        lines = (values for _, values in json_lines(self._path) if values.get("kind") == kind)
        return map(self._record, lines)

    def _record(self, values: dict[str, Any]) -> Any:
        kind = values.pop("kind", None)
        if not isinstance(kind, str) or kind not in KEYS:
            raise ValueError(f"its kind is {quoted(str(kind))}, not {', '.join(KEYS)} or end")
        if kind == "task" and self._version == 1:
            values = _from_first_format(values)
        if unknown := values.keys() - KEYS[kind]:
            raise ValueError(f"a {kind} has no key {quoted(min(unknown))}")
        _normalise(values)
        if kind != "project":
            values["project_id"] = self.project.id
        if kind == "task":
            values["number"] = self._number(values.get("ref"))
        if kind == "edge":
            for end in ("source", "target"):
                ref = values.get(f"{end}_ref")
                _require(isinstance(ref, str) and ref in self._ids, f"no task above is its {end}")
                values[f"{end}_id"] = self._ids[str(ref)]
        return _ADAPTERS[kind].validate_python(values)

    def _number(self, ref: object) -> int:
        prefix = f"{self.project.identifier}-"
        if isinstance(ref, str) and ref.startswith(prefix) and names.lookup_key(ref) == ref:
            _require(names.number_of(ref) <= self.project.last_task_number, f"{ref} is too high")
            return names.number_of(ref)
        raise ValueError(f"{quoted(str(ref))} is not a ref of {self.project.identifier}")

    def _check(self, record: Project | Task | Edge | Event) -> None:
        values = {name: getattr(record, name) for name in record.__slots__}
        for name, value in values.items():
            if isinstance(value, int) and name not in TIMES:
                _require(0 <= value <= _LARGEST, f"{name} is out of range")
        if isinstance(record, Event):
            return self._check_event(record)
        _require(names.is_uuid(record.id) and record.id == record.id.lower(), "id is not a UUID")
        self._once("id", record.id)
        if isinstance(record, Edge):
            return self._check_edge(record)
        if isinstance(record, Project):
            _require(names.lookup_key(record.identifier) == record.identifier, "bad identifier")
            _require(names.is_identifier(record.identifier), names.IDENTIFIER_RULE)
            self.project = record
        else:
            self._check_task(record)
            values["links"] = [link.url for link in record.links]
            values["decisions"] = [decision.text for decision in record.decisions]
            values["acceptance_criteria"] = [criterion.text for criterion in record.criteria]
        problems = Problems()
        for shape in (type(record), NewTask):
            problems.check(shape, values)
        _require(not problems.found, " ".join(error.message for error in problems.found))
        return None

    def _check_task(self, task: Task) -> None:
        self._once("ref", task.ref)
        if task.external_id is not None:
            self._once("external_id", task.external_id)
        _require(
            task.claim is None or task.status in UNDER_WAY, "only work in progress has a claim"
        )
        self._ids[task.ref] = task.id
        self._statuses[task.number] = task.status
        self._counts["tasks"] += 1
        most = limits.PROJECT_TASKS
        _require(self._counts["tasks"] <= most, f"a project holds at most {most:,} tasks")

    def _check_edge(self, edge: Edge) -> None:
        _require(edge.source_id != edge.target_id, "a task cannot have an edge to itself")
        _require(0 < edge.number <= self.project.last_edge_number, "its number is out of range")
        _require(len(edge.note) <= limits.SHORT_TEXT, "its note is past the limit")
        self._once("edge", edge_identity(edge.source_id, edge.target_id, edge.edge_type))
        self._once("number", edge.number)
        if edge.edge_type == EdgeType.DEPENDS_ON:
            ends = names.number_of(edge.source_ref), names.number_of(edge.target_ref)
            self._dependencies.append(ends)
        self._counts["edges"] += 1
        self.project.count(edge.edge_type, 1)

    def _check_event(self, event: Event) -> None:
        self._counts["events"] += 1
        expected = self._counts["events"]
        _require(event.revision == expected, f"the event of revision {expected} should be here")
        for ref in (event.task_ref, event.target_task_ref):
            if ref is not None:
                self._number(ref)

    def _check_end(self, values: dict[str, Any]) -> None:
        for name, count in self._counts.items():
            _require(values.get(name) == count, f"{name} are missing or extra: {count} were found")
        _require(0 < self.project.revision == self._counts["events"], "events are missing")

    def _once(self, what: str, value: object) -> None:
        key = hash((what, value))
        _require(key not in self._seen, f"its {what} repeats an earlier one")
        self._seen.add(key)


def _from_first_format(old: dict[str, Any]) -> dict[str, Any]:
    values = old | upgrade_task(old)
    claim = {n: values.pop(f"claim_{n}", None) for n in ("kind", "worker", "token", "expires_at")}
    claim["lease_seconds"] = values.pop("lease_seconds", None)
    values["seen_revision"] = values.pop("baseline", 0)
    values["disturbed_revision"] = values.pop("disturbed", None)
    return values | {"claim": claim if claim["kind"] else None}


def _normalise(values: dict[str, Any]) -> None:
    for name, value in values.items():
        if name in TIMES and value is not None:
            values[name] = parse_time(value)
        elif isinstance(value, str) and (name in _ENUMS or name == "kind"):
            values[name] = value.strip().upper().replace(" ", "_").replace("-", "_")
        elif name == "claim" and isinstance(value, dict):
            _normalise(value)
        elif name in ("decisions", "links") and isinstance(value, list):
            for item in value:
                if isinstance(item, dict):
                    _normalise(item)


def _require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


def _cause(error: ValueError) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    return str(error)
