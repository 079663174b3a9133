"""All that a task's documents are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from piyaz_gql.model.enums import EdgeType, TaskKind, TaskStatus
from piyaz_gql.model.records import Criterion, Decision, Event, Project, Task
from piyaz_gql.model.runs import RunSummary

SIBLINGS_SHOWN = 50
FINISHED_SIBLINGS = 12  # of those, how many are shown with their work
SIBLING_RECORD_BYTES = 600
FILES_SHOWN = 10
OPENING_BYTES = 300  # of a description that stands in for a record


class Note(NamedTuple):
    """An edge, by the numbers of its ends; sorts by source."""

    source: int
    target: int
    edge_type: EdgeType
    text: str  # empty if nobody wrote it


class Work(NamedTuple):
    """What a finished task left behind."""

    record: str | None
    asked_for: str | None  # the start of its description, if it has no record
    files: list[str]  # the first few
    file_count: int
    pr_url: str | None
    branch: str | None
    commit: str | None
    is_merged: bool  # it has landed, or is shipped
    approval_note: str | None


class Neighbour(NamedTuple):
    number: int
    title: str
    status: TaskStatus
    kind: TaskKind = TaskKind.WORK
    # Only in the lists that show them:
    parent_number: int | None = None
    hop: int = 1
    notes: Sequence[Note] = ()
    decisions: Sequence[Decision] = ()
    work: Work | None = None
    unmet: Sequence[Criterion] = ()  # of a child that is DONE
    description: str | None = None
    criteria: list[str] | None = None

    @classmethod
    def of(cls, task: Task) -> "Neighbour":
        return cls(task.number, task.title, task.status, task.kind)


class Neighbours(NamedTuple):
    """Nearest first. The list may stop short of `total` once it is longer than the budget."""

    total: int = 0
    nearest: Sequence[Neighbour] = ()


class AtWork(NamedTuple):
    """A task that a worker holds now."""

    number: int
    title: str
    parent_number: int | None
    worker: str
    files: list[str]  # the first few
    file_count: int


class Missed(NamedTuple):
    """Changes since a revision, oldest first. The list may stop short of `total`."""

    since: int = 0
    events: Sequence[Event] = ()
    total: int = 0


_NONE, _NOTHING_MISSED = Neighbours(), Missed()


@dataclass(slots=True)
class Neighbourhood:
    """Any text in it may stop short once it is longer than the budget.

    A bare list has the first few of the tasks about which there is nothing to say but the title.
    """

    task: Task
    project: Project
    revision: int
    external_ids: list[str]  # the project's lowest and highest, if it has any
    edge_counts: list[int]  # prerequisites, dependents, related
    ancestors: list[Task]  # nearest first
    siblings: list[Neighbour]
    has_done_child: bool
    has_runs: bool  # known only where they are shown
    at_work: Sequence[AtWork]  # anywhere in the project
    answers: Neighbours = _NONE  # its own questions that are settled, latest first
    blockers: Neighbours = _NONE
    prerequisites: Neighbours = _NONE
    bare_prerequisites: Neighbours = _NONE
    further: Neighbours = _NONE  # prerequisites at hop 3: only the total is known
    abandoned: Neighbours = _NONE
    dependents: Neighbours = _NONE
    bare_dependents: Neighbours = _NONE
    edges: Neighbours = _NONE
    bare_edges: Neighbours = _NONE
    # These take a round trip of their own:
    missed: Missed = _NOTHING_MISSED
    runs: RunSummary | None = None
