"""A progress bar on standard error, when that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(label: str, total: int | None, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes how much more is done."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), label, BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        # One short of full, so that the spinner and the clock run on while the server works.
        task = bar.add_task(label, total=total and total + 1)
        yield lambda amount: bar.advance(task, amount)
