"""Reads what surrounds a task, as far as a depth shows it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from piyaz_gql.context.neighbourhood import (
    FILES_SHOWN,
    FINISHED_SIBLINGS,
    OPENING_BYTES,
    SIBLING_RECORD_BYTES,
    SIBLINGS_SHOWN,
    AtWork,
    Neighbour,
    Neighbourhood,
    Neighbours,
    Note,
    Work,
)
from piyaz_gql.context.parts import LEADING_ENTRIES
from piyaz_gql.context.sheet import RESERVED_SHARE
from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import Columns, columns
from piyaz_gql.database.torn import TornRead, read_whole, whole
from piyaz_gql.model import imported_notes, likeness
from piyaz_gql.model.enums import FINISHED, ContextDepth, TaskKind, TaskStatus
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.words import ASKED_NOTE

Row = Mapping[str, Any]

# The fields of a task that come whole with its context, at no further cost.
WITH_CONTEXT = (
    *("project_id", "id", "number", "ref", "title", "kind", "status", "state", "priority"),
    *("external_id", "parent_number", "child_count", "tags", "files", "assignees", "branch"),
    *("commit", "seen_revision", "disturbed_revision", "criteria", "decisions", "links", "claim"),
    *("past_attempts", "notes", "landed_commits", "not_before", "is_due"),
)
_LONG = ("description", "implementation_plan", "execution_record", "handover_note")
_TASK = columns(*WITH_CONTEXT, *_LONG)
_ANCESTOR = columns(
    *("number", "parent_number", "child_count", "title", "kind", "status", "tags"),
    *("description", "implementation_plan", "criteria", "decisions", "handover_note", "branch"),
    *("not_before", "is_due"),
)
_DECISIONS = columns("decisions")
_CRITERIA = columns("criteria")
_MOST_AT_WORK = 100
_BARE_PROJECT = Columns(Project, ("id", "identifier"))
_PROJECT = Columns(
    Project,
    ("id", "identifier", "title", "description", "rules", "done", "cancelled", "position", "stamp"),
)

_DIRECT_EDGES = {"dependencies": True, "related": True}
_WALKS = {"parents": True, "upstream_statuses": list(TaskStatus), "downstream": True}
_UNFINISHED = [status for status in TaskStatus if status not in FINISHED]
_NEEDS: dict[ContextDepth, Row] = {
    ContextDepth.SUMMARY: _DIRECT_EDGES,
    ContextDepth.WORKING: _DIRECT_EDGES,
    ContextDepth.AGENT: {
        **_WALKS,
        "upstream_statuses": _UNFINISHED,
        "related": True,
        "answers": True,
        "at_work": True,
    },
    ContextDepth.PLANNING: {**_WALKS, "related": True, "specs": True},
    ContextDepth.REVIEW: {**_WALKS, "answers": True, "runs": True},
}
_ALWAYS = {
    "fields": _TASK.stored,
    "ancestor_fields": _ANCESTOR.stored,
    "decision_fields": _DECISIONS.stored,
    "criterion_fields": _CRITERIA.stored,
    "long": _LONG,
    "leading": LEADING_ENTRIES,
    "blockers_share": RESERVED_SHARE,
    "siblings": SIBLINGS_SHOWN,
    "finished_siblings": FINISHED_SIBLINGS,
    "sibling_record": 2 * SIBLING_RECORD_BYTES,
    "most_at_work": _MOST_AT_WORK,
    "files_compared": likeness.FILES_COMPARED,
    "files": FILES_SHOWN,
    "opening": 2 * OPENING_BYTES,
    "made_up_note": imported_notes.MADE_UP.pattern,
    "stock_notes": [
        ASKED_NOTE,
        imported_notes.TASK_MASTER_DEPENDENCY,
        imported_notes.PLAN_ORDER,
        imported_notes.beads_note("blocks"),
    ],
}


def arguments(keys: Iterable[str], depth: ContextDepth, max_bytes: int) -> dict[str, Any]:
    needs, project = _NEEDS[depth], _project_columns(depth).stored
    return {"keys": list(keys), "cap": max_bytes + 1, "project_fields": project, **_ALWAYS, **needs}


def _project_columns(depth: ContextDepth) -> Columns[Project]:
    return _BARE_PROJECT if _NEEDS[depth] is _DIRECT_EDGES else _PROJECT


async def read_neighbourhoods(
    runner: Runner, keys: Iterable[str], depth: ContextDepth, max_bytes: int
) -> dict[str, Neighbourhood]:
    """By lookup key, for those that name a task."""

    def decode(projects: list[Row]) -> dict[str, Neighbourhood]:
        return dict(pair for row in projects for pair in _of_project(row, _project_columns(depth)))

    return await read_whole(
        runner, "read_neighbourhood", decode, **arguments(keys, depth, max_bytes)
    )


def _of_project(found: Row, wanted: Columns[Project]) -> Iterator[tuple[str, Neighbourhood]]:
    project = wanted.read(found["project"])
    # Half of a claim is one that is just ending.
    at_work = [AtWork(**row) for row in found["at_work"] if row["worker"] is not None]
    for one in at_work:
        whole((one.number, one.title, one.files, one.file_count))
    for row in found["tasks"]:
        task = _TASK.read(row["task"])
        lists: dict[str, Any] = {
            part["name"]: Neighbours(part["total"], [_neighbour(**e) for e in part["entries"]])
            for part in row["lists"]
        }
        around = Neighbourhood(
            task=task,
            project=project,
            revision=found["revision"],
            external_ids=found["external_ids"],
            edge_counts=row["edge_counts"],
            ancestors=_nearest_first(task, _ANCESTOR.read_all(row["ancestors"])),
            siblings=[_neighbour(**sibling) for sibling in row["siblings"]],
            has_done_child=bool(row["has_done_child"]),
            has_runs=bool(row["has_runs"]),
            at_work=at_work,
            **lists,
        )
        yield row["key"], around


def _nearest_first(task: Task, ancestors: list[Task]) -> list[Task]:
    by_number, line = {ancestor.number: ancestor for ancestor in ancestors}, [task]
    while parent := by_number.pop(line[-1].parent_number or 0, None):
        line.append(parent)
    if by_number:
        raise TornRead
    return line[1:]


def _neighbour(
    number: int,
    title: str,
    status: TaskStatus,
    kind: TaskKind,
    notes: Iterable[Row] = (),
    decisions: list[Any] | None = None,
    work: Row | None = None,
    own_criteria: list[Any] | None = None,
    **others: Any,
) -> Neighbour:
    criteria = _CRITERIA.read(own_criteria).criteria if own_criteria else ()
    return Neighbour(
        *whole((number, title, status)),
        kind=kind,
        notes=sorted({whole(Note(**note)) for note in notes}),
        decisions=_DECISIONS.read(decisions).decisions if decisions else (),
        work=_work(work) if work else None,
        unmet=[criterion for criterion in criteria if not criterion.checked],
        **others,
    )


def _work(row: Row) -> Work:
    whole((row["files"], row["file_count"]))
    return Work(**row)
