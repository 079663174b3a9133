"""Runs the user's commands so that nothing they start outlives them, or a runner that was killed.

A command's processes are those in its session, those with its mark in their environment, which
finds daemons too, and whatever descends from either.
"""

import math
import os
import subprocess
import textwrap
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from threading import Event, Lock
from weakref import WeakKeyDictionary

import psutil

from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.sandbox import Access, Launch, Sandbox
from piyaz_gql.runner.sandbox.pipes import Pipes
from piyaz_gql.runner.sandbox.secrets import Mask, secrets_among
from piyaz_gql.runner.setbacks import Interrupted

MARK = "PIYAZ_GQL_RUN"
_GRACE_SECONDS = 3  # between SIGTERM and SIGKILL
_LOOK_EVERY_SECONDS = 0.2
_CLOCK_SLACK_SECONDS = 2
_NOTHING_MORE = Access()
_MARKS: WeakKeyDictionary[psutil.Process, str] = WeakKeyDictionary()


@dataclass(frozen=True)
class Exit:
    problem: str | None  # as in "exited with status 2"
    timed_out: bool  # by either limit
    stdout: str  # its end
    output: str  # the end of standard output and standard error together
    status: int | None = None  # None if it did not start, or did not end by itself
    was_idle: bool = False
    denial: str | None = None  # what the sandbox denied, and the flag that would allow it

    def explain(self, subject: str) -> str:
        denial = f" {self.denial}" if self.denial else ""
        return f"{subject} {self.problem}.{denial}{showing_output(self.output)}"


def showing_output(output: str) -> str:
    """As a block of code: read as Markdown, a traceback turns into headings and quotes."""
    return f" Its output ends:\n\n{textwrap.indent(output, '    ')}" if output else ""


class Processes:
    def __init__(
        self,
        records: Path,
        environment: Mapping[str, str],
        timeout: float,
        sandbox: Sandbox | None = None,
        secrets: Iterable[str] = (),
    ) -> None:
        self.sandbox = sandbox or Sandbox()
        self._records = records  # a file for each running command, named for its session
        self._environment = environment
        self._timeout = timeout
        self._secrets = {*secrets, *secrets_among(os.environ), *secrets_among(environment)}
        self._mask = Mask(self._secrets)
        self._mask_lock = Lock()

    def mask(self, text: str) -> str:
        return self._mask.apply(text.encode(errors="replace")).decode(errors="replace")

    def run(
        self,
        command: Sequence[str],
        folder: Path,
        log: Log,
        cancel: Event,
        variables: Mapping[str, str],
        stdin: Path = Path(os.devnull),
        *,
        cwd: Path | None = None,
        access: Access = _NOTHING_MORE,
        on_stdout_line: Callable[[str], None] | None = None,
        idle_timeout: float | None = None,
    ) -> Exit:
        """With `on_stdout_line`, standard output goes to it and not to the log or `output`."""
        if cancel.is_set():
            raise Interrupted
        cwd = cwd or folder
        mark = f"{self._environment[MARK]}/{token_hex(8)}"
        variables = {**variables, MARK: mark, "PWD": str(cwd)}
        self._learn_secrets(variables)
        with ExitStack() as stack:
            try:
                launch = stack.enter_context(
                    self.sandbox.launch(command, folder, cwd, self._environment, variables, access)
                )
                process = stack.enter_context(_start(launch, cwd, stdin))
            except OSError as error:
                return Exit(f"could not be started: {error.strerror}", False, "", "")
            pipes = stack.enter_context(Pipes(process, self._mask, log, on_stdout_line))
            record, born = self._records / str(process.pid), 0.0
            try:
                with suppress(psutil.Error):
                    born = psutil.Process(process.pid).create_time()
                record.write_text(repr(born))
                was_idle = self._wait(process, pipes, cancel, idle_timeout or math.inf)
                status = process.returncode
            finally:
                _end_all(mark, [process.pid], born)
                record.unlink(missing_ok=True)
                pipes.drain(_GRACE_SECONDS)
        if status is None and cancel.is_set():
            raise Interrupted
        stdout, output = pipes.stdout.text, pipes.output.text
        problem = self._problem(status, idle_timeout if was_idle else None)
        denial = launch.find_denial(output) if status else None
        return Exit(problem, status is None, stdout, output, status, was_idle, denial)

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

    def _learn_secrets(self, variables: Mapping[str, str]) -> None:
        with self._mask_lock:
            if new := set(secrets_among(variables)) - self._secrets:
                self._secrets |= new
                self._mask = Mask(self._secrets)

    def _wait(
        self, process: subprocess.Popen[bytes], pipes: Pipes, cancel: Event, idle_timeout: float
    ) -> bool:
        """Until it ends, or must not go on. Returns whether that is for its silence."""
        deadline = time.monotonic() + self._timeout
        while process.poll() is None and not cancel.is_set() and time.monotonic() < deadline:
            if time.monotonic() - pipes.last_heard > idle_timeout:
                return True
            if pipes.are_open:
                pipes.read(_LOOK_EVERY_SECONDS)
            else:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_LOOK_EVERY_SECONDS)
        return False

    def _problem(self, status: int | None, silence: float | None) -> str | None:
        if silence:
            return f"printed nothing for {silence:g} seconds"
        if status is None:
            return f"timed out after {self._timeout:g} seconds"
        if status < 0:
            return f"was ended by signal {-status}"
        return f"exited with status {status}" if status else None


def _start(launch: Launch, cwd: Path, stdin: Path) -> subprocess.Popen[bytes]:
    with stdin.open("rb") as source:
        return subprocess.Popen(
            launch.command,
            cwd=cwd,
            env=launch.environment,
            pass_fds=launch.descriptors,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )


def _end_all(mark: str, sessions: Collection[int], born: float) -> None:
    """Looks again after each round, since a process may start another as it is being ended."""
    found: set[psutil.Process] = set()
    force_at, pause = time.monotonic() + _GRACE_SECONDS, 0.002
    while time.monotonic() < force_at + _GRACE_SECONDS:
        signalled, found = found, _with_descendants([*found, *_members(mark, sessions, born)])
        if not found:
            return
        # Parents first, or a shell that waits for its child would end before it is asked to.
        for process in sorted(found, key=lambda it: it.pid):
            with suppress(psutil.Error):
                if time.monotonic() >= force_at:
                    process.kill()
                elif process not in signalled:
                    process.terminate()
        time.sleep(pause := min(2 * pause, 0.05))


def _members(mark: str, sessions: Collection[int], born: float) -> Iterable[psutil.Process]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            # Reading an environment is the slow part, and an older process is no descendant.
            if os.getsid(process.pid) in sessions or (
                process.create_time() >= born - _CLOCK_SLACK_SECONDS
                and _mark_of(process).startswith(mark)
            ):
                yield process


def _mark_of(process: psutil.Process) -> str:
    """Remembered once found, since each command's end looks at the processes of all the others."""
    if not (mark := _MARKS.get(process, "")) and (mark := process.environ().get(MARK, "")):
        _MARKS[process] = mark
    return mark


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
