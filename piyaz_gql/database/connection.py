"""Runs named statements, and turns the driver's failures into ours."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from time import time
from typing import Any, Protocol, TypeVar

from neo4j import (
    AsyncDriver,
    AsyncGraphDatabase,
    AsyncManagedTransaction,
    AsyncResult,
    AsyncSession,
    Query,
    unit_of_work,
)
from neo4j.exceptions import DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from piyaz_gql import metrics
from piyaz_gql.database import deadline
from piyaz_gql.database.statements import statement
from piyaz_gql.model.errors import Unavailable

Result = TypeVar("Result")
Row = tuple[Any, ...]

logger = logging.getLogger(__name__)

_AWAY = (
    "The database is not available. A write may or may not have happened: "
    "try again shortly, with the same idempotencyKey."
)
_PING_SECONDS = 2.5
_WARN_EVERY_SECONDS = 10
_GRACE_SECONDS = 5  # for the server's own timeout, which is sure to roll back, to come first
_DELETED_MEANWHILE = "Neo.ClientError.Statement.EntityNotFound"
_NOT_SERVING = ("Transaction.Terminated", "Transaction.LockClientStopped", "DatabaseNotFound")


class Runner(Protocol):
    async def run(self, name: str, /, **args: Any) -> Row:
        """The one row that the statement in cypher/ returns, or () for none."""


class Transaction:
    def __init__(self, transaction: AsyncManagedTransaction) -> None:
        self._transaction = transaction

    async def run(self, name: str, /, **args: Any) -> Row:
        metrics.STATEMENTS.labels(name).inc()
        return await _row(await self._transaction.run(statement(name), args=args))


class Database:
    """Values go as one map, so that a statement has one plan whatever their types and sizes.

    Every session asks for write access. In a cluster that sends reads to the leader too, which is
    what makes a returned write visible to every process without passing bookmarks between them.
    """

    def __init__(self, uri: str, username: str, password: str, name: str) -> None:
        def driver() -> AsyncDriver:
            return AsyncGraphDatabase.driver(
                uri,
                auth=(username, password),
                connection_timeout=3,
                max_transaction_retry_time=2,
                initial_retry_delay=0.05,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )

        self._driver = driver()
        self._ping_driver = driver()  # its own pool, so that a busy server is not taken for gone
        self._name = name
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
                return await _row(await session.run(query, args=args))

        async with self._guarded() as seconds:
            for _ in range(2):
                try:
                    return await attempt(seconds)
                except (Neo4jError, ServiceUnavailable, SessionExpired) as error:
                    if not (error.is_retryable() or _code(error) == _DELETED_MEANWHILE):
                        raise
            return await attempt(seconds)

    async def transact(self, work: Callable[[Transaction], Awaitable[Result]]) -> Result:
        """The driver runs `work` again after a deadlock or a lost connection, so it must be safe
        to repeat. It never repeats a commit whose outcome is unknown."""
        async with self._guarded() as seconds, self.session() as session:

            @unit_of_work(timeout=seconds)
            async def in_transaction(transaction: AsyncManagedTransaction) -> Result:
                return await work(Transaction(transaction))

            return await session.execute_write(in_transaction)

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
            raise Unavailable(_AWAY)
        seconds = deadline.seconds_left()
        timeout = asyncio.timeout(seconds + _GRACE_SECONDS)
        try:
            async with timeout:
                self._in_flight.add(timeout)
                yield seconds
        except (Neo4jError, DriverError, OSError) as error:
            if "TransactionTimedOut" in _code(error):
                raise deadline.out_of_time() from error
            if isinstance(error, Neo4jError) and not (
                error.is_retryable() or _code(error).endswith(_NOT_SERVING)
            ):
                raise
            if time() > self._warned_at + _WARN_EVERY_SECONDS:
                self._warned_at = time()
                logger.warning("The database is not available: %s", _code(error) or repr(error))
            raise Unavailable(_AWAY) from error
        finally:
            self._in_flight.discard(timeout)


def _code(error: Exception) -> str:
    return (error.code or "") if isinstance(error, Neo4jError) else ""


async def _row(result: AsyncResult) -> Row:
    records = [record async for record in result]
    return tuple(records[0]) if records else ()
