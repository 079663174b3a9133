"""Names that the runner makes, and how it shows those of files."""

import hashlib
import json
import os
import re
from collections.abc import Sequence

from piyaz_gql.client import Failure

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_REF = re.compile(r"[A-Z][A-Z0-9]*-\d+")
_FILES_NAMED = 50


def as_commit(text: str | None) -> str | None:
    """A task's `commit` is anyone's text. Only a hash is taken for one."""
    return text if text and _COMMIT.fullmatch(text) else None


def checked_ref(ref: str) -> str:
    """It goes into the names of files and branches."""
    if not _REF.fullmatch(ref):
        raise Failure(f"The server gave {ref!r} as a task's ref.")
    return ref


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def printable(path: str) -> str:
    """A file's name need not be UTF-8, but all that the server stores is."""
    return os.fsencode(path).decode(errors="replace")


def shown(path: str) -> str:
    """On one line, so that a file's name cannot add a section to a prompt."""
    name = printable(path)
    return name if name.isprintable() else json.dumps(name)


def file_list(paths: Sequence[str]) -> str:
    more = [f"and {len(paths) - _FILES_NAMED:,} more"] if len(paths) > _FILES_NAMED else []
    return "\n".join(f"- {shown(path)}" for path in [*paths[:_FILES_NAMED], *more])


def one_line(text: str, characters: int = 200) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= characters else f"{line[: characters - 1]}…"
