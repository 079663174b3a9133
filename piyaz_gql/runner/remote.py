"""The remote that runners on several machines share. Nothing pushed to it is ever forced."""

import time
from threading import Event

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.runner.git import GitFailure
from piyaz_gql.runner.repository import Repository, fingerprint

_PAUSES = (0.2, 1, 2, 5, 10, 30, 60)


class Remote:
    def __init__(self, name: str, repository: Repository, stopping: Event) -> None:
        if name not in repository.git("remote").splitlines():
            raise Failure(f"This repository has no remote {name!r}.", ExitCode.USAGE)
        self.name = name
        self._repository = repository
        self._stopping = stopping
        # Not refs/remotes: `git push --force-with-lease` trusts that the user has seen those.
        self._copies = f"refs/piyaz-gql/{fingerprint(name)}"
        self._fetched_at = 0.0

    def copy_of(self, branch: str) -> str:
        return f"{self._copies}/{branch}"

    def fetch(self, as_of: float) -> None:
        """Callers that queue up share one fetch, so long as it began after they asked."""
        with self._repository.steady_worktrees():
            if self._fetched_at <= as_of:
                began = time.monotonic()
                options = "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--refmap="
                self._persist("fetch", *options, self.name, f"+refs/heads/*:{self._copies}/*")
                self._fetched_at = began

    def push(self, commit: str, branch: str) -> bool:
        """False if the branch there has commits that this one lacks."""
        options = "--porcelain", "--no-follow-tags"
        answer = self._persist("push", *options, self.name, f"{commit}:refs/heads/{branch}")
        return "[rejected]" not in answer

    def _persist(self, *arguments: str) -> str:
        """Outlasts a dropped connection, and another runner's hold on the ref."""
        pauses = iter(_PAUSES if self._fetched_at else ())
        while True:
            answer = self._repository.git.ask(*arguments, allowed=(0, 1, 128))
            if not answer.status or "[rejected]" in answer.output:
                return answer.output
            if (pause := next(pauses, None)) is None or self._stopping.wait(pause):
                said = f"{answer.complaint}\n{answer.output}".strip()
                raise GitFailure(f"git {arguments[0]} failed with {self.name}: {said}")
