"""Neo4j shows a commit piecemeal, so a read without the lock can meet half of a task or an edge.

Whatever decodes a row notices that, and `read_whole` makes the read again.
"""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, TypeVar

from piyaz_gql.database.connection import Runner
from piyaz_gql.model.errors import Unavailable

Result = TypeVar("Result")
Values = TypeVar("Values", bound=Collection[Any])

_PAUSES_SECONDS = (0, 0.002, 0.01, 0.05, 0.1, 0.2, 0.4, 0.8)


class TornRead(Unavailable):
    def __init__(self) -> None:
        super().__init__("What was being read kept changing; try again.")


def whole(values: Values) -> Values:
    """For values of which none is ever null."""
    if None in values:
        raise TornRead
    return values


async def read_whole(
    runner: Runner, name: str, decode: Callable[..., Result], /, **args: Any
) -> Result:
    """Runs a statement, and gives `decode` the values of its row: none, if it has no row."""
    for seconds in _PAUSES_SECONDS:
        with suppress(TornRead):
            return decode(*await runner.run(name, **args))
        await asyncio.sleep(seconds)
    raise TornRead
