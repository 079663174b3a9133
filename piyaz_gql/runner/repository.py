"""The user's repository: its commits and refs. Nothing here reads or writes a checkout's files."""

import fcntl
import hashlib
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_state_path

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.runner.git import Git, GitFailure
from piyaz_gql.runner.options import Options

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_TOKEN_VARIABLES = ("PIYAZ_GQL_TOKEN", "PIYAZ_GQL_ADMIN_TOKEN")
# A hook or an alias sets these, and they would point every worktree at the user's own index.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_FILES_NAMED = 50


class Repository:
    def __init__(self, options: Options) -> None:
        self.environment = user_environment(options.token)
        git = Git(options.checkout, self.environment)
        git.check_version()
        try:
            self.git_dir = Path(git("rev-parse", "--path-format=absolute", "--git-common-dir"))
        except GitFailure as failure:
            raise Failure(f"Run this in a git repository. {failure}", ExitCode.USAGE) from None
        self.checkout = git.ask("rev-parse", "--show-toplevel", allowed=(0, 128)).output
        self.git = Git(Path(self.checkout or self.git_dir), self.environment)
        self._borrow_identity()
        root = (options.work_dir or user_state_path("piyaz-gql") / "work").resolve()
        if self.checkout and root.is_relative_to(self.checkout):
            message = f"{root} is inside the checkout. Name a folder outside it with --work-dir."
            raise Failure(message, ExitCode.USAGE)
        self.work_dir = root / fingerprint(str(self.git_dir))

    def _borrow_identity(self) -> None:
        """For a user who has none. Agents that commit for themselves get it too."""
        for role in ("AUTHOR", "COMMITTER"):
            if self.git.ask("var", f"GIT_{role}_IDENT", allowed=(0, 128)).status:
                self.environment[f"GIT_{role}_NAME"] = "piyaz-gql"
                self.environment[f"GIT_{role}_EMAIL"] = "piyaz-gql@localhost"

    @contextmanager
    def steady_worktrees(self) -> Iterator[None]:
        """Git fails if it lists the worktrees while one is half made or half removed."""
        with (self.work_dir / "worktrees.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def resolve(self, *names: str | None) -> list[str | None]:
        """The commit that each name stands for, if any."""
        asked = [name for name in names if name and name.isprintable()]
        lines = "".join(f"{name}^{{commit}}\n" for name in asked)
        answers = self.git("cat-file", "--batch-check=%(objectname)", stdin=lines) if asked else ""
        found = dict(zip(asked, answers.splitlines(), strict=True))
        return [as_commit(found.get(name or "")) for name in names]

    def branch(self, name: str) -> str | None:
        return self.resolve(f"refs/heads/{name}")[0]

    def checked_out_at(self, branch: str) -> str:
        with self.steady_worktrees():
            return self.git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")

    def contains(self, tip: str, commit: str) -> bool:
        return not self.git.ask("merge-base", "--is-ancestor", commit, tip).status

    def lacking(self, tip: str, commits: Collection[str]) -> set[str]:
        """Those of the commits that `tip` does not contain."""
        lines = "".join(f"{line}\n" for line in (*commits, f"^{tip}"))
        return set(self.git("rev-list", "--stdin", stdin=lines).split()).intersection(commits)

    def commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        subject = "".join(letter if letter.isprintable() else " " for letter in message)
        return self.git("commit-tree", *options, tree, stdin=f"{subject}\n")

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The merged tree, and the files that have conflicts in it."""
        options = "--write-tree", "--name-only", "--no-messages", "-z"
        merge = self.git.ask("merge-tree", *options, ours, theirs)
        tree, *conflicts = merge.output.rstrip("\0").split("\0")
        if merge.status and not conflicts:
            raise GitFailure(f"git merge-tree found no way to merge. {merge.complaint}")
        return tree, conflicts

    def changed_files(self, base: str, commit: str, *filters: str) -> list[str]:
        options = "-z", "--name-only", "--no-renames", "--no-textconv", *filters
        return self.git.paths("diff", *options, f"{base}...{commit}", "--")

    def unresolved_files(self, base: str, commit: str) -> list[str]:
        """Only the runner's merges label a side with a whole hash, so a fixture is let be."""
        return self.changed_files(base, commit, "-G^>{7,} [0-9a-f]{40}")

    def has_uncommitted_changes(self) -> bool:
        return bool(self.checkout and self.git("status", "--porcelain"))


def user_environment(token: str | None) -> dict[str, str]:
    """For git and for the user's commands. It holds no access token."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in _TOKEN_VARIABLES + _LOCATION_VARIABLES and not (token and value == token)
    }
    return kept | {"GIT_TERMINAL_PROMPT": "0"}


def as_commit(text: str | None) -> str | None:
    """A task's `commit` is anyone's text. Only a hash is taken for one."""
    return text if text and _COMMIT.fullmatch(text) else None


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def printable(path: str) -> str:
    """A file's name need not be UTF-8, but all that the server stores is."""
    return os.fsencode(path).decode(errors="replace")


def file_list(paths: Sequence[str]) -> str:
    more = [f"and {len(paths) - _FILES_NAMED:,} more"] if len(paths) > _FILES_NAMED else []
    return "\n".join(f"- {printable(path)}" for path in [*paths[:_FILES_NAMED], *more])
