"""Finished tasks that resemble this one, each in a few lines, in the room that is left."""

from collections.abc import Sequence

from piyaz_gql.context.citations import which_ref
from piyaz_gql.context.items import record_label, title_label
from piyaz_gql.context.markdown import opening, size_of
from piyaz_gql.context.neighbourhood import Neighbour
from piyaz_gql.context.ranking import Match
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.model import likeness
from piyaz_gql.model.names import some_of
from piyaz_gql.model.records import Task

_ENTRY_BYTES = 600
_LINE_BYTES = 120  # of each line but the record's, which has the rest
_LEAST_RECORD_BYTES = 100
_REASONS = 5


def entries(sheet: Sheet, matches: Sequence[Match]) -> list[str]:
    spelt = likeness.spellings(sheet.task) if matches else {}
    return [_entry(sheet, match, spelt) for match in matches]


def _entry(sheet: Sheet, match: Match, spelt: dict[str, str]) -> str:
    task, work = match.task, match.work
    title = title_label(Neighbour.of(task)) + opening(task.title, _LINE_BYTES)
    first = f"- **{sheet.ref(task.number)}** {title} ({task.status})\n" + _why(match, spelt)
    last = _line("Decided", " | ".join([decision.text for decision in task.decisions]))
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


def citation_line(match: Match, cited: Sequence[Task]) -> str:
    others = [which_ref(task) for task in cited if task.number != match.task.number]
    return f"  - Cites: {'; '.join(others)}\n" if others else ""
