"""What `work` shows as it goes: a live table on a terminal, and plain lines in a pipe."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import TYPE_CHECKING

from piyaz_gql.cli.harmless import harmless_line, harmless_text
from piyaz_gql.client import Json

if TYPE_CHECKING:
    from rich.console import RenderableType

_OUTCOME_CHARACTERS = 200  # the rest is in the log and the handover note


class Lines:
    def __init__(self) -> None:
        self._lock = Lock()

    @contextmanager
    def showing(self) -> Iterator[None]:
        yield

    def step(self, ref: str, title: str, step: str) -> None:
        self._event(ref, f"{step}: {title}")

    def ended(self, ref: str, outcome: str) -> None:
        self._event(ref, outcome)

    def progress(self, counts: Json) -> None:
        pass

    def say(self, text: str) -> None:
        # The run goes on when whoever read its output has gone.
        with self._lock, suppress(OSError), open(1, "wb", closefd=False) as stdout:
            stdout.write(f"{harmless_text(text)}\n".encode())

    def _event(self, ref: str, text: str) -> None:
        line = " ".join(text.split())
        if len(line) > _OUTCOME_CHARACTERS:
            line = f"{line[:_OUTCOME_CHARACTERS]}…"
        self.say(f"{time.strftime('%X')} {ref} {line}")


class LiveTable(Lines):
    """What is under way is in the table, and what has ended scrolls past above it."""

    def __init__(self) -> None:
        from rich.live import Live

        super().__init__()
        self._rows: dict[str, tuple[str, str, float]] = {}
        self._counts = ""
        self._live = Live(get_renderable=self._table, refresh_per_second=2, transient=True)

    @contextmanager
    def showing(self) -> Iterator[None]:
        self._live.start()
        try:
            yield
        finally:
            with suppress(OSError):  # the terminal was closed
                self._live.stop()

    def step(self, ref: str, title: str, step: str) -> None:
        self._rows[ref] = title, step, time.monotonic()

    def ended(self, ref: str, outcome: str) -> None:
        self._rows.pop(ref, None)
        super().ended(ref, outcome)

    def progress(self, counts: Json) -> None:
        self._counts = (
            f"{counts['done']} of {counts['total'] - counts['cancelled']} done, "
            f"{counts['inProgress']} in progress, {counts['inReview']} in review, "
            f"{counts['ready']} ready, {counts['blocked']} blocked"
        )

    def say(self, text: str) -> None:
        with suppress(OSError):
            self._live.console.out(harmless_text(text), highlight=False)

    def _table(self) -> "RenderableType":
        from rich.box import SIMPLE_HEAD
        from rich.console import Group
        from rich.table import Column, Table
        from rich.text import Text

        columns = [Column(heading, no_wrap=True) for heading in ("Task", "Step", "For")]
        columns.append(Column("Title", no_wrap=True, ratio=1))
        table = Table(*columns, box=SIMPLE_HEAD, show_edge=False, pad_edge=False, expand=True)
        for ref, (title, step, since) in list(self._rows.items()):
            minutes, seconds = divmod(int(time.monotonic() - since), 60)
            table.add_row(*map(Text, (ref, step, f"{minutes}:{seconds:02}", harmless_line(title))))
        return Group(Text(f"\n{self._counts}", style="bold"), table)


def new_screen() -> Lines:
    return LiveTable() if sys.stdout.isatty() else Lines()
