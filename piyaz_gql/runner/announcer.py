"""Tells the screen, the server and `--notify` how the run is doing."""

import time

from piyaz_gql.config.profiles import Profile
from piyaz_gql.runner.agents import Notifier, Pauses
from piyaz_gql.runner.leftovers import Leftovers
from piyaz_gql.runner.records import Recorder
from piyaz_gql.runner.screen import Screen

_LOOK_EVERY_SECONDS = 2


class Announcer:
    def __init__(
        self,
        project: str,
        screen: Screen,
        recorder: Recorder,
        notifier: Notifier | None,
        leftovers: Leftovers,
    ) -> None:
        self._project = project
        self._screen = screen
        self._recorder = recorder
        self._notifier = notifier
        self._leftovers = leftovers
        self._last_said = ""
        self._needs = {(n.reason, n.ref) for n in leftovers.needs()} if notifier else set()
        self._looked = (-1, 0.0)  # at which revision, and when

    def working(self) -> None:
        self._last_said = ""
        self._recorder.set_state("WORKING")

    def waiting(self, why: str) -> None:
        if why != self._last_said:
            self._screen.say(why)
        self._last_said = why
        self._recorder.set_state("WORKING", why)

    def paused(self, pauses: Pauses, profiles: list[Profile]) -> None:
        """No agent runs, for a limit."""
        until = pauses.resumes_at(profiles, time.time())
        self._recorder.set_state("PAUSED", pauses.reason(profiles), until)

    def profile_paused(self, why: str) -> None:
        self._screen.say(why)
        self._send("paused", text=why)

    def look_for_needs(self, revision: int | None = None) -> None:
        """Without a revision, it looks now."""
        last_revision, last_time = self._looked
        is_due = revision != last_revision and time.monotonic() > last_time + _LOOK_EVERY_SECONDS
        if not self._notifier or not (is_due or revision is None):
            return
        self._looked, needs = (revision or -1, time.monotonic()), self._leftovers.needs()
        for need in needs:
            if (need.reason, need.ref) not in self._needs:
                text = f"{need.ref} needs a person: {need.title}"
                self._send(
                    "needs_person", text=text, task=need.ref, reason=need.reason, note=need.note
                )
        self._needs = {(need.reason, need.ref) for need in needs}

    def ended(self, exit_code: int, why: str, cost: str) -> None:
        self._recorder.set_state("STOPPED", why)
        self._send("ended", text=why, exitCode=exit_code, cost=cost)

    def _send(self, event: str, **facts: object) -> None:
        if self._notifier:
            self._notifier.send(event, project=self._project, **facts)
