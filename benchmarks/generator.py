"""The graphs that are measured, and their Beads files. The same size gives the same graph."""

from collections.abc import Iterator
from functools import cache
from random import Random

import orjson

from benchmarks.graph import Graph, Task
from benchmarks.text import criteria, prose, subject, title

COMMON_WORD = "task"  # it starts every title
RARE_WORDS = "aardvark bassoon cinnamon dirigible emerald fjord gazebo harpoon igloo jigsaw".split()
TASKS_WITH_A_RARE_WORD = 20

_STREAM = 50
_DONE_IN_A_STREAM = 20
_REACH = 12
_subject = cache(subject)


def subject_of(number: int) -> list[str]:
    return _subject((number - 1) // _STREAM)


def _task(random: Random, number: int, status: str, prerequisites: list[int]) -> Task:
    about = subject_of(number)
    return Task(
        title=f"Task {number}: {title(random, about)}",
        description=prose(random, 800, about),
        status=status,
        priority=random.choices(range(4), weights=(1, 3, 10, 3))[0],
        record=None if status == "PLANNED" else prose(random, 600, about),
        prerequisites=prerequisites,
    )


def streams(size: int) -> Graph:
    """An ordinary project: streams of work whose older part is done, with some links between."""
    random = Random(size)
    tasks = []
    for number in range(1, size + 1):
        stream, place = divmod(number - 1, _STREAM)
        nearby = range(number - min(place, _REACH), number)
        prerequisites = random.sample(nearby, min(len(nearby), random.randint(1, 3)))
        if stream and random.random() < 0.3:
            prerequisites.append(random.randrange(stream) * _STREAM + random.randint(0, place) + 1)
        status = "DONE" if place < _DONE_IN_A_STREAM else "PLANNED"
        if number > 1 and random.random() < 0.05:
            status = "CANCELLED"
        tasks.append(_task(random, number, status, prerequisites))
    for word in RARE_WORDS:
        for task in random.sample(tasks, TASKS_WITH_A_RARE_WORD):
            task.description += f" See the {word}."
    return Graph(tasks)


def _layers(*layers: list[str]) -> Graph:
    """Each layer is a list of statuses, and each task depends on the whole layer before."""
    random = Random(0)
    tasks: list[Task] = []
    below = range(0)
    for statuses in layers:
        numbers = range(len(tasks) + 1, len(tasks) + len(statuses) + 1)
        tasks += [
            _task(random, number, status, list(below))
            for number, status in zip(numbers, statuses, strict=True)
        ]
        below = numbers
    return Graph(tasks)


def behind_cancelled(width: int, depth: int) -> Graph:
    return _layers(["PLANNED"] * width, *[["CANCELLED"] * width] * (depth - 2), ["PLANNED"] * width)


def many_prerequisites(count: int, dependents: int) -> Graph:
    """Half are done, so that a briefing has both records and blockers to list."""
    return _layers(["DONE", "PLANNED"] * (count // 2), ["PLANNED"] * dependents)


def many_dependents(count: int) -> Graph:
    return _layers(["PLANNED"], ["PLANNED"] * count)


def beads_lines(graph: Graph) -> Iterator[bytes]:
    random = Random(0)
    for number, task in graph.tasks.items():
        issue = {
            "id": f"bench-{number}",
            "title": task.title,
            "description": task.description,
            "status": "open" if task.record is None else "closed",
            "priority": task.priority,
            "acceptance_criteria": "\n".join(f"- {text}" for text in criteria(random)),
            "close_reason": "Obsolete" if task.status == "CANCELLED" else None,
            "notes": task.record,
            "dependencies": [
                {"issue_id": f"bench-{number}", "depends_on_id": f"bench-{other}", "type": "blocks"}
                for other in task.prerequisites
            ],
        }
        yield orjson.dumps(issue, option=orjson.OPT_APPEND_NEWLINE)
