"""What implementing and reviewing share: one claim, from its start to whatever ends it."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import Event
from typing import ClassVar

from piyaz_gql.client import Failure, Json, Lease, Refused, Unavailable
from piyaz_gql.model import limits
from piyaz_gql.runner.approvals import Approvals
from piyaz_gql.runner.journal import Entry, Result
from piyaz_gql.runner.landing import Errand
from piyaz_gql.runner.report import read_report, refused_report
from piyaz_gql.runner.repository import fingerprint
from piyaz_gql.runner.setbacks import FailedAttempt, Interrupted
from piyaz_gql.runner.workshop import Workshop
from piyaz_gql.runner.worktrees import Worktree

LEASE_SECONDS = 300
QUICK_SECONDS = 60
_RENEW_EVERY_SECONDS = 30

TASK = """id ref title priority tags assignees files attempts stale branch commit executionRecord
  project { requireReview }"""


class Job(ABC):
    kind: ClassVar[str]  # of its claim
    who: ClassVar[str]
    depth: ClassVar[str]  # of its briefing

    def __init__(
        self, shop: Workshop, approvals: Approvals, entry: Entry, task: Json | None = None
    ) -> None:
        """Without `task`, the claim is one that an earlier run held, and may have been lost."""
        self.shop = shop
        self.approvals = approvals
        self.entry = entry
        self.ref = entry.ref
        self.task = task or {}
        self.cancel = Event()
        self.lease = Lease(
            shop.client, self.ref, entry.token, _RENEW_EVERY_SECONDS, self.cancel.set
        )
        self.log = shop.new_log(self.ref, self.who)
        self.started_at = time.monotonic()
        self.agent_works = False  # it ended well, or at least did not fail at once
        self.quick_failure: str | None = None  # if set, the claim is left for the caller to end

    @classmethod
    def selection(cls) -> str:
        return f"task {{ {TASK} context(depth: {cls.depth}) {{ markdown revision }} }}"

    @abstractmethod
    def work(self) -> str:
        """Ends the claim, and says how."""

    def run(self) -> None:
        with self.log, self.lease:
            try:
                outcome = self._attempt()
            except Unavailable:
                raise  # the journal keeps the claim for the next run
            except Exception as error:
                outcome = self._cut_short(error)
            self.log.note(outcome)
        self.shop.screen.ended(self.ref, outcome)
        if not self.quick_failure:
            self.shop.journal.forget(self.entry)

    def _attempt(self) -> str:
        try:
            if not self.task:
                self.read_again()
            self.catch_up()
            return self.work()
        except FailedAttempt as setback:
            if self.agent_works or time.monotonic() > self.started_at + QUICK_SECONDS:
                self.agent_works = True
                self.release(str(setback))
            else:
                self.quick_failure = str(setback)
            return f"failed: {setback}"

    def _cut_short(self, error: Exception) -> str:
        """For a reason that is not the task's fault. All but a lost claim also stop the run."""
        self.lease.renew()
        if self.lease.lost:
            return "is no longer this runner's claim"
        self.release("The runner was stopped. Any work so far is on the branch.", refund=True)
        if not isinstance(error, Interrupted):
            self.shop.journal.forget(self.entry)
            raise error
        return "was stopped and released"

    def settle_quick_failure(self, refund: bool) -> None:
        with suppress(Refused):  # someone has ended the claim already
            self.release(self.quick_failure or "", refund)
        self.shop.journal.forget(self.entry)

    def check_lease(self) -> None:
        with suppress(Failure):
            self.lease.renew()

    def confirm(self) -> None:
        self.lease.renew()
        if self.lease.lost or self.cancel.is_set():
            raise Interrupted

    def catch_up(self) -> None:
        """After this, all that the briefing shows as DONE is in the target."""
        self.approvals.catch_up(revision := self.task["context"]["revision"])
        if self.approvals.last_reopening > revision:
            self.read_again()
            self.catch_up()

    def read_again(self) -> None:
        self.task = self.write("claimRenew", self.selection())["task"]

    def write(self, mutation: str, select: str = "", **given: object) -> Json:
        return self.shop.client.mutate(mutation, select, **self.lease.held, **given)

    def release(self, note: str, refund: bool = False) -> None:
        self.write("claimRelease", handoverNote=note[: limits.SHORT_TEXT], refundAttempt=refund)

    def step(self, step: str) -> None:
        self.shop.screen.step(self.ref, self.task["title"], step)

    @property
    def errand(self) -> Errand:
        return Errand(self.ref, self.task["title"], self.log, self.cancel)

    def set_up(self, worktree: Worktree) -> str | None:
        """What went wrong, if anything did."""
        if not (script := self.shop.options.setup):
            return None
        ended = self.shop.shell.run(script, worktree, self.errand)
        return ended.explain(f"The setup `{script}`") if ended.problem else None

    def run_agent(
        self, command: Sequence[str], worktree: Worktree, prompt: str, variables: Mapping[str, str]
    ) -> Result:
        stdin = self.log.path.with_suffix(".input.md")
        stdin.write_bytes(prompt.encode(errors="replace"))
        self.log.note(f"The {self.who} starts, with {stdin.name} as its input.")
        variables = {
            "PIYAZ_GQL_TASK": self.ref,
            "PIYAZ_GQL_REPORT": str(worktree.report),
            **variables,
        }
        processes = self.shop.processes
        ended = processes.run(command, worktree.path, self.log, self.cancel, variables, stdin)
        self.agent_works |= ended.timed_out
        if ended.problem:
            raise FailedAttempt(ended.explain(f"The {self.who}"))
        return Result(report=read_report(worktree.report), stdout=ended.stdout)

    @contextmanager
    def blaming_the_report(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.confirm()
            raise refused_report(str(refusal)) from None

    def add_tasks(self, plan: list[Json], preview: bool = False) -> None:
        if plan:
            # The key is the plan's, so neither a restart nor a later attempt adds it twice.
            key = fingerprint(f"{json.dumps(plan)} {preview}")
            given = {"projectId": self.shop.project["id"], "tasks": plan, "preview": preview}
            self.shop.client.mutate("planApply", idempotencyKey=f"{self.ref} {key}", **given)
