"""What the runner must know to take a claim up again after it was killed. A file for each claim."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from piyaz_gql.runner.folders.saving import Draft, Saved
from piyaz_gql.runner.report import Report

FORMAT = 2


class Result(BaseModel):
    """Of an agent that ended well, so that it need not run again."""

    report: Report | None = None
    last_words: str = ""
    refusal: str | None = None  # why its report could not be read
    refused_text: str = ""


class Started(BaseModel):
    """An agent can outlive a runner that is killed, and say what it cost only then."""

    run_id: str
    profile: str
    report: str  # the path


class Entry(BaseModel):
    format: int = FORMAT
    # Written before the claim is asked for, and its idempotency key: asking again finds the token.
    id: str = Field(default_factory=lambda: secrets.token_hex(12))
    request: dict[str, Any]
    ref: str = ""
    token: str = ""
    rounds: int = 0  # how often the agent was started under this claim
    news: list[str] = []  # what it must be told; the server says what changed only once
    follow_up: str | None = None  # why it runs again
    earlier: Result | None = None  # of the run that the follow-up is about
    was_asked_about_criteria: bool = False
    reports_refused: int = 0
    started: Started | None = None  # its last agent or reviewer
    draft: Draft | None = None
    saved: Saved | None = None
    result: Result | None = None
    submitted: str | None = None  # the commit that went to the queue, or to the reviewer


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def stored(self) -> list[dict[str, Any]]:
        """Oldest first, in whichever format each was written. For the start of a run."""
        for half_written in list(self._folder.glob("*.new")):
            half_written.unlink()
        paths = sorted(self._folder.glob("*.json"), key=lambda path: path.stat().st_mtime)
        return [json.loads(path.read_text()) for path in paths]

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
