"""Runs named statements, and turns the driver's failures into ours."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager
from itertools import chain, repeat
from time import monotonic, time
from typing import Any, Protocol, TypeVar

from neo4j import AsyncResult, AsyncSession, Query
from neo4j.exceptions import DatabaseError, DriverError, Neo4jError

from piyaz_gql import metrics
from piyaz_gql.database import deadline
from piyaz_gql.database.driver import (
    Values,
    begin,
    is_routed,
    open_driver,
    retry_seconds,
    run_and_commit,
)
from piyaz_gql.database.statements import statement
from piyaz_gql.model.errors import Unavailable

Result = TypeVar("Result")
Row = tuple[Any, ...]

logger = logging.getLogger(__name__)

_PING_SECONDS = 2.5
_WARN_EVERY_SECONDS = 10
_GRACE_SECONDS = 5  # for the server's own timeout, which keeps the connection, to come first
_RETRY_PAUSES_SECONDS = (0.02, 0.1, 0.3, 0.6)  # and then a second each
_DELETED_MEANWHILE = "Neo.ClientError.Statement.EntityNotFound"
_DEADLOCK = "Neo.TransientError.Transaction.DeadlockDetected"
_NOT_SERVING = (
    "Neo.ClientError.Database.DatabaseNotFound",
    "Neo.ClientError.General.WriteOnReadOnlyAccessDatabase",
    "Neo.ClientError.Transaction.LockClientStopped",
    "Neo.ClientError.Transaction.Terminated",
    "Neo.DatabaseError.Transaction.",  # as after a failed write to disk, until it is restarted
)


class DatabaseAway(Unavailable):
    """It is not this request's doing, so the next one would fare no better."""

    def __init__(self) -> None:
        super().__init__(f"The database is not available. {deadline.TRY_AGAIN}")


def _nothing() -> None:
    pass


class Runner(Protocol):
    async def run(self, name: str, /, **args: Any) -> Row:
        """The one row that the statement in cypher/ returns, or () for none."""


class Transaction:
    def __init__(self, transaction: Any, on_committing: Callable[[], object] = _nothing) -> None:
        self._transaction = transaction
        self._on_committing = on_committing
        self.may_be_stored = False  # a commit has been sent, and was not ignored

    async def run(self, name: str, /, **args: Any) -> Row:
        metrics.STATEMENTS.labels(name).inc()
        return await _row(await self._transaction.run(statement(name), args=Values(args)))

    async def run_last(self, name: str, /, **args: Any) -> Row:
        """Also commits, in the same round trip, unless the statement fails."""

        def refused(_: object) -> None:
            self.may_be_stored = False

        metrics.STATEMENTS.labels(name).inc()
        self._begin_committing()
        rows = await run_and_commit(self._transaction, statement(name), args, refused)
        return tuple(rows[0]) if rows else ()

    async def commit(self) -> None:
        if not self.may_be_stored:
            self._begin_committing()
            await self._transaction.commit()

    def _begin_committing(self) -> None:
        self.may_be_stored = True
        self._on_committing()


