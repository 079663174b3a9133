"""The files that commands are given. A name of "-" is standard input."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from piyaz_gql.client.failures import Failure, file_failure

STANDARD_STREAM = Path("-")


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        if path == STANDARD_STREAM:
            yield sys.stdin.buffer
        else:
            with path.open("rb") as file:
                yield file
    except OSError as error:
        raise file_failure("read", path, error) from None


def read_text(path: Path) -> str:
    try:
        with reading(path) as file:
            return file.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        name = "Standard input" if path == STANDARD_STREAM else path
        raise Failure(f"{name} is not UTF-8 text.") from None


@contextmanager
def creating(path: Path) -> Iterator[BinaryIO]:
    """A file that appears only once it is whole, and never in the place of another."""
    try:
        _refuse_existing(path)
        with TemporaryDirectory(prefix=".piyaz-gql-", dir=path.parent) as folder:
            partial = Path(folder, "partial")
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            try:
                path.hardlink_to(partial)  # unlike a rename, it fails if the name is taken
            except OSError:  # or if the file system has no links
                _refuse_existing(path)
                partial.rename(path)
    except OSError as error:
        raise file_failure("write", path, error) from None


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise Failure(f"{path} exists, and is never overwritten; choose another name.")
