"""A change to one of the user's files, worked out before anything is written."""

from pathlib import Path
from typing import NamedTuple

from piyaz_gql.client.failures import file_failure


class Edit(NamedTuple):
    path: Path
    content: bytes
    summary: str

    def apply(self) -> None:
        try:
            self.path.parent.mkdir(exist_ok=True)
            self.path.write_bytes(self.content)
        except OSError as error:
            raise file_failure("write", self.path, error) from None


class LeftAlone(Exception):
    """A file cannot be changed without risk to what it holds. The message says what to do."""


def content_of(top: Path, name: str) -> bytes:
    """Empty if there is no such file."""
    path = top / name
    if not path.resolve().is_relative_to(top):
        raise LeftAlone(f"{name} is a link that leads out of the repository, so it is left alone.")
    try:
        return path.read_bytes() if path.exists() else b""
    except OSError as error:
        raise file_failure("read", path, error) from None


def encoded_like(content: bytes, text: str) -> bytes:
    """With the line ends that the file has."""
    return text.replace("\n", "\r\n" if b"\r\n" in content else "\n").encode()


def appended(content: bytes, text: str) -> bytes:
    gap = "" if not content else "\n" if content.endswith(b"\n") else "\n\n"
    return content + encoded_like(content, gap + text)
