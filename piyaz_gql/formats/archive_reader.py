"""Reads an export back. The whole file is checked before any of it is handed on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from piyaz_gql.formats.archive import CLAIM_KEYS, KEYS, TASK_KEYS, TEXT_KEYS, TIMES, VERSION
from piyaz_gql.formats.bundle import Bundle, settle
from piyaz_gql.formats.lines import bad_line, json_lines
from piyaz_gql.formats.times import parse_time
from piyaz_gql.model import epics, graphs, limits, names, runs
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.enums import ClaimKind, EdgeType, ErrorCode, TaskStatus
from piyaz_gql.model.errors import quoted, refusal
from piyaz_gql.model.first_format import upgrade_task
from piyaz_gql.model.inputs import NewRule, NewTask
from piyaz_gql.model.records import Edge, Event, Project, Task, edge_identity
from piyaz_gql.model.run_reports import RunnerReport, RunProgress
from piyaz_gql.model.runs import Run, Runner, RunnerState, RunOutcome, RunTexts, WholeRun

_ADAPTERS: dict[str, TypeAdapter[Any]] = {
    "project": TypeAdapter(Project),
    "task": TypeAdapter(Task),
    "edge": TypeAdapter(Edge),
    "event": TypeAdapter(Event),
    "run": TypeAdapter(Run),
    "runner": TypeAdapter(Runner),
    "texts": TypeAdapter(RunTexts),
}
_TIMES = TIMES | {"expires_at"}
_UNBOUNDED = _TIMES | {"log_end"}
_ENUMS = frozenset("status priority edge_type type kind outcome state flag reopens_as".split())
_LISTS_OF_RECORDS = frozenset({"decisions", "links", "past_attempts", "rules", "notes"})
_HELD_AS = {ClaimKind.IMPLEMENT: TaskStatus.IN_PROGRESS, ClaimKind.REVIEW: TaskStatus.IN_REVIEW}


def read_archive(path: Path) -> Bundle:
    return _Reader(path).read()


class _Reader:
    project: Project

    def __init__(self, path: Path) -> None:
        self._path = path
        self._ids: dict[int, str] = {}  # these go by number
        self._statuses: dict[int, TaskStatus] = {}
        self._dependencies: list[tuple[int, int]] = []
        self._parents: dict[int, int] = {}
        self._lines: dict[int, int] = {}  # of the tasks that have a parent
        self._seen: set[int] = set()  # hashes of what may occur only once
        self._counts = {"tasks": 0, "edges": 0, "events": 0, "runs": 0, "runners": 0}
        self._deferred: set[int] = set()
        self._last_run_number = 0
        self._runners: list[Runner] = []

    def read(self) -> Bundle:
        lines = json_lines(self._path)
        line, header = next(lines)
        self._version = header.get("version")
        if self._version not in range(1, VERSION + 1):
            found = quoted(str(header.get("version")))
            reads = (
                f"this release reads the numbers 1 to {VERSION}, and a higher one needs an upgrade"
            )
            raise bad_line(line, f"this export has format {found}; {reads}")
        ended = False
        for place, (line, values) in enumerate(lines):
            try:
                _require(not ended, "there is more after the end line")
                kind = values.get("kind")
                _require((kind == "project") == (place == 0), "the project comes first, once")
                ended = kind == "end"
                self._check_end(values) if ended else self._check(self._record(values), line)
            except ValueError as error:
                raise bad_line(line, _cause(error)) from None
        if not ended:
            raise bad_line(line, "the export is cut off after this line: it has no end line")
        self._check_graph()
        project, statuses, parents = self.project, self._statuses, self._parents
        tasks = settle(
            project, self._again("task"), statuses, self._dependencies, parents, self._deferred
        )
        parent_ids = {self._ids[child]: self._ids[parent] for child, parent in parents.items()}
        edges, events = self._again("edge"), self._again("event")
        bundle = Bundle(project, tasks, edges, events, statuses.values(), parent_ids)
        bundle.runs = self._again("run") if self._counts["runs"] else iter(())
        bundle.runners, bundle.version = self._runners, int(header["version"])
        return bundle

    def _check_graph(self) -> None:
        for child, parent in self._parents.items():
            if parent not in self._ids:
                raise bad_line(self._lines[child], "no task of the export is its parent")
        prerequisites = graphs.adjacency(epics.arcs(self._dependencies, self._parents))
        if len(graphs.prerequisites_first(prerequisites)) < len(prerequisites):
            raise refusal(ErrorCode.CYCLE, "The export's dependencies and parents hold a ring.")
        for child, line in self._lines.items():
            if epics.is_too_deep(child, self._parents):
                raise bad_line(line, f"parents and children may be {limits.LEVELS} levels deep")

    def _again(self, kind: str) -> Iterator[Any]:
        lines = (values for _, values in json_lines(self._path) if values.get("kind") == kind)
        return map(self._record, lines)

    def _record(self, values: dict[str, Any]) -> Any:
        kind = values.pop("kind", None)
        if not isinstance(kind, str) or kind not in KEYS:
            raise ValueError(f"its kind is {quoted(str(kind))}, not {', '.join(KEYS)} or end")
        if unknown := values.keys() - KEYS[kind]:
            raise ValueError(f"a {kind} has no key {quoted(min(unknown))}")
        if kind == "task":
            self._read_task(values)
        elif kind == "run":
            values["kind"] = values.pop("run_kind", None)
        _normalise(values)
        if kind != "project":
            values["project_id"] = self.project.id
        if kind == "edge":
            for end in ("source", "target"):
                number = self._number(values.get(f"{end}_ref"))
                _require(number in self._ids, f"no task above is its {end}")
                values[f"{end}_id"] = self._ids[number]
        record = _ADAPTERS[kind].validate_python(values)
        if kind != "run":
            return record
        texts = {name: values.get(name) for name in TEXT_KEYS}
        return WholeRun(record, _ADAPTERS["texts"].validate_python(texts))

    def _read_task(self, values: dict[str, Any]) -> None:
        """Turns its keys into the fields of a task."""
        values["number"] = self._number(values.get("ref"))
        if (parent := values.pop("parent_ref", None)) is not None:
            values["parent_number"] = self._number(parent)
        if self._version == 1:
            values |= upgrade_task(values)
        claim = {name: values.pop(key, None) for name, key in CLAIM_KEYS.items()}
        if claim["token"] is not None:
            _normalise(claim)
            values["claim"] = claim
        elif claim["expires_at"] is not None:  # how format 2 said that work needs a worker
            values["needs_worker"] = True
        values |= {name: values.pop(key) for name, key in TASK_KEYS.items() if key in values}

    def _number(self, ref: object) -> int:
        prefix = f"{self.project.identifier}-"
        if isinstance(ref, str) and ref.startswith(prefix) and names.lookup_key(ref) == ref:
            _require(names.number_of(ref) <= self.project.last_task_number, f"{ref} is too high")
            return names.number_of(ref)
        raise ValueError(f"{quoted(str(ref))} is not a ref of {self.project.identifier}")

    def _check(self, record: Project | Task | Edge | Event | WholeRun | Runner, line: int) -> None:
        if isinstance(record, WholeRun):
            return self._check_run(*record)
        values = _within_range(record)
        if isinstance(record, Runner):
            return self._check_runner(record, values)
        if isinstance(record, Event):
            return self._check_event(record)
        self._check_id(record.id)
        if isinstance(record, Edge):
            return self._check_edge(record)
        problems = Problems()
        if isinstance(record, Project):
            _require(names.lookup_key(record.identifier) == record.identifier, "bad identifier")
            _require(names.is_identifier(record.identifier), names.IDENTIFIER_RULE)
            _require(len(record.rules) <= limits.RULES, "it has too many rules")
            for rule in record.rules:
                self._once("rule", rule.id)
                problems.check(NewRule, _within_range(rule))
            self.project = record
        else:
            self._check_task(record, line)
            values["links"] = [link.url for link in record.links]
            values["decisions"] = [decision.text for decision in record.decisions]
            values["acceptance_criteria"] = [criterion.text for criterion in record.criteria]
        for shape in (type(record), NewTask):
            problems.check(shape, values)
        return _require_none(problems)

    def _check_id(self, record_id: str) -> None:
        _require(names.is_uuid(record_id) and record_id == record_id.lower(), "id is not a UUID")
        self._once("id", record_id)

    def _check_run(self, run: Run, texts: RunTexts) -> None:
        self._check_id(run.id)
        _require(run.number > self._last_run_number, "its number is not above the last run's")
        self._last_run_number = run.number
        if run.task_ref is not None:
            _require(self._number(run.task_ref) in self._ids, "no task above is its task")
        is_running = run.outcome == RunOutcome.RUNNING
        has_times = (run.ended_at is None) == is_running == ((run.silent_at or 0) > 0)
        _require(has_times, "a run has silent_at while it is RUNNING, and ended_at after that")
        _require(0 <= run.log_end < 2**53, "log_end is out of range")
        changes = [_within_range(change) for change in texts.changes or ()]
        problems = Problems()
        problems.check(RunProgress, _within_range(run) | {"changes": changes})
        _require_none(problems)
        self._counts["runs"] += 1

    def _check_runner(self, runner: Runner, values: dict[str, Any]) -> None:
        self._once("runner", runner.name)
        _require(runner.state != RunnerState.SILENT, "SILENT is worked out, and never stored")
        _require(len(self._runners) < runs.RUNNERS, "it has too many runners")
        problems = Problems()
        problems.check(RunnerReport, values)
        _require_none(problems)
        self._runners.append(runner)
        self._counts["runners"] += 1

    def _check_task(self, task: Task, line: int) -> None:
        self._once("ref", task.ref)
        if task.external_id is not None:
            self._once("external_id", task.external_id)
        for part in filter(None, (task.claim, *task.past_attempts)):
            _within_range(part)
        held_as = _HELD_AS[task.claim.kind if task.claim else ClaimKind.IMPLEMENT]
        has_claim = task.claim or task.needs_worker
        _require(not has_claim or task.status == held_as, f"a task with this claim is {held_as}")
        if task.parent_number is not None:
            self._parents[task.number], self._lines[task.number] = task.parent_number, line
        for other in filter(None, _numbers_named_by(task)):
            _require(other <= self.project.last_task_number, f"the task number {other} is too high")
        if task.held_until is not None:
            self._deferred.add(task.number)
        self._ids[task.number] = task.id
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
            _require(
                values.get(name, 0) == count, f"{name} are missing or extra: {count} were found"
            )
        _require(0 < self.project.revision == self._counts["events"], "events are missing")

    def _once(self, what: str, value: object) -> None:
        key = hash((what, value))
        _require(key not in self._seen, f"its {what} repeats an earlier one")
        self._seen.add(key)


def _numbers_named_by(task: Task) -> tuple[int | None, ...]:
    return task.reverts_number, task.reverted_by_number, task.cancelled_with_number


def _require_none(problems: Problems) -> None:
    causes = dict.fromkeys(error.message for error in problems.found)  # shapes may overlap
    _require(not causes, " ".join(causes))


def _within_range(record: Any) -> dict[str, Any]:
    """Returns its fields."""
    values = {name: getattr(record, name) for name in record.__slots__}
    for name, value in values.items():
        if isinstance(value, int) and name not in _UNBOUNDED:
            _require(0 <= value <= limits.LARGEST_INT, f"{name} is out of range")
    return values


def _normalise(values: dict[str, Any]) -> None:
    for name, value in values.items():
        if name in _TIMES and value is not None:
            values[name] = parse_time(value)
        elif isinstance(value, str) and name in _ENUMS:
            values[name] = value.strip().upper().replace(" ", "_").replace("-", "_")
        elif name in _LISTS_OF_RECORDS and isinstance(value, list):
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
