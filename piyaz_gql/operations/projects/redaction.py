"""Takes a secret out of all that a project stores, while others go on writing.

The project is searched without its lock. What was found is then rewritten in ordinary writes, each
of which first searches what has been written since, for a write may have copied the secret.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from piyaz_gql.database import deadline
from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Runner, Transaction
from piyaz_gql.database.rows import (
    WHOLE_PROJECT,
    WHOLE_TASK,
    changed_fields,
    properties,
    properties_of,
    read_event,
    task_properties,
)
from piyaz_gql.database.writer import Anchor
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import ErrorCode, EventType, Role
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import ProjectRedact
from piyaz_gql.model.names import number_of
from piyaz_gql.model.records import Project
from piyaz_gql.model.redacting import MARK, Secret
from piyaz_gql.model.results import RedactResult
from piyaz_gql.operations.access.keyring import stored_tokens
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.runs import redaction as run_redaction
from piyaz_gql.operations.services import Call

Stored = Mapping[str, Any]
Changes = dict[str, Any]
Suspects = dict[tuple[str, str], int]  # by kind and element id: how many characters it holds

_SEARCHED_AT_ONCE = 1_000
_BATCH_RECORDS = 1_000
_BATCH_CHARACTERS = 8_000_000
_CLOCK_ERROR_MS = 60_000
_NOTHING, _NO_END = (0, 0), 2**62


def _of_task(secret: Secret, stored: Stored) -> Changes:
    task = secret.taken_from(before := WHOLE_TASK.read_map(stored))
    if not (changed := changed_fields(before, task)):
        return {}
    # The version rises, so that a caller who expects the old one cannot write the secret back.
    return task_properties(task, changed) | {"version": task.version + 1}


def _of_record(read: Callable[[Stored], object], secret: Secret, stored: Stored) -> Changes:
    record = secret.taken_from(before := read(stored))
    return properties(record, changed_fields(before, record))


def _of_edge(secret: Secret, stored: Stored) -> Changes:
    note = secret.taken_from(stored["note"], "note")
    return {} if note == stored["note"] else {"note": note}


def _of_receipt(secret: Secret, stored: Stored) -> Changes:
    answer = secret.taken_from_json(stored["answer"])
    return {} if answer == stored["answer"] else {"answer": answer}


# Every place where a project's text is stored, as find_suspects.cypher names them.
_PLACES: dict[str, Callable[[Secret, Stored], Changes]] = {
    "project": partial(_of_record, WHOLE_PROJECT.read_map),
    "task": _of_task,
    "edge": _of_edge,
    "event": partial(_of_record, read_event),
    "receipt": _of_receipt,
}


class _Searched(NamedTuple):
    """How far a project has been searched."""

    revision: int
    stamp: int
    at: int


@dataclass
class _Batch(RedactResult):
    left: Suspects = field(default_factory=dict)
    searched: _Searched = _Searched(0, 0, 0)  # noqa: RUF009


async def redact(call: Call, request: ProjectRedact) -> RedactResult:
    project = await get_project(call, request["project_id"])
    call.caller.require(Role.ADMIN)
    check(ProjectRedact, request)
    text, preview = _checked(request["text"].strip(), project), request.get("preview", True)
    anchor = Anchor("project", project.id, "project_id")
    with deadline.lifted():
        occurrences = await _rename_tokens(call, project.id, text, preview)
        batch = await _search_all(call, await call.writer.settled(project), Secret(text))
        refs: set[str] = set()
        while True:
            operation = partial(_redact_batch, text, preview, batch)
            batch = await call.writer.write(
                call.caller, "projectRedact", _Batch, {}, anchor, operation, even_if_archived=True
            )
            occurrences += batch.occurrences
            refs.update(batch.task_refs)
            if not batch.left:
                break
        # Also for a task that has been edited clean, whose stored words may be older than that.
        await call.services.indexer.catch_up(project.identifier)
    deadline.restart()
    return RedactResult(not preview and occurrences > 0, occurrences, sorted(refs, key=number_of))


def _checked(text: str, project: Project) -> str:
    """No message repeats it."""
    if len(text) < limits.SHORTEST_SECRET:
        why = f"text needs {limits.SHORTEST_SECRET} characters or more, or it would match too much."
    elif Secret(text).is_in(MARK):
        why = f"text is part of {MARK}, which would replace it."
    elif Secret(text).is_in(project.identifier):
        why = "text is part of the project's identifier, which cannot be changed."
    else:
        return text
    raise refusal(ErrorCode.INVALID_INPUT, why, ["text"])


async def _rename_tokens(call: Call, project_id: str, text: str, preview: bool) -> int:
    """A token's name is the actor of its events, so it would bring a secret back into a project.

    Returns the occurrences. A caller that cannot manage tokens changes none.
    """

    async def work(tx: Transaction) -> int:
        await tx.run("lock_store")
        secret, tokens = Secret(text), await stored_tokens(tx)
        taken = {token.name for token in tokens}
        for token in tokens:
            reaches = token.project_ids is None or project_id in token.project_ids
            if reaches and (name := secret.taken_from(token.name)) != token.name and not preview:
                token.name = f"{name} {token.id[-8:]}" if name in taken else name
                taken.add(token.name)
                await tx.run("save_token", token=properties_of(token))
        return secret.occurrences

    if call.caller.project_ids is not None:
        return 0
    occurrences = await call.database.transact(work)
    await call.services.keyring.refresh()
    return occurrences


async def _search_all(call: Call, project: Project, secret: Secret) -> _Batch:
    found: Suspects = {}
    searched = _Searched(project.revision, project.stamp, call.database.now() - _CLOCK_ERROR_MS)
    for start in range(0, max(project.last_task_number, project.revision), _SEARCHED_AT_ONCE):
        some = start, start + _SEARCHED_AT_ONCE
        expiries = _NOTHING if start else (0, _NO_END)
        found |= await _suspects(call.database, project, secret, some, _NOTHING, some, expiries)
    found |= await run_redaction.suspects(call.database, project.id, secret)
    return _Batch(left=found, searched=searched)


async def _suspects(
    runner: Runner, project: Project, secret: Secret, *ranges: tuple[int, int]
) -> Suspects:
    """The database is sent only the secret's traces, so its query log cannot gain the secret."""
    within = dict(zip(("numbers", "stamps", "revisions", "expiries"), ranges, strict=True))
    (rows,) = await runner.run(
        "find_suspects", project_id=project.id, traces=secret.traces, **within
    )
    return {(kind, element_id): size for kind, element_id, size in rows}


