"""Imported texts cite tasks by the ids of their old tracker, which may look like refs of ours."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from os.path import commonprefix

from piyaz_gql.context.items import Item
from piyaz_gql.context.neighbourhood import Neighbour
from piyaz_gql.context.parts import Entry, Part
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.model.records import Task

_MOST_CANDIDATES = 500
_WORD = re.compile(r"#?\w(?:[\w.:/#-]*\w)?")
# A bare number is an id only where the text says so.
_NUMBERED = re.compile(r"(?:task|issue)s? #?(\d+(?:\.\d+)*)\b|#(\d+)\b", re.IGNORECASE)


@dataclass
class Citations:
    """Those of some texts. `tasks` is filled in once the ids have been looked up."""

    project_id: str
    possible_ids: list[str]
    tasks: list[Task] = field(default_factory=list)

    @classmethod
    def in_texts(cls, sheet: Sheet, texts: Iterable[str]) -> "Citations":
        return cls(sheet.task.project_id, _possible_ids(sheet, texts))


def _possible_ids(sheet: Sheet, texts: Iterable[str]) -> list[str]:
    """The words that are worth looking up, given the range of the project's external ids."""
    if not sheet.around.external_ids:
        return []
    lowest, highest = min(sheet.around.external_ids), max(sheet.around.external_ids)
    texts, own = list(texts), sheet.task.external_id or ""
    # Task Master's tag or a plan's name, which its own texts leave out.
    namespace, words = own[: own.rfind("/") + 1], []
    prefix = "" if namespace else commonprefix([lowest, highest])  # noqa: RUF071 (ids, not paths)
    if text := "\n".join([text for text in texts if prefix in text]):
        odd = " ".join([word for word in text.split() if not word.isalpha()])  # spares the regex
        found = [word for word in dict.fromkeys(_WORD.findall(odd)) if not word.isalpha()]
        found += [part for word in found if "/" in word for part in word.split("/")]
        ids = [word for word in found if word.strip("0123456789.") and not word.isalpha()]
        words += [word if "/" in word else namespace + word for word in ids]
    if namespace or lowest[0].isdigit():
        numbered = _NUMBERED.findall("\n".join(texts))
        words += [namespace + (named or hashed) for named, hashed in numbered]
    in_range = (word for word in words if lowest <= word <= highest and word != own)
    return list(dict.fromkeys(in_range))[:_MOST_CANDIDATES]


def cited_ids(sheet: Sheet, cited: Iterable[Task]) -> list[Part]:
    entries = [_citation(sheet, task) for task in cited]
    return (
        ["\nIds that the texts cite:\n\n", *sheet.entries(entries, "cited ids")] if entries else []
    )


def _citation(sheet: Sheet, task: Task) -> Entry:
    if task.number in sheet.titled:
        return Entry([f"- {which_ref(task)}\n"])
    entry = Item(sheet, Neighbour.of(task)).entry
    entry.parts[0] = f"- {which_ref(task)}: "
    return entry


def which_ref(task: Task) -> str:
    return f"`{task.external_id}` is {task.ref}"
