"""Lands work one task at a time: merge, check the result, and only then move the target."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Lock

from piyaz_gql.client import Failure
from piyaz_gql.model.names import listed
from piyaz_gql.runner.git import GitFailure
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.options import Options
from piyaz_gql.runner.processes import Exit, Processes
from piyaz_gql.runner.repository import Repository, file_list
from piyaz_gql.runner.setbacks import CannotLand, Interrupted
from piyaz_gql.runner.target import Target
from piyaz_gql.runner.worktrees import Worktree, Worktrees

_IN_A_ROW = 3


@dataclass(frozen=True)
class Errand:
    """On whose behalf the user's commands are run."""

    ref: str
    title: str
    log: Log
    cancel: Event


@dataclass(frozen=True)
class Shell:
    """Runs `--setup` and `--check`, the only commands that go through a shell."""

    processes: Processes

    def run(self, script: str, worktree: Worktree, errand: Errand) -> Exit:
        errand.log.note(f"$ {script}")
        command, variables = ["/bin/sh", "-c", script], {"PIYAZ_GQL_TASK": errand.ref}
        return self.processes.run(command, worktree.path, errand.log, errand.cancel, variables)


class Landing:
    def __init__(
        self,
        options: Options,
        repository: Repository,
        target: Target,
        worktrees: Worktrees,
        shell: Shell,
    ) -> None:
        self._options = options
        self._repository = repository
        self._target = target
        self._worktrees = worktrees
        self._shell = shell
        self._one_at_a_time = Lock()
        self._passed: set[str] = set()  # trees, so that a review does not cost a second check
        self._failed: dict[str, str | None] = {}  # how, by task, since the check last passed

    def rehearse(self, commit: str, errand: Errand) -> None:
        with self._one_at_a_time:
            self._checked_merge(self._target.tip(), commit, errand)

    def land(self, commit: str, errand: Errand, confirm: Callable[[], None]) -> None:
        """`confirm` raises if the work is no longer wanted. What is in already is left alone."""
        with self._one_at_a_time:
            while merge := self._checked_merge(tip := self._target.tip(), commit, errand):
                confirm()
                if self._target.move(tip, merge):
                    return

    def _checked_merge(self, tip: str, commit: str, errand: Errand) -> str | None:
        if self._repository.contains(tip, commit):
            return None
        if errand.cancel.is_set():
            raise Interrupted
        try:
            tree, conflicts = self._repository.merge(tip, commit)
        except GitFailure as failure:
            raise CannotLand(str(failure)) from None
        if conflicts:
            names = file_list(conflicts)
            raise CannotLand(f"The work conflicts with {self._target.name} in:\n\n{names}")
        merge = self._repository.commit(tree, [tip, commit], f"Merge {errand.ref}: {errand.title}")
        if self._options.check and tree not in self._passed:
            self._check(tip, merge, errand)
            self._passed.add(tree)
        return merge

    def _check(self, tip: str, merge: str, errand: Errand) -> None:
        if failure := self._failure_of(merge, errand):
            command, ended = failure
            self._failed[errand.ref] = ended.problem
            self._stop_if_no_work_can_pass(tip, ended.problem, errand)
            raise CannotLand(ended.explain(f"Merged with {self._target.name}, the {command}"))
        self._failed.clear()

    def _stop_if_no_work_can_pass(self, tip: str, problem: str | None, errand: Errand) -> None:
        """A mistyped check would otherwise spend every attempt of every task."""
        refs = [ref for ref, how in self._failed.items() if how == problem]
        if len(refs) < _IN_A_ROW:
            return
        errand.log.note(f"Trying {self._target.name} alone.")
        if (failure := self._failure_of(tip, errand)) and failure[1].problem == problem:
            command, ended = failure
            raise Failure(
                f"Stopped: the work on {listed(refs)} failed as {self._target.name} does without "
                f"it, so the cause is unlikely to be the tasks.\n{ended.explain(f'The {command}')}"
            )
        self._failed.clear()

    def _failure_of(self, commit: str, errand: Errand) -> tuple[str, Exit] | None:
        """In a new worktree, so that nothing which an earlier check built can make it pass."""
        with self._worktrees.scratch(errand.ref, commit) as worktree:
            for name, script in (("setup", self._options.setup), ("check", self._options.check)):
                if script and (ended := self._shell.run(script, worktree, errand)).problem:
                    return f"{name} `{script}`", ended
        return None
