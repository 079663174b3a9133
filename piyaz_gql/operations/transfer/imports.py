"""Turns a file into a new project, whole or not at all."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from neo4j.exceptions import ConstraintError

from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.hidden_projects import HiddenProject
from piyaz_gql.database.rows import edge_row, properties_of, task_properties
from piyaz_gql.formats.archive_reader import read_archive
from piyaz_gql.formats.beads import read_beads
from piyaz_gql.formats.bundle import Bundle, bundle_of
from piyaz_gql.formats.detect import detect_format
from piyaz_gql.formats.plan import Finding
from piyaz_gql.formats.taskmaster import read_taskmaster
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import EdgeType, ErrorCode, Role
from piyaz_gql.model.errors import Refusal, Unavailable, refusal
from piyaz_gql.model.names import lookup_key, new_id
from piyaz_gql.model.records import Project, Task
from piyaz_gql.operations.projects.projects import choose_identifier, find_projects, publish
from piyaz_gql.operations.services import Call

Item = TypeVar("Item")

_BATCH_ITEMS = 2_000
_BATCH_CHARACTERS = 2_000_000
_READERS = {"beads": read_beads, "taskmaster": read_taskmaster}


def may_import(call: Call) -> None:
    call.caller.require_everywhere(Role.WRITE)


async def import_file(
    call: Call,
    path: Path,
    identifier: str | None,
    title: str | None,
    default_title: str | None,
    dry_run: bool,
) -> dict[str, Any]:
    """Returns the report."""
    may_import(call)
    for given in (title, default_title):
        check(Project, {"title": given})
    if identifier is not None:
        await choose_identifier(call.database, identifier, "")
    file_format = await asyncio.to_thread(detect_format, path)
    findings: list[Finding] = []
    if file_format == "archive":
        bundle = await asyncio.to_thread(read_archive, path)
        await _check_restorable(call, bundle.project, identifier, title)
    else:
        plan = await asyncio.to_thread(_READERS[file_format], path)
        title = (title or plan.title or default_title or identifier or "Imported tasks")[
            : limits.TITLE
        ]
        identifier = await choose_identifier(call.database, identifier, title)
        (now,) = await call.database.run("read_clock")
        project = Project(new_id(), identifier, title, now, now)
        bundle = await asyncio.to_thread(bundle_of, plan, project, call.caller.name)
        findings = plan.findings

    statuses: Counter[str] = Counter()
    bundle.tasks = _counted(bundle.tasks, statuses)
    if dry_run:
        await asyncio.to_thread(sum, (1 for _ in bundle.tasks))
    else:
        await _store(call, bundle)
    project = bundle.project
    return {
        "format": file_format,
        "dryRun": dry_run,
        "project": {
            "id": None if dry_run else project.id,
            "identifier": project.identifier,
            "title": project.title,
        },
        "tasks": project.total,
        "edges": {str(kind): getattr(project, kind.lower()) for kind in EdgeType},
        "statuses": dict(statuses),
        "findings": [asdict(finding) for finding in findings],
    }


def _counted(tasks: Iterator[Task], statuses: Counter[str]) -> Iterator[Task]:
    for task in tasks:
        statuses[str(task.status)] += 1
        yield task


async def _check_restorable(
    call: Call, project: Project, identifier: str | None, title: str | None
) -> None:
    if lookup_key(identifier or project.identifier) != project.identifier or (
        title not in (None, project.title)
    ):
        message = f"An export is restored as it is, as {project.identifier}: its refs depend on it."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["identifier"])
    if any(await find_projects(call, [project.id, project.identifier])):
        raise _already_here(project)


def _already_here(project: Project) -> Refusal:
    message = f"{project.identifier} is already here, and an import never overwrites."
    return refusal(ErrorCode.IDENTIFIER_TAKEN, message)


async def _store(call: Call, bundle: Bundle) -> None:
    project = bundle.project
    space = HiddenProject(call.database, project.id)
    if not await space.take():
        raise _already_here(project)

    async def reveal(tx: Transaction) -> None:
        _, projects_made, _ = await tx.run("lock_store")
        await choose_identifier(tx, project.identifier, project.title)
        await publish(tx, project, projects_made)

    try:
        await space.empty()  # of what an earlier restore, or a deletion, left behind
        await _send(space, "tasks", bundle.tasks, task_properties)
        await _send(space, "edges", bundle.edges, edge_row)
        await _send(space, "events", bundle.events, properties_of)
        await space.transact(reveal)
    except (Refusal, ConstraintError) as error:
        with suppress(Unavailable):  # the sweep clears up after any other failure
            await space.discard()
        if isinstance(error, ConstraintError):
            message = "A task of this export has the id of a task that is already here."
            raise refusal(ErrorCode.IDENTIFIER_TAKEN, message) from None
        raise


async def _send(
    space: HiddenProject, name: str, items: Iterator[Item], to_row: Callable[[Item], Any]
) -> None:
    """Prepares each batch in a thread while the database stores the one before."""

    def next_batch() -> list[Any]:
        batch, characters = [], 0
        for item in items:
            batch.append(row := to_row(item))
            values = (row if isinstance(row, dict) else row[-1]).values()
            characters += sum([len(value) for value in values if isinstance(value, str)])
            if len(batch) == _BATCH_ITEMS or characters > _BATCH_CHARACTERS:
                break
        return batch

    batch = await asyncio.to_thread(next_batch)
    while batch:
        storing = space.run("store_batch", **{name: batch})
        _, batch = await asyncio.gather(storing, asyncio.to_thread(next_batch))
