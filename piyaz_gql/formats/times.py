"""Times as files spell them. A spelling with two readings is refused, never guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from piyaz_gql.model.errors import quoted

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_LONGEST = 80
_ADVICE = "write it like 2025-03-04T10:30:00Z"
_SINCE_EPOCH = re.compile(r"(?P<seconds>\d{10}(\.\d+)?)|\d{13}")
_PAST_MICROSECONDS = re.compile(r":\d\d[.,]\d{6}(\d{1,3})")
_DAY_AND_CLOCK = re.compile(
    r"""(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,?\s+)?
    (?P<day>.+?)
    (?:(?:T|,?\s+) (?P<hour>\d\d?) (?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) \s*(?P<half>[AP]M)?
       \s*(?:Z|UTC|GMT)? (?:(?P<offset>[+-]\d\d(?::?\d\d)?) (?:\s+[A-Z]{3,5})?)?
    )?""",
    re.VERBOSE,
)
_DAY_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y"),
    *("%d %b %Y", "%b %d %Y", "%Y %b %d"),
    *("%d %B %Y", "%B %d %Y", "%Y %B %d"),
)


def parse_time(value: object) -> int:
    """Milliseconds since 1970, UTC. A time with no offset is in UTC."""
    return _since_epoch(value) // _MILLISECOND


def parse_nanoseconds(text: str) -> int:
    """As `parse_time`, keeping all nine digits that can tell which of two times is later."""
    beyond = _PAST_MICROSECONDS.search(text)
    nanoseconds = int(beyond[1].ljust(3, "0")) if beyond else 0
    return _since_epoch(text) // timedelta(microseconds=1) * 1000 + nanoseconds


def _since_epoch(value: object) -> timedelta:
    if not isinstance(value, (str, int, float)):
        raise ValueError(f"a time is expected; {_ADVICE}")
    text = str(value).strip()
    if number := _SINCE_EPOCH.fullmatch(text):
        return timedelta(seconds=float(text)) if number["seconds"] else int(text) * _MILLISECOND
    moment = _moment(text)
    try:
        return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH
    except OverflowError:
        raise ValueError(f"{quoted(text)} is outside the years 1 to 9999") from None


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _respelt(text)


def _respelt(text: str) -> datetime:
    parts = _DAY_AND_CLOCK.fullmatch(text.upper()) if len(text) <= _LONGEST else None
    days = _readings(parts["day"]) if parts else set()
    if len(days) > 1:
        raise ValueError(f"{quoted(text)} is ambiguous: day or month may come first; {_ADVICE}")
    if parts and days:
        with suppress(ValueError):
            return datetime.fromisoformat(f"{days.pop()}T{_clock(parts)}")
    raise ValueError(f"{quoted(text)} is not a date; {_ADVICE}")


def _readings(day: str) -> set[date]:
    spaced = " ".join(re.split(r"[-/.,\s]+", day))
    found = set()
    for day_format in _DAY_FORMATS:
        with suppress(ValueError):
            found.add(datetime.strptime(spaced, day_format).date())
    return found


def _clock(parts: re.Match[str]) -> str:
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = datetime.strptime(f"{hour} {parts['half']}", "%I %p").hour
    return f"{hour:02}{parts['rest'] or ':00'}{parts['offset'] or ''}"
