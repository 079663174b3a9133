"""A whole run, from the first signal handler to the closing words."""

import resource
import shlex
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from threading import Thread

from piyaz_gql.client import Failure
from piyaz_gql.client.failures import file_failure
from piyaz_gql.runner.agents import Budget, Notifier, Pauses
from piyaz_gql.runner.announcer import Announcer
from piyaz_gql.runner.assembly import assemble
from piyaz_gql.runner.crew import Crew
from piyaz_gql.runner.dispatcher import Dispatcher
from piyaz_gql.runner.endings import Ending
from piyaz_gql.runner.git.base import NONE
from piyaz_gql.runner.home import delete
from piyaz_gql.runner.leftovers import Leftovers
from piyaz_gql.runner.place import Place
from piyaz_gql.runner.pull_request import PullRequestWatch
from piyaz_gql.runner.records import Recorder
from piyaz_gql.runner.screen import Screen

_FILES_FOR_AN_AGENT, _OTHER_FILES = 24, 512
_DIGEST = "query($id: ID!, $since: DateTime!) { project(id: $id) { digest(since: $since) } }"


def run(place: Place, screen: Screen) -> Ending:
    options, project, home = place.options, place.tracker.project, place.workspace.home
    _allow_open_files(_FILES_FOR_AN_AGENT * options.agents + _OTHER_FILES)
    if_taken = (
        f"Another runner is working on {project.identifier} in this repository. "
        "To run a second one, give it a --name."
    )
    with home.occupied(if_taken):
        place.target.refuse_if_checked_out()
        remote = place.remote if options.pr else None
        pull_request = PullRequestWatch(place, remote, screen) if remote else None
        budget = Budget(home.path / "budget.json", options.budget)
        with (
            Recorder(options.url, options.token, project.id, options.worker) as recorder,
            Notifier(options.notify, screen.say) as notifier,
        ):
            leftovers = Leftovers(place.tracker, list(options.tags))
            listener = notifier if options.notify else None
            announcer = Announcer(project.identifier, screen, recorder, listener, leftovers)

            def start() -> Dispatcher:
                place.workspace.end_leftovers()
                folders = place.workspace.open_folders()
                crew = Crew(options.agents, Pauses(options.wait), budget, options.until)
                dispatcher = assemble(
                    place, folders, crew, recorder, leftovers, announcer, pull_request, screen
                )
                screen.say(_opening(place, folders.processes.sandbox.mechanism))
                return dispatcher

            ending = _until_stopped(place, start)
            with suppress(Failure):
                announcer.look_for_needs()
            announcer.ended(ending.exit_code, ending.for_the_record, budget.describe())
        ending = replace(
            ending, summary=_summary(place, pull_request.url if pull_request else None)
        )
        # A run that was ended from outside is meant to go on, and goes on counting.
        if ending.exit_code != 128 + signal.SIGTERM:
            budget.close()
        if not any(home.folders.iterdir()):
            delete(home.store)
    return ending


def _until_stopped(place: Place, start: Callable[[], Dispatcher]) -> Ending:
    signals: list[int] = []
    started: list[Dispatcher] = []

    def work() -> Ending:
        started.append(start())
        return started[0].run()

    def on_signal(number: int) -> None:
        signals.append(number)
        if len(signals) > 1:
            raise KeyboardInterrupt
        place.stopping.set()
        for dispatcher in started:
            dispatcher.stop()

    with _handling_signals(on_signal):
        try:
            return _in_a_thread(work)
        except KeyboardInterrupt:
            place.workspace.end_leftovers()
            return Ending(128 + signals[0], "Stopped at once. Run again to take up the claims.")
        except Exception as error:
            if signals:
                return Ending(128 + signals[0], "Stopped. Run again to go on.")
            if isinstance(error, OSError):
                error = file_failure("use", error.filename or place.workspace.home.path, error)
            if not isinstance(error, Failure):
                raise
            return Ending(error.exit_code, str(error))


def _allow_open_files(wanted: int) -> None:
    """macOS starts a process with room for 256."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < wanted:
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _in_a_thread(work: Callable[[], Ending]) -> Ending:
    """Signal handlers run in the main thread, which must therefore hold no lock that they need."""
    outcome: Future[Ending] = Future()

    def target() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=target, daemon=True).start()
    while True:
        with suppress(TimeoutError):  # a signal that another thread received wakes nobody
            outcome.exception(timeout=0.2)
            break
    return outcome.result()


@contextmanager
def _handling_signals(handle: Callable[[int], None]) -> Iterator[None]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda got, _: handle(got)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _opening(place: Place, sandbox: str | None) -> str:
    project, base = place.tracker.project.identifier, place.base.name
    lines = [
        f"Working on {project}, into {place.target.name}. Logs: {place.workspace.home.logs}",
        ("There is no base." if base == NONE else f"The base is {base}.")
        + (f" Commands run in a sandbox ({sandbox})." if sandbox else " There is no sandbox."),
    ]
    if base != NONE and not place.base.find() and place.workspace.checkout.commit_of("HEAD"):
        lines.append(f"There is no branch {base} now. Name another base with --base.")
    if place.workspace.checkout.has_uncommitted_changes():
        lines.append("Your checkout has uncommitted changes, which the agents will not see.")
    return "\n".join(lines)


def _summary(place: Place, pull_request: str | None) -> str:
    parts, project, workspace = [], place.tracker.project, place.workspace
    with suppress(Failure):  # the server, or the repository, may be why the run has ended
        # By the server's clock: just after the last event that the run did not see happen.
        since = (project.updated_at + timedelta(milliseconds=1)).isoformat()
        digest = place.tracker.client.get("project.digest", _DIGEST, id=project.id, since=since)
        parts.append(digest.rstrip())
    with suppress(Failure):
        name = place.target.name
        head, tip = workspace.checkout.commit_of("HEAD"), workspace.checkout.branch(name)
        has_unshipped_work = place.tracker.tasks(landed=True, shipped=False)
        if pull_request:
            parts.append(f"The work is in {pull_request}")
        elif tip and has_unshipped_work and not (head and workspace.store.contains(head, tip)):
            parts.append(f"The work is on {name}. To take it:\n\n    git merge {shlex.quote(name)}")
    return "".join(f"\n{part}\n" for part in parts)
