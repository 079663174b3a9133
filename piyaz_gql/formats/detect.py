"""Which format a file is in, told by its content and never by its name."""

import json
import re
from pathlib import Path
from typing import Literal

from piyaz_gql.formats.issues import ISSUES
from piyaz_gql.formats.lines import bad_line, json_document, not_json, parse_as_spelt, text_lines
from piyaz_gql.formats.plans.ralph import is_ralph
from piyaz_gql.formats.taskmaster_outline import task_lists
from piyaz_gql.model.plan_places import WRAPPED_PLAN, starts_as_json

_BEADS_FIELDS = ("id", "title", "status", "issue_type")
_STARTS_AS_ISSUE = re.compile(r'\{"(id|_type|_schema)": ?"')
_UNKNOWN = (
    "this is JSON, but not a Beads file (issues with an id and a title, one a line or an array), "
    "a Task Master file (an object with a list of tasks), a prd.json (one with userStories) or a "
    "piyaz-gql export"
)


def detect_format(
    path: Path,
) -> Literal["beads", "taskmaster", "archive", "issues", "markdown", "ralph"]:
    line, text = next(text_lines(path), (1, ""))
    if not text:
        raise bad_line(line, "the file is empty")
    with path.open("rb") as file:
        if not starts_as_json(file):
            return "markdown"
    try:
        value = parse_as_spelt(text)
    except json.JSONDecodeError as error:
        if error.pos < len(text) or _STARTS_AS_ISSUE.match(text):
            raise not_json(error, line) from None
        value = json_document(path)  # the first line is sound so far, and its value goes on
    else:
        if isinstance(value, dict) and value.get("format") == "piyaz-gql":
            return "archive"
        if isinstance(value, dict) and value.get("format") == ISSUES:
            return "issues"
        if _is_beads_object(value):
            return "beads"
    if isinstance(value, list) and value and _is_beads_object(value[0]):
        return "beads"
    if isinstance(value, dict) and value.get("format") == WRAPPED_PLAN:
        return "markdown"
    if is_ralph(value):
        return "ralph"
    if task_lists(value):
        return "taskmaster"
    raise bad_line(line, _UNKNOWN)


def _is_beads_object(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("_type"), str) or isinstance(value.get("_schema"), str):
        return True
    # Any two will do, so that a first line with no id is told what it lacks.
    fields = sum(isinstance(value.get(name), str) for name in _BEADS_FIELDS)
    return fields >= 2 and not task_lists(value) and not is_ralph(value)
