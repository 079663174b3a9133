"""Brings the base into the target, and starts the target again from it once its work is shipped."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from piyaz_gql.client import Refused
from piyaz_gql.model.enums import FINISHED
from piyaz_gql.runner.git.commits import landings
from piyaz_gql.runner.git.merging import Merge, Merger
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.landing.checks import Checks
from piyaz_gql.runner.landing.ledger import Ledger
from piyaz_gql.runner.landing.submissions import base_to_merge
from piyaz_gql.runner.names import file_list, fingerprint
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import Obstacle
from piyaz_gql.runner.tasks import BASE_MERGE, TaskFacts
from piyaz_gql.runner.tracker import Tracker

_TAG = "base-merge"


class Step(NamedTuple):
    """A commit of the target that the base lacks."""

    commit: str
    parents: Sequence[str]
    is_shipped: bool | None  # None for one that is no task's


def shipped_steps(steps: Sequence[Step], squashed: str | None) -> int:
    """How many at the start are in the base. A step that is not ends them, or it would be lost."""
    count = next((n for n, step in enumerate(steps, 1) if step.commit == squashed), 0)
    for number, step in enumerate(steps[count:], count + 1):
        if step.is_shipped is False:
            break
        count = number if step.is_shipped else count
    return count


class BaseMerges:
    def __init__(
        self,
        tracker: Tracker,
        ledger: Ledger,
        store: Store,
        merger: Merger,
        checks: Checks,
        screen: Screen,
        tags: Sequence[str],
    ) -> None:
        self._tracker = tracker
        self._ledger = ledger
        self._store = store
        self._merger = merger
        self._checks = checks
        self._screen = screen
        self._tags = tags  # so that this runner takes the task for a conflict
        self._settled_base: str | None = None
        self._failed_at: tuple[str, str] | None = None

    def is_due(self) -> bool:
        tip, base = self._ledger.tip(), self._ledger.base.find()
        if not base or (tip, base) == self._failed_at:
            return False
        if base != self._settled_base or self._failed_at:
            return True
        return not self._store.contains(tip, base) and not self._open_tasks()

    def catch_up(self) -> None:
        """In the queue's thread."""
        while self.is_due():
            tip, base = self._ledger.tip(), self._ledger.base.find() or ""
            self._failed_at = None
            tasks = self._ledger.note_shipping(tip)
            if self._store.contains(tip, base):
                self._cancel_open_tasks()
            elif not self._merge(tip, base, tasks):
                continue
            self._settled_base = base
            return

    def base_for(self, task: TaskFacts) -> str | None:
        return base_to_merge(task, self._store, self._ledger.base.find())

    def merge_for_an_agent(self, tip: str, base: str) -> Merge:
        return self._merged(tip, base, *self._steps(tip, base, self._ledger.note_shipping(tip)))

    def _merge(self, tip: str, base: str, tasks: Sequence[TaskFacts]) -> bool:
        """False if the target moved meanwhile."""
        store, names = self._store, f"{self._ledger.base.name} into {self._ledger.target.name}"
        steps, shipped = self._steps(tip, base, tasks)
        merge = self._merged(tip, base, steps, shipped)
        if merge.conflicts:
            why = f"It conflicts in:\n\n{file_list(list(merge.conflicts))}"
            self._hand_to_an_agent(tip, base, names, why)
            return True
        new = self._restarted(base, steps[shipped:], merge.tree) if shipped or not steps else None
        pushed = self._ledger.target.shared_commit()
        if not new:
            new = store.commit(merge.tree, [tip, base], f"Merge {names}")
        elif pushed and not store.contains(new, pushed):  # a push is never forced
            new = store.commit(merge.tree, [new, tip], f"Start again from {self._ledger.base.name}")
        try:
            failure = self._checks.failure_of(new, [], blames=True)
            fails_anyway = failure and self._checks.failure_of(tip, [])
        except Obstacle as obstacle:
            self._give_up(tip, base, f"Could not merge {names}. {obstacle}")
            return True
        if failure and fails_anyway:
            self._give_up(tip, base, failure.explain(f"Did not merge {names} yet, since the"))
        elif failure:
            self._hand_to_an_agent(tip, base, names, failure.explain("Merged, the"))
        elif self._ledger.move(tip, new):
            self._ledger.tip()
            self._cancel_open_tasks()
            self._screen.say(f"Merged {names}.")
        else:
            return False
        return True

    def _steps(self, tip: str, base: str, tasks: Sequence[TaskFacts]) -> tuple[list[Step], int]:
        """Oldest first, and how many of them are shipped."""
        revisions, options = [tip, f"^{base}"], ["--first-parent", "--reverse"]
        by_name = {name: task for task in tasks for name in (task.ref, *task.landed_commits)}
        parents = {row[0]: row[1] for row in self._store.log("%H %P", revisions, *options)}
        steps = []
        for commit, _, _, ref in landings(self._store, revisions, *options):
            names = [commit, *parents[commit].split()[1:], ref]
            task = next((by_name[name] for name in names if name in by_name), None)
            steps.append(
                Step(commit, parents[commit].split(), bool(task.shipped_at) if task else None)
            )
        return steps, shipped_steps(steps, self._ledger.squashed)

    def _merged(self, tip: str, base: str, steps: Sequence[Step], shipped: int) -> Merge:
        """As if the base had truly merged what it squashed, so that its edits to that stand."""
        if not shipped:
            return self._merger.merge(base, tip)
        parents = [base, steps[shipped - 1].commit]
        merge = self._merger.merge(self._store.commit(f"{base}^{{tree}}", parents, "Shipped"), tip)
        if merge.conflicts and any(len(step.parents) > 1 for step in steps[shipped:]):
            plain = self._merger.merge(base, tip)  # one of those merges may have settled it
            return merge if plain.conflicts else plain
        return merge

    def _restarted(self, base: str, kept: Sequence[Step], tree: str) -> str | None:
        """The base with a copy of each step that is kept, if that gives just `tree`."""
        store, top = self._store, base
        for commit, parents, _ in kept:
            before = parents[0] if parents else store.empty_tree
            if parents[1:] and store.contains(base, parents[1]):
                continue
            if (applied := self._merger.apply(before, commit, top)).conflicts:
                return None
            if applied.tree != store.tree_of(top):
                ((name, email, date, message),) = store.log("%an %ae %aI %B", [commit], "--no-walk")
                author = {"NAME": name, "EMAIL": email, "DATE": date}
                variables = {f"GIT_AUTHOR_{part}": value for part, value in author.items()}
                top = store.commit(applied.tree, [top, *parents[1:]], message.strip(), variables)
        return top if store.tree_of(top) == tree else None

    def _hand_to_an_agent(self, tip: str, base: str, names: str, why: str) -> None:
        if self._open_tasks():
            return
        task = {
            "title": f"Merge {names}",
            "description": (
                "The team's branch has moved, and its merge is in your folder. Make that whole, "
                f"keeping what both sides meant. {why}"
            ),
            "priority": "URGENT",
            "tags": [_TAG, *self._tags],
            "externalId": f"{self._id_prefix}{base}",
        }
        try:
            ref = self._tracker.add(task)
        except Refused as refusal:  # a person has cancelled it, or another runner was first
            self._give_up(tip, base, f"Did not merge {names}. {refusal}")
        else:
            self._screen.say(f"Could not merge {names}, so {ref} gives that to an agent.")

    def _give_up(self, tip: str, base: str, message: str) -> None:
        """Until one of the two moves."""
        if base != self._settled_base:
            self._screen.say(message)
        self._failed_at = tip, base

    def _cancel_open_tasks(self) -> None:
        for task in self._open_tasks():
            with suppress(Refused):  # an agent is on it
                if task.status == "PLANNED":
                    record = "The base was merged without it."
                    self._tracker.update(task.ref, status="CANCELLED", executionRecord=record)

    def _open_tasks(self) -> list[TaskFacts]:
        tasks = self._tracker.tasks(tags=[_TAG])
        return [
            task
            for task in tasks
            if (task.external_id or "").startswith(self._id_prefix)
            and (task.status not in FINISHED or task.awaits_landing)
        ]

    @property
    def _id_prefix(self) -> str:
        return f"{BASE_MERGE}{fingerprint(self._ledger.target.name)}:"
