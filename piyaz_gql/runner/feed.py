"""The project's events, read once and in order, for all parts of a run that follow them."""

from collections.abc import Callable
from threading import Lock

from piyaz_gql.runner.tasks import Event
from piyaz_gql.runner.tracker import Tracker


class Feed:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._seen = tracker.project.revision
        self._lock = Lock()
        self.followers: list[Callable[[Event], None]] = []

    def catch_up(self, revision: int) -> None:
        """When it returns, every follower has had all events up to that revision."""
        with self._lock:
            if revision > self._seen:
                for event in reversed(list(self._tracker.events(self._seen, revision))):
                    for follow in self.followers:
                        follow(event)
                    self._seen = event.revision
