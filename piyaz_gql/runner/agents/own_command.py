"""A command of the user's own. It gives its usage in its report, and a limit by its exit."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from piyaz_gql.runner.agents.reader import Reader
from piyaz_gql.runner.agents.results import Usage, amount, count
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.names import one_line

LIMIT_STATUS = 75  # EX_TEMPFAIL

_LARGEST_REPORT_BYTES = 4 * 2**20


class PlainReader(Reader):
    """Its last line is what it is doing."""

    def read_line(self, line: str) -> None:
        self.activity = one_line(line) or self.activity

    def read_event(self, event: dict[str, Any]) -> bool:
        return False


class WatchedLog(Log):
    """Passes output on untouched, and shows the last line of each piece to a reader."""

    def __init__(self, log: Log, on_line: Callable[[str], None]) -> None:
        super().__init__(log.path)
        self._log, self._on_line = log, on_line

    def write(self, chunk: bytes) -> None:
        self._log.write(chunk)
        self._on_line(chunk.rstrip().rpartition(b"\n")[2].decode(errors="replace"))


def reported_usage(report: Path, mask: Callable[[str], str] = str) -> Usage | None:
    if not os.path.isfile(report):  # opening a named pipe would wait for ever
        return None
    with suppress(OSError, ValueError, RecursionError), report.open("rb") as file:
        match json.loads(file.read(_LARGEST_REPORT_BYTES)):
            case {"usage": dict(given)}:
                model = given.get("model")
                return Usage(
                    one_line(mask(model)) or None if isinstance(model, str) else None,
                    count(given.get("inputTokens")),
                    count(given.get("outputTokens")),
                    amount(given.get("costUsd")),
                )
    return None


def line_of_limit(pattern: str | None, *outputs: str) -> str | None:
    """The line in which a profile's `limit_pattern` is found."""
    for output in outputs:
        if pattern and (found := re.search(pattern, output, re.MULTILINE)):
            start = output.rfind("\n", 0, found.start()) + 1
            return one_line(output[start:].partition("\n")[0]) or pattern
    return None
