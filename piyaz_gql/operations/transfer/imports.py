"""Turns a file into a new project, whole or not at all."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple, TypeVar

from neo4j.exceptions import ConstraintError

from piyaz_gql.database import backfill
from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.hidden_projects import HiddenProject
from piyaz_gql.database.rows import edge_row, properties_of
from piyaz_gql.formats.archive import VERSION
from piyaz_gql.formats.archive_reader import read_archive
from piyaz_gql.formats.beads import read_beads
from piyaz_gql.formats.bundle import Bundle, bundle_of
from piyaz_gql.formats.detect import detect_format
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.issues import read_issues
from piyaz_gql.formats.plan import ImportPlan
from piyaz_gql.formats.plans.markdown import read_markdown
from piyaz_gql.formats.plans.ralph import read_ralph
from piyaz_gql.formats.spool import Spool
from piyaz_gql.formats.taskmaster import read_taskmaster
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import EdgeType, ErrorCode, Role
from piyaz_gql.model.errors import Refusal, Unavailable, refusal
from piyaz_gql.model.names import is_uuid, lookup_key, new_id, ref_of
from piyaz_gql.model.records import Project
from piyaz_gql.model.runs import WholeRun
from piyaz_gql.operations.projects.projects import choose_identifier, find_projects, publish
from piyaz_gql.operations.runs.ledger import Ledger
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.transfer import first_imports
from piyaz_gql.operations.transfer.batches import BATCH_CHARACTERS
from piyaz_gql.operations.transfer.reports import Contents, report

Item = TypeVar("Item")

_BATCH_ITEMS = 2_000


class Upload(NamedTuple):
    path: Path
    spool: Spool


@contextmanager
def new_upload() -> Iterator[Upload]:
    """A folder, since Windows lets no second reader open a temporary file that is still open."""
    with (
        TemporaryDirectory(prefix="piyaz-gql-import-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as spool,
    ):
        yield Upload(Path(folder, "upload"), Spool(spool))


def may_import(call: Call) -> None:
    call.caller.require_everywhere(Role.WRITE)


async def import_file(
    call: Call,
    upload: Upload,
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
    file_format: str = await asyncio.to_thread(detect_format, upload.path)
    findings = Findings()
    if file_format == "archive":
        bundle = await asyncio.to_thread(read_archive, upload.path)
        await _check_restorable(call, project := bundle.project, identifier, title)
    else:
        plan = await read_plan(call, file_format, upload, findings)
        file_format = plan.format
        title = title or plan.title or default_title or identifier or "Imported tasks"
        title = title[: limits.TITLE]
        cited = set(map(_identifier_in, plan.ids))
        identifier = await choose_identifier(call.database, identifier, title, avoid=cited)
        report_collisions(plan.ids, range(1, len(plan.ids) + 1), identifier, findings)
        (now,) = await call.database.run("read_clock")
        project = Project(new_id(), identifier, title, now, now)
        bundle = await asyncio.to_thread(bundle_of, plan, project, call.caller.name)
    if not dry_run:
        await _store(call, bundle)
    edges = Counter({kind: getattr(project, kind.lower()) for kind in EdgeType})
    contents = Contents(Counter(bundle.statuses), edges, len(bundle.parent_ids))
    answer = report(file_format, dry_run, project, contents, findings)
    if dry_run:
        answer["project"]["id"] = None
    return answer


async def read_plan(call: Call, file_format: str, upload: Upload, findings: Findings) -> ImportPlan:
    if file_format == "beads":
        return await asyncio.to_thread(read_beads, *upload, call.database.now(), findings)
    readers = {
        "taskmaster": read_taskmaster,
        "markdown": read_markdown,
        "ralph": read_ralph,
        "issues": read_issues,
    }
    return await asyncio.to_thread(readers[file_format], *upload, findings)


def _identifier_in(name: str) -> str:
    """Empty, unless the name reads as a ref."""
    key = lookup_key(name)
    return "" if is_uuid(key) else key.rpartition("-")[0]


def report_collisions(
    ids: Iterable[str], numbers: Iterable[int], identifier: str, findings: Findings
) -> None:
    """The file's texts cite its own ids, which a reader must not take for our refs."""
    reason = f"An id that reads as the ref of another task of {identifier} stayed an externalId"
    for name, number in zip(ids, numbers, strict=True):
        ref = ref_of(identifier, number)
        if _identifier_in(name) == identifier and name.upper() != ref:
            findings.changed(reason, f"{name} is {ref}")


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
        project.has_unindexed = True
        await publish(tx, project, projects_made)

    try:
        await space.empty()  # of what an earlier restore, or a deletion, left behind
        await _send(space, "tasks", bundle.tasks, properties_of)
        await _send(space, "edges", bundle.edges, edge_row)
        await _send(space, "events", bundle.events, properties_of)
        await _link_families(space, "children", list(bundle.parent_ids))
        await _link_families(space, "parents", list(dict.fromkeys(bundle.parent_ids.values())))
        await _restore_runs(space, bundle)
        if bundle.version < VERSION:
            await backfill.upgrade_project(call.database, project.id)
            await first_imports.upgrade_project(call.database, project)
        await space.transact(reveal)
    except (Refusal, ConstraintError) as error:
        with suppress(Unavailable):  # the sweep clears up after any other failure
            await space.discard()
        if isinstance(error, ConstraintError):
            message = "A task or run of this export has the id of one that is already here."
            raise refusal(ErrorCode.IDENTIFIER_TAKEN, message) from None
        raise


async def _restore_runs(space: HiddenProject, bundle: Bundle) -> None:
    async def store(tx: Transaction, batch: list[WholeRun]) -> None:
        ledger = await Ledger.lock(tx, bundle.project.id)
        ledger.counters.runners = bundle.runners
        for run, texts in batch:
            ledger.add(run)
            ledger.set_texts(run, texts)
        await ledger.save()

    def size(whole: WholeRun) -> int:
        texts = whole.texts
        return _characters_in([texts.log, texts.diff, [it.path for it in texts.changes or ()]])

    while True:
        batch = await asyncio.to_thread(_next_batch, bundle.runs, size)
        if batch or bundle.runners:
            await space.transact(partial(store, batch=batch))
        if not batch:
            return


async def _link_families(space: HiddenProject, side: str, ids: list[str]) -> None:
    for start in range(0, len(ids), _BATCH_ITEMS):
        await space.run("link_families", **{side: ids[start : start + _BATCH_ITEMS]})


async def _send(
    space: HiddenProject, name: str, items: Iterator[Item], to_row: Callable[[Item], Any]
) -> None:
    """Prepares each batch in a thread while the database stores the one before."""
    rows = map(to_row, items)

    def size(row: Any) -> int:
        return _characters_in((row if isinstance(row, dict) else row[-1]).values())

    batch = await asyncio.to_thread(_next_batch, rows, size)
    while batch:
        storing = space.run("store_batch", **{name: batch})
        _, batch = await asyncio.gather(storing, asyncio.to_thread(_next_batch, rows, size))


def _next_batch(items: Iterator[Item], size: Callable[[Item], int]) -> list[Item]:
    batch, characters = [], 0
    for item in items:
        batch.append(item)
        characters += size(item)
        if len(batch) == _BATCH_ITEMS or characters > BATCH_CHARACTERS:
            break
    return batch


def _characters_in(values: Iterable[Any]) -> int:
    return sum(
        [
            len(value) if isinstance(value, str) else _characters_in(value)
            for value in values
            if value and isinstance(value, (str, list))
        ]
    )
