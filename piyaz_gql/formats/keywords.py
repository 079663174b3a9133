"""The spellings of a status, type, priority or number that mean the same."""

import re
import unicodedata
from functools import lru_cache

from piyaz_gql.model import limits


def slug(text: str) -> str:
    """`In Progress`, `in_progress` and `IN-PROGRESS` are all `in-progress`."""
    return _spellings(text)[0] if len(text) <= limits.LABEL else text


def keyword(text: str) -> str:
    """As `slug` with no hyphens, so that `InProgress` matches too."""
    return _spellings(text)[1] if len(text) <= limits.LABEL else text


def whole(number: str) -> str:
    """`3.0` is `3`, as some tools write every number with a point."""
    head, _, fraction = number.partition(".")
    return head if fraction == "0" and head.isdigit() else number


@lru_cache(maxsize=256)  # only short texts get here, so it stays small
def _spellings(text: str) -> tuple[str, str]:
    plain = unicodedata.normalize("NFKC", whole(text)).casefold()
    hyphenated = re.sub(r"[\s_-]+", "-", plain).rstrip("-.")
    return hyphenated, hyphenated[:1] + hyphenated[1:].replace("-", "")  # -1 is not 1
