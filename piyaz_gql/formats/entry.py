"""One object of a task file, whose fields may hold anything."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from piyaz_gql.formats.criteria import split_criteria
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.times import parse_nanoseconds
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode, TaskStatus
from piyaz_gql.model.errors import Refusal, quoted, refusal

Choice = TypeVar("Choice", bound=str)

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass
class Entry:
    """Numbers are text here, as `parse_as_spelt` leaves them. Null is the same as absent."""

    values: dict[str, Any]
    place: str  # where it is, for refusals: "Line 3", "Task '3.2'"
    name: str  # what the source calls it, for findings
    findings: Findings

    def text(self, field: str) -> str:
        """A list of texts counts as its lines."""
        value = self.values.get(field)
        if isinstance(value, str):
            return self.storable(value, field)
        return "" if value is None else "\n".join(self.texts(field))

    def texts(self, field: str) -> list[str]:
        items = self._items(field)
        if not all(isinstance(item, str) for item in items):
            raise self.refuse(f"{field} must be text or a list of texts")
        return [self.storable(item, field) for item in items]

    def label(self, field: str) -> str:
        """A single value with no spaces around it, such as an id or a status."""
        if not isinstance(self.values.get(field), str | None):
            raise self.refuse(f"{field} must be text or a number")
        return self.text(field).strip()

    def entries(self, field: str, text_is: str) -> list["Entry"]:
        """The objects of a list. Bare text stands for an object with only the field `text_is`."""
        objects = [{text_is: it} if isinstance(it, str) else it for it in self._items(field)]
        if not all(isinstance(item, dict) for item in objects):
            raise self.refuse(f"{field} must be a list of objects")
        return [Entry(item, self.place, self.name, self.findings) for item in objects]

    def choice(self, field: str, known: Mapping[str, Choice], otherwise: Choice) -> Choice:
        """What a keyword means. One that is there and not known is reported."""
        spelt = self.label(field)
        if found := known.get(keyword(spelt)):
            return found
        if spelt:
            self.changed(f"A {field} with no counterpart here became {otherwise}", spelt)
        return otherwise

    def status(self, known: Mapping[str, TaskStatus]) -> TaskStatus:
        if not self.label("status"):
            self.changed("A task with no status became DRAFT")
        return self.choice("status", known, TaskStatus.DRAFT)

    def criteria(self, field: str) -> list[tuple[str, bool]]:
        return [criterion for text in self.texts(field) for criterion in split_criteria(text)]

    def nanoseconds(self, field: str) -> int:
        """Since 1970, or 0 when absent."""
        spelt = self.label(field)
        try:
            return parse_nanoseconds(spelt) if spelt else 0
        except ValueError as error:
            raise self.refuse(f"{field} {error}") from None

    def time(self, field: str) -> int | None:
        milliseconds = self.nanoseconds(field) // 10**6
        if milliseconds < 0:  # Go writes the year 1 for a time that was never set
            self.skipped("A time before 1970, which stands for an unknown one", field)
        return milliseconds if milliseconds > 0 else None

    def storable(self, text: str, field: str) -> str:
        if text.isascii() and "\0" not in text:
            return text
        repaired, count = _UNSTORABLE.subn("\ufffd", text)
        if count:
            self.changed("A NUL or half of a surrogate pair became U+FFFD", field)
        return repaired

    def changed(self, reason: str, value: str = "") -> None:
        self.findings.changed(reason, self._example(value))

    def skipped(self, reason: str, value: str = "") -> None:
        self.findings.skipped(reason, self._example(value))

    def refuse(self, cause: str, code: ErrorCode = ErrorCode.INVALID_INPUT) -> Refusal:
        return refusal(code, f"{self.place}: {cause}.")

    def _example(self, value: str) -> str:
        return f"{self.name}: {quoted(value)}" if value else self.name

    def _items(self, field: str) -> list[Any]:
        value = self.values.get(field)
        items = value if isinstance(value, list) else [value]
        return [item for item in items if item is not None and item != ""]


def slug(text: str) -> str:
    """`In Progress`, `in_progress` and `IN-PROGRESS` are all `in-progress`."""
    return _slug(text) if len(text) <= limits.LABEL else text  # the cache holds only short texts


def keyword(text: str) -> str:
    """As `slug`, and the same as `inprogress` too."""
    return slug(text).replace("-", "") if text[:1] != "-" else text  # -1 is not 1


def whole(number: str) -> str:
    """`3.0` is `3`, as some tools write every number with a point."""
    head, point, fraction = number.partition(".")
    return head if point and fraction == "0" and head.isdigit() else number


@lru_cache(maxsize=256)
def _slug(text: str) -> str:
    plain = unicodedata.normalize("NFKC", whole(text)).casefold()
    return re.sub(r"[\s_-]+", "-", plain).rstrip("-.")
