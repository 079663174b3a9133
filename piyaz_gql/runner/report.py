"""The file in which an agent says what it did, and the tasks that it asks for there."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator
from pydantic.alias_generators import to_camel

from piyaz_gql.client import Json
from piyaz_gql.runner.setbacks import FailedAttempt

_LARGEST_BYTES = 4 * 2**20
_PROBLEMS_NAMED = 10


class _Part(BaseModel):
    # A misspelt key is refused, or what the agent put under it would be lost in silence.
    model_config = ConfigDict(alias_generator=to_camel, serialize_by_alias=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        """Models fill in the keys that they do not need with null or an empty text."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value not in (None, "")}


class Need(_Part):
    key: str
    note: str | None = None


class NewTask(_Part):
    title: str
    key: str | None = None
    description: str = ""
    acceptance_criteria: list[str] = []
    files: list[str] = []
    depends_on: list[Need] = []


class Report(_Part):
    record: str | None = None
    decisions: list[str] = []
    checked_criteria: list[str] = []
    question: str | None = None
    subtasks: list[NewTask] = []
    follow_ups: list[NewTask] = []
    verdict: Literal["approve", "request_changes"] | None = None
    note: str | None = None

    @field_validator("verdict", mode="before")
    @classmethod
    def _in_either_case(cls, verdict: object) -> object:
        return verdict.lower() if isinstance(verdict, str) else verdict

    @model_validator(mode="after")
    def _with_a_reason(self) -> Self:
        if self.verdict == "request_changes" and not (self.note or "").strip():
            raise ValueError("request_changes needs a note")
        return self


def read_report(path: Path) -> Report | None:
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
        raise refused_report(f"It must be a file of at most {_LARGEST_BYTES:,} bytes.")
    try:
        return Report.model_validate_json(path.read_bytes().removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, problem['loc'])) or 'The file'}: {problem['msg']}."
            for problem in error.errors()[:_PROBLEMS_NAMED]
        ]
        raise refused_report(" ".join(problems)) from None


def refused_report(why: str) -> FailedAttempt:
    return FailedAttempt(f"The report was refused. {why}")


def plan_of(task: Json, subtasks: Sequence[NewTask], follow_ups: Sequence[NewTask]) -> list[Json]:
    """The `tasks` of a `planApply`."""
    # What chose the task for this runner must choose its parts too.
    child = {"parentId": task["id"]} | {key: task[key] for key in ("priority", "tags", "assignees")}
    found_here = {"targetTaskId": task["id"], "note": f"Came up during work on {task['ref']}"}
    draft = {"status": "DRAFT", "relatesTo": [found_here]}
    return [
        {"key": new.key or f"{name}.{index}", "task": _task_input(new) | placement}
        for name, tasks, placement in (
            ("subtasks", subtasks, child),
            ("followUps", follow_ups, draft),
        )
        for index, new in enumerate(tasks)
    ]


def _task_input(new: NewTask) -> Json:
    needs = [
        {"targetTaskId": need.key, "note": need.note or "Builds on what it delivers"}
        for need in new.depends_on
    ]
    return new.model_dump(exclude={"key", "depends_on"}) | {"dependsOn": needs}
