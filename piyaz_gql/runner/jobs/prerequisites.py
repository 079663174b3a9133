"""Holds an agent back until its own prerequisites are in the target. It waits for nothing else."""

from piyaz_gql.model.names import listed
from piyaz_gql.runner.feed import Feed
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.jobs.claim import Claim
from piyaz_gql.runner.landing.base_merges import BaseMerges
from piyaz_gql.runner.landing.finished import FinishedWork
from piyaz_gql.runner.landing.ledger import Ledger
from piyaz_gql.runner.landing.queue import Queue
from piyaz_gql.runner.setbacks import Obstacle, TurnedStale
from piyaz_gql.runner.tasks import TaskFacts
from piyaz_gql.runner.tracker import Tracker


class Prerequisites:
    def __init__(
        self,
        tracker: Tracker,
        feed: Feed,
        finished: FinishedWork,
        ledger: Ledger,
        store: Store,
        queue: Queue,
        base_merges: BaseMerges,
    ) -> None:
        self._tracker = tracker
        self._feed = feed
        self._finished = finished
        self._ledger = ledger
        self._store = store
        self._queue = queue
        self._base_merges = base_merges

    def wait_for(self, claim: Claim) -> tuple[str, list[str]]:
        """The target's commit then, and those whose work is only in a pull request."""
        finished, revision = self._finished, claim.task.context.revision
        self._feed.catch_up(revision)
        is_all_there, tip, base = (
            finished.is_all_there,
            self._ledger.tip(),
            self._ledger.base.find(),
        )
        has_the_base = not base or self._store.contains(tip, base)
        if is_all_there and has_the_base and finished.last_refusal <= revision:
            return tip, []

        upstream = self._tracker.upstream(claim.ref)
        finished.wait_for({task.ref for task in upstream}, claim.cancel)
        if stuck := [task.ref for task in upstream if task.ref in finished.stuck]:
            raise Obstacle(f"It builds on {listed(stuck)}, which could not be landed.")
        if base and self._only_in(base, upstream):
            self._queue.do_first(self._base_merges.catch_up).result()
            if refs := self._only_in(base, upstream):
                raise Obstacle(f"It builds on {listed(refs)}, and the base is not merged yet.")
        claim.confirm()
        if claim.lease.stale:  # one of them was reopened, or went back to review
            raise TurnedStale
        return self._ledger.tip(), [task.ref for task in upstream if task.is_only_a_pull_request]

    def _only_in(self, base: str, tasks: list[TaskFacts]) -> list[str]:
        store, done = self._store, [task for task in tasks if task.status == "DONE"]
        refs = dict(zip(store.commits(*(t.commit for t in done)), done, strict=True))
        lacking = store.lacking(self._ledger.tip(), list(filter(None, refs)))
        return sorted(refs[commit].ref for commit in lacking - store.lacking(base, lacking))
