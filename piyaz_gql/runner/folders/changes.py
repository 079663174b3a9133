"""Finds what an agent changed in its folder, and makes a tree of the part that may be committed."""

import hashlib
import os
import shutil
import stat
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from piyaz_gql.runner.folders import submodules
from piyaz_gql.runner.folders.folders import OWN_FOLDER
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.command import Git, nul_separated
from piyaz_gql.runner.home import delete
from piyaz_gql.runner.landing.gate import Change

# The agents' own sandboxes leave these behind, empty, where they kept a command from making them.
_PLACEHOLDERS = {
    *(".bash_profile", ".bashrc", ".profile", ".zprofile", ".zshrc", ".ripgreprc", ".mcp.json"),
    *(".gitconfig", ".gitmodules", ".gitignore", ".geminiignore", ".idea", ".vscode", ".claude"),
    *(".codex", ".claude/agents", ".claude/commands", ".claude/settings.json"),
    ".claude/settings.local.json",
}
_ABSENT, _REPOSITORY = "absent", "repository"

Snapshot = dict[str, str]  # what is at each path that differs from the folder's commit


@dataclass(frozen=True)
class Changes:
    files: Mapping[str, bool]  # whether each is new
    deleted: Collection[str]
    repositories: Collection[str]  # nested ones: git would commit a pointer, and no file
    in_submodules: Collection[str]


def snapshot(git: Git) -> Snapshot:
    """Taken after the setup, so that what that wrote is not taken for the agent's work."""
    modules = submodules.submodules_of(git)
    paths = [*_differing(git), *(f for path in modules for f in submodules.files_in(git, path))]
    return {path: content_of(git.folder, path) for path in paths if path not in modules}


def find_changes(git: Git, before: Snapshot, named: Iterable[str], never: Iterable[str]) -> Changes:
    """An ignored file counts if it is `named`, or if the agent added it to git by force."""
    top, modules = git.folder, submodules.submodules_of(git)
    tracked = set(git.fields("ls-files", "-z"))
    wanted = [path for path in (*_added_by_force(git), *named) if _is_a_file(top, path)]
    inside = {path for module in modules for path in submodules.files_in(git, module)}
    prefixes = tuple(f"{module}/" for module in modules)
    inside |= {path for path in before if path.startswith(prefixes)}
    outside = {*_differing(git), *(path for path in wanted if path not in tracked)} - set(never)
    now = {path: content_of(top, path) for path in outside | inside}
    changed = {path for path, content in now.items() if content != before.get(path)}

    gone = {module for module in modules if not os.path.lexists(top / module)}
    kept_modules = tuple(f"{module}/" for module in modules.keys() - gone)
    in_submodules = {path for path in changed if path.startswith(kept_modules)}
    rest = {
        path
        for path in changed - (modules.keys() - gone)
        if not path.startswith(prefixes) and OWN_FOLDER not in path.split("/")
    }
    repositories = {path for path in rest if now[path] == _REPOSITORY}
    deleted = {path for path in rest if now[path] == _ABSENT}
    files = {
        path: path not in tracked
        for path in rest - repositories - deleted
        if path in tracked or not _is_a_placeholder(top, path)
    }
    return Changes(files, deleted & tracked, repositories, in_submodules)


def for_the_gate(changes: Changes, top: Path, checkout: Checkout) -> Iterable[Change]:
    ignored = checkout.ignored([path for path, is_new in changes.files.items() if is_new])
    for path, is_new in changes.files.items():
        link = os.readlink(top / path) if os.path.islink(top / path) else None
        yield Change(path, is_new, os.lstat(top / path).st_size, link, path in ignored)
    yield from map(Change, changes.deleted)


def write_tree(git: Git, changes: Changes, left_out: Collection[str]) -> str:
    """On a copy of the index, so that it is safe to repeat."""
    index = Path(git.environment["GIT_INDEX_FILE"])
    copy = index.with_suffix(".next")
    delete(Path(f"{copy}.lock"))  # whoever took it has been ended
    shutil.copy2(index, copy)
    git, below = git.at(GIT_INDEX_FILE=copy), tuple(f"{path}/" for path in left_out)
    try:
        for paths, how in ((changes.deleted, "--force-remove"), (changes.files, "--add")):
            if some := [path for path in paths if path not in left_out]:
                stdin = nul_separated(path for path in some if not path.startswith(below))
                git("update-index", how, "--replace", "-z", "--stdin", stdin=stdin)
        return git("write-tree")
    finally:
        copy.unlink(missing_ok=True)


def set_aside(top: Path, paths: Iterable[str], place: Path) -> None:
    """Copies, so that the folder is still whole if the runner is killed."""
    for path in paths:
        source, copy = top / path.rstrip("/"), place / path.rstrip("/")
        if content_of(top, path) != _ABSENT:
            if not copy.parent.resolve().is_relative_to(place.resolve()):
                continue  # an earlier attempt left a link there
            delete(copy)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_symlink() or source.is_file():
                shutil.copy2(source, copy, follow_symlinks=False)
            else:
                shutil.copytree(source, copy, symlinks=True)


def content_of(top: Path, path: str) -> str:
    if path.endswith("/"):
        return _REPOSITORY
    if not _is_a_file(top, path):
        return _ABSENT
    if os.path.islink(top / path):
        return f"link {os.readlink(top / path)}"
    with (top / path).open("rb") as file:
        is_program = bool(os.fstat(file.fileno()).st_mode & stat.S_IXUSR)
        return f"{hashlib.file_digest(file, 'sha1').hexdigest()} {is_program}"


def _differing(git: Git) -> list[str]:
    return git.fields("ls-files", "-z", "--modified", "--others", "--exclude-standard")


def _added_by_force(git: Git) -> list[str]:
    """By the clone's index, which the agent may have deleted or spoilt."""
    if not _is_a_file(git.folder, ".git/index") or (git.folder / ".git/index").is_symlink():
        return []
    in_clone = git.at(GIT_INDEX_FILE=git.folder / ".git" / "index")
    options = "-z", "--cached", "--ignored", "--exclude-standard"
    return in_clone.ask("ls-files", *options, allowed=(0, 128)).output.split("\0")


def _is_a_file(top: Path, path: str) -> bool:
    """Or a link, in the folder itself and not beyond another link."""
    place = top / path
    if os.path.realpath(place.parent) != str(place.parent) or not place.is_relative_to(top):
        return False
    return os.path.islink(place) or os.path.isfile(place)


def _is_a_placeholder(top: Path, path: str) -> bool:
    is_named_so = any(f"/{path}".endswith(f"/{name}") for name in _PLACEHOLDERS)
    is_elsewhere = path.endswith("/.gitignore")  # people keep an empty folder with one
    return is_named_so and not is_elsewhere and os.lstat(top / path).st_size == 0
