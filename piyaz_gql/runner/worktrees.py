"""The worktrees that the runner makes, each for one attempt, review or check."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from piyaz_gql.runner.git import Git, GitFailure
from piyaz_gql.runner.journal import Draft
from piyaz_gql.runner.prompts import DIFF_FILE
from piyaz_gql.runner.repository import Repository

_OWN_FOLDER = ".piyaz-gql"


class Worktree:
    def __init__(self, repository: Repository, path: Path) -> None:
        self.path = path
        self.own_folder = path / _OWN_FOLDER  # for the report; never committed
        self.report = self.own_folder / "report.json"
        self._repository = repository
        # Git names this for the folder. It is spelt out, since an agent may delete `.git`.
        self._git_dir = repository.git_dir / "worktrees" / path.name
        location = f"--git-dir={self._git_dir}", f"--work-tree={path}"
        self._git = Git(path, repository.environment, location)

    def check_out(self, *what: str) -> None:
        self.path.mkdir()
        with self._repository.steady_worktrees():
            self._repository.git("worktree", "add", "--no-checkout", str(self.path), *what)
        self._git("reset", "--hard", "--quiet")

    def make_own_folder(self) -> None:
        self.own_folder.mkdir(exist_ok=True)
        # Gemini CLI will not read a file that git ignores.
        (self.own_folder / ".gitignore").write_text(f"*\n!{DIFF_FILE}\n")
        self.report.unlink(missing_ok=True)

    def bring_up_to_date(self, commits: Sequence[str]) -> None:
        """Merges each. Conflicts are left as they are; only the last merge can stay unfinished."""
        unfinished = False
        for commit in commits:
            if unfinished:
                self._git("commit", "--all", "--no-edit", "--quiet")
            arguments = "--ff", "--commit", "--no-squash", "-m", "Bring the work up to date", commit
            unfinished = bool(self._git.ask("merge", *arguments).status)

    def conflicts(self) -> list[str]:
        unmerged = self._git.paths("diff-files", "-z", "--name-only", "--diff-filter=U")
        return list(dict.fromkeys(unmerged))

    def untracked_files(self) -> dict[str, int]:
        """With the time at which each was last written."""
        paths = self._git.paths("ls-files", "-z", "--others", "--exclude-standard")
        return {path.rstrip("/"): self._written_at(path) for path in paths}

    def save(self, draft: Draft) -> None:
        """Commits what is here to the branch, wherever the agent has left HEAD. Safe to repeat."""
        repository, ref = self._repository, f"refs/heads/{draft.branch}"
        for lock in (self._git_dir / "index.lock", repository.git_dir / f"{ref}.lock"):
            lock.unlink(missing_ok=True)  # whoever took it has been ended
        tree = self._write_tree(draft.setup_files)
        head, merging, tip, tree_before = self._look_up("HEAD", "MERGE_HEAD", ref, "HEAD^{tree}")
        commit = head
        if not commit or merging or tree != tree_before:
            commit = repository.commit(tree, list(filter(None, [head, merging])), draft.message)
        # What an agent has rewritten or walked away from stays in the branch's history.
        for earlier in dict.fromkeys([tip, draft.start]):
            if earlier and earlier != head and not repository.contains(commit, earlier):
                # Its files stand for the task's own work, but must not undo what has landed.
                if not repository.contains(commit, draft.base):
                    tree, _ = repository.merge(commit, earlier)
                commit = repository.commit(tree, [earlier, commit], draft.message)
        if commit != tip:
            self._git("update-ref", ref, commit, tip or "")

    def _write_tree(self, setup_files: Mapping[str, int]) -> str:
        _delete(self.own_folder)
        untouched = {path for path, at in setup_files.items() if self._written_at(path) == at}
        # Git would commit a pointer to such a repository, and none of its files.
        warnings = self._git.ask("add", "--all", allowed=[0]).complaint
        if nested := set(re.findall("adding embedded git repository: (.*)", warnings)) - untouched:
            raise GitFailure(f"{min(nested)} is a git repository of its own.")
        if untouched:
            paths = "".join(f"{path}\0" for path in untouched)
            self._git("update-index", "--force-remove", "-z", "--stdin", stdin=paths)
        return self._git("write-tree")

    def remove(self) -> None:
        """Not by `git worktree prune`, which would forget the user's unplugged worktrees too."""
        with self._repository.steady_worktrees():
            _delete(self._git_dir)
        _delete(self.path)

    def _look_up(self, *names: str) -> list[str | None]:
        lines = "".join(f"{name}\n" for name in names)
        answers = self._git("cat-file", "--batch-check=%(objectname)", stdin=lines)
        return [None if " " in answer else answer for answer in answers.splitlines()]

    def _written_at(self, path: str) -> int:
        with suppress(OSError):
            return (self.path / path).lstat().st_mtime_ns
        return 0


class Worktrees:
    def __init__(self, repository: Repository, folder: Path, set_aside: Path) -> None:
        self._repository = repository
        self._folder = folder
        self._set_aside = set_aside

    def named(self, name: str) -> Worktree:
        return Worktree(self._repository, self._folder / name)

    def new(self, ref: str, *what: str) -> Worktree:
        """`what` ends the arguments of `git worktree add`."""
        worktree = self.named(f"{ref}-{secrets.token_hex(6)}")
        try:
            worktree.check_out(*what)
        except BaseException:
            worktree.remove()
            raise
        return worktree

    @contextmanager
    def scratch(self, ref: str, commit: str) -> Iterator[Worktree]:
        """On no branch, so whatever is done in it is dropped."""
        worktree = self.new(ref, "--detach", commit)
        try:
            yield worktree
        finally:
            worktree.remove()

    def set_aside(self, worktree: Worktree) -> Path:
        """For files that could not be committed."""
        self._set_aside.mkdir(exist_ok=True)
        return worktree.path.rename(self._set_aside / worktree.path.name)

    def remove_all(self) -> None:
        for path in list(self._folder.iterdir()):
            self.named(path.name).remove()


def _delete(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():  # some tools, such as Go, make their folders read-only
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                with suppress(OSError):
                    if not folder.is_symlink():
                        folder.chmod(stat.S_IRWXU)
        shutil.rmtree(path, ignore_errors=True)
