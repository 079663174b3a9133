"""Takes a secret out of records. Every text is looked at, so a new field needs no entry here."""

import json
import re
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from typing import Any, TypeVar

from piyaz_gql.model import limits
from piyaz_gql.model.enums import EdgeType, HintCode
from piyaz_gql.model.links import Link, is_link
from piyaz_gql.model.names import is_uuid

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
    "title": limits.TITLE,
    "external_id": limits.EXTERNAL_ID,
    **dict.fromkeys(("branch", "commit"), limits.GIT_NAME),
    **dict.fromkeys(("files", "paths", "url"), limits.LOCATOR),
    **dict.fromkeys(("tags", "assignees", "category", "categories", "worker"), limits.LABEL),
    **dict.fromkeys(("text", "note", "handover_note", "reason", "replaces"), limits.SHORT_TEXT),
}
_PLAIN_RUN = re.compile(r"[ !#-&(-\[\]-~]*")  # what no escape or folding of case changes


class Secret:
    """It is found in any letter case, as search would find it, and where quoting has escaped it.

    So is what a title or a message that was cut holds of it: its opening before an ellipsis, or
    its first line at the end.
    """

    def __init__(self, text: str) -> None:
        self.occurrences = 0
        spellings = {text, repr(text)[1:-1], json.dumps(text)[1:-1]}
        self._spellings = [it.lower() for it in spellings]
        line = text.splitlines()[0].rstrip()
        at_end = rf"|{re.escape(line)}\Z" if len(line) >= limits.SHORTEST_SECRET else ""
        self._whole = re.compile(_any_of(spellings) + at_end, re.IGNORECASE)
        openings = _any_of({it[: limits.SHORTEST_SECRET] for it in spellings})
        self._cut = re.compile(rf"(?=((?:{openings})[^…]{{0,{len(text)}}})…)", re.IGNORECASE)
        # In lower case, and in every text that holds the secret, however that is stored.
        self.trace: str = max(_PLAIN_RUN.findall(text[: limits.SHORTEST_SECRET]), key=len).lower()

    def is_in(self, text: str) -> bool:
        return bool(self._whole.search(text))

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
        cleaned, count = self._marked(text, MARK)
        if len(cleaned) > _LIMITS.get(name, limits.LONG_TEXT) >= len(text):
            cleaned, count = self._marked(text, _SHORT_MARK)
        self.occurrences += count
        return cleaned

    def _marked(self, text: str, mark: str) -> tuple[str, int]:
        text, count = self._whole.subn(mark, text)
        if "…" in text:
            for found in self._cut.findall(text):
                if any(spelling.startswith(found.lower()) for spelling in self._spellings):
                    count += text.count(f"{found}…")
                    text = text.replace(f"{found}…", f"{mark}…")
        return text, count


def _any_of(texts: set[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))


def _distinct(items: list[Any]) -> list[Any]:
    """Two tags, paths or links may have become one. Records with an id or a time stay apart."""
    if isinstance(items[0], str | Link | None):
        return list(dict.fromkeys(filter(None, items)))
    return items


def _still_a_link(link: Link) -> Link | None:
    """Brackets are not allowed before a URL's path."""
    escaped = link.url.replace("[redact", "%5Bredact").replace("]", "%5D")
    return next((replace(link, url=url) for url in (link.url, escaped) if is_link(url)), None)
