"""Runs the user's commands so that nothing they start outlives them, or a runner that was killed.

A command's processes are those in its session, those with its mark in their environment, which
finds daemons too, and whatever descends from either.
"""

import os
import secrets
import selectors
import subprocess
import textwrap
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import IO, cast

import psutil

from piyaz_gql.runner.logs import Log, Tail
from piyaz_gql.runner.setbacks import Interrupted

MARK = "PIYAZ_GQL_RUN"
_GRACE_SECONDS = 3  # between SIGTERM and SIGKILL
_LOOK_EVERY_SECONDS = 0.2
_CLOCK_SLACK_SECONDS = 2


@dataclass(frozen=True)
class Exit:
    problem: str | None  # as in "exited with status 2"
    timed_out: bool
    stdout: str  # its end
    output: str  # the end of standard output and standard error together

    def explain(self, subject: str) -> str:
        return f"{subject} {self.problem}.{showing_output(self.output)}"


def showing_output(output: str) -> str:
    """As a block of code: read as Markdown, a traceback turns into headings and quotes."""
    return f" Its output ends:\n\n{textwrap.indent(output, '    ')}" if output else ""


class Processes:
    def __init__(self, records: Path, environment: Mapping[str, str], timeout: float) -> None:
        self._records = records  # a file for each running command, named for its session
        self._environment = environment
        self._timeout = timeout

    def run(
        self,
        command: Sequence[str],
        folder: Path,
        log: Log,
        cancel: Event,
        variables: Mapping[str, str],
        stdin: Path = Path(os.devnull),
    ) -> Exit:
        if cancel.is_set():
            raise Interrupted
        mark = f"{self._environment[MARK]}/{secrets.token_hex(8)}"
        environment = {**self._environment, **variables, MARK: mark, "PWD": str(folder)}
        try:
            with stdin.open("rb") as source:
                process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env=environment,
                    stdin=source,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
        except OSError as error:
            return Exit(f"could not be started: {error.strerror}", False, "", "")
        with process, _Pipes(process, log) as pipes:
            record, born = self._records / str(process.pid), 0.0
            try:
                with suppress(psutil.Error):
                    born = psutil.Process(process.pid).create_time()
                record.write_text(repr(born))
                status = self._wait(process, pipes, cancel)
            finally:
                _end_all(mark, [process.pid], born)
                record.unlink(missing_ok=True)
                pipes.drain()
        if status is None and cancel.is_set():
            raise Interrupted
        return Exit(self._problem(status), status is None, pipes.stdout.text, pipes.output.text)

    def end_leftovers(self) -> None:
        """Ends all that any runner in this folder has started, its git commands included."""
        sessions = []
        for record in list(self._records.iterdir()):
            with suppress(psutil.Error, ValueError, FileNotFoundError):
                leader = psutil.Process(int(record.name))
                # By now the id may be that of a stranger.
                if abs(leader.create_time() - float(record.read_text())) < _CLOCK_SLACK_SECONDS:
                    sessions.append(leader.pid)
        _end_all(self._environment[MARK], sessions, born=0)
        for record in list(self._records.iterdir()):
            record.unlink(missing_ok=True)

    def _wait(self, process: subprocess.Popen[bytes], pipes: "_Pipes", cancel: Event) -> int | None:
        """Its exit status, or None if it is still running and must not go on."""
        deadline = time.monotonic() + self._timeout
        while process.poll() is None and not cancel.is_set() and time.monotonic() < deadline:
            if pipes.are_open:
                pipes.read(_LOOK_EVERY_SECONDS)
            else:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_LOOK_EVERY_SECONDS)
        return process.returncode

    def _problem(self, status: int | None) -> str | None:
        if status is None:
            return f"timed out after {self._timeout:g} seconds"
        if status < 0:
            return f"was ended by signal {-status}"
        return f"exited with status {status}" if status else None


class _Pipes(selectors.PollSelector):
    """Copies a process's output to the log, and keeps its end."""

    def __init__(self, process: subprocess.Popen[bytes], log: Log) -> None:
        super().__init__()
        self.stdout, self.output = Tail(), Tail()
        for pipe, sinks in (
            (process.stdout, (log, self.output, self.stdout)),
            (process.stderr, (log, self.output)),
        ):
            self.register(cast(IO[bytes], pipe), selectors.EVENT_READ, sinks)

    @property
    def are_open(self) -> bool:
        return bool(self.get_map())

    def read(self, seconds: float) -> bool:
        ready = self.select(seconds)
        for key, _ in ready:
            if not (chunk := os.read(key.fd, 2**16)):
                self.unregister(key.fileobj)
            for sink in key.data:
                sink.write(chunk)
        return bool(ready)

    def drain(self) -> None:
        """Not to the end of the file: a process that is not ours to end may hold a pipe open."""
        deadline = time.monotonic() + _GRACE_SECONDS
        while self.read(0) and time.monotonic() < deadline:
            pass


def _end_all(mark: str, sessions: Collection[int], born: float) -> None:
    """Looks again after each round, since a process may start another as it is being ended."""
    found: set[psutil.Process] = set()
    force_at = time.monotonic() + _GRACE_SECONDS
    while time.monotonic() < force_at + _GRACE_SECONDS:
        signalled, found = found, _with_descendants([*found, *_members(mark, sessions, born)])
        if not found:
            return
        for process in found:
            with suppress(psutil.Error):
                if time.monotonic() >= force_at:
                    process.kill()
                elif process not in signalled:
                    process.terminate()
        time.sleep(0.05)


def _members(mark: str, sessions: Collection[int], born: float) -> Iterable[psutil.Process]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            # Reading an environment is the slow part, and an older process is no descendant.
            if os.getsid(process.pid) in sessions or (
                process.create_time() >= born - _CLOCK_SLACK_SECONDS
                and process.environ().get(MARK, "").startswith(mark)
            ):
                yield process


def _with_descendants(processes: Iterable[psutil.Process]) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for process in processes:
        with suppress(psutil.Error):
            if process not in found and _is_alive(process):
                found.update([process, *filter(_is_alive, process.children(recursive=True))])
    return found


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        is_other = process.pid != os.getpid()
        return is_other and process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
