"""The runner's own repository, where every commit and merge is made.

It borrows the user's objects, and has none of their refs or hooks. It lasts for one run: what must
be kept is published to a branch of the user's repository.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.command import Git, lines
from piyaz_gql.runner.names import as_commit

# The user's settings that say how to read and write files, and who commits. Clones get these.
FILE_SETTINGS = (
    *("user.name", "user.email", "author.", "committer.", "filter.", "merge."),
    *("core.autocrlf", "core.eol", "core.excludesfile", "core.attributesfile"),
)
# And those that reach the objects which a partial clone or Git LFS has yet to download.
_DOWNLOAD_SETTINGS = (
    *("remote.", "url.", "http.", "credential.", "protocol.", "lfs.", "ssh."),
    *("core.sshcommand", "core.askpass", "safe."),
)
_SHARED_FILES = ("shallow", "info/exclude", "info/attributes")
_REMEMBERED_CHARACTERS = 4_000_000
LINK, SUBMODULE, ABSENT = "120000", "160000", "000000"  # modes of a tree's entries


class FileChange(NamedTuple):
    path: str
    old_mode: str
    mode: str
    old_blob: str
    blob: str


class Store:
    def __init__(self, path: Path, checkout: Checkout) -> None:
        self.path = path
        self.objects = path / "objects"
        self._checkout = checkout
        kept = FILE_SETTINGS + _DOWNLOAD_SETTINGS
        settings = [("lfs.storage", str(checkout.git_dir / "lfs")), ("checkout.workers", "0")]
        settings += [setting for setting in checkout.settings if setting[0].startswith(kept)]
        environment = {
            name: value
            for name, value in checkout.git.environment.items()
            if not name.startswith(("GIT_CONFIG", "GIT_DEFAULT_"))
        }
        alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": str(path)}
        self.git = Git(path, environment | alone).configured(settings)
        # What git says of objects that are named by their hashes never changes.
        answers = LRUCache[object, str](_REMEMBERED_CHARACTERS, lambda answer: len(answer) + 500)
        self._ask_once = cached(answers, lock=Lock())(self._ask)

    def _ask(self, *arguments: str, stdin: str = "") -> str:
        return self.git.ask(*arguments, stdin=stdin).output

    def create(self) -> None:
        """Safe to repeat."""
        user = self._checkout.git_dir
        (self.path / "info").mkdir(parents=True, exist_ok=True)
        object_format = f"--object-format={self._checkout.object_format}"
        self.git("init", "--quiet", "--bare", "--template=", object_format)
        (self.objects / "info" / "alternates").write_bytes(os.fsencode(f"{user / 'objects'}\n"))
        # Git LFS in a clone looks for its files beside the objects that the clone borrows.
        for name in (*_SHARED_FILES, "lfs"):
            if not (self.path / name).is_symlink():
                (self.path / name).symlink_to(user / name)

    def copy_shared_files(self, git_dir: Path) -> None:
        for name in _SHARED_FILES:
            if (self.path / name).is_file():
                shutil.copyfile(self.path / name, git_dir / name)

    def publish(self, commit: str, known: Iterable[str | None]) -> None:
        """Copies what a commit needs to the user's repository, which has the `known` commits."""
        wanted = lines([commit, *(f"^{other}" for other in known if other)])
        options = "--revs", "--local", "--stdout", "--quiet", "--window=0"
        pack = self.git.run(["pack-objects", *options], wanted.encode()).stdout
        self._checkout.git.run(["unpack-objects", "-q"], pack)

    @cached_property
    def empty_tree(self) -> str:
        return self.git("mktree")

    def commits(self, *hashes: str | None) -> list[str | None]:
        """The whole hash of each that is a commit here. Any other text finds nothing."""
        asked = list(filter(None, map(as_commit, hashes)))
        if not asked:
            return [None] * len(hashes)
        stdin = lines(f"{name}^{{commit}}" for name in asked)
        answers = self.git("cat-file", "--batch-check=%(objectname)", stdin=stdin).split("\n")
        found = dict(zip(asked, answers, strict=True))
        return [as_commit(found.get(name or "")) for name in hashes]

    def tree_of(self, commit: str) -> str:
        return self._ask_once("rev-parse", f"{commit}^{{tree}}")

    def blob(self, name: str) -> bytes:
        return self.git.run(["cat-file", "blob", name]).stdout

    def sizes(self, blobs: Sequence[str]) -> list[int]:
        if not blobs:
            return []
        sizes = self._ask_once("cat-file", "--batch-check=%(objectsize)", stdin=lines(blobs))
        return [int(size) for size in sizes.split()]

    def contains(self, tip: str, commit: str) -> bool:
        return tip == commit or self.fork_point(commit, tip) == commit

    def lacking(self, tip: str, commits: Collection[str]) -> set[str]:
        """Those of the commits that `tip` does not contain."""
        if not commits:
            return set()
        listing = self.git("rev-list", "--stdin", stdin=lines([*commits, f"^{tip}"]))
        return set(listing.split()).intersection(commits)

    def fork_point(self, one: str, other: str) -> str | None:
        return self._ask_once("merge-base", one, other) or None

    def log(
        self, fields: str, revisions: Iterable[str], *options: str, paths: Sequence[str] = ()
    ) -> list[list[str]]:
        """Newest first. `fields` are git's placeholders, of which only the last may hold lines."""
        if not (wanted := lines(revisions)):
            return []
        shape = "%n".join(fields.split())
        literal = [f":(literal){path}" for path in paths]
        arguments = "-z", f"--format={shape}", *options, "--stdin", "--", *literal
        entries = filter(None, self._ask_once("log", *arguments, stdin=wanted).split("\0"))
        return [entry.split("\n", shape.count("%n")) for entry in entries]

    def changes(self, old: str, new: str, *options: str) -> list[FileChange]:
        answer = self._ask_once("diff-tree", "-r", "-z", *options, old, new)
        return parse_changes(filter(None, answer.split("\0")))

    def changed_files(self, old: str, new: str) -> list[str]:
        return [change.path for change in self.changes(old, new)]

    def commit(
        self,
        tree: str,
        parents: Iterable[str | None],
        message: str,
        variables: Mapping[str, str] | None = None,
    ) -> str:
        options = [word for p in dict.fromkeys(parents) if p for word in ("-p", p)]
        text = message.replace("\0", " ").encode(errors="replace").decode()
        git = self.git.at(None, **variables or {})
        return git("commit-tree", *options, tree, stdin=f"{text}\n")


def parse_changes(fields: Iterable[str]) -> list[FileChange]:
    """From git's raw format. A renamed file goes by its new name."""
    changes, rest = [], iter(fields)
    for field in rest:
        old_mode, mode, old_blob, blob, status = field.removeprefix(":").split()
        if status.startswith("R"):
            next(rest)
        changes.append(FileChange(next(rest), old_mode, mode, old_blob, blob))
    return changes
