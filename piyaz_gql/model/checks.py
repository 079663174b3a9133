"""Checks input against the limits, gathering every problem so that all are reported at once."""

from collections.abc import Mapping, Sequence
from typing import Any

from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Path, Refusal, UserError, camel, quoted, user_error
from piyaz_gql.model.fields import Check, declared
from piyaz_gql.model.links import is_link
from piyaz_gql.model.words import GOOD_NOTE, is_placeholder


class Problems:
    def __init__(self) -> None:
        self.found: list[UserError] = []

    def add(self, code: ErrorCode, message: str, at: Path, cycle: list[str] | None = None) -> None:
        self.found.append(user_error(code, message, at, cycle))

    def check(self, shape: type, values: Mapping[str, Any], at: Path = ()) -> None:
        """Each value, by what `shape` declares of it."""
        fields = declared(shape)
        for name, value in values.items():
            if name not in fields:
                continue
            about = fields[name].about
            if value is None and about.never_null:
                self.add(ErrorCode.INVALID_INPUT, f"{camel(name)} cannot be null.", (*at, name))
            elif value is not None and about.check:
                about.check(self, value, (*at, name))

    def within(self, size: int, limit: int, unit: str, at: Path) -> bool:
        if size > limit:
            message = f"{_name(at)} would hold {size:,} {unit}; the limit is {limit:,}."
            self.add(ErrorCode.LIMIT_EXCEEDED, message, at)
        return size <= limit

    def refuse_if_any(self) -> None:
        if self.found:
            raise Refusal(*self.found)


def check(shape: type, values: Mapping[str, Any]) -> None:
    problems = Problems()
    problems.check(shape, values)
    problems.refuse_if_any()


def check_range(name: str, value: int, lowest: int, highest: int) -> None:
    problems = Problems()
    between(lowest, highest)(problems, value, [name])
    problems.refuse_if_any()


def _name(at: Path) -> str:
    return camel(next(part for part in reversed(at) if isinstance(part, str)))


def between(lowest: int, highest: int) -> Check:
    def rule(problems: Problems, value: int, at: Path) -> None:
        if not lowest <= value <= highest:
            code = ErrorCode.LIMIT_EXCEEDED if value > highest else ErrorCode.INVALID_INPUT
            shown = f"{value:,}" if abs(value) < 2**64 else "so many digits"
            problems.add(
                code, f"{_name(at)} must be from {lowest:,} to {highest:,}, not {shown}.", at
            )

    return rule


def text(limit: int, *, may_be_blank: bool = False) -> Check:
    def rule(problems: Problems, value: str, at: Path) -> None:
        if problems.within(len(value), limit, "characters", at) and not (
            may_be_blank or value.strip()
        ):
            problems.add(ErrorCode.INVALID_INPUT, f"{_name(at)} cannot be blank.", at)

    return rule


def elsewhere(problems: Problems, value: object, at: Path) -> None:
    """For a value that is never stored as it stands: its operation looks it up, or checks it."""


def each(item_rule: Check = elsewhere, limit: int = limits.LIST_ITEMS) -> Check:
    def rule(problems: Problems, items: Sequence[Any], at: Path) -> None:
        if problems.within(len(items), limit, "items", at):
            for index, item in enumerate(items):
                item_rule(problems, item, (*at, index))

    return rule


def shaped(shape: type) -> Check:
    return lambda problems, values, at: problems.check(shape, values, at)


def link(problems: Problems, url: str, at: Path) -> None:
    if problems.within(len(url), limits.LOCATOR, "characters", at) and not is_link(url):
        problems.add(ErrorCode.INVALID_INPUT, f"{quoted(url)} is not an http or https URL.", at)


def edge_note(problems: Problems, note: str, at: Path) -> None:
    if problems.within(len(note), limits.SHORT_TEXT, "characters", at) and is_placeholder(note):
        message = f"The note {quoted(note)} says nothing. {GOOD_NOTE}"
        problems.add(ErrorCode.PLACEHOLDER_NOTE, message, at)


def hours(problems: Problems, estimate: float, at: Path) -> None:
    if not 0 < estimate <= limits.ESTIMATE_HOURS:
        message = f"estimate is in hours, above 0 and at most {limits.ESTIMATE_HOURS:,}."
        problems.add(ErrorCode.INVALID_INPUT, message, at)


TITLE = text(limits.TITLE)
LABEL = text(limits.LABEL)
SHORT = text(limits.SHORT_TEXT)
REMARK = text(limits.SHORT_TEXT, may_be_blank=True)
LONG = text(limits.LONG_TEXT, may_be_blank=True)
LABELS = each(LABEL)
GIT_NAME = text(limits.GIT_NAME)
PATHS = each(text(limits.LOCATOR), limits.FILES)
