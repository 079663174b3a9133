"""The file in which an agent says what it did."""

import json
import os
import re
import stat
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from piyaz_gql.runner.names import one_line

_LARGEST_BYTES = 4 * 2**20
_PROBLEMS_NAMED = 10
_READ_ELSEWHERE = {"usage"}
# Near in meaning, though not in spelling.
_OTHER_NAMES = {
    "executionrecord": "record",
    "criteria": "checkedCriteria",
    "checked": "checkedCriteria",
}


class RefusedReport(Exception):
    def __init__(self, why: str, text: str = "") -> None:
        super().__init__(f"The report was refused. {why}")
        self.text = text  # as the agent wrote it


def _lowered(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, serialize_by_alias=True)


class Replacement(_Part):
    id: str
    text: str
    reason: str


class Report(_Part):
    record: str | None = None
    decisions: list[str] = []
    supersede_decisions: list[Replacement] = []
    checked_criteria: list[str] = []
    unmet: dict[str, str] = {}
    keep: dict[str, Annotated[Literal["task", "target"], BeforeValidator(_lowered)]] = {}
    question: str | None = None
    subtasks: list[Any] = []  # in the shape of a plan file's tasks
    follow_ups: list[Any] = []
    verdict: Annotated[Literal["approve", "request_changes"] | None, BeforeValidator(_lowered)] = (
        None
    )
    note: str | None = None

    @model_validator(mode="after")
    def _with_a_reason(self) -> Self:
        if self.verdict == "request_changes" and not (self.note or "").strip():
            raise ValueError("request_changes needs a note")
        if not all(why.strip() for why in self.unmet.values()):
            raise ValueError("each criterion in unmet needs a reason")
        return self

    def after(self, earlier: "Report | None") -> "Report":
        """What an agent adds to the report that it gave earlier in the same attempt."""
        if not earlier:
            return self
        given = {name: getattr(self, name) for name in self.model_fields_set}
        given["checked_criteria"] = [*earlier.checked_criteria, *self.checked_criteria]
        still_unmet = {c: why for c, why in earlier.unmet.items() if c not in self.checked_criteria}
        given["unmet"] = still_unmet | self.unmet
        given["decisions"] = list(dict.fromkeys([*earlier.decisions, *self.decisions]))
        return earlier.model_copy(update=given)


_KEYS = [to_camel(name) for name in Report.model_fields]


def read_report(
    path: Path, mask: Callable[[str], str], note: Callable[[str], None]
) -> Report | None:
    if not os.path.lexists(path):
        return None
    about = path.lstat()  # a link could lead to a file that the agent may not read
    is_a_file = stat.S_ISREG(about.st_mode) and path.resolve() == path
    if not is_a_file or about.st_size > _LARGEST_BYTES:
        raise RefusedReport(f"It must be a file of at most {_LARGEST_BYTES:,} bytes.")
    return parse_report(path.read_bytes(), mask, note)


def parse_report(data: bytes, mask: Callable[[str], str], note: Callable[[str], None]) -> Report:
    text = mask(data.decode(errors="replace"))
    try:
        given = _masked(json.loads(data), mask)
    except (ValueError, RecursionError) as error:
        raise RefusedReport(f"Invalid JSON: {error}.", text) from None
    if not isinstance(given, dict):
        raise RefusedReport("It must be a JSON object.", text)
    # Models fill in the keys that they do not need with null, or with something empty.
    given = {key: value for key, value in given.items() if value not in (None, "", [], {})}
    for key in given.keys() - {*_KEYS, *_READ_ELSEWHERE}:
        if meant := _near_miss(key, set(given)):  # what is under it would be lost in silence
            raise RefusedReport(f"There is no key {key!r}. Did you mean {meant!r}?", text)
        note(f"The report's key {one_line(key, 100)!r} is unknown, and was ignored.")
    try:
        return Report.model_validate(given)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'The file'}: {problem['msg']}."
            for problem in error.errors()[:_PROBLEMS_NAMED]
        ]
        raise RefusedReport(" ".join(problems), text) from None


def _near_miss(key: str, given: set[str]) -> str | None:
    spellings = {name.lower(): name for name in _KEYS} | _OTHER_NAMES
    close = get_close_matches(re.sub(r"[\W_]", "", key).lower(), spellings, 1, cutoff=0.8)
    # Only a verdict has a note, so "notes" beside a record is a remark of the agent's own.
    is_remark = close == ["note"] and "verdict" not in given
    return spellings[close[0]] if close and not is_remark else None


def _masked(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {mask(key): _masked(inner, mask) for key, inner in value.items()}
    if isinstance(value, list):
        return [_masked(inner, mask) for inner in value]
    return mask(value) if isinstance(value, str) else value
