"""Processor time, from Linux's own count for each thread."""

import os
from contextlib import suppress
from pathlib import Path
from time import monotonic

import psutil

_WINDOW_SECONDS = 1
_QUIET_SHARE = 0.05  # of a core


def milliseconds(pid: int, thread_name: str = "") -> float:
    """So far, of the threads that have this in their names."""
    nanoseconds = 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):  # it has ended
            if not thread_name or thread_name in (thread / "comm").read_text():
                nanoseconds += int((thread / "schedstat").read_text().split()[0])
    return nanoseconds / 1e6


class Compilers:
    """Java compiles a path while it runs it. Until then, a call takes up to twice as long."""

    def __init__(self) -> None:
        self._pids = []
        for process in psutil.Process(os.getpid()).children(recursive=True):
            with suppress(psutil.Error):
                self._pids += [process.pid] * (process.name() == "java")
        self._since, self._spent = monotonic(), self._milliseconds()
        self.share = 1.0 if self._pids else 0.0  # of a core, in the last window

    def are_busy(self, window_seconds: float = _WINDOW_SECONDS) -> bool:
        if (seconds := monotonic() - self._since) >= window_seconds:
            before, self._since, self._spent = self._spent, monotonic(), self._milliseconds()
            self.share = (self._spent - before) / 1000 / seconds
        return self.share > _QUIET_SHARE

    def _milliseconds(self) -> float:
        return sum(milliseconds(pid, "Compiler") for pid in self._pids)
