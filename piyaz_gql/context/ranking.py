"""Chooses the finished tasks that are most like a job: BM25, with the project's own word counts."""

from collections.abc import Iterable
from heapq import nlargest
from math import log
from operator import itemgetter
from typing import NamedTuple

from piyaz_gql.context.finished_tasks import Finished, FinishedTasks
from piyaz_gql.model import likeness

_TELLING_TERMS = 25
_MOST_MATCHES = 5_000  # that are scored, whatever the project's size
_CANDIDATES = 20  # that a rough score chooses, for the exact one
_FEW_TASKS = 30  # a term in more than these, and in most of the project, tells nothing
_SATURATION, _LENGTH_PENALTY = 1.2, 0.75  # BM25's usual k1 and b
_EMPHASIS_GAIN = 0.57  # what BM25 adds for an emphasised term, in a task of the mean length
_RECENCY_BONUS = 0.3  # for the newest candidate; it is half that for the fifth newest
_REPEAT_PENALTY = 0.3  # for a task whose files are all listed already
_CLOSE, _VERY_CLOSE = 0.08, 0.25  # shares of the weight of the job's terms


class Match(NamedTuple):
    task: Finished
    shared: list[str]  # terms, the most telling first
    words: list[str]  # the job's words for those, less the files


def closest(
    job: likeness.Job, finished: FinishedTasks, named: Iterable[int], count: int
) -> list[Match]:
    """Each next one is chosen with the others in mind, so that they cover more files."""
    weights, whole = _telling_terms(job, finished)
    candidates = _candidates(weights, finished, named)
    candidates.sort(key=lambda pair: (-pair[0].status_since, -pair[0].number))
    scored = []
    for age, (task, shared) in enumerate(candidates):
        if _is_close(job, task, shared, sum([weights[term] for term in shared]) / whole):
            recency = 1 + _RECENCY_BONUS * 4 / (4 + age)
            scored.append((_score(task, shared, weights, finished) * recency, task, shared))
    chosen: list[Match] = []
    while scored and len(chosen) < count:
        listed = {path for match in chosen for path in match.task.files}
        worths = [score * _novelty(task.files, listed) for score, task, _ in scored]
        _, task, shared = scored.pop(worths.index(max(worths)))
        chosen.append(Match(task, shared, [job.words[t] for t in shared if t in job.words]))
    return chosen


def _telling_terms(job: likeness.Job, finished: FinishedTasks) -> tuple[dict[str, float], float]:
    """Their weights, heaviest first; and what a task that had all of the job's best would share."""
    total, having, weighed = len(finished), finished.having.get, []
    for term, times in job.terms.items():
        tasks = len(having(term, ()))
        rarity = log(1 + (total + 1) / ((tasks or 1) + 0.5))
        # Saying a word again adds less each time.
        weighed.append((term, rarity * times / (times + 2), tasks))
    weighed.sort(key=itemgetter(1), reverse=True)
    too_many = max(_FEW_TASKS, total / 2)
    known = [(term, weight) for term, weight, tasks in weighed if 0 < tasks <= too_many]
    return dict(known[:_TELLING_TERMS]), sum([row[1] for row in weighed[:_TELLING_TERMS]])


def _candidates(
    weights: dict[str, float], finished: FinishedTasks, named: Iterable[int]
) -> list[tuple[Finished, list[str]]]:
    """Each with the terms that it shares."""
    scores: dict[int, float] = {}
    room, so_far = _MOST_MATCHES, scores.get
    for term, weight in weights.items():
        if len(places := finished.having.of(term)) <= room:
            room -= len(places)
            for place in places:
                scores[place] = so_far(place, 0) + weight
            for place in finished.emphasising.of(term):
                scores[place] += weight * _EMPHASIS_GAIN
    for number in named:
        scores.pop(finished.places.get(number, -1), None)
    least = min(nlargest(_CANDIDATES, scores.values()), default=0)
    # Places differ between processes, so a tie goes by number.
    best = [(score, finished.at[p].number, p) for p, score in scores.items() if score >= least]
    shared: dict[int, list[str]] = {place: [] for *_, place in nlargest(_CANDIDATES, best)}
    for term in weights:
        for place in finished.having.among(term, shared):
            shared[place].append(term)
    return [(finished.at[place], terms) for place, terms in shared.items()]


def _is_close(job: likeness.Job, task: Finished, shared: list[str], share: float) -> bool:
    """A few words in common are chance, unless each task is about one of them."""
    if any(map(likeness.is_file, shared)) or (share >= _VERY_CLOSE and len(shared) > 1):
        return True
    return (
        share >= _CLOSE
        and not task.emphasis.keys().isdisjoint(shared)
        and max([job.terms[term] for term in shared]) >= likeness.EMPHASIS
    )


def _score(
    task: Finished, shared: list[str], weights: dict[str, float], finished: FinishedTasks
) -> float:
    length = task.term_count / finished.mean_term_count
    damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * length)
    return sum([weights[t] * (n := task.emphasis.get(t, 1)) / (n + damping) for t in shared])


def _novelty(files: list[str], listed: set[str]) -> float:
    return 1 - _REPEAT_PENALTY * len(listed.intersection(files)) / max(1, len(files))
