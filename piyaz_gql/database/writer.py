"""The one way to change a project. It owns the lock, the retry, the key and the events."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

from piyaz_gql import metrics
from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Database, DatabaseAway, Transaction
from piyaz_gql.database.receipts import Answer, Receipt
from piyaz_gql.database.revisions import Revisions
from piyaz_gql.database.rows import PROJECT, WHOLE_TASK, Columns, columns
from piyaz_gql.database.saving import NeedsMoreSaves, Saver
from piyaz_gql.model.access import Caller
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import ErrorCode, ProjectStatus, Role
from piyaz_gql.model.errors import Refusal, not_found, refusal
from piyaz_gql.model.inputs import Keyed
from piyaz_gql.model.names import is_uuid, lookup_key
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.results import Result, TaskResult, Unblocking

Value = TypeVar("Value")

_NO_TASK = columns()
_MOST_IDENTIFIERS_KEPT = 10_000


class Opening(NamedTuple):
    """A statement that takes the lock, and reads more in the same round trip."""

    statement: str
    args: Mapping[str, Any]


_PLAIN_LOCK = Opening("lock_project", {})


class Anchor(NamedTuple):
    """The project, task or edge by which a request names its project."""

    noun: str
    key: str
    field: str

    def missing(self) -> Refusal:
        return not_found(self.noun, self.key, [self.field])


class _Turn:
    """Writers of one process queue here, in order, instead of each holding a connection while
    it waits. It is only for fairness: the lock that keeps writes apart is the database's."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.failure: DatabaseAway | None = None


class Writer:
    def __init__(
        self, database: Database, revisions: Revisions, on_commit: Callable[[Write], None]
    ) -> None:
        self._on_commit = on_commit
        self._database = database
        self._revisions = revisions
        self._turns: WeakValueDictionary[str, _Turn] = WeakValueDictionary()
        # By identifier; the lock shows whether one still holds.
        self._ids: LRUCache[str, str] = LRUCache(_MOST_IDENTIFIERS_KEPT)

    async def write(
        self,
        caller: Caller,
        mutation: str,
        answers_with: type[Answer],
        request: Mapping[str, Any],
        anchor: Anchor,
        operation: Callable[[Write], Awaitable[Answer]],
        task_keys: Iterable[str] = (),
        task_columns: Columns[Task] = WHOLE_TASK,
        *,
        role: Role = Role.WRITE,
        even_if_archived: bool = False,
        opening: Opening = _PLAIN_LOCK,
    ) -> Answer:
        """Runs `operation` under the project's lock, then saves what it staged."""
        receipt = Receipt.of(caller, mutation, request)
        identifier = await self._locate(caller, role, anchor, receipt)
        caller.require(role)
        check(Keyed, request)
        keys = list({lookup_key(key) for key in task_keys})
        asked_at = perf_counter()

        async def work(tx: Transaction, at_once: bool) -> tuple[Answer, Write | None]:
            row = await _lock(tx, identifier, keys, task_columns, receipt, opening)
            metrics.LOCK_WAIT.observe(perf_counter() - asked_at)
            if not row or not caller.sees((project := PROJECT.read(row[0])).id):
                raise anchor.missing()
            _, task_rows, earlier, now, *more = row
            if receipt and earlier:
                return await receipt.replay(tx, answers_with, earlier), None
            if project.status == ProjectStatus.ARCHIVED and not even_if_archived:
                raise archived(project)
            write = Write(tx, caller, project, now)
            write.opened_with = more
            for task in task_columns.read_all(task_rows):
                write.hold(task)
            result = await operation(write)
            if write.is_preview:
                return result, None
            await save(write, result, receipt, project.id, at_once)
            return result, write

        try:
            result, write = await self._in_turn(identifier, partial(work, at_once=True))
        except NeedsMoreSaves:
            result, write = await self._in_turn(identifier, partial(work, at_once=False))
        if write:
            self._on_commit(write)
            self._revisions.announce(write.project.id, write.stored_project.revision)
        return _without_itself(result)

    async def read_locked(
        self, project: Project, read: Callable[[Transaction, Project], Awaitable[Value]]
    ) -> Value:
        """Reads between two writes. Neo4j has no snapshots, and even shows a commit piecemeal."""

        async def work(tx: Transaction) -> Value:
            row = await _lock(tx, project.identifier, [], _NO_TASK, None, _PLAIN_LOCK)
            if not row or (current := PROJECT.read(row[0])).position != project.position:
                raise not_found("project", project.identifier)
            return await read(tx, current)

        return await self._in_turn(project.identifier, work)

    async def settled(self, project: Project) -> Project:
        """The project at a revision of which everything can now be read."""

        async def itself(tx: Transaction, current: Project) -> Project:
            return current

        return await self.read_locked(project, itself)

    async def _in_turn(
        self, identifier: str, work: Callable[[Transaction], Awaitable[Value]]
    ) -> Value:
        turn = self._turns.setdefault(identifier, _Turn())
        known_failure = turn.failure
        await turn.lock.acquire()
        with ExitStack() as held:
            held.callback(turn.lock.release)
            if turn.failure and turn.failure is not known_failure:
                # Else a long queue would find the database gone one slow attempt at a time.
                raise DatabaseAway
            try:
                # The next writer may as well wait out our commit at the database's lock.
                return await self._database.transact(work, on_committing=held.close)
            except DatabaseAway:
                turn.failure = DatabaseAway()
                raise

    async def _locate(
        self, caller: Caller, role: Role, anchor: Anchor, receipt: Receipt | None
    ) -> str:
        key = lookup_key(anchor.key)
        identifier = None
        if not is_uuid(key):
            identifier, dash, _ = key.partition("-")
            if not key or anchor.noun != ("task" if dash else "project"):
                raise anchor.missing()
            if caller.project_ids is None or (
                caller.may(role) and self._ids.get(identifier) in caller.project_ids
            ):
                return identifier
        row = await self._database.run(
            "locate_project",
            identifier=identifier,
            id=key,
            receipt_key=receipt.key if receipt and not identifier else None,
            fingerprint=receipt and receipt.fingerprint,
        )
        if not row or not caller.sees(row[0]):
            raise anchor.missing()
        if anchor.noun == "project" and key not in row:
            raise anchor.missing()
        self._ids[row[1]] = row[0]
        return str(row[1])


