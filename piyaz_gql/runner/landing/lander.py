"""The landing side of a run, as the loop sees it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from piyaz_gql.runner.landing.base_merges import BaseMerges
from piyaz_gql.runner.landing.checks import Checks
from piyaz_gql.runner.landing.finished import FinishedWork
from piyaz_gql.runner.landing.ledger import Ledger
from piyaz_gql.runner.landing.queue import Queue
from piyaz_gql.runner.pull_request import PullRequestWatch
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import Obstacle

_LOCAL_SECONDS, _REMOTE_SECONDS = 5, 20  # between two looks at the base


class Lander:
    def __init__(
        self,
        queue: Queue,
        ledger: Ledger,
        base_merges: BaseMerges,
        finished: FinishedWork,
        checks: Checks,
        screen: Screen,
        has_remote: bool,
        pull_request: PullRequestWatch | None,
    ) -> None:
        self._queue = queue
        self._ledger = ledger
        self._base_merges = base_merges
        self._finished = finished
        self._checks = checks
        self._screen = screen
        self._pull_request = pull_request
        self._every = _REMOTE_SECONDS if has_remote else _LOCAL_SECONDS
        self._looked_at = time.monotonic()

    @contextmanager
    def running(
        self, on_failure: Callable[[Exception], None], on_idle: Callable[[], None]
    ) -> Iterator[None]:
        self._finished.on_failure = on_failure
        self._queue.start(on_failure, on_idle)
        try:
            yield
        finally:
            self._queue.close()

    @property
    def is_idle(self) -> bool:
        return self._queue.is_idle

    def start(self) -> None:
        """The first agents wait for the base, but not for the target's own check."""
        self._queue.do_first(self._base_merges.catch_up).result()
        self._ledger.target.share(self._ledger.tip())
        self._queue.do_first(self._check_the_target)
        self._finished.look_at_all()

    def watch_the_base(self) -> None:
        if self._pull_request:
            self._pull_request.look_if_due(self._finished.on_failure)
        if time.monotonic() > self._looked_at + self._every:
            self._looked_at = time.monotonic()
            self._queue.do_first(self._base_merges.catch_up)

    def finish(self) -> None:
        """A last look, so that a run never ends on a target that has lost work."""
        self._queue.do_first(self._base_merges.catch_up).result()
        if self._pull_request:
            self._pull_request.look_once_more()

    def _check_the_target(self) -> None:
        try:
            if failure := self._checks.failure_of(self._ledger.tip(), []):
                self._screen.say(failure.explain(f"On {self._ledger.target.name} as it is, the"))
        except Obstacle as obstacle:
            self._screen.say(str(obstacle))