class Database:
    """Values go as one map, so that a statement has one plan whatever their types and sizes.

    Every session asks for write access. In a cluster that sends reads to the leader too, so every
    process sees a write that has returned, except for a moment while the leader changes.
    """

    def __init__(self, uri: str, username: str, password: str, name: str) -> None:
        self._driver = open_driver(uri, username, password)
        # Its own pool, so that a busy server is not taken for gone.
        self._ping_driver = open_driver(uri, username, password)
        self._name = name
        self._retry_seconds, self._is_routed = retry_seconds(uri), is_routed(uri)
        self._in_flight: set[asyncio.Timeout] = set()
        self._silent_pings = 0
        self._clock_offset = 0.0
        self._warned_at = 0.0

    async def close(self) -> None:
        await self._driver.close()
        await self._ping_driver.close()

    def session(self) -> AsyncSession:
        return self._driver.session(database=self._name)

    def now(self) -> int:
        """An estimate of the database's clock, for showing. Writes read the clock itself."""
        return int(time() * 1000 + self._clock_offset)

    async def run(self, name: str, /, **args: Any) -> Row:
        """For statements that only read: one round trip, repeated if a write or restart cut in."""

        async def attempt(seconds: float) -> Row:
            metrics.STATEMENTS.labels(name).inc()
            async with self.session() as session:
                query = Query(statement(name), timeout=seconds)  # type: ignore[arg-type,unused-ignore]
                return await _row(await session.run(query, args=Values(args)))

        async with self._guarded() as seconds:
            pauses = chain((0, 0), self._pauses(seconds) if self._is_routed else ())
            while True:
                try:
                    return await attempt(seconds)
                except (Neo4jError, DriverError) as error:
                    again = error.is_retryable() or _code(error) == _DELETED_MEANWHILE
                    if not again or (pause := next(pauses, None)) is None:
                        raise
                await asyncio.sleep(pause)

    async def transact(
        self,
        work: Callable[[Transaction], Awaitable[Result]],
        on_committing: Callable[[], object] = _nothing,
    ) -> Result:
        """Runs `work` again after a deadlock or a lost connection, so it must be safe to repeat.

        A commit that failed in any other way may have been stored. It is never repeated, since
        `work` could then meet its own changes and refuse them.
        """
        async with self._guarded() as seconds:
            pauses = self._pauses(seconds)
            while True:
                tx = None
                try:
                    async with self.session() as session:
                        tx = Transaction(await begin(session, seconds), on_committing)
                        result = await work(tx)
                        await tx.commit()
                    return result
                except (Neo4jError, DriverError) as error:
                    committing = tx is not None and tx.may_be_stored
                    if committing and isinstance(error, DatabaseError):
                        raise self._away(error) from error
                    again = _code(error) == _DEADLOCK if committing else error.is_retryable()
                    if not (pause := again and next(pauses, None)):
                        raise
                await asyncio.sleep(pause)

    def _pauses(self, seconds_left: float) -> Iterator[float]:
        """Between attempts, for as long as the database may need and the request may take."""
        waited, due = 0.0, monotonic() + seconds_left
        for pause in chain(_RETRY_PAUSES_SECONDS, repeat(1)):
            if waited >= self._retry_seconds or monotonic() + pause >= due:
                return
            waited += pause
            yield pause

    async def server_agent(self) -> str:
        """Such as "Neo4j/5.26.0". Every version says it, whatever Cypher it speaks."""
        async with self._guarded():
            return (await self._driver.get_server_info()).agent

    async def ping(self) -> bool:
        """A database that stops answering without closing its sockets is only noticed here."""
        try:
            async with (
                asyncio.timeout(_PING_SECONDS),
                self._ping_driver.session(database=self._name) as session,
            ):
                (now,) = await _row(await session.run(statement("read_clock")))
        except TimeoutError:
            self._silent_pings += 1
            if self._is_silent():
                for timeout in self._in_flight:
                    if not timeout.expired():
                        timeout.reschedule(0)
            return False
        except (DriverError, Neo4jError, OSError, ValueError):
            return False
        self._silent_pings = 0
        self._clock_offset = now - time() * 1000
        return True

    def _is_silent(self) -> bool:
        return self._silent_pings > 1  # one may be our own event loop, held up

    @asynccontextmanager
    async def _guarded(self) -> AsyncIterator[float]:
        if self._is_silent():
            raise DatabaseAway
        seconds = deadline.seconds_left()
        due = monotonic() + seconds
        timeout = asyncio.timeout(seconds + _GRACE_SECONDS)
        try:
            async with timeout:
                self._in_flight.add(timeout)
                yield seconds
        except (Neo4jError, DriverError, OSError) as error:
            # One that timed out while it waited for a lock has another code.
            if "TransactionTimedOut" in _code(error) or monotonic() >= due:
                raise deadline.out_of_time() from error
            if isinstance(error, Neo4jError) and not (
                error.is_retryable() or _code(error).startswith(_NOT_SERVING)
            ):
                raise
            raise self._away(error) from error
        finally:
            self._in_flight.discard(timeout)

    def _away(self, error: Exception) -> DatabaseAway:
        if time() > self._warned_at + _WARN_EVERY_SECONDS:
            self._warned_at = time()
            logger.warning("The database is not available: %s", _code(error) or repr(error))
        return DatabaseAway()


def _code(error: Exception) -> str:
    return (error.code or "") if isinstance(error, Neo4jError) else ""


async def _row(result: AsyncResult) -> Row:
    records = [record async for record in result]
    return tuple(records[0]) if records else ()
