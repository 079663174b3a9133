"""Each task's own branch, which keeps its work between attempts."""

from contextlib import suppress

from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.command import GitFailure
from piyaz_gql.runner.git.remote import Remote
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.names import checked_ref, fingerprint
from piyaz_gql.runner.tasks import TaskFacts


def branch_of(task: TaskFacts) -> str:
    """Work that has landed is never taken up again, so a task that is redone gets a new one."""
    round_ = len(task.landed_commits)
    return _first_branch(task) + (f"-{round_ + 1}" if round_ else "")


def has_own_branch(task: TaskFacts) -> bool:
    return f"{task.branch}-".startswith(f"{_first_branch(task)}-")


def _first_branch(task: TaskFacts) -> str:
    """Marked with the task's id, so that it is nobody else's: a ref can come round again."""
    return f"piyaz/{checked_ref(task.ref)}-{fingerprint(task.id)[:6]}"


class Branches:
    def __init__(self, checkout: Checkout, store: Store, remote: Remote | None) -> None:
        self._checkout = checkout
        self._store = store
        self._remote = remote

    def earlier_commits(self, task: TaskFacts) -> list[str]:
        """All that an attempt takes up: its own branch's, and other machines' and workers'."""
        named = [task.branch] if task.branch and not has_own_branch(task) else []
        names = [branch_of(task), *([] if task.has_landed else named)]
        commits = self._checkout.refs(*(ref for name in names for ref in self._refs(name)))
        commits += self._store.commits(None if task.has_landed else task.commit)
        found = list(dict.fromkeys(filter(None, commits)))
        if len(found) < 2:
            return found
        return self._store.git("merge-base", "--independent", *found).split()

    def built_here(self, task: TaskFacts, commit: str) -> bool:
        """Whether a runner made the commit, rather than a person or another worker."""
        if not task.branch or not has_own_branch(task):
            return False
        tips = list(filter(None, self._checkout.refs(*self._refs(task.branch))))
        return not tips or any(self._store.contains(tip, commit) for tip in tips)

    def is_unpushed(self, branch: str, commit: str) -> bool:
        if not self._remote:
            return False
        (pushed,) = self._checkout.refs(self._remote.copy_of(branch))
        return not (pushed and self._store.contains(pushed, commit))

    def keep(self, branch: str, commit: str, made_on: str, replaces: list[str]) -> None:
        """`replaces` are the commits whose work is in this one."""
        self._store.publish(commit, [made_on, *replaces])
        ref, aside = self._refs(branch)[:2]
        tip, kept = self._checkout.refs(ref, aside)
        is_free = not tip or tip in replaces or self._store.contains(commit, tip)
        # A person may have checked the branch out, or committed on it.
        is_free = is_free and not self._checkout.checked_out_at(branch)
        if not (is_free and self._checkout.move(ref, tip, commit)):
            self._checkout.move(aside, kept, commit)
        elif kept:
            self._checkout.move(aside, kept, None)

    def push(self, branch: str, commit: str) -> bool:
        """False if the branch there has commits that this one lacks."""
        return not self._remote or self._remote.push(commit, branch)

    def delete(self, task: TaskFacts, commit: str) -> None:
        """Only the runner's own branch, and only where it is at the commit that has landed."""
        if not (branch := task.branch) or not has_own_branch(task):
            return
        ref, aside = self._refs(branch)[:2]
        tip, kept = self._checkout.refs(ref, aside)
        with suppress(GitFailure):  # a branch that is left does no harm
            if tip == commit and not self._checkout.checked_out_at(branch):
                self._checkout.move(ref, tip, None)
            if kept == commit:
                self._checkout.move(aside, kept, None)
            if self._remote:
                self._remote.delete(branch, commit)

    def _refs(self, branch: str) -> list[str]:
        copies = [self._remote.copy_of(branch)] if self._remote else []
        return [f"refs/heads/{branch}", f"refs/piyaz-gql/kept/{branch}", *copies]
