"""The target branch. It moves only from the commit that the mover has seen."""

import time
from threading import RLock

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.remote import Remote
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.names import fingerprint


class Target:
    def __init__(self, name: str, checkout: Checkout, store: Store, remote: Remote | None) -> None:
        is_valid = not checkout.git.ask("check-ref-format", f"refs/heads/{name}").status
        if not is_valid or name.startswith("-") or name == "HEAD":
            raise Failure(f"{name!r} cannot be the name of a branch.", ExitCode.USAGE)
        self.name = name
        self._checkout = checkout
        self._store = store
        self._remote = remote
        self._ref = f"refs/heads/{name}"
        # It keeps landed commits from being pruned after the branch is deleted or rewritten.
        self._last_seen_ref = f"refs/piyaz-gql/last-seen/{fingerprint(name)}"
        self._lock = RLock()

    def refuse_if_checked_out(self) -> None:
        if place := self._checkout.checked_out_at(self.name):
            raise Failure(
                f"{self.name} is checked out in {place}, and moving it would change that "
                "checkout. Switch it to another branch, or name another target with --into.",
                ExitCode.USAGE,
            )

    @property
    def last_seen(self) -> str | None:
        """Its commit when a runner last found all the landed work in it."""
        return self._checkout.refs(self._last_seen_ref)[0]

    def remember(self, commit: str) -> None:
        self._checkout.git("update-ref", self._last_seen_ref, commit)

    def shared_commit(self) -> str | None:
        """Where the remote had it at the last fetch."""
        return self._checkout.refs(self._remote.copy_of(self.name))[0] if self._remote else None

    def find(self) -> str | None:
        """Its commit as of now. What others have pushed to it is taken in."""
        if not self._remote:
            return self._checkout.branch(self.name)
        while True:
            asked_at = time.monotonic()
            with self._lock:
                self._remote.fetch(asked_at)
                ours, theirs = self._checkout.refs(self._ref, self._remote.copy_of(self.name))
                if not theirs or (ours and self._store.contains(ours, theirs)):
                    return ours
                if ours and not self._store.contains(theirs, ours) and ours != self.last_seen:
                    raise Failure(
                        f"{self.name} has diverged from {self._remote.name}'s. Push it if you "
                        "rebased it, or else merge the two. Then run this again."
                    )
                self.refuse_if_checked_out()
                if self._checkout.move(self._ref, ours, theirs):
                    return theirs

    def share(self, commit: str) -> None:
        if self._remote and self.shared_commit() != commit:
            self._remote.push(commit, self.name)

    def move(self, old: str | None, new: str) -> bool:
        """False if someone else has moved it first. The remote decides that, if there is one."""
        with self._lock:
            self.refuse_if_checked_out()
            if self._checkout.branch(self.name) != old:
                return False
            self._store.publish(new, [old])
            if self._remote and not self._remote.push(new, self.name):
                return False
            return self._checkout.move(self._ref, old, new)
