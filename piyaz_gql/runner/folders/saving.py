"""Turns what an agent left in its folder into one commit on its task's branch."""

import os
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from piyaz_gql.runner.folders import changes
from piyaz_gql.runner.folders.folders import Folder
from piyaz_gql.runner.git.branches import Branches
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.command import GitFailure, nul_separated
from piyaz_gql.runner.git.commits import attempt_message
from piyaz_gql.runner.git.merging import Merger
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.landing import gate
from piyaz_gql.runner.landing.gate import Gate, Objection
from piyaz_gql.runner.names import file_list, printable
from piyaz_gql.runner.setbacks import FailedAttempt


class Start(BaseModel):
    """What an attempt begins with."""

    commit: str  # the target, with any earlier work applied to it
    made_on: str  # the target
    parents: list[str]  # of the commit that the attempt will make
    takes_up: list[str] = []  # the commits of that earlier work
    unresolved: dict[str, str] = {}  # as in `Work`
    conflicts: dict[str, dict[int, str]] = {}  # as in `Merge`
    named: list[str] = []  # paths that the runner itself asks to be changed


class Draft(BaseModel):
    """A folder that may hold work which is not yet on its branch."""

    folder: str
    ref: str
    title: str
    branch: str
    start: Start
    named: list[str]  # the task's files, before the attempt
    never: list[str] = []  # files that were copied in
    before: changes.Snapshot = {}


class Saved(BaseModel):
    commit: str
    made_on: str
    is_new: bool  # this run of the agent changed something
    refusal: str | None = None  # why the gate kept some files out
    question: str | None = None  # about changes that only a person can commit
    remark: str | None = None


