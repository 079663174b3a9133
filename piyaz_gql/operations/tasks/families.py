"""Reading families. Each function answers for many tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model.enums import TaskState
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Task, percent_done

# What these functions need of a parent.
PARENT_FIELDS = ("id", "project_id", "number", "child_count")


class Progress(NamedTuple):
    total: int
    done: int
    cancelled: int
    in_progress: int
    in_review: int
    ready: int
    blocked: int
    waiting: int

    @property
    def percent(self) -> int:
        return percent_done(self.total, self.done, self.cancelled)


async def children(
    runner: Runner, parents: Sequence[Task], window: Window, fields: tuple[str, ...]
) -> list[Page[Task]]:
    wanted, after = columns("number", *fields), window.start("children")
    asked = [(task.project_id, task.number) for task in parents if task.child_count]

    def decode(pages: list[Any]) -> dict[tuple[str, int], list[Task]]:
        return dict(zip(asked, map(wanted.read_all, pages), strict=True))

    args = {"parents": asked, "after": after, "limit": window.fetch, "fields": wanted.stored}
    found = await read_whole(runner, "list_children", decode, **args) if asked else {}
    return [
        window.page(
            "children",
            found.get((task.project_id, task.number), []),
            lambda child: child.number,
            task.child_count,
        )
        for task in parents
    ]


async def stored_parents(
    runner: Runner, above: Iterable[Task], below: Iterable[Task] = ()
) -> dict[int, int]:
    """By child's number: all the way up from some tasks, and all the way down from others."""
    args = {
        "above": list({task.id for task in above if task.parent_number}),
        "below": [task.id for task in below if task.child_count],
    }
    return dict((await runner.run("list_parents", **args))[0]) if any(args.values()) else {}


async def count_children(runner: Runner, parents: Sequence[Task]) -> list[Counter[str]]:
    """By state."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    if ids := list({task.id for task in parents if task.child_count}):
        for parent_id, state, count in (await runner.run("count_children", ids=ids))[0]:
            counts[parent_id][state] = count
    return [counts[task.id] for task in parents]


async def progress(runner: Runner, parents: Sequence[Task]) -> list[Progress]:
    states = [TaskState(name.upper()) for name in Progress._fields[1:]]
    return [
        Progress(counts.total(), *(counts[state] for state in states))
        for counts in await count_children(runner, parents)
    ]
