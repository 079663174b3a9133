"""The remote that runners on several machines share. Nothing pushed to it is ever forced."""

import time
from threading import Event, Lock

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.command import Answer, GitFailure
from piyaz_gql.runner.names import fingerprint

_PAUSES = (0.2, 1, 2, 5, 10, 30, 60)
# What a remote says when another runner pushed to the same branch at the same moment.
_RACES = ("cannot lock ref", "failed to update ref", "incorrect old value", "already exists")


class Declined(GitFailure):
    """The remote has the push, and will not take it. Trying again would not help."""


class Remote:
    def __init__(self, name: str, checkout: Checkout, stopping: Event) -> None:
        if name not in checkout.git("remote").splitlines():
            raise Failure(f"This repository has no remote {name!r}.", ExitCode.USAGE)
        self.name = name
        self._checkout = checkout
        self._stopping = stopping
        # Not refs/remotes: `git push --force-with-lease` trusts that the user has seen those.
        self._copies = f"refs/piyaz-gql/{fingerprint(name)}"
        self._fetching = Lock()
        self._fetched_at = 0.0

    @property
    def address(self) -> str:
        return self._checkout.git("remote", "get-url", "--", self.name)

    def copy_of(self, branch: str) -> str:
        """The ref that holds its branch, as of the last fetch."""
        return f"{self._copies}/{branch}"

    def fetch(self, asked_at: float) -> None:
        """Callers that queue up share one fetch, so long as it began after they asked."""
        with self._fetching:
            if self._fetched_at <= asked_at:
                began = time.monotonic()
                options = "--quiet", "--prune", "--no-tags", "--no-prune-tags", "--refmap="
                refspec = f"+refs/heads/*:{self._copies}/*"
                self._persist("fetch", *options, "--no-write-fetch-head", self.name, refspec)
                self._fetched_at = began

    def push(self, commit: str, branch: str) -> bool:
        """False if the branch there has commits that this one lacks."""
        if (self._checkout.git_dir / "lfs" / "objects").is_dir():  # its hook does not run
            self._persist("lfs", "push", self.name, commit)
        return self._push(f"{commit}:refs/heads/{branch}")

    def delete(self, branch: str, commit: str) -> None:
        """Only while it is at that commit."""
        ref = f"refs/heads/{branch}"
        self._push(f":{ref}", f"--force-with-lease={ref}:{commit}")

    def _push(self, refspec: str, *options: str) -> bool:
        usual = "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"
        answer = self._persist("push", *usual, *options, self.name, refspec)
        if _is_declined(answer):
            raise Declined(f"{self.name} declined the push:\n\n{_said(answer)}")
        return not answer.status

    def _persist(self, *arguments: str) -> Answer:
        """Outlasts a dropped connection, and another runner's hold on the ref."""
        pauses = iter(_PAUSES if self._fetched_at else ())
        while True:
            answer = self._checkout.git.ask(*arguments, allowed=(0, 1, 2, 128))
            if not answer.status or "[rejected]" in answer.output or _is_declined(answer):
                return answer
            if (pause := next(pauses, None)) is None or self._stopping.wait(pause):
                raise GitFailure(f"git {arguments[0]} failed with {self.name}: {_said(answer)}")


def _is_declined(answer: Answer) -> bool:
    return "[remote rejected]" in answer.output and not any(w in _said(answer) for w in _RACES)


def _said(answer: Answer) -> str:
    return f"{answer.complaint}\n{answer.output}".strip()
