"""One object of a task file, whose fields may hold anything."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from piyaz_gql.formats.criteria import split_criteria
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.keywords import keyword
from piyaz_gql.formats.times import parse_time
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, quoted, refusal

Choice = TypeVar("Choice", bound=str)

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NO = ("", "0", "false", "no")
_NUMBER = re.compile(r"-?[\d.]*")


@dataclass(slots=True)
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
        return [self.storable(item, field) for item in self._items(field, str, "texts")]

    def label(self, field: str) -> str:
        """A single value with no spaces around it, such as an id or a status."""
        value = self.values.get(field)
        if isinstance(value, str):
            return self.storable(value, field).strip()
        if value is not None:
            raise self.refuse(f"{field} must be text or a number")
        return ""

    def entries(self, field: str, text_is: str) -> list["Entry"]:
        """The objects of a list. Bare text stands for an object with only the field `text_is`."""
        items = self._items(field, (dict, str), "objects")
        objects = [{text_is: item} if isinstance(item, str) else item for item in items]
        return [Entry(item, self.place, self.name, self.findings) for item in objects]

    def choice(self, field: str, known: Mapping[str, Choice], otherwise: Choice) -> Choice:
        """What a keyword means. One that is there and not known is reported."""
        spelt = self.label(field)
        if found := known.get(keyword(spelt)):
            return found
        if spelt:
            self.changed(f"A {field} with no counterpart here became {otherwise}", spelt)
        return otherwise

    def flag(self, field: str) -> bool:
        """Whatever does not clearly say no says yes."""
        value = self.values.get(field)
        return keyword(value.strip()) not in _NO if isinstance(value, str) else bool(value)

    def criteria(self, field: str) -> list[tuple[str, bool]]:
        return [criterion for text in self.texts(field) for criterion in split_criteria(text)]

    def instant(self, field: str, parse: Callable[[str], int]) -> int:
        """Since 1970, in the parser's unit, or 0 when absent."""
        spelt = self.label(field)
        try:
            return parse(spelt) if spelt else 0
        except ValueError as error:
            raise self.refuse(f"{field} {error}") from None

    def time(self, field: str) -> int | None:
        milliseconds = self.instant(field, parse_time)
        if milliseconds < 0:  # Go writes the year 1 for a time that was never set
            self.skipped("A time before 1970, which stands for an unknown one", field)
        return milliseconds if milliseconds > 0 else None

    def report_ignored(self, known: frozenset[str]) -> None:
        for field in self.values.keys() - known:
            if _holds_text(self.values[field]):
                self.findings.ignored(field, self.name)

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

    def _items(self, field: str, kind: type | tuple[type, ...], kind_name: str) -> list[Any]:
        value = self.values.get(field)
        items = []
        for item in value if isinstance(value, list) else (value,):
            if item is None or item == "":
                continue
            if not isinstance(item, kind):
                raise self.refuse(f"{field} must be text or a list of {kind_name}")
            items.append(item)
        return items


def _holds_text(value: Any) -> bool:
    values = [value]
    for item in values:
        if isinstance(item, str):
            if not _NUMBER.fullmatch(item.strip()):
                return True
        elif isinstance(item, dict | list):
            values += item.values() if isinstance(item, dict) else item
    return False
