"""The user's repository. The runner reads it, and writes only objects and its own refs there."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.runner.git.command import Git, GitFailure, Setting, nul_separated
from piyaz_gql.runner.names import as_commit

_TOKEN_VARIABLES = ("PIYAZ_GQL_TOKEN", "PIYAZ_GQL_ADMIN_TOKEN")
# A hook or an alias sets these, and they would point every folder at the user's own repository.
_LOCATION_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    "GIT_OBJECT_DIRECTORY",
)
# Where git notes a branch that it has detached HEAD from, and will come back to.
_BRANCH_IN_USE = (
    *("rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"),
    "BISECT_START",
)


class Checkout:
    def __init__(self, started_in: Path, environment: Mapping[str, str]) -> None:
        git = Git(started_in, environment)
        git.check_version()
        try:
            self.git_dir = Path(git("rev-parse", "--path-format=absolute", "--git-common-dir"))
        except GitFailure as failure:
            raise Failure(f"Run this in a git repository. {failure}", ExitCode.USAGE) from None
        top = git.ask("rev-parse", "--show-toplevel", allowed=(0, 128)).output
        self.has_files = bool(top)  # a bare repository has none
        self.top = Path(top or self.git_dir)
        self.subfolder = git("rev-parse", "--show-prefix")  # empty, or it ends with a slash
        self.object_format = git("rev-parse", "--show-object-format")
        self.settings = _settings(git)
        self.identity = _missing_identity(git)
        # Hooks that the config defines ignore core.hooksPath, so each is turned off by name.
        hooks = {key.rpartition(".")[0] for key, _ in self.settings if key.startswith("hook.")}
        off = [(f"{hook}.enabled", "false") for hook in sorted(hooks - {"hook"})]
        self.git = git.at(self.top, **self.identity).configured(off)

    def refs(self, *names: str) -> list[str | None]:
        """What each full name points at. It is never read as a revision, so any text will do."""
        asked = [name for name in names if name.startswith("refs/") and name.isprintable()]
        listing = asked and self.git("for-each-ref", "--format=%(refname) %(objectname)", *asked)
        found = dict(line.split(" ") for line in listing.split("\n")) if listing else {}
        return [found.get(name) for name in names]

    def branch(self, name: str) -> str | None:
        return self.refs(f"refs/heads/{name}")[0]

    def commit_of(self, revision: str) -> str | None:
        """For what the user typed."""
        asked = "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        return as_commit(self.git.ask("rev-parse", *asked, allowed=(0, 1, 128)).output)

    def current_branch(self) -> str | None:
        return self.symbolic("HEAD").removeprefix("refs/heads/") or None

    def symbolic(self, ref: str) -> str:
        return self.git.ask("symbolic-ref", "--quiet", ref, allowed=(0, 1, 128)).output

    def setting(self, key: str) -> str | None:
        return dict(self.settings).get(key)

    def move(self, ref: str, old: str | None, new: str | None) -> bool:
        """False if it is no longer at `old`. Without `new`, it is deleted."""
        change = [ref, new] if new else ["-d", ref]
        try:
            self.git("update-ref", "-m", "piyaz-gql work", "--no-deref", *change, old or "")
        except GitFailure:
            if self.refs(ref) == [old]:
                raise
            return False
        return True

    def checked_out_at(self, branch: str) -> str | None:
        """A branch that is being rebased or bisected counts, and so does one with no commit."""
        ref = f"refs/heads/{branch}"
        place = None
        for field in self.git.fields("worktree", "list", "--porcelain", "-z"):
            if field.startswith("worktree "):
                place = field.removeprefix("worktree ")
            elif field == f"branch {ref}":
                return place
        for git_dir in [self.git_dir, *self.git_dir.glob("worktrees/*")]:
            for name in _BRANCH_IN_USE:
                with suppress(OSError):
                    if {ref, branch} & set(os.fsdecode((git_dir / name).read_bytes()).split()):
                        return f"an unfinished rebase or bisection ({git_dir})"
        return None

    def has_uncommitted_changes(self) -> bool:
        return self.has_files and bool(self.git("status", "--porcelain"))

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """The paths whose arrival by a merge could overwrite or delete an ignored file here."""
        if not paths or not self.has_files:
            return set()
        asked = {path: f"./{self._up_to_a_link(path)}" for path in paths}
        stdin = nul_separated(set(asked.values()))
        answer = self.git.ask("check-ignore", "--no-index", "-z", "--stdin", stdin=stdin)
        found = set(answer.output.split("\0"))
        return {path for path in paths if asked[path] in found or self._holds_ignored_files(path)}

    def _up_to_a_link(self, path: str) -> str:
        """Git will not answer for a path beyond a link, and a merge would replace the link."""
        folders = reversed(Path(path).parents[:-1])
        return next((str(f) for f in folders if os.path.islink(self.top / f)), path)

    def _holds_ignored_files(self, path: str) -> bool:
        if os.path.islink(self.top / path) or not os.path.isdir(self.top / path):
            return False
        options = "--others", "--ignored", "--exclude-standard", "--directory"
        return bool(self.git("ls-files", *options, "--", f":(literal){path}"))


def user_environment(token: str | None) -> dict[str, str]:
    """For git and for the user's commands. It holds no access token."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in _TOKEN_VARIABLES + _LOCATION_VARIABLES and not (token and value == token)
    }
    return kept | {"GIT_TERMINAL_PROMPT": "0"}


def _settings(git: Git) -> list[Setting]:
    entries = (entry.partition("\n") for entry in git.fields("config", "--list", "-z"))
    return [(key, value if has_value else "true") for key, has_value, value in entries]


def _missing_identity(git: Git) -> dict[str, str]:
    """Variables for a user who has no name or address. Agents that commit get them too."""
    return {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        if git.ask("var", f"GIT_{role}_IDENT", allowed=(0, 128)).status
        for part, value in (("NAME", "piyaz-gql"), ("EMAIL", "piyaz-gql@localhost"))
    }
