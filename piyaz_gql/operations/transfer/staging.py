"""Stages one batch of a repeated import through the ordinary operations, as one write."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from piyaz_gql.database.changes import Write
from piyaz_gql.formats.bundle import take_times
from piyaz_gql.formats.difference import WantedEdge, Why
from piyaz_gql.model import edits
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.edits import Change
from piyaz_gql.model.enums import EdgeType
from piyaz_gql.model.names import number_of, ref_of
from piyaz_gql.model.records import Task
from piyaz_gql.operations.edges import edge_rules, edges
from piyaz_gql.operations.edges.links import ENDPOINT, Adoption, Proposal
from piyaz_gql.operations.tasks import plans, updates
from piyaz_gql.operations.tasks.consequences import apply_changes, follow_family
from piyaz_gql.operations.transfer.comparing import ComparedTask


async def stage(write: Write, batch: Sequence[ComparedTask]) -> None:
    """What goes is saved first, so that rings are looked for in the graph without it."""
    write.as_imported = True
    tasks = await _in_hand(write, batch)
    before = {one.task.id: write.edit_task(one.task) for one in batch if not one.is_new}
    for one in batch:
        for edge in one.difference.removed:
            edge_rules.remove(write, edge, one.task)
        if (move := one.difference.move) and move.file is None:
            edge_rules.adopt(write, one.task, tasks[move.here], None)
    write.afterwards(partial(_stage_the_rest, write, batch, tasks, before))


async def _in_hand(write: Write, batch: Sequence[ComparedTask]) -> dict[int, Task]:
    """The batch's tasks and their neighbours, by number. Links to any other are given up."""
    tasks = {one.task.number: one.task if one.is_new else write.hold(one.task) for one in batch}
    named = {edge.target for one in batch for edge in one.difference.added}
    named.update(end for one in batch if (move := one.difference.move) for end in move[1:3])
    refs = [ref_of(write.project.identifier, number) for number in named - tasks.keys() if number]
    (rows,) = await write.tx.run("find_tasks", keys=refs, fields=ENDPOINT.stored)
    tasks |= {number_of(ref): write.hold(ENDPOINT.read(row)) for ref, row in rows}
    for one in batch:
        found = one.difference
        for edge in [edge for edge in found.added if not edge.target]:  # a later batch makes it
            found.forgo_edge(edge)
            one.is_provisional = True
        # The rest were deleted here, and stay so.
        found.added = [edge for edge in found.added if edge.target in tasks]
        if found.move and found.move.file and found.move.file not in tasks:
            found.move = None
    return tasks


async def _stage_the_rest(
    write: Write, batch: Sequence[ComparedTask], tasks: dict[int, Task], before: dict[str, Task]
) -> None:
    proposals = await _admit(write, batch, tasks)
    for one in batch:
        if one.is_new:
            plans.add_task(write, one.task)
            one.task.started_at = None
            _take_status_as_imported(one)
    for one in batch:
        task, found = one.task, one.difference
        write.edit_task(task)
        if (move := found.move) and move.file:
            edge_rules.adopt(write, task, tasks.get(move.here), tasks[move.file])
        if one.is_new:
            follow_family(write, task, None)
        else:
            _change(write, one, before[task.id])
        for edge, note in found.reworded:
            await edges.change_note(write, edge, note)
        task.imported = str(found.remembered)
    for proposal in proposals:
        edge_rules.create(write, proposal)


async def _admit(
    write: Write, batch: Sequence[ComparedTask], tasks: dict[int, Task]
) -> list[Proposal]:
    """Gives up whatever the rules refuse, until they take the rest."""
    new_names = {one.task.ref: one.external_id for one in batch if one.is_new}
    while True:
        wanted: list[tuple[ComparedTask, WantedEdge | None]] = []
        proposals, adoptions = [], []
        for one in batch:
            if (move := one.difference.move) and move.file:
                adoptions.append(Adoption(one.task, tasks[move.file], (len(wanted),)))
                wanted.append((one, None))
            for edge in one.difference.added:
                ends = one.task, tasks[edge.target]
                proposals.append(Proposal(*ends, edge.edge_type, edge.note, (len(wanted),)))
                wanted.append((one, edge))
        problems = Problems()
        verdict = await edge_rules.admit(write, proposals, problems, new_names, True, adoptions)
        refused = {int(error.field[0]) for error in problems.found if error.field}
        # Left out with no problem: a RELATES_TO that is there, the other way round.
        spare = {p.at for p in proposals} - {p.at for p in verdict.admitted}
        for place in refused | {int(at[0]) for at in spare}:
            one, unwanted = wanted[place]
            one.is_provisional = True
            if unwanted:
                is_dependency = unwanted.edge_type == EdgeType.DEPENDS_ON
                one.difference.forgo_edge(unwanted, Why.STRUCTURE if is_dependency else None)
            else:
                one.difference.forgo_move()
        if not refused:
            return verdict.admitted


def _change(write: Write, one: ComparedTask, before: Task) -> None:
    task = one.task
    values = {item.field: item.file for item in one.difference.fields}
    changes = _edit(task, values, write.now)
    if task.parent_number != before.parent_number:
        changes.append(Change("parentId", before.parent_ref, task.parent_ref))
    updates.note_outside_edit(write, task, before, changes, None)
    apply_changes(write, task, before, changes)
    if task.status != before.status:
        _take_status_as_imported(one)


def _take_status_as_imported(one: ComparedTask) -> None:
    one.task.needs_worker = False  # somebody may be on it in the source
    if one.source:
        take_times(one.task, one.source)


def _edit(task: Task, values: dict[str, Any], now: int) -> list[Change]:
    """Gives fields whole new values, by the updates that a caller would send."""
    update = dict(values)
    for name in ("tags", "files", "assignees", "links", "criteria"):
        if name in values:
            texts = set(update.pop(name))
            update[f"add_{name}"] = values[name]
            update[f"remove_{name}"] = [
                key for key, text in _keyed(task, name) if text not in texts
            ]
    changes = [*edits.set_fields(task, update, ("kind", "external_id"))]
    changes += edits.edit_task(task, update, now)
    for name in values.keys() - update.keys():  # additions went last, wherever the file has them
        by_text = zip((text for _, text in _keyed(task, name)), getattr(task, name), strict=True)
        setattr(task, name, list(map(dict(by_text).get, values[name])))
    if "checked_criteria" in values:
        checked = set(values["checked_criteria"])
        checks = {
            "check_criteria": [item.id for item in task.criteria if item.text in checked],
            "uncheck_criteria": [item.id for item in task.criteria if item.text not in checked],
        }
        changes += edits.edit_task(task, checks, now)
    return changes


def _keyed(task: Task, name: str) -> list[tuple[str, str]]:
    """The items of a list: what a removal names each by, and its text."""
    if name == "criteria":
        return [(criterion.id, criterion.text) for criterion in task.criteria]
    texts = [link.url for link in task.links] if name == "links" else getattr(task, name)
    return list(zip(texts, texts, strict=True))
