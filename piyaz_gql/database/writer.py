"""The one way to change a project. It owns the lock, the retry, the key and the events."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from time import perf_counter
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from piyaz_gql import metrics
from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.receipts import Receipt
from piyaz_gql.database.revisions import Revisions
from piyaz_gql.database.rows import PROJECT_FIELDS, WHOLE_TASK, TaskColumns
from piyaz_gql.model.access import Caller
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import ErrorCode, ProjectStatus, Role
from piyaz_gql.model.errors import Refusal, Unavailable, not_found, refusal
from piyaz_gql.model.names import is_uuid, lookup_key
from piyaz_gql.model.outcomes import Outcome
from piyaz_gql.model.records import Project

Result = TypeVar("Result")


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
        self.failure: Unavailable | None = None


class Writer:
    def __init__(self, database: Database, revisions: Revisions) -> None:
        self._database = database
        self._revisions = revisions
        self._turns: WeakValueDictionary[str, _Turn] = WeakValueDictionary()

    async def write(
        self,
        caller: Caller,
        mutation: str,
        request: Mapping[str, Any],
        anchor: Anchor,
        operation: Callable[[Write], Awaitable[Outcome]],
        task_keys: Iterable[str] = (),
        task_columns: TaskColumns = WHOLE_TASK,
        *,
        role: Role = Role.WRITE,
        even_if_archived: bool = False,
    ) -> Outcome:
        """Runs `operation` under the project's lock, then saves what it staged."""
        receipt = Receipt.of(caller, mutation, request)
        identifier = await self._locate(caller, anchor, receipt)
        caller.require(role)
        check({"idempotency_key": request.get("idempotency_key")})
        keys = list({lookup_key(key) for key in task_keys})
        asked_at = perf_counter()

        async def work(tx: Transaction) -> tuple[Outcome, Project]:
            row = await _lock(tx, identifier, keys, task_columns, receipt)
            metrics.LOCK_WAIT.observe(perf_counter() - asked_at)
            if not row or not caller.sees((project := Project(*row[0])).id):
                raise anchor.missing()
            _, task_rows, earlier, now = row
            if receipt and earlier:
                return await receipt.replay(tx, *earlier), project
            if project.status == ProjectStatus.ARCHIVED and not even_if_archived:
                raise archived(project)
            tasks = {key: task_columns.read(values) for key, values in task_rows}
            write = Write(tx, caller, project, tasks, now)
            outcome = await operation(write)
            await write.save()
            outcome.now_ready = [task.id for task in write.now_ready]
            outcome.now_ready_in_brief = write.now_ready
            if receipt and write.events:
                await receipt.spend(tx, project.id, outcome, now)
            return outcome, project

        outcome, project = await self._in_turn(identifier, work)
        self._revisions.announce(project.id, project.revision)
        return outcome

    async def read_locked(
        self, project: Project, read: Callable[[Transaction, Project], Awaitable[Result]]
    ) -> Result:
        """Reads between two writes. Neo4j has no snapshots, and even shows a commit piecemeal."""

        async def work(tx: Transaction) -> Result:
            row = await _lock(tx, project.identifier, [], WHOLE_TASK, None)
            if not row or (current := Project(*row[0])).position != project.position:
                raise not_found("project", project.identifier)
            return await read(tx, current)

        return await self._in_turn(project.identifier, work)

    async def settled(self, project: Project) -> Project:
        """The project at a revision of which everything can now be read."""

        async def itself(tx: Transaction, current: Project) -> Project:
            return current

        return await self.read_locked(project, itself)

    async def _in_turn(
        self, identifier: str, work: Callable[[Transaction], Awaitable[Result]]
    ) -> Result:
        turn = self._turns.setdefault(identifier, _Turn())
        known_failure = turn.failure
        async with turn.lock:
            if turn.failure and turn.failure is not known_failure:
                # Else a long queue would find the database gone one slow attempt at a time.
                raise Unavailable(*turn.failure.args)
            try:
                return await self._database.transact(work)
            except Unavailable as failure:
                turn.failure = Unavailable(*failure.args)
                raise

    async def _locate(self, caller: Caller, anchor: Anchor, receipt: Receipt | None) -> str:
        key = lookup_key(anchor.key)
        identifier = None
        if not is_uuid(key):
            identifier, dash, _ = key.partition("-")
            if not key or anchor.noun != ("task" if dash else "project"):
                raise anchor.missing()
            if caller.project_ids is None:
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
        return str(row[1])


def archived(project: Project) -> Refusal:
    message = f"{project.identifier} is archived; give it another status before changing it."
    return refusal(ErrorCode.PROJECT_ARCHIVED, message)


async def _lock(
    tx: Transaction, identifier: str, keys: list[str], wanted: TaskColumns, receipt: Receipt | None
) -> tuple[Any, ...]:
    return await tx.run(
        "lock_project",
        identifier=identifier,
        project_fields=PROJECT_FIELDS,
        task_keys=keys,
        fields=wanted.stored,
        receipt_key=receipt and receipt.key,
    )
