"""What the runner must know to take a claim up again after it was killed. A file for each claim."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from piyaz_gql.runner.report import Report


class Draft(BaseModel):
    """A worktree that may hold work which is not yet on its branch."""

    worktree: str
    branch: str
    base: str
    start: str
    message: str
    setup_files: dict[str, int]


class Result(BaseModel):
    """Of an agent that ended well, so that it need not run again."""

    report: Report | None
    stdout: str


class Entry(BaseModel):
    # Written before the claim is asked for, and its idempotency key: asking again finds the token.
    id: str = Field(default_factory=lambda: secrets.token_hex(12))
    request: dict[str, Any]
    ref: str = ""
    token: str = ""
    base: str = ""  # the target's commit when the agent started
    start: str = ""  # the worktree's
    rounds: int = 0  # how often the agent was started under this claim
    news: list[str] = []  # what changed under the task; the server says that only once
    draft: Draft | None = None
    result: Result | None = None


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def entries(self) -> list[Entry]:
        paths = sorted(self._folder.glob("*.json"), key=lambda path: path.stat().st_mtime)
        return [Entry.model_validate(json.loads(path.read_text())) for path in paths]

    def save(self, entry: Entry) -> None:
        unfinished = self._folder / f"{entry.id}.new"
        with unfinished.open("w") as file:
            json.dump(entry.model_dump(), file)  # pydantic's own JSON refuses some files' names
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self._path(entry))

    def forget(self, entry: Entry) -> None:
        self._path(entry).unlink(missing_ok=True)

    def _path(self, entry: Entry) -> Path:
        return self._folder / f"{entry.id}.json"
