"""Reads a Beads `issues.jsonl`. A large one is streamed: only ids and edges stay in memory."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from piyaz_gql.formats.beads_issue import reason_to_skip, task_of
from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count
from piyaz_gql.formats.keywords import keyword, slug
from piyaz_gql.formats.lines import json_lines, parse_as_spelt
from piyaz_gql.formats.plan import ImportedTask, ImportPlan
from piyaz_gql.formats.relations import Relation, Relations
from piyaz_gql.formats.times import parse_nanoseconds
from piyaz_gql.model import limits
from piyaz_gql.model.enums import TaskStatus
from piyaz_gql.model.errors import quoted

_IDS = 5 * limits.PROJECT_TASKS  # skipped ones included
_KEPT_IN_MEMORY_BYTES = 32 * 2**20
_PARENT_TYPES = {"parentchild", "parent"}
_BLOCKING_TYPES = {
    keyword(name): name for name in ("blocks", "blocked-by", "conditional-blocks", "waits-for")
}


class _Version(NamedTuple):
    """One line's account of an issue."""

    updated_at: str
    line: int
    reason_to_skip: str | None

    def recency(self) -> tuple[int, int]:
        issue = Entry({"updated_at": self.updated_at}, f"Line {self.line}", "", Findings())
        return issue.instant("updated_at", parse_nanoseconds), self.line


def read_beads(path: Path) -> ImportPlan:
    findings = Findings()
    ids_by_line = _current_lines(path, findings)
    ids = list(ids_by_line.values())
    numbers = {issue_id: number for number, issue_id in enumerate(ids, 1)}

    def issues(findings: Findings) -> Iterator[Entry]:
        for line, values in json_lines(path, parse_as_spelt):
            if issue_id := ids_by_line.get(line):
                yield Entry(values, f"Line {line} ({quoted(issue_id)})", issue_id, findings)

    def tasks() -> Iterator[ImportedTask]:
        return iter(kept) if kept else map(task_of, issues(Findings()))

    statuses: list[TaskStatus] = []
    kept: list[ImportedTask] = []
    is_small = path.stat().st_size <= _KEPT_IN_MEMORY_BYTES
    relations = Relations(ids, findings)
    for issue in issues(findings):
        statuses.append((task := task_of(issue)).status)
        if is_small:
            kept.append(task)
        for dependency in issue.entries("dependencies", text_is="depends_on_id"):
            _add_relation(dependency, numbers, relations)
    edges = relations.edges()
    return ImportPlan("beads", _common_prefix(ids), statuses, tasks, edges, findings.grouped())


def _common_prefix(ids: list[str]) -> str | None:
    """`my-app` for `my-app-1` and `my-app-x7`. What the extremes share, all share."""
    first, last = (end(ids, default="").split("-")[:-1] for end in (min, max))
    shared = takewhile(lambda words: words[0] == words[1], zip(first, last, strict=False))
    return "-".join(word for word, _ in shared).strip() or None


def _current_lines(path: Path, findings: Findings) -> dict[int, str]:
    """The lines to import, in order, each with its issue's id."""
    current = {}
    for issue_id, version in _newest_versions(path, findings).items():
        if version.reason_to_skip:
            findings.skipped(version.reason_to_skip, issue_id)
        else:
            current[version.line] = issue_id
    return dict(sorted(current.items()))


def _newest_versions(path: Path, findings: Findings) -> dict[str, _Version]:
    newest: dict[str, _Version] = {}
    tasks = 0
    unreported = Findings()  # the lines that win are read again, and reported then
    for line, values in json_lines(path, parse_as_spelt):
        issue = Entry(values, f"Line {line}", "", unreported)
        if keyword(kind := issue.label("_type")) not in ("", "issue"):
            reason = "A memory, or another line that is not an issue"
            findings.skipped(reason, f"line {line}: {quoted(kind)}")
            continue
        if not (issue_id := issue.label("id")):
            raise issue.refuse("the issue has no id")
        version = _Version(issue.label("updated_at"), line, reason_to_skip(issue))
        if rival := newest.get(issue_id):
            tasks -= not rival.reason_to_skip
            older, version = sorted((rival, version), key=_Version.recency)
            findings.skipped("An older line of a repeated id", f"{issue_id}: line {older.line}")
        newest[issue_id] = version
        tasks += not version.reason_to_skip
        check_count(tasks, limits.PROJECT_TASKS, "tasks")
        check_count(len(newest), _IDS, "ids, with those of deleted issues")
    return newest


def _add_relation(dependency: Entry, numbers: dict[str, int], relations: Relations) -> None:
    source_id = dependency.label("issue_id") or dependency.name
    target_id = dependency.label("depends_on_id")
    source, target = numbers.get(source_id), numbers.get(target_id)
    if not source or not target:
        relations.add_dangling(source_id, target_id or "no id")
        return
    if not (spelt := dependency.label("type")):
        dependency.changed("A dependency with no type was read as blocks", target_id)
    kind = keyword(spelt or "blocks")
    if kind in _PARENT_TYPES:
        relations.add(Relation.PARENT, target, source, _note("parent-child"))
    elif kind in _BLOCKING_TYPES:
        relations.add(Relation.DEPENDENT, source, target, _note(_BLOCKING_TYPES[kind]))
    else:
        relations.add(Relation.RELATED, source, target, _note(slug(spelt)[: limits.LABEL]))


@lru_cache(maxsize=32)
def _note(relation: str) -> str:
    return f"Imported from a Beads {quoted(relation)} link."
