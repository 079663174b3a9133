"""Checks input against the limits, gathering every problem so that all are reported at once."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Path, Refusal, UserError, camel, quoted, refusal, user_error
from piyaz_gql.model.links import is_link
from piyaz_gql.model.words import GOOD_NOTE, is_placeholder


class Problems:
    def __init__(self) -> None:
        self.found: list[UserError] = []

    def add(self, code: ErrorCode, message: str, at: Path, cycle: list[str] | None = None) -> None:
        self.found.append(user_error(code, message, at, cycle))

    def check(self, values: Mapping[str, Any], at: Path = ()) -> None:
        """A field's name decides its rule, in whichever input it stands."""
        for name, value in values.items():
            if value is not None and name in _RULES:
                _RULES[name](self, value, (*at, name))

    def forbid_null(self, values: Mapping[str, Any], *names: str, at: Path = ()) -> None:
        for name in names:
            if name in values and values[name] is None:
                self.add(ErrorCode.INVALID_INPUT, f"{camel(name)} cannot be null.", (*at, name))

    def within(self, size: int, limit: int, unit: str, at: Path) -> bool:
        if size > limit:
            message = f"{_name(at)} would hold {size:,} {unit}; the limit is {limit:,}."
            self.add(ErrorCode.LIMIT_EXCEEDED, message, at)
        return size <= limit

    def refuse_if_any(self) -> None:
        if self.found:
            raise Refusal(*self.found)


def check(values: Mapping[str, Any], not_null: Sequence[str] = ()) -> None:
    problems = Problems()
    problems.forbid_null(values, *not_null)
    problems.check(values)
    problems.refuse_if_any()


def check_range(name: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        code = ErrorCode.LIMIT_EXCEEDED if value > highest else ErrorCode.INVALID_INPUT
        message = f"{camel(name)} must be from {lowest:,} to {highest:,}, not {value:,}."
        raise refusal(code, message, [name])


def _name(at: Path) -> str:
    return camel(next(part for part in reversed(at) if isinstance(part, str)))


Rule = Callable[[Problems, Any, Path], object]


def _text(limit: int, *, may_be_blank: bool = False) -> Rule:
    def rule(problems: Problems, text: str, at: Path) -> None:
        if problems.within(len(text), limit, "characters", at) and not (
            may_be_blank or text.strip()
        ):
            problems.add(ErrorCode.INVALID_INPUT, f"{_name(at)} cannot be blank.", at)

    return rule


def _each(item_rule: Rule | None, limit: int = limits.LIST_ITEMS) -> Rule:
    def rule(problems: Problems, items: Sequence[Any], at: Path) -> None:
        if problems.within(len(items), limit, "items", at) and item_rule:
            for index, item in enumerate(items):
                item_rule(problems, item, (*at, index))

    return rule


def _link(problems: Problems, url: str, at: Path) -> None:
    if problems.within(len(url), limits.LOCATOR, "characters", at) and not is_link(url):
        problems.add(ErrorCode.INVALID_INPUT, f"{quoted(url)} is not an http or https URL.", at)


def _note(problems: Problems, note: str, at: Path) -> None:
    if problems.within(len(note), limits.SHORT_TEXT, "characters", at) and is_placeholder(note):
        message = f"The note {quoted(note)} says nothing. {GOOD_NOTE}"
        problems.add(ErrorCode.PLACEHOLDER_NOTE, message, at)


def _estimate(problems: Problems, hours: float, at: Path) -> None:
    if not 0 < hours <= limits.ESTIMATE_HOURS:
        message = f"estimate is in hours, above 0 and at most {limits.ESTIMATE_HOURS:,}."
        problems.add(ErrorCode.INVALID_INPUT, message, at)


_LABEL = _text(limits.LABEL)
_SHORT = _text(limits.SHORT_TEXT)
_LONG = _text(limits.LONG_TEXT, may_be_blank=True)

_RULES: dict[str, Rule] = {
    name: rule
    for names, rule in {
        "title default_title": _text(limits.TITLE),
        "description implementation_plan execution_record append_execution_record": _LONG,
        "handover_note": _text(limits.SHORT_TEXT, may_be_blank=True),
        "category worker key idempotency_key name": _LABEL,
        "external_id": _text(limits.EXTERNAL_ID),
        "estimate": _estimate,
        "note": _note,
        "text": _SHORT,
        "pr_url": _link,
        "links add_links": _each(_link),
        "tags add_tags assignees add_assignees categories": _each(_LABEL),
        "files add_files": _each(_text(limits.LOCATOR), limits.FILES),
        "acceptance_criteria add_criteria decisions add_decisions": _each(_SHORT),
        "edit_criteria": _each(Problems.check),
        "check_criteria uncheck_criteria remove_criteria remove_decisions": _each(None),
        "remove_tags remove_assignees remove_links project_ids": _each(None),
        "remove_files": _each(None, limits.FILES),
    }.items()
    for name in names.split()
}