async def _redact_batch(text: str, preview: bool, earlier: _Batch, write: Write) -> _Batch:
    secret, project = Secret(text), write.project
    revision, stamp, at = earlier.searched
    since = (
        (stamp, _NO_END),
        (revision, _NO_END),
        (at + limits.IDEMPOTENCY_SECONDS * 1000 - 1, _NO_END),
    )
    left = earlier.left | await _suspects(write.tx, project, secret, _NOTHING, *since)
    some = _take_some(left)
    of_runs = [suspect for suspect in some if suspect[0] in run_redaction.KINDS]
    others = [suspect for suspect in some if suspect[0] not in run_redaction.KINDS]
    (rows,) = await write.tx.run("read_suspects", project_id=project.id, suspects=others)
    found = [
        (kind, element_id, changes, ref)
        for kind, element_id, stored, ref in rows
        if (changes := _PLACES[kind](secret, stored))
    ]
    refs = [ref for *_, ref in found if ref]
    if of_runs:
        refs += await run_redaction.redact(write.tx, project.id, secret, of_runs, preview)
    searched = _Searched(project.revision, project.stamp, write.now)
    if secret.occurrences and not preview:
        await _keep_external_ids_apart(write, [it[2:] for it in found if it[0] == "task"])
        # The event makes every process drop what it has kept, and its save raises the stamp.
        searched = _Searched(project.revision, project.stamp + 1, write.now)
        await write.tx.run("save_redacted", found=found, stamp=searched.stamp)
        project.has_unindexed = True
        write.rewritten |= {number_of(ref): None for kind, *_, ref in found if kind == "task"}
        write.record(EventType.PROJECT_REDACTED, f"Redacted a text in project {project.identifier}")
        write.staged.events[-1] = Secret(text).taken_from(write.staged.events[-1])  # its actor
    return _Batch(occurrences=secret.occurrences, task_refs=refs, left=left, searched=searched)


def _take_some(suspects: Suspects) -> list[tuple[str, str]]:
    taken: list[tuple[str, str]] = []
    characters = 0
    while suspects and len(taken) < _BATCH_RECORDS and characters < _BATCH_CHARACTERS:
        key, size = suspects.popitem()
        taken.append(key)
        characters += size
    return taken


async def _keep_external_ids_apart(write: Write, tasks: list[tuple[Changes, str]]) -> None:
    """One that has become the same as another gets its task's ref."""
    renamed = [(changes, ref) for changes, ref in tasks if "external_id" in changes]
    ids = [changes["external_id"] for changes, _ in renamed]
    (rows,) = await write.tx.run("find_external_ids", project_id=write.project.id, external_ids=ids)
    taken = {external_id for external_id, _ in rows}
    for changes, ref in renamed:
        if (wanted := changes["external_id"]) in taken:
            changes["external_id"] = f"{wanted[: limits.EXTERNAL_ID - len(ref) - 1]} {ref}"
        taken.add(wanted)
