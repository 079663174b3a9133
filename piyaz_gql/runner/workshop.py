"""All that one run works with: the server, the repository, and its folder outside the checkout."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Protocol

from filelock import FileLock, Timeout

from piyaz_gql.client import Client, Failure, Json
from piyaz_gql.client.failures import file_failure
from piyaz_gql.runner.git import GitFailure
from piyaz_gql.runner.journal import Entry, Journal
from piyaz_gql.runner.landing import Landing, Shell
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.options import Options
from piyaz_gql.runner.processes import MARK, Processes
from piyaz_gql.runner.remote import Remote
from piyaz_gql.runner.repository import Repository, fingerprint
from piyaz_gql.runner.setbacks import FailedAttempt
from piyaz_gql.runner.target import Target
from piyaz_gql.runner.worktrees import Worktrees

PATIENCE_SECONDS = 3600  # with a server that is away

_PROJECT = "query($id: ID!) { project(id: $id) { id identifier revision updatedAt } }"
_REF = re.compile(r"[A-Z][A-Z0-9]*-\d+")
_TASK_BRANCH = re.compile(rf"piyaz/{_REF.pattern}-[0-9a-f]{{6}}")


class Screen(Protocol):
    """Called from any thread."""

    def step(self, ref: str, title: str, step: str) -> None: ...

    def ended(self, ref: str, outcome: str) -> None: ...

    def progress(self, counts: Json) -> None: ...

    def say(self, text: str) -> None: ...


class Workshop:
    """Making one changes nothing, in the repository or on disk."""

    def __init__(self, options: Options, screen: Screen) -> None:
        self.options = options
        self.screen = screen
        self.stopping = Event()
        self.repository = repository = Repository(options)
        self.client = Client(options.url, options.token, PATIENCE_SECONDS)
        self.project: Json = self.client.get("project", _PROJECT, id=options.project)
        identifier = self.project["identifier"]

        runner = fingerprint(f"{self.project['id']} {options.name}")
        self.folder = folder = repository.work_dir / f"{identifier}-{runner}"
        repository.environment[MARK] = fingerprint(str(folder))
        self.logs = folder / "logs"
        self.journal = Journal(folder / "claims")
        self.processes = Processes(folder / "running", repository.environment, options.timeout)
        self.shell = Shell(self.processes)
        self.worktrees = Worktrees(repository, folder / "worktrees", folder / "uncommitted")
        self.remote = Remote(options.remote, repository, self.stopping) if options.remote else None
        self.target = Target(options.into or f"piyaz/{identifier}", repository, self.remote)
        self.landing = Landing(options, repository, self.target, self.worktrees, self.shell)

    @contextmanager
    def occupied(self) -> Iterator[None]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds claim tokens
            for name in ("claims", "logs", "running", "worktrees"):
                (self.folder / name).mkdir(exist_ok=True)
            lock = FileLock(self.folder / "runner.lock").acquire(blocking=False)
        except Timeout:
            raise Failure(
                f"Another runner is working on {self.project['identifier']} in this repository. "
                "To run a second one, give it a --name."
            ) from None
        except OSError as error:
            raise file_failure("write to", self.folder, error) from None
        with lock:
            yield

    def tidy_up(self) -> list[Entry]:
        """After a runner that was killed. Returns the claims that it held or was asking for."""
        self.processes.end_leftovers()
        entries = self.journal.entries()
        for entry in entries:
            try:
                self.keep_work(entry)
            except FailedAttempt as setback:
                self.screen.say(f"{entry.ref}: {setback}")
        self.worktrees.remove_all()
        return entries

    def keep_work(self, entry: Entry) -> None:
        """Commits what an agent left, and removes its worktree."""
        if not (draft := entry.draft):
            return
        worktree, problem = self.worktrees.named(draft.worktree), None
        try:
            worktree.save(draft)
        except GitFailure as failure:
            problem, entry.result = f"The work could not be committed. {failure}", None
            if worktree.path.is_dir():
                problem += f"\nIts files are in {self.worktrees.set_aside(worktree)}."
        # First, or a worktree that was half removed would be taken for work that deleted files.
        entry.draft = None
        self.journal.save(entry)
        worktree.remove()
        if problem:
            raise FailedAttempt(problem)

    def new_log(self, ref: str, kind: str) -> Log:
        moment = f"{time.strftime('%Y%m%d-%H%M%S')}.{time.time_ns() // 10**6 % 1000:03}"
        return Log(self.logs / f"{checked_ref(ref)}-{moment}-{kind}.log")


def checked_ref(ref: str) -> str:
    """It goes into the names of files and branches."""
    if not _REF.fullmatch(ref):
        raise Failure(f"The server gave {ref!r} as a task's ref.")
    return ref


def branch_of(task: Json) -> str:
    """Marked with the task's id, so that it is nobody else's: a ref can come round again."""
    return f"piyaz/{checked_ref(task['ref'])}-{fingerprint(task['id'])[:6]}"


def is_a_runners(branch: str | None) -> bool:
    return bool(_TASK_BRANCH.fullmatch(branch or ""))
