"""A whole run, from the first signal handler to the closing words."""

import resource
import shlex
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Thread

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.client.failures import file_failure
from piyaz_gql.runner.dispatcher import Dispatcher
from piyaz_gql.runner.workshop import Workshop

_FILES_FOR_AN_AGENT, _OTHER_FILES = 12, 64
_SAID_HERE = ("NOTHING_READY", "NEEDS_PERSON")  # hints that the closing words replace
_DIGEST = "query($id: ID!, $since: DateTime!) { project(id: $id) { digest(since: $since) } }"


@dataclass(frozen=True)
class Ending:
    exit_code: int
    summary: str
    failure: str | None = None


def run(shop: Workshop) -> Ending:
    _allow_open_files(_FILES_FOR_AN_AGENT * shop.options.agents + _OTHER_FILES)
    dispatcher = Dispatcher(shop)
    signals: list[int] = []

    def on_signal(number: int) -> None:
        signals.append(number)
        if len(signals) > 1:
            raise KeyboardInterrupt
        dispatcher.stop()

    with shop.occupied(), _handling_signals(on_signal):
        shop.target.refuse_if_checked_out()
        shop.screen.say(_opening(shop))
        try:
            is_finished = _in_a_thread(dispatcher.run)
        except KeyboardInterrupt:
            shop.processes.end_leftovers()
            return Ending(128 + signals[0], "", "Stopped at once. Run again to take up the claims.")
        except Exception as error:
            if signals:
                return Ending(128 + signals[0], _summary(shop), "Stopped. Run again to go on.")
            if isinstance(error, OSError):
                error = file_failure("use", error.filename or shop.folder, error)
            if not isinstance(error, Failure):
                raise
            return Ending(error.exit_code, _summary(shop), str(error))
    if is_finished:
        return Ending(0, _summary(shop))
    why = " ".join(hint["message"] for hint in dispatcher.hints if hint["code"] not in _SAID_HERE)
    advice = (
        f"The rest needs a person; see `piyaz-gql inbox {shop.project['identifier']}`. Then run "
        f"this again: what you approve is not on {shop.target.name} until you do. {why}"
    )
    return Ending(ExitCode.NEEDS_PERSON, _summary(shop), advice.strip())


def _allow_open_files(wanted: int) -> None:
    """macOS starts a process with room for 256."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < wanted:
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _in_a_thread(work: Callable[[], bool]) -> bool:
    """Signal handlers run in the main thread, which must therefore hold no lock that they need."""
    outcome: Future[bool] = Future()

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


def _opening(shop: Workshop) -> str:
    text = f"Working on {shop.project['identifier']}, into {shop.target.name}. Logs: {shop.logs}"
    if shop.repository.has_uncommitted_changes():
        text += "\nYour checkout has uncommitted changes, which the agents will not see."
    return text


def _summary(shop: Workshop) -> str:
    parts = []
    with suppress(Failure):  # the server, or the repository, may be why the run has ended
        # By the server's clock: just after the last event that the run did not see happen.
        since = datetime.fromisoformat(shop.project["updatedAt"]) + timedelta(milliseconds=1)
        variables = {"id": shop.project["id"], "since": since.isoformat()}
        parts.append(shop.client.get("project.digest", _DIGEST, **variables).rstrip())
    with suppress(Failure):
        head, tip = shop.repository.resolve("HEAD", f"refs/heads/{shop.target.name}")
        if tip and not (head and shop.repository.contains(head, tip)):
            name = shop.target.name
            parts.append(f"The work is on {name}. To take it:\n\n    git merge {shlex.quote(name)}")
    return "".join(f"\n{part}\n" for part in parts)
