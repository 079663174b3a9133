"""Fills submodules from the user's own copies, with no network."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from piyaz_gql.runner.folders.clones import Clones
from piyaz_gql.runner.git.command import Git
from piyaz_gql.runner.git.store import SUBMODULE


def submodules_of(git: Git) -> dict[str, str]:
    """The commit of each, by the runner's own index of the folder."""
    listing = git("ls-files", "-z", "--stage")
    found = re.findall(rf"\x00{SUBMODULE} (\w+) \d\t([^\x00]*)", f"\0{listing}")
    return {path: commit for commit, path in found}


def users_copy(users_git: Git, path: str, commit: str) -> Path | None:
    """Its git folder, if the user has the submodule and it has that commit."""
    if not os.path.exists(users_git.folder / path / ".git"):
        return None
    git = users_git.at(users_git.folder / path)
    if git.ask("cat-file", "-e", f"{commit}^{{commit}}", allowed=(0, 1, 128)).status:
        return None
    return Path(git("rev-parse", "--path-format=absolute", "--git-common-dir"))


def fill(git: Git, users_git: Git, clones: Clones) -> None:
    if not (git.folder / ".gitmodules").is_file():
        return
    index = Path(f"{git.environment['GIT_INDEX_FILE']}-of-submodule")
    for path, commit in submodules_of(git).items():
        if source := users_copy(users_git, path, commit):
            inner = git.at(git.folder / path, GIT_WORK_TREE=git.folder / path, GIT_INDEX_FILE=index)
            try:
                clones.make_submodule(inner, commit, source)
                fill(inner, users_git.at(users_git.folder / path), clones)
            finally:
                index.unlink(missing_ok=True)


def files_in(git: Git, path: str) -> Iterator[str]:
    """All that a submodule, and those inside it, hold and do not ignore."""
    folder = git.folder / path
    if folder.is_symlink() or not folder.is_dir():
        return
    no_index = f"{git.environment['GIT_INDEX_FILE']}-that-is-empty"
    inner = git.at(folder, GIT_WORK_TREE=folder, GIT_INDEX_FILE=no_index)
    for name in inner.fields("ls-files", "-z", "--others", "--exclude-standard"):
        if name.endswith("/"):
            yield from files_in(git, f"{path}/{name.rstrip('/')}")
        else:
            yield f"{path}/{name}"
