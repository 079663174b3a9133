"""Keeps from being ready whatever its source holds back, and says why."""

from collections.abc import Container, Iterable, Iterator, Sequence
from enum import StrEnum

from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.keywords import keyword
from piyaz_gql.formats.plan import ImportedTask
from piyaz_gql.formats.relations import Structure
from piyaz_gql.formats.rings import walk
from piyaz_gql.formats.spool import Spool
from piyaz_gql.model import epics
from piyaz_gql.model.enums import FINISHED, PARKING, TaskKind, TaskStatus
from piyaz_gql.model.errors import quoted
from piyaz_gql.model.graphs import adjacency

_REASONS_IN_A_NOTE = 10
_IN_PROGRESS = (
    "A task in progress is UNCLAIMED, since somebody may be on it; set it PLANNED to hand it out"
)


class Hold(StrEnum):
    """Why an unfinished task becomes DRAFT."""

    NO_STATUS = "A task with no status"
    UNKNOWN_STATUS = "A task whose status has no counterpart here"
    BY_HAND = "A task marked as blocked, with no open blocker"
    DEFERRED = "A task that is deferred with no date"
    PINNED = "A pinned issue"
    EPHEMERAL = "An ephemeral issue"
    TEMPLATE = "A template"
    RECORD = "An issue that only groups or records work"
    UNKNOWN_TYPE = "An issue of an unknown type"
    UNKNOWN_LINK = "An issue with a link of an unknown type"
    OUTSIDE_BLOCKER = "A task blocked by something outside the import"
    UNLISTED_BLOCKERS = "An issue whose dependencies the file counts but does not list"
    FALLBACK = "A task that is to run only if another fails"
    DONE_PARENT = "An unfinished subtask of a done task"
    OTHER_PARENT = "A task held back by a parent that it could not keep"


def held_note(*reasons: str) -> str:
    """The note outlasts the hold, and then an agent reads it in its briefing."""
    return " ".join(
        ["Held back on import.", *reasons, "Once it is let go, this no longer applies."]
    )


def status_holds(spelt: str, known: Container[str]) -> Iterator[tuple[Hold, str]]:
    """What a status holds back, in either format."""
    status = keyword(spelt)
    if status not in known:
        yield Hold.UNKNOWN_STATUS if spelt else Hold.NO_STATUS, spelt
    elif hold := {"blocked": Hold.BY_HAND, "deferred": Hold.DEFERRED}.get(status):
        yield hold, ""


class Holds:
    def __init__(self, ids: Sequence[str], spool: Spool, findings: Findings) -> None:
        self._ids = ids
        self._spool = spool
        self._findings = findings
        self._reasons: dict[int, dict[tuple[Hold, str], None]] = {}  # ordered sets
        self._blocked_by_hand: list[int] = []
        self._notes: dict[int, list[str]] = {}
        self.statuses: list[TaskStatus] = []

    def hold(self, number: int, reason: Hold, value: str = "") -> None:
        if reason is Hold.BY_HAND:  # whether it has a blocker is known only at the end
            self._blocked_by_hand.append(number)
        else:
            self._reasons.setdefault(number, {})[reason, value] = None

    def add(self, task: ImportedTask, reasons: Iterable[tuple[Hold, str]]) -> None:
        """Every task, in order, with the status that its source gives it."""
        self._spool.add(task)
        self.statuses.append(task.status)
        number = len(self.statuses)
        for reason, value in reasons:
            self.hold(number, reason, value)
        if task.kind == TaskKind.QUESTION and task.status not in FINISHED:
            self._notes[number] = ["A gate, which waits for a person's answer."]

    def settle(self, structure: Structure) -> None:
        if self._blocked_by_hand or structure.lost_parents:
            self._hold_by_graph(structure)
        for number in sorted(self._reasons):
            if self._status(number) not in FINISHED:
                self.statuses[number - 1] = TaskStatus.DRAFT
                for reason, value in self._reasons[number]:
                    self._tell(number, reason, "became DRAFT", value)
        self._tell_parked(structure.parents)
        for task_id, status in zip(self._ids, self.statuses, strict=True):
            if status == TaskStatus.IN_PROGRESS:
                self._findings.changed(_IN_PROGRESS, task_id)

    def task_at(self, number: int) -> ImportedTask:
        """Once all is settled."""
        task = self._spool.read(number)
        task.status = self._status(number)
        if notes := self._notes.get(number):
            task.handover_note = held_note(*notes)
        return task

    def _hold_by_graph(self, structure: Structure) -> None:
        parents = structure.parents
        statuses = dict(enumerate(self.statuses, 1))
        waiting = epics.with_blockers(statuses, structure.dependencies, {})
        for number in self._blocked_by_hand:
            if waiting.isdisjoint([number, *epics.ancestors(number, parents)]):
                self._reasons.setdefault(number, {})[Hold.BY_HAND, ""] = None
        held = (number for number in (*waiting, *self._reasons) if statuses[number] not in FINISHED)
        stopped = {*held, *(number for number, status in statuses.items() if status in PARKING)}
        links = [*parents.items(), *structure.lost_parents]
        children = adjacency((parent, child) for child, parent in links)
        for number in list(stopped):
            stopped.update(walk(children, number, stopped))
        for child, parent in structure.lost_parents:
            if parent in stopped:
                self.hold(child, Hold.OTHER_PARENT, self._ids[parent - 1])

    def _tell_parked(self, parents: dict[int, int]) -> None:
        for number in sorted(parents):
            if self._status(number) not in FINISHED:
                parking = (
                    a for a in epics.ancestors(number, parents) if self._status(a) in PARKING
                )
                if ancestor := next(parking, None):
                    subject = "A task under a DRAFT or CANCELLED one"
                    self._tell(number, subject, "is parked by it", self._ids[ancestor - 1])

    def _tell(self, number: int, subject: str, outcome: str, value: str) -> None:
        detail = f": {quoted(value)}" if value else ""
        self._findings.changed(f"{subject} {outcome}", self._ids[number - 1] + detail)
        if len(notes := self._notes.setdefault(number, [])) < _REASONS_IN_A_NOTE:
            notes.append(f"{subject}{detail}.")

    def _status(self, number: int) -> TaskStatus:
        return self.statuses[number - 1]