class Saver:
    def __init__(
        self,
        rules: Gate,
        checkout: Checkout,
        store: Store,
        merger: Merger,
        branches: Branches,
        uncommitted: Path,
    ) -> None:
        self._gate = rules
        self._checkout = checkout
        self._store = store
        self._merger = merger
        self._branches = branches
        self._uncommitted = uncommitted

    def save(self, folder: Folder, draft: Draft, keep: Mapping[str, str]) -> Saved:
        """Safe to repeat. `keep` says which side each conflict without markers keeps."""
        if folder.path.is_symlink() or not folder.path.is_dir():
            raise FailedAttempt("The agent removed its own folder.")
        try:
            return self._save(folder, draft, keep)
        except (GitFailure, OSError) as failure:
            self._uncommitted.mkdir(exist_ok=True)
            place = folder.path.rename(self._uncommitted / folder.path.name)
            message = f"The work could not be committed. {failure}\nIts files are in {place}."
            raise FailedAttempt(message) from None

    def commit(self, draft: Draft, tree: str, unresolved: Mapping[str, str]) -> str:
        start = draft.start
        message = attempt_message(draft.ref, draft.title, start.made_on, unresolved)
        commit = self._store.commit(tree, start.parents, message)
        self._branches.keep(draft.branch, commit, start.made_on, start.takes_up)
        return commit

    def _save(self, folder: Folder, draft: Draft, keep: Mapping[str, str]) -> Saved:
        start, top = draft.start, folder.path
        found, refused, tree = self._collect(folder, draft)
        if fork := self._fork_point_of_head(folder, draft):  # it does not mean to undo the rest
            tree = self._merger.apply(fork, tree, start.commit, is_commit=False).tree
        if not self._store.changes(start.made_on, tree) and self._restore_left_work(folder, draft):
            found, refused, tree = self._collect(folder, draft)

        edited = set(self._store.changed_files(start.commit, tree))
        unresolved = {path: side for path, side in start.unresolved.items() if path not in edited}
        chosen = {path: side for path in unresolved if (side := self._side_for(path, keep))}
        if chosen:
            tree = self._with_sides(folder, tree, start, chosen)
        unresolved = {path: side for path, side in unresolved.items() if path not in chosen}

        commit = self.commit(draft, tree, unresolved)
        saved = Saved(commit=commit, made_on=start.made_on, is_new=bool(edited or chosen))
        place, own_place = self._uncommitted / draft.ref, self._uncommitted / top.name
        if refused:
            changes.set_aside(top, refused, place)
            saved.refusal = (
                f"{gate.explain(refused)} The rest of the work is kept, and those are in {place}."
            )
        if found.repositories:
            changes.set_aside(top, found.repositories, own_place)
            names = file_list(sorted(found.repositories))
            saved.remark = f"Git repositories of their own were moved to {own_place}:\n{names}"
        if found.in_submodules:
            changes.set_aside(top, found.in_submodules, own_place)
            saved.question = (
                "Will you commit the agent's changes in the submodule?\n\n"
                f"The runner cannot, so they are in {own_place}. A file that is not there was "
                f"deleted.\n\n{file_list(sorted(found.in_submodules))}\n\n"
                "Commit them there, point the base at that commit, and answer. Or answer with what "
                "the agent should do instead. The rest of its work is kept."
            )
        return saved

    def _collect(
        self, folder: Folder, draft: Draft
    ) -> tuple[changes.Changes, dict[str, Objection], str]:
        """With what the gate refuses of the changes, and the tree of the rest."""
        named = self._gate.paths_named_by(draft.named)
        found = changes.find_changes(folder.git, draft.before, named, draft.never)
        described = changes.for_the_gate(found, folder.path, self._checkout)
        refused = self._gate.objections(described, draft.named)
        return found, refused, changes.write_tree(folder.git, found, refused)

    def _fork_point_of_head(self, folder: Folder, draft: Draft) -> str | None:
        """If the agent has checked out a commit that lacks some of the target."""
        made_on = draft.start.made_on
        if _is_still_at(folder.path / ".git", draft.branch, draft.start.commit):
            return None
        head = self._fetch(folder, "HEAD")
        fork = self._store.fork_point(head, made_on) if head else None
        return None if fork == made_on else fork

    def _restore_left_work(self, folder: Folder, draft: Draft) -> bool:
        """It may have committed its work, and then switched to another branch."""
        start = draft.start.commit
        if _is_still_at(folder.path / ".git", draft.branch, start):
            return False
        tip = self._fetch(folder, f"refs/heads/{draft.branch}")
        if (
            not tip
            or tip in (start, self._fetch(folder, "HEAD"))
            or not self._store.contains(tip, start)
        ):
            return False
        folder.git("read-tree", "--reset", "-u", tip)
        folder.git("read-tree", start)
        return True

    def _fetch(self, folder: Folder, name: str) -> str | None:
        """Git means fetching to be safe whatever the other repository's config says."""
        ref = f"refs/attempts/{folder.path.name}"
        git = self._store.git.configured([("protocol.file.allow", "always")])
        options = "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"
        source = str(folder.path / ".git")
        if git.ask("fetch", *options, source, f"+{name}:{ref}", allowed=(0, 1, 128)).status:
            return None
        return git("rev-parse", ref)

    def _side_for(self, path: str, keep: Mapping[str, str]) -> str | None:
        named = (
            side for n, side in keep.items() if printable(path) in self._gate.paths_named_by([n])
        )
        return next(named, None)

    def _with_sides(self, folder: Folder, tree: str, start: Start, sides: Mapping[str, str]) -> str:
        git = self._store.git.at(GIT_INDEX_FILE=f"{folder.path}.sides")
        targets = self._store.changes(tree, start.made_on)
        of_target = {change.path: f"{change.mode} {change.blob}" for change in targets}
        nothing, entries = f"0 {'0' * len(tree)}", []
        for path, side in sides.items():
            if side == "task":
                entries.append(f"{start.unresolved[path] or nothing}\t{path}")
            elif path in of_target:
                entries.append(f"{of_target[path]}\t{path}")
        try:
            git("read-tree", tree)
            git("update-index", "-z", "--index-info", stdin=nul_separated(entries))
            return git("write-tree")
        finally:
            os.unlink(git.environment["GIT_INDEX_FILE"])


def _is_still_at(git_dir: Path, branch: str, commit: str) -> bool:
    expected = {"HEAD": f"ref: refs/heads/{branch}\n", f"refs/heads/{branch}": f"{commit}\n"}
    return all(
        (git_dir / name).is_file() and (git_dir / name).read_bytes() == text.encode()
        for name, text in expected.items()
    )
