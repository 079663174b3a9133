"""Which of a project's plans a file is a later version of, and which box is which task.

A project can hold several plans, whose ids may be the same. The first keeps its ids, and each
later one has its name before them, as in `002-billing/T001`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby, islice
from typing import NamedTuple

from piyaz_gql.formats.last_import import LastImport, digest
from piyaz_gql.formats.plans.assembly import TOP, TOP_CATEGORY, UniqueIds, WrittenPlan
from piyaz_gql.model import epics, limits

# The shares of their titles that two versions of a plan have in common.
_UNDER_THE_SAME_NAME, _UNDER_ANOTHER_NAME, _AS_ANOTHER_FEATURE = 0.25, 0.5, 0.9
_REWORDED = 0.6  # how alike two texts are, at least, if one was made from the other
_MOST_COMPARED = 20


class Recognised(NamedTuple):
    numbers: list[int]  # by position in the file, from 1; 0 for a task that is new
    renamed: set[int]
    members: set[int]  # the tasks that earlier versions of this plan brought


class _Known(NamedTuple):
    name: str
    title: str  # a digest
    parent: int | None


@dataclass
class _StoredPlan:
    name: str
    top: int = 0
    prefix: str = ""
    tasks: dict[int, _Known] = field(default_factory=dict)  # without the top


def recognise(
    plan: WrittenPlan, numbers: Mapping[str, int], last_imports: Mapping[int, str]
) -> Recognised:
    """Gives `plan` the ids that it has in the project. `numbers` is by external id."""
    titles = ["", *(digest(plan.task_at(n).title) for n in range(1, len(plan.ids) + 1))]
    stored_plans = _stored_plans(numbers, last_imports)
    likeness = [_likeness(plan, titles, stored) for stored in stored_plans]
    if max(likeness) > 0:
        stored = stored_plans[likeness.index(max(likeness))]
        stored.name = stored.name or plan.ids[0]  # its top task was deleted
    else:
        name = UniqueIds(numbers).take(plan.ids[0])
        has_others = any(number in last_imports for number in numbers.values()) or any(
            task_id in numbers for task_id in plan.ids
        )
        stored = _StoredPlan(name, prefix=f"{name}/" if has_others else "")
    plan.ids[:] = [stored.name, *(stored.prefix + task_id for task_id in plan.ids[TOP:])]
    pairing = _Pairing(plan, titles, stored)
    for position, task_id in enumerate(plan.ids, 1):
        # One that was deleted here, and made again by hand to get it back.
        if not pairing.numbers[position] and numbers.get(task_id, 0) not in last_imports:
            pairing.numbers[position] = numbers.get(task_id, 0)
    pairing.settle_ids(numbers)
    return Recognised(pairing.numbers, pairing.renamed, {stored.top, *stored.tasks})


def _stored_plans(numbers: Mapping[str, int], last_imports: Mapping[int, str]) -> list[_StoredPlan]:
    """The first has the tasks with no prefix."""
    known, tops = {}, {}
    for task_id, number in sorted(numbers.items(), key=lambda pair: pair[1]):
        if last := LastImport.read(last_imports.get(number)):
            if last.parent is None and last.digests["category"] == digest(TOP_CATEGORY):
                tops[number] = _StoredPlan(task_id, number, f"{task_id}/")
            else:
                known[number] = _Known(task_id, last.digests["title"], last.parent)
    bare = _StoredPlan("")
    for task in known.values():
        if (top := tops.get(task.parent or 0)) and not task.name.startswith(top.prefix):
            bare, top.prefix = top, ""
    prefixed = {top.prefix: top for top in tops.values() if top.prefix}
    for number, task in known.items():
        starts = (task.name[: end + 1] for end, letter in enumerate(task.name) if letter == "/")
        next((prefixed[s] for s in starts if s in prefixed), bare).tasks[number] = task
    return [bare, *prefixed.values()]


def _likeness(plan: WrittenPlan, titles: list[str], stored: _StoredPlan) -> float:
    """Above 0 if the file is a version of this plan. Headings are much the same in all plans."""
    theirs, ours = set(plan.parents.values()), {task.parent for task in stored.tasks.values()}
    in_file = {titles[position] for position in plan.parents if position not in theirs}
    here = {task.title for n, task in stored.tasks.items() if n not in ours and task.parent}
    shared = len(in_file & here)
    share = shared / max(len(in_file), len(here), 1)
    if re.sub(r"~\d+$", "", stored.name) == plan.ids[0]:
        # A feature's folder holds one plan, but a file's name may be used for the next.
        is_same = plan.names_its_feature or min(len(in_file), len(here)) < 4
        is_same = is_same or shared >= _UNDER_THE_SAME_NAME * min(len(in_file), len(here))
        return 1 + share if is_same else 0
    least = _AS_ANOTHER_FEATURE if plan.names_its_feature else _UNDER_ANOTHER_NAME
    return share if share >= least else 0


class _Pairing:
    """A title says more than an id does, since boxes are numbered again when one is put in."""

    def __init__(self, plan: WrittenPlan, titles: list[str], stored: _StoredPlan) -> None:
        self._plan = plan
        self._titles = titles
        self._stored = stored
        self._free = dict(stored.tasks)
        self._by_name = {task.name: number for number, task in stored.tasks.items()}
        self.numbers = [0, stored.top, *[0] * (len(plan.ids) - TOP)]
        self.renamed: set[int] = set()
        positions = range(TOP + 1, len(self.numbers))
        self._by_title_alone(positions)
        depths = {p: len(list(epics.ancestors(p, plan.parents))) for p in positions}
        for _, some in groupby(sorted(positions, key=depths.__getitem__), depths.__getitem__):
            level = list(some)  # parents are paired before their children
            self._by_title_and_parent(level)
            self._by_id(level)
            self._by_wording(level)

    def _pair(self, position: int, number: int | None) -> None:
        if not self.numbers[position] and number in self._free:
            self.numbers[position] = number
            del self._free[number]

    def _parent_of(self, position: int) -> int:
        return self.numbers[self._plan.parents.get(position, 0)]

    def _by_title_alone(self, positions: range) -> None:
        in_file, here = Counter(self._titles), Counter(t.title for t in self._free.values())
        by_title = {task.title: number for number, task in self._free.items()}
        for position in positions:
            if in_file[title := self._titles[position]] == here[title] == 1:
                self._pair(position, by_title[title])

    def _by_title_and_parent(self, positions: list[int]) -> None:
        alike: dict[tuple[str, int | None], list[int]] = defaultdict(list)
        for number, task in reversed(self._free.items()):
            alike[task.title, task.parent].append(number)
        wanted: Counter[tuple[str, int | None]] = Counter(
            (self._titles[p], self._parent_of(p)) for p in positions
        )
        # Where copies came or went, their ids tell which.
        even = {key for key, numbers in alike.items() if wanted[key] == len(numbers)}
        for position in positions:
            key = self._titles[position], self._parent_of(position)
            if key in even and not self.numbers[position]:
                self._pair(position, alike[key].pop())

    def _by_id(self, positions: list[int]) -> None:
        for position in positions:
            self._pair(position, self._by_name.get(self._plan.ids[position - 1]))

    def _by_wording(self, positions: list[int]) -> None:
        """For a box that goes by its text, or that was both reworded and numbered again."""
        siblings: dict[int | None, dict[int, _Known]] = defaultdict(dict)
        for number, task in self._free.items():
            siblings[task.parent][number] = task
        for position in (p for p in positions if not self.numbers[p]):
            task_id, left = self._plan.ids[position - 1], siblings[self._parent_of(position)]
            if self._goes_by_text(position):
                number = self._most_alike(task_id, left)
            else:
                following = self.numbers[position - 1] + 1
                number = following if following in left and self._is_shifted(position) else 0
            if left.pop(number, None):
                self._pair(position, number)

    def _is_shifted(self, position: int) -> bool:
        """Its id was another box's, or the box above it had another."""
        above_id, own_id = self._plan.ids[position - 2 : position]
        above = self._stored.tasks.get(self.numbers[position - 1])
        return own_id in self._by_name or (above is not None and above.name != above_id)

    def _goes_by_text(self, position: int) -> bool:
        text = self._plan.task_at(position).title[: limits.LABEL].strip()
        return text in self._plan.ids[position - 1]

    def _most_alike(self, task_id: str, candidates: dict[int, _Known]) -> int:
        start = len(self._stored.prefix)
        words, best = task_id[start:].casefold().split(), (_REWORDED, 0)
        for number, task in islice(candidates.items(), _MOST_COMPARED):
            if (
                digest(task.name[start:]) == task.title
                or len(task.name) - start >= limits.LABEL - 1
            ):
                other = task.name[start:].casefold().split()
                best = max(best, (SequenceMatcher(None, words, other).ratio(), number))
        return best[1]

    def settle_ids(self, taken: Mapping[str, int]) -> None:
        """An id that is a text follows the file. Any other stays what it was when it came."""
        unique, ids = UniqueIds([*taken, *self._plan.ids]), self._plan.ids
        for position, number in enumerate(self.numbers[TOP + 1 :], TOP + 1):
            task_id, known = ids[position - 1], self._stored.tasks.get(number)
            if taken.get(task_id, 0) == number:
                continue
            if not known:
                ids[position - 1] = unique.take(task_id)
            elif task_id not in taken and self._goes_by_text(position):
                self.renamed.add(number)
            else:
                ids[position - 1] = known.name
