"""Keeps what the server says of landed and shipped work in agreement with git.

Whoever needs the target asks here, and so gets only a commit that holds all the landed work.
"""

import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from threading import RLock

from piyaz_gql.client import Failure, Refused
from piyaz_gql.model.names import listed
from piyaz_gql.runner.git.base import Base
from piyaz_gql.runner.git.branches import has_own_branch
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.git.target import Target
from piyaz_gql.runner.landing.recognition import Recogniser, Sought
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.tasks import TaskFacts
from piyaz_gql.runner.tracker import Tracker


class Ledger:
    def __init__(
        self,
        tracker: Tracker,
        checkout: Checkout,
        store: Store,
        target: Target,
        base: Base,
        recogniser: Recogniser,
        screen: Screen,
        ask_the_forge: Callable[[], None] | None,
    ) -> None:
        self.target = target
        self.base = base
        self._tracker = tracker
        self._checkout = checkout
        self._store = store
        self._recogniser = recogniser
        self._screen = screen
        self._ask_the_forge = ask_the_forge
        self._lock = RLock()
        self._verified: str | None = None
        self.squashed: str | None = None  # the last commit of the target that a squash holds

    def open(self, base: str | None, claim_tokens: Mapping[str, str]) -> None:
        """Makes the target if there is none, and records landings that a killed run did not."""
        tip = self.target.find()
        self.base.choose(base, tip)
        tasks, holder = self._tracker.tasks(), self._holder(tip)
        if holder:
            claimed = [t for t in tasks if t.ref in claim_tokens and t.commit and not t.has_landed]
            for ref, commit in self._recogniser.by_commit(_unlanded(claimed), holder).items():
                if commit not in {task.commit for task in claimed}:
                    self._record(ref, commit, claimToken=claim_tokens[ref])
        self.recognise([task for task in tasks if task.awaits_landing], holder)
        self.tip()

    def tip(self) -> str:
        if (tip := self.target.find()) and tip == self._verified:
            return tip
        with self._lock:
            tip = self.target.find()
            if not (tip and self._verified and self._store.contains(tip, self._verified)):
                tip = self._account_for_all(tip)
            self.target.remember(tip)
            self._verified = tip
            return tip

    def move(self, old: str, new: str) -> bool:
        with self._lock:
            if not self.target.move(old, new):
                return False
            if self._store.contains(new, old):
                self.target.remember(new)
                self._verified = new
            return True

    def recognise(self, tasks: Sequence[TaskFacts], tip: str | None) -> list[TaskFacts]:
        """Records the finished work that is in the target or the base, and returns the rest."""
        with self._lock:
            found = self._recogniser.by_commit(_unlanded(tasks), tip) if tip else {}

            def rest() -> list[TaskFacts]:
                return [task for task in tasks if task.ref not in found]

            found |= {t.ref: t.commit or "" for t in rest() if self._predates_records(t)}
            if tip:
                found |= self._recogniser.find(_unlanded(rest()), tip).commits
            base = self.base.find()
            shipped = self._recogniser.find(_unlanded(rest()), base).commits if base else {}
            found |= shipped
            for task in tasks:
                if task.ref in found:
                    self._record(task.ref, found[task.ref], expectedVersion=task.version)
            self._tracker.ship(list(shipped))
            return rest()

    def confirm_present(self, task: TaskFacts) -> None:
        """For work that another runner says it has landed."""
        tip = self.tip()
        (commit,) = self._store.commits(task.commit)
        if not task.is_shipped and not (commit and self._store.contains(tip, commit)):
            with self._lock:
                self._account_for_all(self.tip())

    def note_shipping(self, holder: str | None) -> list[TaskFacts]:
        """Marks what has reached the base. Returns the tasks that ever landed, as they are now."""
        with self._lock:
            if self._ask_the_forge:  # it knows of a merge however the work was edited
                self._ask_the_forge()
            tasks, base = self._landed_tasks(), self.base.find()
            waiting = [task for task in tasks if not task.shipped_at]
            if not base or not waiting:
                return tasks
            found = self._recogniser.find(_landed(waiting), base, holder)
            if found.doubtful:
                raise self._cannot_tell(found.doubtful)
            self.squashed = found.squashed or self.squashed
            if not found.commits:
                return tasks
            refs = [task.ref for task in waiting if task.ref in found.commits]
            self._tracker.ship(refs)
            self._screen.say(f"Shipped in {self.base.name}: {listed(refs)}.")
            return self._landed_tasks()

    def _account_for_all(self, tip: str | None) -> str:
        """At the start, and whenever the target was rewritten or deleted."""
        holder = self._holder(tip)
        tasks = self.note_shipping(holder)
        due = [t for t in tasks if t.status == "DONE" and t.has_landed and not t.shipped_at]
        if not tip:
            tip = self._first_commit(holder, tasks, due)
        found = self._recogniser.find(_landed(due), tip, holder).commits
        if missing := [task.ref for task in due if task.ref not in found]:
            raise self._vanished(missing)
        for task in due:
            if found[task.ref] != task.commit:
                self._record(task.ref, found[task.ref], expectedVersion=task.version)
        if not self.target.find():
            self.target.move(None, tip)
        return self.target.find() or tip

    def _first_commit(
        self, holder: str | None, tasks: Sequence[TaskFacts], due: Sequence[TaskFacts]
    ) -> str:
        """A target that was deleted after a merge keeps what landed since, by being restored."""
        base = self.base.find()
        if holder and base and due and self._holds_shipped_work(holder, tasks):
            return holder
        start = (base if holder else None) or self._checkout.commit_of("HEAD")
        return start or self._store.commit(self._store.empty_tree, [], "Start")

    def _holds_shipped_work(self, holder: str, tasks: Sequence[TaskFacts]) -> bool:
        shipped = [task for task in tasks if task.shipped_at]
        return bool(self._recogniser.by_commit(_landed(shipped), holder))

    def _holder(self, tip: str | None) -> str | None:
        """The newest commit of the target that has the landed commits themselves."""
        seen = self.target.last_seen
        return tip if tip and (not seen or self._store.contains(tip, seen)) else seen

    def _landed_tasks(self) -> list[TaskFacts]:
        """A merge of the base is no work of ours to keep or ship."""
        return [t for t in self._tracker.tasks() if t.landed_commits and not t.base_to_merge]

    def _predates_records(self, task: TaskFacts) -> bool:
        """Version 0.1.0 stored no landings, but its runner landed all that it set DONE itself."""
        has_facts = task.approved_commit or task.rejected_commit or task.landed_commits
        return (
            has_own_branch(task)
            and not has_facts
            and self._tracker.was_handed_in_unrecorded(task.ref)
        )

    def _record(self, ref: str, commit: str, **guard: object) -> None:
        with suppress(Refused):  # it has just changed, and is looked at again for that
            self._tracker.update(ref, landedCommit=commit, **guard)

    def _cannot_tell(self, refs: Sequence[str]) -> Failure:
        was_at = None if self._checkout.branch(self.target.name) else self.target.last_seen
        restore = f"run {self._restoring(was_at)} and " if was_at else ""
        return Failure(
            f"{self.base.name} holds much of the work of {listed(refs)}, but not exactly, as after "
            f"a squash with edits. {self._if_shipped} If it is not, {restore}merge "
            f"{self.base.name} into {self.target.name}. Then run this again."
        )

    def _vanished(self, refs: Sequence[str]) -> Failure:
        name, seen = self.target.name, self.target.last_seen
        restore = (
            f"To bring it back, run {self._restoring(seen)}."
            if seen and self._recogniser.by_commit(self._sought(refs), seen)
            else "If it was landed from another repository, give all runners the same --remote."
        )
        return Failure(
            f"{name} lacks the work of {listed(refs)}, which had landed, so no agent starts. "
            f"{restore} {self._if_shipped} To have a task built again, use `piyaz-gql redo`."
        )

    def _restoring(self, commit: str) -> str:
        return f"`git branch --force {shlex.quote(self.target.name)} {commit}`"

    def _sought(self, refs: Sequence[str]) -> list[Sought]:
        return _landed([task for task in self._landed_tasks() if task.ref in refs])

    @property
    def _if_shipped(self) -> str:
        return (
            f"If it is merged, say so with `piyaz-gql shipped {self._tracker.project.identifier}`; "
            "if only some tasks are, add their refs."
        )


def _landed(tasks: Sequence[TaskFacts]) -> list[Sought]:
    return [Sought(task.ref, task.landed_commits[-1], task.landed_at) for task in tasks]


def _unlanded(tasks: Sequence[TaskFacts]) -> list[Sought]:
    return [Sought(t.ref, t.commit or "", not_these=tuple(t.landed_commits)) for t in tasks]
