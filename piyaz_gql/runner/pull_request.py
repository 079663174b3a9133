"""`--pr`: keeps the pull request in step with the run, without holding up the loop."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from threading import Lock, Thread

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.forges import PullRequestKeeper, RemoteBranches, open_forge
from piyaz_gql.forges.rest import ForgeAway
from piyaz_gql.runner.git.remote import Remote
from piyaz_gql.runner.place import Place
from piyaz_gql.runner.screen import Screen

_EVERY_SECONDS = 60
_LAST_PATIENCE_SECONDS = 90


class PullRequestWatch:
    def __init__(self, place: Place, remote: Remote, screen: Screen) -> None:
        options = place.options
        self._place = place
        self._remote = remote
        self._screen = screen
        self._forge = open_forge(
            remote.address, options.forge, options.forge_url, is_users_choice=options.pr_is_users
        )
        with suppress(ForgeAway):  # it may be back before there is anything to show
            self._forge.check_access()
        self._lock = Lock()
        self._looked_at = float("-inf")
        self.url: str | None = None

    def look(self, patience: float = 0) -> None:
        with self._lock:
            news = self._keeper.sync(patience)
            self._looked_at, self.url = time.monotonic(), news.url
        for line in news.lines:
            self._screen.say(line)

    def look_if_due(self, on_failure: Callable[[Exception], None]) -> None:
        def look() -> None:
            try:
                self.look()
            except Exception as error:
                on_failure(error)

        if time.monotonic() > self._looked_at + _EVERY_SECONDS:
            self._looked_at = time.monotonic()
            Thread(target=look, daemon=True).start()

    def look_once_more(self) -> None:
        self.look(_LAST_PATIENCE_SECONDS)

    @cached_property
    def _keeper(self) -> PullRequestKeeper:
        """Only once the base has been chosen."""
        place, project = self._place, self._place.tracker.project
        if not (base := place.base.branch_on_remote):
            raise Failure("--pr needs a base. Name one with --base.", ExitCode.USAGE)
        git = place.workspace.checkout.git
        branches = RemoteBranches(git, self._remote.name, place.target.name, base)
        client, tags = place.tracker.client, place.options.tags
        return PullRequestKeeper(client, project.id, self._forge, branches, tags)
