"""The time that one request may spend on the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

from piyaz_gql.model import limits
from piyaz_gql.model.errors import Unavailable

TRY_AGAIN = "A write may or may not have happened: try again shortly, with the same idempotencyKey."

# A list, so that the tasks of one request share it and a claim's wait can push it back for all.
_deadline: ContextVar[list[float] | None] = ContextVar("deadline", default=None)


def begin() -> None:
    """For the rest of the current task, which is one request's."""
    _deadline.set([monotonic() + limits.DATABASE_SECONDS])


@contextmanager
def lifted() -> Iterator[None]:
    """Each statement or transaction in here has the whole limit to itself."""
    token = _deadline.set(None)
    try:
        yield
    finally:
        _deadline.reset(token)


def restart() -> None:
    if deadline := _deadline.get():
        deadline[0] = monotonic() + limits.DATABASE_SECONDS


def extend(seconds: float) -> None:
    if deadline := _deadline.get():
        deadline[0] += seconds


def seconds_left() -> float:
    deadline = _deadline.get()
    left = deadline[0] - monotonic() if deadline else limits.DATABASE_SECONDS
    if left <= 0:
        raise out_of_time()
    return left


def out_of_time() -> Unavailable:
    """Never a refusal: the time may have gone in a queue, or have run out after a commit."""
    return Unavailable(
        f"The server is overloaded, or this request needs more than its "
        f"{limits.DATABASE_SECONDS} s of the database. {TRY_AGAIN}"
    )
