"""Looks at commits on the gate's behalf."""

import os
from collections.abc import Iterable, Sequence

from piyaz_gql.runner.folders.submodules import users_copy
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.commits import Work
from piyaz_gql.runner.git.store import ABSENT, LINK, SUBMODULE, FileChange, Store, parse_changes
from piyaz_gql.runner.landing.gate import MARKER, Change, Gate, Objection, count_markers


class Inspector:
    def __init__(self, gate: Gate, checkout: Checkout, store: Store) -> None:
        self.gate = gate
        self._checkout = checkout
        self._store = store

    def objections(
        self, work: Work, named: Sequence[str], base: str | None, with_history: bool
    ) -> dict[str, Objection]:
        """What the team has in `base` is not the work's doing. `with_history` lands each commit."""
        store = self._store
        changes = store.changes(work.made_on, work.commit)
        if base and changes and not store.contains(work.made_on, base):
            shared = store.fork_point(work.commit, base) or work.made_on
            differing = set(store.changed_files(shared, work.commit))
            changes = [change for change in changes if change.path in differing]
        paths = {change.path for change in changes}
        if with_history:
            changes += self._on_the_way(work, base)
        found = self.gate.objections(self._described(changes), named)
        found |= dict.fromkeys(self._missing_submodule_commits(changes), Objection.SUBMODULE)
        found |= dict.fromkeys(paths.intersection(self.with_markers(work)), Objection.MARKERS)
        return found | dict.fromkeys(work.unresolved, Objection.UNRESOLVED)

    def _on_the_way(self, work: Work, base: str | None) -> list[FileChange]:
        """A secret that one commit adds and the next deletes would still be in the history."""
        git, known = self._store.git, [f"^{commit}" for commit in (work.made_on, base) if commit]
        commits = git("rev-list", "--no-merges", work.commit, *known)
        options = "--stdin", "-r", "-z", "--root", "--no-commit-id", "--diff-filter=A"
        return parse_changes(git.fields("diff-tree", *options, stdin=f"{commits}\n"))

    def _described(self, changes: Sequence[FileChange]) -> Iterable[Change]:
        new = [change for change in changes if change.old_mode == ABSENT]
        ignored = self._checkout.ignored([change.path for change in new])
        blobs = [change.blob for change in new if change.mode != SUBMODULE]
        sizes = dict(zip(blobs, self._store.sizes(blobs), strict=True))
        for path, old_mode, mode, _, blob in changes:
            link = os.fsdecode(self._store.blob(blob)) if mode == LINK else None
            yield Change(path, old_mode == ABSENT, sizes.get(blob, 0), link, path in ignored)

    def with_markers(self, work: Work) -> Iterable[str]:
        """Those that a file had before, as a test's fixture may, are let be."""
        store, options = self._store, ("-M", "--text", "--no-textconv", f"-G{MARKER}")
        for change in store.changes(work.made_on, work.commit, *options):
            sides = (change.old_mode, change.old_blob), (change.mode, change.blob)
            before, after = (
                0 if mode in (ABSENT, SUBMODULE) else count_markers(store.blob(blob))
                for mode, blob in sides
            )
            if after > before:
                yield change.path

    def _missing_submodule_commits(self, changes: Sequence[FileChange]) -> Iterable[str]:
        for change in changes:
            git = self._checkout.git
            if change.mode == SUBMODULE and not users_copy(git, change.path, change.blob):
                yield change.path
