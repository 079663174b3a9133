"""Lengths of time, as flags and `piyaz.toml` write them."""

import re

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


def seconds_in(duration: str) -> int | None:
    found = re.fullmatch(r"(\d{1,9}) ?([smhdw]?)", duration.strip())
    return int(found[1]) * _SECONDS_IN[found[2]] if found else None
