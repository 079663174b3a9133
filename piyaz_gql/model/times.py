"""Stored times, as people and programs read them."""

from datetime import UTC, datetime, timedelta

from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import quoted, refusal

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_INSTANT = 2**42 - 1  # in 2109; with 21 bits of a number, it fills Neo4j's integer
LAST_NUMBER = 2**21 - 1


def iso(milliseconds: int) -> str:
    return (_EPOCH + timedelta(milliseconds=milliseconds)).isoformat(timespec="milliseconds")


def to_the_minute(milliseconds: int) -> str:
    return iso(milliseconds)[:16].replace("T", " ") + " UTC"


def from_iso(text: str) -> int:
    """A time with no offset is in UTC, and a date is its first instant."""
    try:
        moment = datetime.fromisoformat(text)
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        message = f"{quoted(text)} is not a time in ISO 8601, such as 2026-01-31T18:00:00Z."
        raise refusal(ErrorCode.INVALID_INPUT, message) from None
    return (moment - _EPOCH) // timedelta(milliseconds=1)


def latest_first(milliseconds: int, number: int) -> int:
    """A time and then a task's number, as one value that rises in that order."""
    age = _LAST_INSTANT - min(max(milliseconds, 0), _LAST_INSTANT)
    return age * (LAST_NUMBER + 1) + (number & LAST_NUMBER)
