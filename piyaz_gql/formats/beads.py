"""Reads a Beads file. It is streamed: only ids and edges stay in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from piyaz_gql.formats import beads_issue
from piyaz_gql.formats.beads_links import Links
from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count
from piyaz_gql.formats.holds import Holds
from piyaz_gql.formats.keywords import keyword
from piyaz_gql.formats.lines import json_document, json_lines, parse_as_spelt, text_lines
from piyaz_gql.formats.plan import ImportPlan
from piyaz_gql.formats.spool import Spool
from piyaz_gql.formats.times import parse_nanoseconds
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import quoted, refusal
from piyaz_gql.model.times import iso

_IDS = 5 * limits.PROJECT_TASKS  # skipped ones included
_SCHEMA = "beads-jsonl/1"


class _Source:
    """The objects of a file, which holds one a line or is an array of them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        is_array = next(text_lines(path))[1].lstrip().startswith("[")
        self._items: list[Any] | None = json_document(path) if is_array else None
        self.unit = "Item" if is_array else "Line"

    def __iter__(self) -> Iterator[tuple[int, dict[str, Any]]]:
        if self._items is None:
            yield from json_lines(self._path, parse_as_spelt)
        for position, item in enumerate(self._items or (), 1):
            if not isinstance(item, dict):
                message = f"Item {position}: each item of the array must be a JSON object."
                raise refusal(ErrorCode.INVALID_INPUT, message)
            yield position, item


class _Version(NamedTuple):
    """One line's account of an issue."""

    updated_at: str
    position: int
    reason_to_skip: str | None
    is_over: bool
    is_pinned: bool

    def recency(self, unit: str) -> tuple[int, int]:
        issue = Entry({"updated_at": self.updated_at}, f"{unit} {self.position}", "", Findings())
        return issue.instant("updated_at", parse_nanoseconds), self.position


@dataclass
class _Survey:
    ids_by_position: dict[int, str] = field(default_factory=dict)  # what to import, in order
    over: set[str] = field(default_factory=set)  # skipped, and blocking nothing
    pinned: set[str] = field(default_factory=set)  # by their status, so they block nothing
    rules: dict[str, str] = field(default_factory=dict)


def read_beads(path: Path, spool: Spool, now: int, findings: Findings) -> ImportPlan:
    source = _Source(path)
    survey = _survey(source, findings)
    ids = list(survey.ids_by_position.values())
    holds = Holds(ids, spool, findings)
    links = Links(ids, survey.over, survey.pinned, holds, findings)
    deferred = set()
    for position, values in source:
        if issue_id := survey.ids_by_position.get(position):
            place = f"{source.unit} {position} ({quoted(issue_id)})"
            issue = Entry(values, place, issue_id, findings)
            holds.add(task := beads_issue.task_of(issue), beads_issue.holds_of(issue))
            if task.not_before and task.not_before > now:
                issue.changed("A deferred task is BLOCKED until its date", iso(task.not_before))
                deferred.add(len(holds.statuses))
            links.add(issue)
    holds.settle(structure := links.settle())
    title, edges, parents = _common_prefix(ids), structure.edges, structure.parents
    return ImportPlan(
        "beads",
        title,
        ids,
        holds.statuses,
        holds.task_at,
        edges,
        parents,
        survey.rules,
        deferred=deferred,
    )


def _common_prefix(ids: list[str]) -> str | None:
    """`my-app` for `my-app-1` and `my-app-x7`. What the extremes share, all share."""
    first, last = (end(ids, default="").split("-")[:-1] for end in (min, max))
    shared = takewhile(lambda words: words[0] == words[1], zip(first, last, strict=False))
    return "-".join(word for word, _ in shared).strip() or None


def _survey(source: _Source, findings: Findings) -> _Survey:
    survey = _Survey()
    current = {}
    for issue_id, version in _newest_versions(source, survey.rules, findings).items():
        if version.is_pinned:
            survey.pinned.add(issue_id)
        if not version.reason_to_skip:
            current[version.position] = issue_id
            continue
        findings.skipped(version.reason_to_skip, issue_id)
        if version.is_over:
            survey.over.add(issue_id)
    survey.ids_by_position = dict(sorted(current.items()))
    return survey


def _newest_versions(
    source: _Source, rules: dict[str, str], findings: Findings
) -> dict[str, _Version]:
    newest: dict[str, _Version] = {}
    tasks = 0
    unreported = Findings()  # the lines that win are read again, and reported then
    for position, values in source:
        issue = Entry(values, f"{source.unit} {position}", "", unreported)
        kind, issue_id = issue.label("_type"), issue.label("id")
        if keyword(kind) not in ("", "issue") or ("_schema" in values and not issue_id):
            _read_other(Entry(values, issue.place, issue.place.lower(), findings), kind, rules)
            continue
        if not issue_id:
            raise issue.refuse("the issue has no id")
        reason = beads_issue.reason_to_skip(issue)
        is_over = bool(reason) and beads_issue.is_over(issue)
        version = _Version(
            issue.label("updated_at"), position, reason, is_over, beads_issue.is_pinned(issue)
        )
        if rival := newest.get(issue_id):
            tasks -= not rival.reason_to_skip
            older, version = sorted((rival, version), key=lambda it: it.recency(source.unit))
            example = f"{issue_id}: {source.unit.lower()} {older.position}"
            findings.skipped("An older line of a repeated id", example)
        newest[issue_id] = version
        tasks += not version.reason_to_skip
        check_count(tasks, limits.PROJECT_TASKS, "tasks")
        check_count(len(newest), _IDS, "ids, with those of deleted issues")
    return newest


def _read_other(line: Entry, kind: str, rules: dict[str, str]) -> None:
    if "_schema" in line.values:
        if keyword(schema := line.label("_schema")) != keyword(_SCHEMA):
            raise line.refuse(f"the schema is {quoted(schema)}, and only {_SCHEMA} is read")
    elif keyword(kind) == "memory":
        _read_memory(line, rules)
    else:
        line.skipped("A line that is neither an issue nor a memory", kind)


def _read_memory(memory: Entry, rules: dict[str, str]) -> None:
    text = memory.text("value").strip()
    key = memory.label("key") or text
    if not 0 < len(text) <= limits.SHORT_TEXT:
        memory.skipped(f"A memory that is empty, or past {limits.SHORT_TEXT:,} characters", key)
    elif key not in rules and len(rules) == limits.RULES:
        memory.skipped(f"A memory past the limit of {limits.RULES} rules", key)
    else:
        memory.changed("A memory became a rule", key)
        rules[key] = text
