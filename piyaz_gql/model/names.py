"""How projects, tasks and edges are named: UUIDs, identifiers and refs."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import count
from uuid import uuid4

IDENTIFIER_RULE = "An identifier is 2 to 12 letters and digits, starting with a letter."
_IDENTIFIER = "[A-Z][A-Z0-9]{1,11}"
_IS_IDENTIFIER = re.compile(_IDENTIFIER, re.ASCII | re.IGNORECASE)
_IS_REF = re.compile(_IDENTIFIER + "-[1-9][0-9]{0,9}", re.ASCII | re.IGNORECASE)
_IS_UUID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.ASCII | re.IGNORECASE)


def new_id() -> str:
    return str(uuid4())


def is_uuid(text: str) -> bool:
    return _IS_UUID.fullmatch(text) is not None


def is_identifier(text: str) -> bool:
    return _IS_IDENTIFIER.fullmatch(text) is not None


def lookup_key(text: str) -> str:
    """A UUID, identifier or ref as it is stored; for anything else, "", which finds nothing."""
    text = text.strip()
    if _IS_REF.fullmatch(text) or is_identifier(text):
        return text.upper()
    return text.lower() if is_uuid(text) else ""


def ref_of(identifier: str, number: int) -> str:
    return f"{identifier}-{number}"


def identifier_stem(title: str) -> str:
    """The initials of a title of several words, or the start of a title of one."""
    unaccented = "".join(
        character
        for character in unicodedata.normalize("NFKD", title)
        if not unicodedata.combining(character)
    )
    words = re.findall("[A-Z][A-Z0-9]*", unaccented.upper())
    stem = "".join(word[0] for word in words) if len(words) > 1 else "".join(words)
    return stem[:6] if len(stem) > 1 else "TASK"


def free_identifier(stem: str, taken: Collection[str]) -> str:
    candidates = (f"{stem}{number}" if number > 1 else stem for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def number_of(ref: str) -> int:
    return int(ref.rpartition("-")[2])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(refs: Sequence[str], most: int = 10) -> str:
    return some_of(refs[:most], len(refs))


def some_of(shown: Sequence[str], total: int) -> str:
    return ", ".join(shown) + (f" and {total - len(shown)} more" if total > len(shown) else "")
