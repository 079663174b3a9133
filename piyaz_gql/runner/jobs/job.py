"""What building and reviewing share: one claim, from its start to whatever ends it."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from piyaz_gql.client import Refused, Unavailable
from piyaz_gql.runner import prompts
from piyaz_gql.runner.crew import Duty, Seat
from piyaz_gql.runner.jobs.agent_runs import AgentRun, AgentRuns
from piyaz_gql.runner.jobs.claim import Claim
from piyaz_gql.runner.journal import Result
from piyaz_gql.runner.landing.queue import Queue
from piyaz_gql.runner.landing.submissions import Submission
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.report import RefusedReport
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import (
    AgentBroke,
    FailedAttempt,
    Interrupted,
    NoAgentNow,
    Obstacle,
)

QUICK_SECONDS = 60
_MOST_MENDS = 2


@dataclass
class Assignment:
    """What one job is given to start with."""

    claim: Claim
    seat: Seat
    duty: Duty | None  # for its first agent
    log: Log


class Job(ABC):
    who: str

    def __init__(self, given: Assignment, runs: AgentRuns, queue: Queue, screen: Screen) -> None:
        self.claim, self.entry, self.ref = given.claim, given.claim.entry, given.claim.ref
        self.log = given.log
        self.runs = runs
        self._seat, self._duty = given.seat, given.duty
        self._queue = queue
        self._screen = screen
        self._held = ExitStack()
        self.started_at = time.monotonic()
        self.agent_works = False  # it ended well, or at least did not fail at once
        self.breakdown: AgentBroke | None = None  # if set, the claim is left for `settle` to end
        self.obstacle: Obstacle | None = None
        self.met_a_limit = False

    @abstractmethod
    def work(self) -> str:
        """Ends the claim, and says how."""

    def run(self) -> None:
        self._held.enter_context(self.claim.lease)
        try:
            with self.log:
                try:
                    outcome = self._attempt()
                except Unavailable:
                    raise  # the journal keeps the claim for the next run
                except Exception as error:
                    outcome = self._cut_short(error)
                self.log.note(outcome)
            self._screen.ended(self.ref, outcome)
            if not self.breakdown:
                self.claim.forget()
        finally:
            if self._duty:
                self.runs.crew.cancel(self._duty)
            if not self.breakdown:
                self._held.close()

    def leave_seat(self) -> None:
        self._seat.leave()

    def settle(self, refund: bool) -> None:
        """A failure that may not be the task's is no handover note."""
        with self._held, suppress(Refused):  # someone has ended the claim already
            self.claim.release(None if refund else str(self.breakdown), refund=refund)
        self.claim.forget()

    def _attempt(self) -> str:
        try:
            if self.claim.briefed_at is None:
                self.claim.read_again()
            return self.work()
        except NoAgentNow as why:
            self.met_a_limit = True
            self.claim.release(refund=True)
            return f"is put back, with its work kept. {why}"
        except Obstacle as obstacle:
            self.obstacle = obstacle
            self.claim.release(refund=True)
            return f"is set aside, at no cost in attempts. {obstacle}"
        except FailedAttempt as setback:
            is_quick = time.monotonic() < self.started_at + QUICK_SECONDS
            if isinstance(setback, AgentBroke) and (is_quick or setback.timed_out):
                self.breakdown = setback
            else:
                self.agent_works = True
                self.claim.release(str(setback))
            return f"failed: {setback}"

    def _cut_short(self, error: Exception) -> str:
        """For a reason that is not the task's fault. All but a lost claim also stop the run."""
        self.claim.lease.renew()
        if self.claim.lease.lost:
            return "is no longer this runner's claim"
        self.claim.release(refund=True)
        if not isinstance(error, Interrupted):
            self.claim.forget()
            raise error
        return "was stopped and released"

    def step(self, step: str) -> None:
        self._screen.step(self.ref, self.claim.task.title, step)

    @contextmanager
    def agent_run(self) -> Iterator[AgentRun]:
        self._seat.take(self.claim.cancel)
        duty, self._duty = self._duty, None
        with self.runs.on_record(self.claim, self.log, duty) as run:
            yield run

    def through_the_queue(self, submission: Submission) -> None:
        outcome = self._queue.add(submission)
        # Without a check it lands at once, and the next agent had better start from it.
        if self._queue.is_slow:
            self._seat.leave()
        outcome.result()

    @contextmanager
    def blaming_the_report(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.claim.confirm()
            raise RefusedReport(str(refusal)) from None

    def send_report_back(self, refusal: str) -> None:
        """To the same attempt, to be mended."""
        entry, result = self.entry, self.entry.result or Result()
        if entry.reports_refused >= _MOST_MENDS:
            raise FailedAttempt(refusal)
        entry.reports_refused += 1
        report = result.report
        text = report.model_dump_json(exclude_defaults=True) if report else result.refused_text
        self.run_again(
            prompts.mend_report(refusal), Result(last_words=result.last_words, refused_text=text)
        )

    def run_again(self, why: str, earlier: Result) -> None:
        self.log.note(why)
        self.entry.follow_up, self.entry.earlier, self.entry.result = why, earlier, None
        self.claim.save()

    @property
    def earlier_report(self) -> dict[str, bytes]:
        """As a file for the agent's folder."""
        text = self.entry.earlier and self.entry.earlier.refused_text
        return {prompts.EARLIER_REPORT_FILE: text.encode(errors="replace")} if text else {}
