"""Moments as people type them: a length of time from now, or a date, which is local by default."""

from datetime import UTC, datetime, timedelta

from typer import BadParameter

from piyaz_gql.model.durations import seconds_with_unit


def past(text: str) -> str:
    return _moment(text, direction=-1)


def future(text: str) -> str:
    return _moment(text, direction=1)


def _moment(text: str, direction: int) -> str:
    try:
        if (seconds := seconds_with_unit(text)) is not None:
            return (datetime.now(UTC) + timedelta(seconds=direction * seconds)).isoformat()
        return datetime.fromisoformat(text).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        message = "it must look like 30m, 12h, 2d, 2026-03-01 or 2026-03-01T18:00."
        raise BadParameter(message) from None
