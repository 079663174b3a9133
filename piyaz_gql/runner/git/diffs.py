"""A task's change as people read it."""

from typing import NamedTuple

from piyaz_gql.model.runs import DIFF_BYTES
from piyaz_gql.runner.git.store import ABSENT, Store
from piyaz_gql.runner.names import printable


class FileCounts(NamedTuple):
    path: str
    added: int | None  # None for a binary file
    removed: int | None
    is_deleted: bool


def patch(store: Store, old: str, new: str) -> bytes:
    options = "-p", "-M", "--no-ext-diff", "--no-textconv"
    return store.git.run(["diff-tree", *options, old, new]).stdout


def readable_patch(store: Store, old: str, new: str) -> str:
    """Enough of it for the server to see whether it must be cut."""
    return patch(store, old, new)[: 2 * DIFF_BYTES].decode(errors="replace")


def counts(store: Store, old: str, new: str) -> list[FileCounts]:
    deleted = {change.path for change in store.changes(old, new) if change.mode == ABSENT}
    rows = store.git.fields("diff-tree", "-r", "-z", "--numstat", old, new)
    return [
        FileCounts(printable(path), _number(added), _number(removed), path in deleted)
        for added, removed, path in (row.split("\t", 2) for row in rows)
    ]


def _number(text: str) -> int | None:
    return None if text == "-" else int(text)
