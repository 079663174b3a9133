"""Which task of a file is which task of a project."""

import asyncio
from dataclasses import dataclass, field
from itertools import islice

from piyaz_gql.database.connection import Runner
from piyaz_gql.formats.last_import import (
    UNKNOWN,
    LastImport,
    digests_of,
    stated_values,
    stored_values,
)
from piyaz_gql.formats.plan import ImportPlan
from piyaz_gql.formats.plans.assembly import WrittenPlan
from piyaz_gql.formats.plans.recognising import recognise
from piyaz_gql.formats.taskmaster import FIRST_TAG
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal
from piyaz_gql.model.names import number_of, ref_of
from piyaz_gql.model.records import Project
from piyaz_gql.operations.transfer import batches

_BATCH = 5_000
_FEWEST_TO_COMPARE, _MOST_TO_COMPARE = 5, 100


@dataclass
class ProjectIndex:
    """What a project holds. Tasks go by their numbers."""

    project: Project
    numbers: dict[str, int] = field(default_factory=dict)  # by external id
    remembered: dict[int, str] = field(default_factory=dict)
    gaps: list[int] = field(default_factory=list)

    def is_imported(self, number: int) -> bool:
        return number in self.remembered


@dataclass
class Match:
    numbers: list[int]  # by position in the file, from 1; 0 for a task that is new
    renamed: set[int]
    deleted: set[int]  # here, though the file still has them
    left: dict[int, str]  # the file, with their external ids


async def index_project(runner: Runner, project: Project) -> ProjectIndex:
    index = ProjectIndex(project)
    for first in range(1, project.last_task_number + 1, _BATCH):
        last = min(first + _BATCH - 1, project.last_task_number)
        (rows,) = await runner.run(
            "list_imported_tasks", project_id=project.id, first=first, last=last
        )
        index.gaps += sorted(set(range(first, last + 1)).difference(row[0] for row in rows))
        index.numbers |= {name: number for number, name, _ in rows if name is not None}
        index.remembered |= {
            number: remembered for number, _, remembered in rows if remembered is not None
        }
    return index


async def match(runner: Runner, index: ProjectIndex, plan: ImportPlan) -> Match:
    if isinstance(plan, WrittenPlan):
        return await _match_among_plans(runner, index, plan)
    numbers = [0, *(index.numbers.get(name, 0) for name in plan.ids)]
    renamed = await _match_other_ids(runner, index, plan, numbers)
    deleted = await _match_deleted(runner, index, plan, numbers)
    if plan.format == "issues":  # they join any project, and a closed one is not news
        return Match(numbers, renamed, deleted, {})
    matched = set(numbers)
    left = {
        number: name
        for name, number in index.numbers.items()
        if number not in matched and index.is_imported(number)
    }
    if left and not any(numbers):
        raise _another_file(index, "no id")
    if plan.format == "taskmaster" and await _shares_only_ids(runner, index, plan, numbers):
        raise _another_file(index, "ids but hardly a title or description")
    return Match(numbers, renamed, deleted, left)


async def _match_among_plans(runner: Runner, index: ProjectIndex, plan: WrittenPlan) -> Match:
    """The project's other plans are none of this file's business."""
    numbers, renamed, members = await asyncio.to_thread(
        recognise, plan, index.numbers, index.remembered
    )
    deleted = await _match_deleted(runner, index, plan, numbers)
    gone = members.difference(numbers)
    left = {number: name for name, number in index.numbers.items() if number in gone}
    return Match(numbers, renamed, deleted, left)


def _another_file(index: ProjectIndex, shared: str) -> Refusal:
    message = (
        f"The file shares {shared} with {index.project.identifier}, which was imported from "
        "another. Check both names, or import it as a new project."
    )
    return refusal(ErrorCode.INVALID_INPUT, message, ["into"])


async def _shares_only_ids(
    runner: Runner, index: ProjectIndex, plan: ImportPlan, numbers: list[int]
) -> bool:
    """Every Task Master file counts from 1, so its ids do not tell it from another project's."""
    shared = ((number, place) for place, number in enumerate(numbers) if index.is_imported(number))
    positions = dict(islice(shared, _MOST_TO_COMPARE))
    known = {
        n: remembered.digests
        for n in positions
        if (remembered := LastImport.read(index.remembered.get(n)))
    }
    before = {n: digests for n, digests in known.items() if digests["title"] != UNKNOWN}
    unknown = sorted(positions.keys() - before.keys())
    async for task, _ in batches.tasks_with_edges(runner, index.project.id, unknown):
        before[task.number] = digests_of(stored_values(task))
    alike = 0
    for number, old in before.items():
        new = digests_of(stated_values(plan.task_at(positions[number])))
        alike += any(new[name] and new[name] == old[name] for name in ("title", "description"))
    # Unrelated plans do share the odd title, such as "Set up the repository".
    return len(before) >= _FEWEST_TO_COMPARE and alike < len(before) / 4


async def _match_other_ids(
    runner: Runner, index: ProjectIndex, plan: ImportPlan, numbers: list[int]
) -> set[int]:
    """A Task Master file renames every task when it gains a second tag, or loses it."""
    matched, tags = set(numbers), {tag for tag, _ in plan.other_ids.values()}
    candidates: dict[int, dict[str, int]] = {}  # by number and tag: the position
    for position, (tag, other_id) in plan.other_ids.items():
        number = index.numbers.get(other_id, 0)
        if not numbers[position] and number not in matched and index.is_imported(number):
            candidates.setdefault(number, {})[tag or FIRST_TAG] = position
    renamed = set()
    async for task, _ in batches.tasks_with_edges(runner, index.project.id, sorted(candidates)):
        own_tag = next((tag for tag in reversed(task.tags) if tag in tags), FIRST_TAG)
        if position := candidates[task.number].get(own_tag, 0):
            numbers[position] = task.number
            renamed.add(task.number)
    return renamed


async def _match_deleted(
    runner: Runner, index: ProjectIndex, plan: ImportPlan, numbers: list[int]
) -> set[int]:
    unmatched = {name: place for place, name in enumerate(plan.ids, 1) if not numbers[place]}
    project = index.project
    found: dict[int, int] = {}
    for start in range(0, len(index.gaps) if unmatched else 0, _BATCH):
        refs = [ref_of(project.identifier, gap) for gap in index.gaps[start : start + _BATCH]]
        (rows,) = await runner.run("find_deleted_ids", project_id=project.id, refs=refs)
        found |= {unmatched[name]: number_of(ref) for name, ref in rows if name in unmatched}
    for position, number in found.items():
        numbers[position] = number
    return set(found.values())
