"""A project's finished tasks by their terms, with as much of each as a suggestion shows."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from piyaz_gql.context.markdown import opening
from piyaz_gql.model import likeness
from piyaz_gql.model.enums import TaskKind, TaskStatus
from piyaz_gql.model.records import Task

ENTRY_BYTES = 600
LINE_BYTES = 120  # of each line but the record's, which has the rest
_WORTH_BISECTING = 200
FIELDS = (
    *("number", "title", "kind", "status", "status_since", "files", "decisions"),
    *("description", "execution_record"),
)


class Finished(NamedTuple):
    number: int
    title: str
    kind: TaskKind
    status: TaskStatus
    status_since: int
    has_record: bool
    account: str  # the start of its record, or else of its description
    decided: str
    files: list[str]  # the first few
    file_count: int
    terms: str  # in one text, which takes a tenth of the room of a list
    term_count: int
    emphasis: dict[str, int]  # of the terms that count more than once

    @classmethod
    def of(cls, task: Task) -> "Finished":
        terms = likeness.of_finished(task)
        record = (task.execution_record or "")[: likeness.OPENING].strip()
        decided = " | ".join([f"{it.text} ({it.id})" for it in task.decisions])
        return cls(
            *(task.number, task.title, task.kind, task.status, task.status_since),
            has_record=bool(record),
            account=opening(record or task.description, ENTRY_BYTES),
            decided=opening(decided, LINE_BYTES),
            files=task.files[: likeness.FILES_COMPARED],
            file_count=len(task.files),
            terms=" ".join(terms),
            term_count=len(terms),
            emphasis={term: count for term, count in terms.items() if count > 1},
        )


class Postings(defaultdict[str, "array[int]"]):
    """By term, the places of the tasks that have it. Places only rise, so each array is sorted."""

    def __init__(self) -> None:
        super().__init__(partial(array, "I"))

    def of(self, term: str) -> Sequence[int]:
        return self.get(term, ())

    def among(self, term: str, places: Collection[int]) -> Iterable[int]:
        """Those of a few places that have it."""
        having = self.of(term)
        if len(having) < _WORTH_BISECTING:
            return set(places).intersection(having)
        return [p for p in places if having[min(bisect_left(having, p), len(having) - 1)] == p]

    def discard(self, term: str, place: int) -> None:
        places = self[term]
        del places[bisect_left(places, place)]
        if not places:
            del self[term]


class FinishedTasks:
    def __init__(self) -> None:
        self.at: dict[int, Finished] = {}
        self.places: dict[int, int] = {}  # by number
        self.having = Postings()
        self.emphasising = Postings()
        self._next_place = 0
        self._all_terms = 0

    def __len__(self) -> int:
        return len(self.at)

    @property
    def mean_term_count(self) -> float:
        return max(1, self._all_terms / max(1, len(self.at)))

    def put(self, task: Finished) -> None:
        self.discard(task.number)
        place = self.places[task.number] = self._next_place
        self._next_place += 1
        self.at[place] = task
        self._all_terms += task.term_count
        for postings, terms in self._lists_of(task):
            for term in terms:
                postings[term].append(place)

    def discard(self, number: int) -> None:
        if (place := self.places.pop(number, None)) is None:
            return
        task = self.at.pop(place)
        self._all_terms -= task.term_count
        for postings, terms in self._lists_of(task):
            for term in terms:
                postings.discard(term, place)

    def _lists_of(self, task: Finished) -> list[tuple[Postings, list[str]]]:
        return [(self.having, task.terms.split()), (self.emphasising, list(task.emphasis))]
