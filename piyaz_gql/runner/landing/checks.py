"""Runs `--check` on a commit, in a new folder, so that nothing built earlier can make it pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

from piyaz_gql.model.names import listed
from piyaz_gql.runner.folders.folders import Folders
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.home import Home
from piyaz_gql.runner.landing.excerpts import what_failed
from piyaz_gql.runner.processes import Exit, showing_output
from piyaz_gql.runner.records import Recorder
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import Obstacle


@dataclass(frozen=True)
class FailedCheck:
    command: str  # as in "check `pytest`"
    ended: Exit

    def explain(self, opening: str) -> str:
        ended = self.ended
        output = showing_output(what_failed(ended.output))
        denial = f"\n\n{ended.denial}" if ended.denial else ""
        return f"{opening} {self.command} {ended.problem}.{output}{denial}"


@dataclass(frozen=True, kw_only=True)
class CheckOptions:
    script: str | None
    retries: int
    names_all_tasks: bool  # in PIYAZ_GQL_TASKS
    worker: str


class Checks:
    """Remembers each tree's result, so that a review or a narrowed batch costs no second run."""

    def __init__(
        self,
        options: CheckOptions,
        store: Store,
        folders: Folders,
        home: Home,
        recorder: Recorder,
        screen: Screen,
        stopping: Event,
    ) -> None:
        self._options = options
        self._store = store
        self._folders = folders
        self._home = home
        self._recorder = recorder
        self._screen = screen
        self._stopping = stopping
        self._passed: set[str] = set()
        self._failed: dict[str, FailedCheck] = {}

    @property
    def is_set(self) -> bool:
        return bool(self._options.script)

    def failure_of(
        self, commit: str, refs: Sequence[str], cancel: Event | None = None, *, blames: bool = False
    ) -> FailedCheck | None:
        """A failure that someone is to be blamed for is first repeated, and then forgotten."""
        if not self._options.script or (tree := self._store.tree_of(commit)) in self._passed:
            return None
        cancel = cancel or self._stopping
        failure = self._failed.pop(tree, None) or self._run(commit, refs, cancel)
        for _ in range(self._options.retries if blames else 0):
            failure = failure and self._run(commit, refs, cancel, is_a_repeat=True)
        if not failure:
            self._passed.add(tree)
        elif not blames:
            self._failed[tree] = failure
        return failure

    def _run(
        self, commit: str, refs: Sequence[str], cancel: Event, is_a_repeat: bool = False
    ) -> FailedCheck | None:
        options, last = self._options, refs[-1] if refs else None
        owners: Sequence[str | None] = refs or (None,)
        records = [self._recorder.start(ref, "CHECK", options.worker) for ref in owners]

        def copy(chunk: bytes) -> None:
            for record in records:
                record.write(chunk)

        variables = {"PIYAZ_GQL_TASKS": " ".join(refs)} if options.names_all_tasks else {}
        outcome, failure = "INTERRUPTED", None
        try:
            with (
                self._home.new_log(last, "check") as log,
                self._folders.scratch(last, commit, log) as folder,
            ):
                log.copy_to = copy
                if ended := folder.set_up(cancel, variables):
                    failure = FailedCheck(f"setup `{folder.setup}`", ended)
                elif (ended := folder.run_script(options.script or "", cancel, variables)).problem:
                    failure = FailedCheck(f"check `{options.script}`", ended)
            outcome = "SUCCEEDED" if not failure else "FAILED"
            outcome = "TIMED_OUT" if failure and failure.ended.timed_out else outcome
        finally:
            flaky = is_a_repeat and outcome == "SUCCEEDED"
            for record in records:
                record.end(outcome, failure.explain("The") if failure else None, flaky=flaky)
        if flaky:
            whose = listed(list(refs)) or "the target"
            self._screen.say(f"The check is flaky: for {whose} it failed, and then passed.")
        for ref in refs:
            self._home.note_check(ref, log.path if failure else None)
        if failure and failure.ended.denial and failure.command.startswith("setup"):
            raise Obstacle(failure.explain("The"))
        return failure
