"""Takes a secret out of records. Every text is looked at, so a new field needs no entry here."""

import json
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from itertools import chain
from typing import Any, TypeVar

from piyaz_gql.model import limits, runs
from piyaz_gql.model.enums import EdgeType, HintCode
from piyaz_gql.model.links import Link, is_link
from piyaz_gql.model.names import is_uuid
from piyaz_gql.model.secret_finder import SecretFinder

Value = TypeVar("Value")

MARK = "[redacted]"

_SHORT_MARK = "[redact]"  # no longer than any secret, for a text that is at its limit
# Ids, refs and digests, which no caller writes.
_OURS = frozenset(
    """
    id identifier project_id ref task_ref target_task_ref task_refs edge_id rule_id field
    source_ref target_ref token claim_token imported
    """.split()
)
_NAMES_IN_JSON = frozenset({*EdgeType, *HintCode})
_LIMITS = {
    name: limit
    for limit, names in [
        (limits.TITLE, "title"),
        (limits.EXTERNAL_ID, "external_id"),
        (limits.GIT_NAME, "branch commit approved_commit rejected_commit landed_commits"),
        (limits.LOCATOR, "files paths url path deleted_paths"),
        (limits.LABEL, "tags assignees category categories worker plan_key"),
        (limits.LABEL, "name runner profile model"),
        (limits.SHORT_TEXT, "text note handover_note reason replaces unmet_reason approval_note"),
        (runs.ACTIVITY, "activity"),
        (runs.LOG_BYTES, "log"),
        (runs.DIFF_BYTES, "diff"),
    ]
    for name in names.split()
}


class Secret:
    """Replaces it in records, and counts the occurrences."""

    def __init__(self, text: str) -> None:
        self.occurrences = 0
        self._finder = SecretFinder(text)
        self.traces = self._finder.traces

    def is_in(self, text: str) -> bool:
        return bool(self._finder.places_in(text))

    def taken_from(self, value: Value, name: str = "") -> Value:
        """A copy of a record, or of the value of a field of that name. Counts the occurrences."""
        return self._clean(value, name)  # type: ignore[no-any-return]

    def taken_from_json(self, text: str) -> str:
        def cleaned(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: it if key in _OURS else cleaned(it) for key, it in value.items()}
            if isinstance(value, list):
                return [cleaned(item) for item in value]
            if isinstance(value, str) and not (value in _NAMES_IN_JSON or is_uuid(value)):
                return self._clean_text(value)
            return value

        after = cleaned(before := json.loads(text))
        return text if after == before else json.dumps(after, ensure_ascii=False)

    def _clean(self, value: Any, name: str) -> Any:
        if name in _OURS or isinstance(value, Enum):
            return value
        if isinstance(value, str):
            return self._clean_text(value, name)
        if isinstance(value, list):
            items = [self._clean(item, name) for item in value]
            return value if items == value else _distinct(items)
        if isinstance(value, Link):
            return _still_a_link(replace(value, url=self._clean(value.url, "url")))
        if is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in fields(value))
            return replace(value, **{it: self._clean(getattr(value, it), it) for it in names})
        return value

    def _clean_text(self, text: str, name: str = "") -> str:
        if not (places := self._finder.places_in(text)):
            return text
        self.occurrences += len(places)
        edges = [0, *chain.from_iterable(places), len(text)]
        kept = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        is_too_long = len(MARK.join(kept)) > _LIMITS.get(name, limits.LONG_TEXT) >= len(text)
        return (_SHORT_MARK if is_too_long else MARK).join(kept)


def _distinct(items: list[Any]) -> list[Any]:
    """Two tags, paths or links may have become one. Records with an id or a time stay apart."""
    if isinstance(items[0], str | Link | None):
        return list(dict.fromkeys(filter(None, items)))
    return items


def _still_a_link(link: Link) -> Link | None:
    """Brackets are not allowed before a URL's path."""
    escaped = link.url.replace("[redact", "%5Bredact").replace("]", "%5D")
    return next((replace(link, url=url) for url in (link.url, escaped) if is_link(url)), None)
