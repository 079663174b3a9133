"""Finished tasks that resemble this one, each in a few lines, in the room that is left."""

from collections.abc import Sequence
from typing import NamedTuple

from piyaz_gql.context.citations import Citations, which_ref
from piyaz_gql.context.finished_tasks import ENTRY_BYTES, LINE_BYTES
from piyaz_gql.context.items import record_label, title_label
from piyaz_gql.context.markdown import opening, size_of
from piyaz_gql.context.neighbourhood import Neighbour
from piyaz_gql.context.ranking import Match
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.model import likeness
from piyaz_gql.model.names import some_of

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
    entries = {match.task.number: _entry(sheet, match) for match in matches}
    return [Suggestion(n, text, Citations.in_texts(sheet, [text])) for n, text in entries.items()]


def _entry(sheet: Sheet, match: Match) -> str:
    task = match.task
    other = Neighbour(task.number, task.title, task.status, task.kind)
    title = title_label(other) + opening(task.title, LINE_BYTES)
    first = f"- **{sheet.ref(task.number)}** {title} ({task.status})\n" + _why(match)
    last = _line("Decided", task.decided)
    last += _files("Files", task.files, task.file_count)
    label = record_label(task.kind, task.status) if task.has_record else "Asked for"
    room = max(_LEAST_RECORD_BYTES, ENTRY_BYTES - size_of(first + last + f"  - {label}: \n"))
    return first + _line(label, task.account, room) + last


def _why(match: Match) -> str:
    shared = set(filter(likeness.is_file, match.shared))
    paths = match.task.files if shared else ()
    if files := [path for path in paths if shared & set(likeness.file_terms([path]))]:
        return _files("Shared files", files, len(files))
    return _line("Shared words", ", ".join(match.words[:_REASONS]))


def _files(label: str, paths: list[str], total: int) -> str:
    """As many whole paths as fit."""
    count = len(paths)
    while count > 1 and size_of(some_of(paths[:count], total)) > LINE_BYTES:
        count -= 1
    return _line(label, some_of(paths[:count], total))


def _line(label: str, text: str, max_bytes: int = LINE_BYTES) -> str:
    return f"  - {label}: {start}\n" if (start := opening(text, max_bytes)) else ""
