"""What many tasks wait for, in one pass over the cancelled tasks and starts that lie between.

A walk for each task would cost their number times the size of that part. Tasks go by number here.
"""

from collections.abc import Iterator, Mapping
from functools import reduce
from operator import or_
from typing import NamedTuple

from piyaz_gql.model.graphs import prerequisites_first


class Wait(NamedTuple):
    """What one node waits for directly."""

    through: list[int]  # transparent nodes, each of which has a Wait too
    tasks: list[int]
    is_open: bool  # whether any of `tasks` is not DONE


Waits = Mapping[int, Wait]


def blocked(waits: Waits) -> set[int]:
    """Those with an effective prerequisite that is not DONE."""
    found: set[int] = set()
    for number in _upstream_first(waits):
        if waits[number].is_open or not found.isdisjoint(waits[number].through):
            found.add(number)
    return found


def with_other_prerequisites(before: Waits, after: Waits) -> set[int]:
    """Those whose effective prerequisites differ. One that only took another way is not."""
    doubtful = {*_gained(before, after), *_gained(after, before)}
    places = {number: place for place, number in enumerate(doubtful)}
    old, new = _reached(before, places), _reached(after, places)
    return {number for number in old.keys() & new.keys() if old[number] != new[number]}


def _gained(old: Waits, new: Waits) -> Iterator[int]:
    """The tasks that `new` reaches by an arc that `old` lacks."""
    passing: list[int] = []
    for number in old.keys() & new.keys():
        yield from set(new[number].tasks).difference(old[number].tasks)
        passing += set(new[number].through).difference(old[number].through)
    seen = set()
    for number in passing:
        if number not in seen:
            seen.add(number)
            yield from new[number].tasks
            passing += new[number].through


def _reached(waits: Waits, places: Mapping[int, int]) -> dict[int, int]:
    """For each node, a bit for each task in `places` among its effective prerequisites."""
    bits: dict[int, int] = {}
    for number in _upstream_first(waits):
        wait = waits[number]
        own = reduce(or_, (1 << places[task] for task in wait.tasks if task in places), 0)
        # With one part, the value is shared and not copied: so for all the children of an epic.
        parts = [part for part in (own, *map(bits.__getitem__, wait.through)) if part]
        bits[number] = reduce(or_, parts) if parts else 0
    return bits


def _upstream_first(waits: Waits) -> list[int]:
    return prerequisites_first({number: wait.through for number, wait in waits.items()})
