"""Remembers which version of work in review this user last saw, so that a verdict is on that one.

A home folder that cannot be written fails no command: the verdict is then bound only by
--if-version.
"""

from contextlib import suppress
from pathlib import Path
from uuid import UUID

from piyaz_gql.client import Json

FIELDS = "id status version"


def remember(task: Json) -> None:
    if task["status"] == "IN_REVIEW":
        with suppress(OSError):
            _file(task).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _file(task).write_text(str(task["version"]))


def recall(task: Json) -> int | None:
    with suppress(OSError, ValueError):
        return int(_file(task).read_text())
    return None


def follow_own_edit(task: Json) -> None:
    """An edit raises the version by one, and whoever made it has seen that much."""
    if task["status"] == "IN_REVIEW" and recall(task) == task["version"] - 1:
        remember(task)


def forget(task: Json) -> None:
    with suppress(OSError):
        _file(task).unlink()


def _file(task: Json) -> Path:
    from piyaz_gql.folders import state_folder

    return state_folder() / "shown" / str(UUID(task["id"]))
