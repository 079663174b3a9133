"""Neo4j's driver, less some costs that it has no setting for.

Most take private attributes, so the driver is pinned to one minor version. Check this file when
raising that pin.
"""

from collections.abc import Callable
from typing import Any

from neo4j import AsyncDriver, AsyncGraphDatabase, AsyncSession, AsyncTransaction

_IDLE_SECONDS = 30  # after which a connection is tried before use: a firewall may have cut it


class Values(dict[str, Any]):
    """The driver spells out every statement's values for its log, even while that is off."""

    def __repr__(self) -> str:
        return "{...}"


def is_routed(uri: str) -> bool:
    return uri.startswith("neo4j")


def retry_seconds(uri: str) -> float:
    """A cluster gets the driver's usual time to elect a leader. One server has none to elect."""
    return 30 if is_routed(uri) else 2


def open_driver(uri: str, username: str, password: str) -> AsyncDriver:
    if not uri.startswith(("bolt", "neo4j")):
        raise ValueError("Only Bolt is supported.")
    driver = AsyncGraphDatabase.driver(
        uri,
        auth=(username, password),
        connection_timeout=3,
        liveness_check_timeout=_IDLE_SECONDS,
        max_transaction_retry_time=retry_seconds(uri),
        initial_retry_delay=0.05,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
    )
    _drop_socket_timeouts(driver._pool)
    return driver


def _drop_socket_timeouts(pool: Any) -> None:
    """Each costs a task and a timer, twice for every message read. A request has its own limit."""
    connect = pool.opener

    async def connect_without_timeouts(*arguments: Any) -> Any:
        connection = await connect(*arguments)
        connection.socket.set_read_timeout(None)
        connection.socket.set_write_timeout(None)
        return connection

    pool.opener = connect_without_timeouts


async def begin(session: AsyncSession, seconds: float) -> AsyncTransaction:
    """BEGIN travels with the first statement, as it does in the driver's own `execute_query`."""
    with session._pipelined_begin:
        return await session.begin_transaction(timeout=seconds)


async def run_and_commit(
    transaction: AsyncTransaction, text: str, args: dict[str, Any], on_refusal: Callable[..., None]
) -> list[list[Any]]:
    """COMMIT travels with the last statement. After a failure, Bolt has the server ignore it."""
    rows: list[list[Any]] = []
    transaction._connection.run(text, {"args": Values(args)}, on_failure=on_refusal)
    transaction._connection.pull(on_records=rows.extend, on_failure=on_refusal)
    await transaction.commit()
    return rows
