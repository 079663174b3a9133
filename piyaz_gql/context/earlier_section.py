"""Finished tasks that resemble this one, each in a few lines, in the room that is left."""

from collections.abc import Sequence
from typing import NamedTuple

from piyaz_gql.context.citations import Citations, which_ref
from piyaz_gql.context.items import record_label, title_label
from piyaz_gql.context.markdown import opening, size_of
from piyaz_gql.context.neighbourhood import Neighbour
from piyaz_gql.context.ranking import Match
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.model import likeness
from piyaz_gql.model.names import some_of

_ENTRY_BYTES = 600
_LINE_BYTES = 120  # of each line but the record's, which has the rest
_LEAST_RECORD_BYTES = 100
_REASONS = 5


class Suggestion(NamedTuple):
    number: int
    entry: str
    citations: Citations

    @property
    def markdown(self) -> str:
        cited = [which_ref(task) for task in self.citations.tasks if task.number != self.number]
        return self.entry + (f"  - Cites: {'; '.join(cited)}\n" if cited else "")


def suggestions(sheet: Sheet, matches: Sequence[Match]) -> list[Suggestion]:
    spelt = likeness.spellings(sheet.task) if matches else {}
    entries = {match.task.number: _entry(sheet, match, spelt) for match in matches}
    return [Suggestion(n, text, Citations.in_texts(sheet, [text])) for n, text in entries.items()]


def _entry(sheet: Sheet, match: Match, spelt: dict[str, str]) -> str:
    task, work = match.task, match.work
    title = title_label(Neighbour.of(task)) + opening(task.title, _LINE_BYTES)
    first = f"- **{sheet.ref(task.number)}** {title} ({task.status})\n" + _why(match, spelt)
    last = _line("Decided", " | ".join([f"{it.text} ({it.id})" for it in task.decisions]))
    last += _files("Files", work.files, work.file_count)
    label = record_label(task.kind, task.status) if work.asked_for is None else "Asked for"
    room = max(_LEAST_RECORD_BYTES, _ENTRY_BYTES - size_of(first + last + f"  - {label}: \n"))
    return first + _line(label, work.asked_for or work.record or "", room) + last


def _why(match: Match, spelt: dict[str, str]) -> str:
    shared = set(match.shared)
    if files := [path for path in match.work.files if shared & set(likeness.file_terms([path]))]:
        return _files("Shared files", files, len(files))
    return _line(
        "Shared words", ", ".join([spelt[t] for t in match.shared if t in spelt][:_REASONS])
    )


def _files(label: str, paths: list[str], total: int) -> str:
    """As many whole paths as fit."""
    count = len(paths)
    while count > 1 and size_of(some_of(paths[:count], total)) > _LINE_BYTES:
        count -= 1
    return _line(label, some_of(paths[:count], total))


def _line(label: str, text: str, max_bytes: int = _LINE_BYTES) -> str:
    return f"  - {label}: {start}\n" if (start := opening(text, max_bytes)) else ""
