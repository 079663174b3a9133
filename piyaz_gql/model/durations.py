"""Lengths of time as people type them, such as 90s or 12h."""

import re

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


def seconds_in(duration: str) -> int | None:
    found = re.fullmatch(r"(\d{1,9}) ?([smhdw]?)", duration.strip())
    return int(found[1]) * _SECONDS_IN[found[2]] if found else None


def seconds_with_unit(text: str) -> int | None:
    """Where a date may stand too, a bare number is no length of time."""
    return None if text.strip().isdecimal() else seconds_in(text)
