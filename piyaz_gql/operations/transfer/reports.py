"""What an import answers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Literal, NamedTuple, get_args

from piyaz_gql.formats.findings import Findings
from piyaz_gql.model.enums import EdgeType, TaskStatus
from piyaz_gql.model.records import Project

Action = Literal["added", "changed", "linked", "unlinked", "kept", "left", "deleted"]
ACTIONS = get_args(Action)

_LISTED = 1_000  # for each action
_VALUE_LENGTH = 1_000


class Contents(NamedTuple):
    """What a file holds."""

    statuses: Counter[TaskStatus]
    edges: Counter[EdgeType]
    children: int


def report(
    file_format: str,
    dry_run: bool,
    project: Project,
    contents: Contents,
    findings: Findings,
) -> dict[str, Any]:
    statuses, edges, children = contents
    return {
        "format": file_format,
        "dryRun": dry_run,
        "project": {"id": project.id, "identifier": project.identifier, "title": project.title},
        "tasks": statuses.total(),
        "edges": {str(kind): edges[kind] for kind in EdgeType},
        "children": children,
        "statuses": {str(status): count for status, count in statuses.items()},
        "findings": [asdict(finding) for finding in findings.grouped()],
    }


def entry(action: Action, **details: object) -> dict[str, Any]:
    """One line of a difference. A value of None is left out."""
    given = ((name, value) for name, value in details.items() if value is not None)
    return {"action": action, **{name: _shown(value) for name, value in given}}


def _shown(value: object) -> str:
    text = ", ".join(value) if isinstance(value, list) else str(value)
    return text if len(text) <= _VALUE_LENGTH else text[:_VALUE_LENGTH] + "…"


class Tally:
    """Counts every entry, and lists the first of each action."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._entries: list[dict[str, Any]] = []

    def add(self, entries: Iterable[dict[str, Any]]) -> None:
        for one in entries:
            self._counts[one["action"]] += 1
            if self._counts[one["action"]] <= _LISTED:
                self._entries.append(one)

    def as_json(self) -> dict[str, Any]:
        return {
            "counts": {action: self._counts[action] for action in ACTIONS},
            "entries": sorted(self._entries, key=lambda one: ACTIONS.index(one["action"])),
        }
