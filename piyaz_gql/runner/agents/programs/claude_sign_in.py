"""Keeps a Claude subscription signed in, for the user and for the agents in the sandbox.

Claude renews its tokens under a lock beside their file, and then replaces the file. The sandbox
cannot allow that in the folder that holds its settings. So all agents share a copy in another
folder, and renewals are carried both ways: the old tokens stop working, so none may be lost.
"""

import hashlib
import json
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Lock

from piyaz_gql.folders import make_private, state_folder
from piyaz_gql.runner.agents.results import amount

_FILE_NAME = ".credentials.json"
_LARGEST_BYTES = 2**20
_lock = Lock()


@dataclass(frozen=True)
class _Tokens:
    text: str
    written_at: int
    expires_at: float


def shared_folder(users_folder: Path) -> Path:
    name = hashlib.sha256(os.fsencode(users_folder)).hexdigest()[:12]
    return make_private(state_folder() / f"claude-{name}")


def carry_renewals(users_folder: Path) -> None:
    with _lock, suppress(OSError):
        original = (users_folder / _FILE_NAME).resolve()
        copy = shared_folder(users_folder) / _FILE_NAME
        users, agents = _read(original), _read(copy)
        if users is None:
            if not original.exists():  # they have signed out
                copy.unlink(missing_ok=True)
        elif (
            agents and agents.expires_at > users.expires_at and agents.written_at > users.written_at
        ):
            _replace(original, agents.text)
        elif agents is None or agents.text != users.text:
            _replace(copy, users.text)


def _read(path: Path) -> _Tokens | None:
    """An agent may have put a link or a pipe in its place."""
    with suppress(OSError, ValueError, RecursionError):
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            if not stat.S_ISREG((found := os.fstat(file.fileno())).st_mode):
                return None
            text = file.read(_LARGEST_BYTES).decode()
        match json.loads(text):
            case {"claudeAiOauth": {"expiresAt": expires_at, "refreshToken": str(token)}} if token:
                return _Tokens(text, found.st_mtime_ns, amount(expires_at) or 0)
        return _Tokens(text, found.st_mtime_ns, 0)
    return None


def _replace(path: Path, text: str) -> None:
    with NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(text.encode())
    os.replace(draft.name, path)