async def save(
    write: Write, result: Result, receipt: Receipt | None, scope: str, may_commit: bool = False
) -> None:
    """The receipt goes with the first statement, and is corrected if follow-ups change it."""

    def stored() -> dict[str, Any] | None:
        return receipt.stored(scope, result, write.now, write.first_revision) if receipt else None

    saver, spent = Saver(write, may_commit), stored()
    await saver.save(spent)
    now_ready = saver.now_ready
    ids = [task.id for task in now_ready]
    if isinstance(result, Unblocking):
        result.now_ready, result.now_ready_in_brief = ids, now_ready
    if write.tx.may_be_stored:
        return
    if (final := stored()) and (final != spent or saver.statements > 1):
        await write.tx.run("update_receipt", receipt=final, now_ready=ids)


def _without_itself(result: Answer) -> Answer:
    """nowReady tells of the other tasks."""
    if isinstance(result, TaskResult) and (task := result.task):
        result.now_ready = [other for other in result.now_ready if other != task.id]
        result.now_ready_in_brief = [t for t in result.now_ready_in_brief if t.id != task.id]
    return result


def archived(project: Project) -> Refusal:
    message = f"{project.identifier} is archived; give it another status before changing it."
    return refusal(ErrorCode.PROJECT_ARCHIVED, message)


async def _lock(
    tx: Transaction,
    identifier: str,
    keys: list[str],
    wanted: Columns[Task],
    receipt: Receipt | None,
    opening: Opening,
) -> tuple[Any, ...]:
    return await tx.run(
        opening.statement,
        identifier=identifier,
        project_fields=PROJECT.stored,
        task_keys=keys,
        fields=wanted.stored if keys else [],
        receipt_key=receipt and receipt.key,
        **opening.args,
    )
