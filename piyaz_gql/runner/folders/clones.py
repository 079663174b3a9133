"""Makes a folder a git repository of its own, which borrows objects and has no remote.

Whatever is done with git in there stays there. The runner never runs git with a clone's config.
"""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.command import Git, nul_separated
from piyaz_gql.runner.git.store import FILE_SETTINGS, Store


class Clones:
    def __init__(self, checkout: Checkout, store: Store) -> None:
        self._checkout = checkout
        self._store = store
        self._config = store.path / "config-of-clones"
        self._refs = store.path / "refs-of-clones"

    def prepare(self) -> None:
        """Once a run. Clones get the user's tags and branches, which build tools read."""
        shutil.copyfile(self._store.path / "config", self._config)
        configure = "config", "--file", str(self._config)
        self._store.git(*configure, "core.bare", "false")
        for key, value in dict(self._checkout.settings).items():
            if key.startswith(FILE_SETTINGS):
                self._store.git(*configure, key, value)
        kinds = "refs/heads", "refs/tags", "refs/remotes", "--format=%(objectname) %(refname)"
        self._refs.write_bytes(self._checkout.git.run(["for-each-ref", *kinds]).stdout)

    def make(self, git: Git, commit: str, branch: str | None, others: Mapping[str, str]) -> None:
        """`git` is the runner's own for the folder. `others` are branches, with their commits."""
        git_dir = self._lay_out(git, commit, self._store.objects)
        self._store.copy_shared_files(git_dir)
        shutil.copyfile(self._refs, git_dir / "packed-refs")
        for name, at in {**others, **({branch: commit} if branch else {})}.items():
            ref = git_dir / "refs" / "heads" / name
            ref.parent.mkdir(parents=True, exist_ok=True)
            ref.write_text(f"{at}\n")
        if branch:
            (git_dir / "HEAD").write_text(f"ref: refs/heads/{branch}\n")

    def make_submodule(self, git: Git, commit: str, users_git_dir: Path) -> None:
        objects = users_git_dir / "objects"
        git_dir = self._lay_out(git.at(GIT_ALTERNATE_OBJECT_DIRECTORIES=objects), commit, objects)
        if (users_git_dir / "shallow").is_file():
            shutil.copyfile(users_git_dir / "shallow", git_dir / "shallow")

    def _lay_out(self, git: Git, commit: str, objects: Path) -> Path:
        git("read-tree", "--reset", "-u", commit)
        git_dir = git.folder / ".git"
        for name in ("objects/info", "refs/heads", "info"):
            (git_dir / name).mkdir(parents=True)
        (git_dir / "objects" / "info" / "alternates").write_bytes(os.fsencode(f"{objects}\n"))
        (git_dir / "HEAD").write_text(f"{commit}\n")
        shutil.copyfile(self._config, git_dir / "config")
        # With its time, by which git tells whether a file may have changed since.
        shutil.copy2(git.environment["GIT_INDEX_FILE"], git_dir / "index")
        return git_dir


def show_conflicts(git: Git, conflicts: Mapping[str, Mapping[int, str]]) -> None:
    """In the clone's index, where `git status` and `git checkout --ours` look for them."""
    entries = []
    for path, stages in conflicts.items():
        nothing = "0" * len(next(iter(stages.values())).split()[1])
        entries.append(f"0 {nothing}\t{path}")
        entries += [f"{side} {stage}\t{path}" for stage, side in stages.items()]
    if entries:
        in_clone = git.at(GIT_INDEX_FILE=git.folder / ".git" / "index")
        in_clone("update-index", "-z", "--index-info", stdin=nul_separated(entries))
