"""The target branch. It only moves forward, and only from the commit that the mover has seen."""

import time
from threading import Lock

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.runner.git import GitFailure
from piyaz_gql.runner.remote import Remote
from piyaz_gql.runner.repository import Repository


class Target:
    def __init__(self, name: str, repository: Repository, remote: Remote | None) -> None:
        is_valid = not repository.git.ask("check-ref-format", f"refs/heads/{name}").status
        if not is_valid or name.startswith("-") or name == "HEAD":
            raise Failure(f"{name!r} cannot be the name of a branch.", ExitCode.USAGE)
        self.name = name
        self._repository = repository
        self._remote = remote
        self._following = Lock()

    def refuse_if_checked_out(self) -> None:
        if place := self._repository.checked_out_at(self.name):
            raise self._checked_out(place)

    def find(self) -> str | None:
        """Its commit as of now, here or on the remote."""
        if not self._remote:
            return self._repository.branch(self.name)
        asked_at = time.monotonic()
        with self._following:
            return self._follow(self._remote, asked_at)

    def tip(self) -> str:
        if not (commit := self.find()):
            raise Failure(f"The branch {self.name} was deleted during the run.")
        return commit

    def create(self, commit: str) -> None:
        # A branch with no commit yet can be checked out too.
        if self._repository.git.ask("symbolic-ref", "-q", "HEAD").output == self._ref:
            raise self._checked_out(self._repository.checkout)
        self.move(None, commit)

    def move(self, old: str | None, new: str) -> bool:
        """False if someone else has moved it first. The remote decides that, if there is one."""
        with self._following:
            self.refuse_if_checked_out()
            if self._remote and not self._remote.push(new, self.name):
                return False
            return self._set(old, new)

    def _follow(self, remote: Remote, asked_at: float) -> str | None:
        repository = self._repository
        while True:
            remote.fetch(asked_at)
            ours, theirs = repository.resolve(self._ref, remote.copy_of(self.name))
            if ours == theirs:
                return ours
            if theirs and (not ours or repository.contains(theirs, ours)):
                self.refuse_if_checked_out()
                if self._set(ours, theirs):
                    return theirs
            elif not ours or (theirs and not repository.contains(ours, theirs)):
                message = (
                    f"{self.name} has diverged from {remote.name}'s. Merge them, and run again."
                )
                raise Failure(message)
            elif remote.push(ours, self.name):
                return ours
            asked_at = time.monotonic()

    def _set(self, old: str | None, new: str) -> bool:
        try:
            self._repository.git("update-ref", "-m", "piyaz-gql work", self._ref, new, old or "")
        except GitFailure:
            if self._repository.branch(self.name) == old:
                raise
            return False
        return True

    @property
    def _ref(self) -> str:
        return f"refs/heads/{self.name}"

    def _checked_out(self, place: str) -> Failure:
        return Failure(
            f"{self.name} is checked out in {place}, and moving it would change that checkout. "
            "Switch it to another branch, or name another target with --into.",
            ExitCode.USAGE,
        )
