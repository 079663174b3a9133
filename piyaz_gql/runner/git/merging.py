"""Merges without a checkout, by the `.gitattributes` of the target."""

import os
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp

from piyaz_gql.runner.git.command import GitFailure
from piyaz_gql.runner.git.store import Store

TASK_SIDE = 2  # the stage of an index that git calls "ours"


@dataclass(frozen=True)
class Merge:
    tree: str
    # For each file with a conflict, "MODE BLOB" by stage. A side that lacks the file has no stage.
    conflicts: dict[str, dict[int, str]] = field(default_factory=dict)


class Merger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._attributes_of = lru_cache(maxsize=8)(self._find_attributes)
        self._folder_with = lru_cache(maxsize=None)(self._write_attributes)

    def merge(self, work: str, target: str) -> Merge:
        """From the commit that the two have in common."""
        folder = self._folder_with(self._attributes_of(target))
        git = self._store.git.at(folder, GIT_WORK_TREE=folder)
        options = "--write-tree", "--no-messages", "--allow-unrelated-histories", "-z"
        answer = git.ask("merge-tree", *options, work, target)
        tree, *entries = answer.output.rstrip("\0").split("\0")
        if answer.status and not entries:
            raise GitFailure(f"git merge-tree found no way to merge. {answer.complaint}")
        merge = Merge(tree)
        for entry in entries:
            details, _, path = entry.partition("\t")
            mode_and_blob, _, stage = details.rpartition(" ")
            merge.conflicts.setdefault(path, {})[int(stage)] = mode_and_blob
        return merge

    def apply(self, old: str, new: str, target: str, is_commit: bool = True) -> Merge:
        """The change from `old` to `new`, made to `target`, whatever their history.

        Unless `is_commit`, `new` is a tree.
        """
        store = self._store
        if old == target:
            return Merge(store.tree_of(new))
        if is_commit and store.fork_point(new, target) == old:
            return self.merge(new, target)
        # Only git 2.40 can be told the common commit, so both sides get a history that says it.
        root = store.commit(f"{old}^{{tree}}", [], "Before")
        work = store.commit(f"{new}^{{tree}}", [root], "The work")
        return self.merge(work, store.commit(f"{target}^{{tree}}", [root], "The target"))

    def _find_attributes(self, target: str) -> tuple[tuple[str, str], ...]:
        store = self._store
        listing = "diff-tree", "-r", "-z", store.empty_tree, target, ":(glob)**/.gitattributes"
        fields = store.git.fields(*listing)
        return tuple(zip(fields[1::2], (field.split()[3] for field in fields[::2]), strict=True))

    def _write_attributes(self, files: tuple[tuple[str, str], ...]) -> Path:
        """Git reads them only from a working tree."""
        folder = Path(mkdtemp(prefix="attributes-", dir=self._store.path))
        for path, blob in files:
            if not {os.pardir, ""} & set(path.split("/")):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(self._store.blob(blob))
        return folder
