"""Brings a project up to date with a later version of its file.

Tasks of which the source says what it said before are not read at all. The others go through the
writer in batches, each task with its edges and parent in one write, and with what the source said
of it. So a run that is cut short leaves whole tasks, and the next one goes on from there.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, TypeVar

from piyaz_gql.database.changes import Write
from piyaz_gql.database.writer import Anchor, archived
from piyaz_gql.formats.detect import detect_format
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.last_import import FileTask, LastImport, stated_tasks
from piyaz_gql.formats.plan import ImportedEdge, ImportPlan
from piyaz_gql.formats.spool import Spool
from piyaz_gql.model import epics, graphs, limits
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.enums import ErrorCode, ProjectStatus, Role
from piyaz_gql.model.errors import Refusal, Unavailable, refusal
from piyaz_gql.model.names import ref_of
from piyaz_gql.model.records import Project
from piyaz_gql.model.results import Result
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.transfer import imports, matching, memories, staging
from piyaz_gql.operations.transfer.batches import BATCH_CHARACTERS
from piyaz_gql.operations.transfer.comparing import Batch, ComparedTask, Comparer
from piyaz_gql.operations.transfer.imports import Upload
from piyaz_gql.operations.transfer.matching import Match, ProjectIndex
from piyaz_gql.operations.transfer.rehearsal import Rehearsal
from piyaz_gql.operations.transfer.reports import Contents, Tally, entry, report

Value = TypeVar("Value")

_BATCH_TASKS = 500
_BATCH_EDGES = 5_000


async def project_to_update(call: Call, key: str) -> Project:
    project = await get_project(call, key)
    call.caller.require(Role.WRITE)
    if project.status == ProjectStatus.ARCHIVED:
        raise archived(project)
    return project


async def import_into(
    call: Call, upload: Upload, project: Project, dry_run: bool
) -> dict[str, Any]:
    """Returns the report."""
    file_format = await asyncio.to_thread(detect_format, upload.path)
    if file_format == "archive":
        message = "An export is restored whole, as a project of its own; into takes a task file."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["into"])
    findings, project = Findings(), await call.writer.settled(project)
    plan, index = await asyncio.gather(
        imports.read_plan(call, file_format, upload, findings),
        matching.index_project(call.database, project),
    )
    match = await matching.match(call.database, index, plan)
    changed = await asyncio.to_thread(_Changed, upload.spool, plan, index, match)
    _check_room(project, match, changed)
    run = _Run(call, Comparer(plan, index, match), changed, _leavers(index, match))
    await (run.preview() if dry_run else run.apply())
    imports.report_collisions(plan.ids, match.numbers[1:], project.identifier, findings)
    left = sorted(match.left.items())
    run.tally.add(entry("left", externalId=name, ref=_ref(project, n)) for n, name in left)
    run.tally.add(
        entry("deleted", externalId=name, ref=_ref(project, number))
        for name, number in zip(plan.ids, match.numbers[1:], strict=True)
        if number in match.deleted
    )
    edges = Counter(edge.edge_type for edge in plan.edges)
    contents = Contents(Counter(plan.statuses), edges, len(plan.parents))
    return report(plan.format, dry_run, project, contents, findings) | {
        "difference": run.tally.as_json()
    }


def _ref(project: Project, number: int) -> str:
    return ref_of(project.identifier, number)


class _Changed:
    """The tasks of which the source says something new."""

    def __init__(self, spool: Spool, plan: ImportPlan, index: ProjectIndex, match: Match) -> None:
        self._spool = spool
        self._plan = plan
        self._edges: dict[int, Sequence[ImportedEdge]] = {}  # by the position of each such task
        self.categories: set[str] = set()
        numbers = match.numbers
        for stated in stated_tasks(plan):
            number = numbers[stated.position]
            is_same = (
                number not in match.renamed
                and (numbers[stated.parent] or not stated.parent)
                and index.remembered.get(number) == str(LastImport.of(stated, numbers))
            )
            if not is_same and number not in match.deleted:
                self._edges[stated.position] = stated.edges
                self.categories.update(filter(None, [stated.task.category]))
        self.positions = list(self._edges)

    def read(self, position: int) -> FileTask:
        task, parent = self._plan.task_at(position), self._plan.parents.get(position, 0)
        return FileTask(position, task, parent, self._edges[position])

    def in_batches(self, positions: Sequence[int]) -> list[list[int]]:
        found: list[list[int]] = [[]]
        size = edges = 0
        for position in positions:
            if len(found[-1]) == _BATCH_TASKS or size > BATCH_CHARACTERS or edges > _BATCH_EDGES:
                found.append([])
                size = edges = 0
            found[-1].append(position)
            size, edges = size + self._spool.size(position), edges + len(self._edges[position])
        return found


def _check_room(project: Project, match: Match, changed: _Changed) -> None:
    problems, new = Problems(), match.numbers.count(0) - 1
    problems.within(project.total + new, limits.PROJECT_TASKS, "tasks", ["into"])
    categories = changed.categories.union(project.categories)
    problems.within(len(categories), limits.LIST_ITEMS, "categories", ["into"])
    problems.refuse_if_any()


def _leavers(index: ProjectIndex, match: Match) -> list[int]:
    staying = set(match.numbers)
    remembered = ((number, LastImport.read(index.remembered.get(number))) for number in match.left)
    return [
        number
        for number, last in remembered
        if last and (last.is_planned or last.parent in staying)
    ]


class _Run:
    def __init__(
        self, call: Call, comparer: Comparer, changed: _Changed, leavers: list[int]
    ) -> None:
        self.tally = Tally()
        self._call = call
        self._comparer = comparer
        self._plan = comparer.plan
        self._project = comparer.index.project
        self._changed = changed
        self._leavers = leavers
        self._has_written = False

    async def preview(self) -> None:
        comparer, rehearsal = self._comparer, Rehearsal()
        new = [position for position in self._changed.positions if not comparer.numbers[position]]
        for position, number in zip(new, count(self._project.last_task_number + 1)):
            comparer.learn(position, number)
        leavers = self._leavers
        await self._preview_once(rehearsal.note)
        if await rehearsal.refuses_some(self._call.database, self._project):
            self.tally, self._leavers = Tally(), leavers
            await self._preview_once(rehearsal.leave_out)

    async def _preview_once(self, look_at: Callable[[ComparedTask], None]) -> None:
        database, comparer = self._call.database, self._comparer
        if rules := self._plan.rules:
            self.tally.add((await memories.compare_rules(database, self._project, rules)).entries)
        for batch in self._batches(self._changed.in_batches(self._changed.positions)):
            for one in await comparer.compare(database, self._project, database.now(), batch):
                look_at(one)
                self.tally.add([*comparer.applied(one), *comparer.kept(one)])

    async def apply(self) -> None:
        await self._apply_rules()
        groups = self._changed.in_batches(self._changed.positions)
        incomplete = None
        if len(groups) > 1:
            order = await asyncio.to_thread(
                _prerequisites_first, self._plan, self._changed.positions
            )
            groups = self._changed.in_batches(order)
            incomplete = _incomplete_parents(groups, self._plan.parents)
        pending, is_moving = await self._round(self._batches(groups, incomplete))
        is_moving = is_moving or len(groups) > 1
        # Dependents first: a task that is to be finished too must not be ready in between.
        order = [position for group in groups for position in group][::-1]
        while pending and is_moving:
            groups = self._changed.in_batches([place for place in order if place in pending])
            pending, is_moving = await self._round(self._batches(groups))
        for kept in pending.values():
            self.tally.add(kept)

    async def _apply_rules(self) -> None:
        if rules := self._plan.rules:
            changes = await memories.compare_rules(self._call.database, self._project, rules)
            if changes.is_news:
                changes.entries = await self._write(
                    lambda write: memories.stage_rules(write, rules)
                )
            self.tally.add(changes.entries)

    def _batches(
        self, groups: list[list[int]], incomplete: list[set[int]] | None = None
    ) -> Iterator[Batch]:
        leavers, self._leavers = self._leavers, []
        for place, group in enumerate(groups):
            batch = Batch([self._changed.read(position) for position in sorted(group)], [])
            batch.incomplete = incomplete[place] if incomplete else None
            if group is groups[-1]:
                batch.leavers, leavers = leavers[:_BATCH_TASKS], leavers[_BATCH_TASKS:]
            if batch.stated or batch.leavers:
                yield batch
        for start in range(0, len(leavers), _BATCH_TASKS):
            yield Batch([], leavers[start : start + _BATCH_TASKS])

    async def _round(
        self, batches: Iterator[Batch]
    ) -> tuple[dict[int, Sequence[dict[str, Any]]], bool]:
        """Returns the tasks that need another, with what they kept, and whether anything moved."""
        pending, has_moved, comparer = {}, False, self._comparer
        for batch in batches:
            compared = await self._write_batch(batch)
            for one in compared:
                if one.position:
                    comparer.learn(one.position, one.task.number)
            for one in compared:
                self.tally.add(applied := list(comparer.applied(one)))
                has_moved = has_moved or bool(applied)
                if one.is_provisional:
                    pending[one.position] = comparer.kept(one)
                else:
                    self.tally.add(comparer.kept(one))
        return pending, has_moved

    async def _write_batch(self, batch: Batch) -> list[ComparedTask]:
        async def operation(write: Write) -> list[ComparedTask]:
            compared = await self._comparer.compare(write.tx, write.project, write.now, batch)
            await staging.stage(write, compared)
            return compared

        return await self._write(operation)

    async def _write(self, stage: Callable[[Write], Awaitable[Value]]) -> Value:
        call = self._call
        staged: list[Value] = []  # a transaction may be run again, and the last one counts

        async def operation(write: Write) -> Result:
            if write.project.position != self._project.position:  # another has taken its name
                raise anchor.missing()
            staged.append(await stage(write))
            return Result()

        anchor = Anchor("project", self._project.identifier, "into")
        try:
            await call.writer.write(call.caller, "import", Result, {}, anchor, operation)
        except Refusal as cause:
            if self._has_written:  # and a refusal would say that nothing was
                raise Unavailable(f"The import stopped part of the way. {cause}") from cause
            raise
        self._has_written = True
        return staged[-1]


def _prerequisites_first(plan: ImportPlan, positions: Iterable[int]) -> list[int]:
    """Each task after its parent and all that it depends on, so that no batch closes a ring."""
    onward = graphs.adjacency(epics.arcs(plan.dependencies(), plan.parents))
    places = {task: place for place, task in enumerate(graphs.finishing_order(onward))}
    return sorted(positions, key=lambda n: places.get(epics.start_of(n), places.get(n, -1)))


def _incomplete_parents(groups: list[list[int]], parents: dict[int, int]) -> list[set[int]]:
    """For each batch, those of its tasks that have descendants in a later one."""
    last = {
        ancestor: place
        for place, group in enumerate(groups)
        for position in group
        for ancestor in epics.ancestors(position, parents)
    }
    return [{n for n in group if last.get(n, 0) > place} for place, group in enumerate(groups)]
