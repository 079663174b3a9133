"""`--notify`: the user's command gets a line of JSON for each thing worth knowing."""

import json
import os
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from queue import SimpleQueue
from threading import Thread
from typing import Self

_SECONDS_FOR_EACH = 30


class Notifier:
    """One command at a time, in order, on a thread of its own. Leaving waits for the last."""

    def __init__(
        self,
        command: str | None,
        on_failure: Callable[[str], None] = lambda _: None,
        timeout: float = _SECONDS_FOR_EACH,
    ) -> None:
        self._command = command
        self._on_failure = on_failure
        self._timeout = timeout
        self._lines: SimpleQueue[str | None] = SimpleQueue()
        self._thread = Thread(target=self._deliver_all, name="notifier", daemon=True)
        self._has_failed = False

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._lines.put(None)
        self._thread.join(2 * self._timeout)

    def send(self, event: str, **facts: object) -> None:
        if self._command:
            at = datetime.now(UTC).isoformat(timespec="seconds")
            self._lines.put(json.dumps({"event": event, "at": at, **facts}, default=str) + "\n")

    def _deliver_all(self) -> None:
        while line := self._lines.get():
            try:
                problem = self._deliver(line)
            except OSError as error:
                problem = f"could not be started: {error.strerror}"
            if problem and not self._has_failed:
                self._on_failure(f"The --notify command {problem}. The run goes on.")
            self._has_failed = bool(problem)

    def _deliver(self, line: str) -> str | None:
        with subprocess.Popen(
            self._command or "",
            shell=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that Ctrl-C spares it, and a time-out ends all of it
        ) as process:
            try:
                process.communicate(line.encode(), self._timeout)
            except subprocess.TimeoutExpired:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                return f"timed out after {self._timeout:g} seconds"
        return f"exited with status {process.returncode}" if process.returncode else None
