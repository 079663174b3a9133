"""The way out for what a command prints. Secrets are masked before anything else sees it."""

import os
import selectors
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import IO, cast

from piyaz_gql.runner.logs import Log, Tail
from piyaz_gql.runner.sandbox.secrets import Mask

_LONGEST_LINE_BYTES = 64 * 2**20  # a longer one is handed on in pieces


class Pipes(selectors.PollSelector):
    """Copies a process's output to the log, and keeps its end."""

    def __init__(
        self,
        process: subprocess.Popen[bytes],
        mask: Mask,
        log: Log,
        on_stdout_line: Callable[[str], None] | None,
    ) -> None:
        super().__init__()
        self.stdout, self.output = Tail(), Tail()
        self.last_heard = time.monotonic()
        self._lines = _Lines(on_stdout_line) if on_stdout_line else None
        shared = [log.write, self.output.write]
        own = [self._lines.write] if self._lines else shared
        self._streams = _Stream(mask, [self.stdout.write, *own]), _Stream(mask, shared)
        for pipe, stream in zip((process.stdout, process.stderr), self._streams, strict=True):
            self.register(cast(IO[bytes], pipe), selectors.EVENT_READ, stream)

    @property
    def are_open(self) -> bool:
        return bool(self.get_map())

    def read(self, seconds: float) -> bool:
        ready = self.select(seconds)
        for key, _ in ready:
            if chunk := os.read(key.fd, 2**16):
                self.last_heard = time.monotonic()
                key.data.write(chunk)
            else:
                self.unregister(key.fileobj)
        return bool(ready)

    def drain(self, seconds: float) -> None:
        """Not to the end of the file: a process that is not ours to end may hold a pipe open."""
        deadline = time.monotonic() + seconds
        while self.read(0) and time.monotonic() < deadline:
            pass
        for stream in self._streams:
            stream.flush()
        if self._lines:
            self._lines.flush()


class _Stream:
    def __init__(self, mask: Mask, sinks: Sequence[Callable[[bytes], None]]) -> None:
        self._mask, self._sinks, self._held = mask, sinks, b""

    def write(self, chunk: bytes) -> None:
        ready, self._held = self._mask.split(self._held + chunk)
        self._hand_on(ready)

    def flush(self) -> None:
        self._hand_on(self._mask.apply(self._held))

    def _hand_on(self, data: bytes) -> None:
        for sink in self._sinks:
            sink(data)


class _Lines:
    def __init__(self, on_line: Callable[[str], None]) -> None:
        self._on_line, self._unfinished = on_line, bytearray()

    def write(self, chunk: bytes) -> None:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._unfinished += end
            self._hand_on()
        self._unfinished += rest
        if len(self._unfinished) > _LONGEST_LINE_BYTES:
            self._hand_on()

    def flush(self) -> None:
        if self._unfinished:
            self._hand_on()

    def _hand_on(self) -> None:
        line, self._unfinished = self._unfinished, bytearray()
        self._on_line(line.decode(errors="replace"))
