"""Chooses the finished tasks that are most like a job: BM25, with a project's own word counts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple

from piyaz_gql.context.neighbourhood import Work
from piyaz_gql.model import likeness
from piyaz_gql.model.records import Task

_TELLING_TERMS = 25
_MOST_MATCHES = 10_000  # that the index is asked to score, whatever the project's size
_FEW_TASKS = 30  # a term in more than these, and in most of the project, tells nothing
_SATURATION, _LENGTH_PENALTY = 1.2, 0.75  # BM25's usual k1 and b
_RECENCY_BONUS = 0.3  # for the newest candidate; it is half that for the fifth newest
_REPEAT_PENALTY = 0.3  # for a task whose files are all listed already
_CLOSE, _VERY_CLOSE = 0.08, 0.25  # shares of the weight of the job's terms


@dataclass(frozen=True)
class Vocabulary:
    """How common each term is, in a sample of a project's finished tasks."""

    finished: int
    sampled: int
    mean_length: float
    _tasks_with: Counter[int]  # by the term's hash: kept in memory, it must hold nobody's text

    @classmethod
    def of(cls, sample: Sequence[str], finished: int) -> "Vocabulary":
        tasks = [set(terms.split()) for terms in sample]
        tasks_with = Counter(hash(term) for terms in tasks for term in terms)
        sampled = max(1, len(tasks))
        return cls(finished, sampled, max(1, tasks_with.total() / sampled), tasks_with)

    def tasks_with(self, term: str) -> float:
        """An estimate for the whole project. At 0 the term is rare, new, or in no task."""
        return self._tasks_with[hash(term)] * self.finished / self.sampled

    def rarity(self, tasks_with: float) -> float:
        return log(1 + (self.finished + 1) / (tasks_with + 0.5))


class Candidate(NamedTuple):
    task: Task
    work: Work
    terms: Counter[str]


class Match(NamedTuple):
    task: Task
    work: Work
    shared: list[str]  # terms, the most telling first


class Likeness:
    """One job's view of a project's finished tasks."""

    def __init__(self, job: Counter[str], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._job = job
        # Saying a word again adds less each time.
        self._stress = {term: n / (n + 2) for term, n in job.items()}
        self._tasks_with = {term: vocabulary.tasks_with(term) for term in self._stress}
        too_many = max(_FEW_TASKS, vocabulary.finished / 2)
        self._weights = self._heaviest(self._stress, len(self._stress))
        known = [term for term in self._weights if 0 < self._tasks_with[term] <= too_many]
        unseen = [term for term in self._weights if not self._tasks_with[term]]
        self._terms = known[:_TELLING_TERMS] + unseen[:_TELLING_TERMS]

    def _heaviest(self, terms: Iterable[str], count: int) -> dict[str, float]:
        rarity = self._vocabulary.rarity
        weights = [(t, self._stress[t] * rarity(max(1, self._tasks_with[t]))) for t in terms]
        return dict(sorted(weights, key=lambda pair: -pair[1])[:count])

    def terms_to_seek(self) -> dict[str, float]:
        """The telling terms with their stress, less those that would make the search long."""
        sought, room = {}, float(_MOST_MATCHES)
        for term in self._terms:
            if self._tasks_with[term] <= room:
                room -= self._tasks_with[term]
                sought[term] = self._stress[term]
        return sought

    def best(self, candidates: Sequence[Candidate], count: int) -> list[Match]:
        """Each next one is chosen with the others in mind, so that they cover more files."""
        for term in self._terms:  # the sample may be older than the candidates
            seen = sum([term in candidate.terms for candidate in candidates])
            self._tasks_with[term] = max(seen, self._tasks_with[term])
        weights = self._heaviest((t for t in self._terms if self._tasks_with[t]), _TELLING_TERMS)
        whole = sum(list(self._weights.values())[:_TELLING_TERMS])
        newest_first = sorted(candidates, key=lambda c: (-c.task.status_since, -c.task.number))
        scored = []
        for age, (task, work, terms) in enumerate(newest_first):
            shared = [term for term in weights if term in terms]
            if self._is_close(shared, terms, sum([weights[term] for term in shared]) / whole):
                recency = 1 + _RECENCY_BONUS * 4 / (4 + age)
                score = self._score(shared, terms, weights) * recency
                scored.append((score, Match(task, work, shared)))
        chosen: list[Match] = []
        while scored and len(chosen) < count:
            listed = {path for match in chosen for path in match.work.files}
            worths = [score * _novelty(match.work.files, listed) for score, match in scored]
            chosen.append(scored.pop(worths.index(max(worths)))[1])
        return chosen

    def _is_close(self, shared: list[str], terms: Counter[str], share: float) -> bool:
        """A few words in common are chance, unless each task is about one of them."""
        if any(map(likeness.is_file, shared)) or (share >= _VERY_CLOSE and len(shared) > 1):
            return True
        stresses = [[task[term] for term in shared] for task in (self._job, terms)]
        return share >= _CLOSE and min(map(max, stresses)) >= likeness.EMPHASIS

    def _score(self, shared: list[str], terms: Counter[str], weights: dict[str, float]) -> float:
        length = len(terms) / self._vocabulary.mean_length
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length)
        return sum([weights[term] * terms[term] / (terms[term] + damping) for term in shared])


def _novelty(files: list[str], listed: set[str]) -> float:
    return 1 - _REPEAT_PENALTY * len(listed.intersection(files)) / max(1, len(files))
