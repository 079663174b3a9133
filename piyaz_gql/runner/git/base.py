"""The base: the branch that the team merges into. Each target remembers its own."""

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.remote import Remote
from piyaz_gql.runner.names import fingerprint

NONE = "none"


class Base:
    def __init__(self, target: str, checkout: Checkout, remote: Remote | None) -> None:
        self._target = target
        self._checkout = checkout
        self._remote = remote
        # Beside the target rather than in a work folder, so that every runner here finds it.
        self._file = checkout.git_dir / "piyaz-gql" / f"base-of-{fingerprint(target)}"
        self.name = self._file.read_text() if self._file.is_file() else None
        # Asked now, since looking for the target brings the remote's into this clone.
        self._had_target = bool(checkout.branch(target))

    def choose(self, given: str | None, tip: str | None) -> None:
        """`tip` is the target's commit, if there is a target already."""
        if given:
            self._refuse_if_unfit(given)
        name = given or self.name or self._default(tip)
        if name != self.name:
            self._file.parent.mkdir(exist_ok=True)
            self._file.write_text(name)
        self.name = name

    @property
    def branch_on_remote(self) -> str | None:
        if not self._remote or not self.name or self.name == NONE:
            return None
        return self._branch_on(self._remote, self.name)

    def find(self) -> str | None:
        """Its commit, as of the last fetch. None if there is no base, or no such branch now."""
        return None if not self.name or self.name == NONE else self._commit_of(self.name)

    def _commit_of(self, name: str) -> str | None:
        """With a remote, the team's copy counts, so that unpushed commits stay unpushed."""
        remote, checkout = self._remote, self._checkout
        shared = remote and checkout.refs(remote.copy_of(self._branch_on(remote, name)))[0]
        return shared or checkout.branch(name) or checkout.commit_of(name)

    def _branch_on(self, remote: Remote, name: str) -> str:
        branch = name.removeprefix("refs/heads/").removeprefix("refs/remotes/")
        if self._checkout.setting(f"branch.{branch}.remote") == remote.name:
            upstream = self._checkout.setting(f"branch.{branch}.merge") or branch
            return upstream.removeprefix("refs/heads/")
        return branch.removeprefix(f"{remote.name}/")

    def _refuse_if_unfit(self, name: str) -> None:
        if name in (self._target, "HEAD"):
            message = f"--base names the branch that the team merges into, and not {name}."
            raise Failure(message, ExitCode.USAGE)
        if name != NONE and not self._commit_of(name):
            raise Failure(f"--base: there is no branch {name!r}.", ExitCode.USAGE)

    def _default(self, tip: str | None) -> str:
        current = self._checkout.current_branch() or NONE
        if not tip or self._is_new_here(current):
            return current
        raise Failure(
            f"Which branch does {self._target} get merged into? Say so once, as in `--base "
            f"{'main' if current == NONE else current}`, and its new commits will reach the "
            "agents. `--base none` goes on without one.",
            ExitCode.USAGE,
        )

    def _is_new_here(self, current: str) -> bool:
        """A clone that joins another machine's run needs no answer while it is on the main line."""
        remote, checkout = self._remote, self._checkout
        if not remote or self._had_target:
            return False
        default = checkout.symbolic(f"refs/remotes/{remote.name}/HEAD")
        if default:
            return default == f"refs/remotes/{remote.name}/{self._branch_on(remote, current)}"
        return current in ("main", "master")
