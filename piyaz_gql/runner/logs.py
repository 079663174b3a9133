"""What commands print, kept within bounds in memory and on disk."""

import re
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Self

_TAIL_BYTES = 4_000
_LOG_START_BYTES = 8 * 2**20
_LOG_END_BYTES = 2**18
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x00")


class Tail:
    def __init__(self, size: int = _TAIL_BYTES) -> None:
        self._size = size
        self.data = bytearray()
        self.dropped = 0

    def write(self, chunk: bytes) -> None:
        self.data += chunk
        self.dropped += max(len(self.data) - self._size, 0)
        del self.data[: -self._size]

    @property
    def text(self) -> str:
        text = _COLOURS.sub("", self.data.decode(errors="replace")).strip()
        return f"…{text}" if self.dropped else text


class Log:
    """Of a long output it keeps the start and the end, so that no agent can fill the disk."""

    def __init__(self, path: Path, copy_to: Callable[[bytes], None] | None = None) -> None:
        self.path = path
        self.copy_to = copy_to
        self._lock = Lock()
        self._room = _LOG_START_BYTES
        self._end = Tail(_LOG_END_BYTES)

    def __enter__(self) -> Self:
        self._file = self.path.open("ab", buffering=0)
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock, self._file:
            if self._end.dropped:
                self._file.write(f"\n[{self._end.dropped:,} bytes left out]\n".encode())
            self._file.write(self._end.data)

    def write(self, chunk: bytes) -> None:
        with self._lock:
            start, rest = chunk[: self._room], chunk[self._room :]
            self._room -= len(start)
            self._file.write(start)
            self._end.write(rest)
            if self.copy_to and chunk:
                self.copy_to(chunk)

    def note(self, text: str) -> None:
        self.write(f"\n[piyaz-gql] {text}\n".encode(errors="replace"))
