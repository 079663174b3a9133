"""The one queue to the target. Its thread alone checks and lands, so nobody waits on a lock."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Condition, Event, Thread

from piyaz_gql.model.names import listed
from piyaz_gql.runner.git.command import GitFailure
from piyaz_gql.runner.git.remote import Declined
from piyaz_gql.runner.landing.checks import Checks, FailedCheck
from piyaz_gql.runner.landing.ledger import Ledger
from piyaz_gql.runner.landing.submissions import Conflicting, Stacker, Submission
from piyaz_gql.runner.setbacks import BrokenCheck, CannotLand, Interrupted, Obstacle, declined

_IN_A_ROW = 3
_UNCHECKED_BATCH = 8

Batch = list[Submission]


def next_batch(waiting: Sequence[Submission], size: int) -> Batch:
    """Work for review never shares a check with work that lands, and no task comes twice."""
    first = waiting[0]
    alike = [one for one in waiting if one.is_a_rehearsal == first.is_a_rehearsal]
    by_ref = {one.ref: one for one in reversed(alike)}
    return [one for one in alike if by_ref[one.ref] is one][:size]


def halves(batch: Batch) -> list[Batch]:
    middle = len(batch) // 2
    return [batch[:middle], batch[middle:]]


class Queue:
    def __init__(
        self,
        ledger: Ledger,
        stacker: Stacker,
        checks: Checks,
        batch_size: int,
        stopping: Event,
    ) -> None:
        self._ledger = ledger
        self._stacker = stacker
        self._checks = checks
        # Without a check there is no failure to narrow down, and one move serves many tasks.
        self._batch_size = batch_size if checks.is_set else _UNCHECKED_BATCH
        self._stopping = stopping
        self._changed = Condition()
        self._waiting: Batch = []
        self._chores: dict[Callable[[], None], Future[None]] = {}
        self._is_busy = self._is_closed = False
        self._failed: dict[str, str | None] = {}  # how, by task, since the check last passed

    def start(self, on_failure: Callable[[Exception], None], on_idle: Callable[[], None]) -> None:
        self._on_failure, self._on_idle = on_failure, on_idle
        self._thread = Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()

    @property
    def is_idle(self) -> bool:
        with self._changed:
            return not (self._is_busy or self._waiting or self._chores)

    @property
    def is_slow(self) -> bool:
        return self._checks.is_set

    def add(self, submission: Submission) -> Future[None]:
        with self._changed:
            self._waiting.append(submission)
            self._changed.notify()
        return submission.outcome

    def do_first(self, chore: Callable[[], None]) -> Future[None]:
        """For what else checks or moves the target. Asking twice before it starts does it once."""
        with self._changed:
            self._changed.notify()
            return self._chores.setdefault(chore, Future())

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._is_busy = False
                if not (self._chores or self._waiting):
                    self._on_idle()
                self._changed.wait_for(lambda: self._chores or self._waiting or self._is_closed)
                self._is_busy = True
                chore = next(iter(self._chores), None)
                if chore:
                    outcomes = [self._chores.pop(chore)]
                elif self._waiting:
                    batch = next_batch(self._waiting, self._batch_size)
                    self._waiting = [one for one in self._waiting if one not in batch]
                    outcomes = [one.outcome for one in batch]
                else:
                    return
            try:
                if self._stopping.is_set():
                    raise Interrupted
                if chore:
                    chore()
                    outcomes[0].set_result(None)
                else:
                    self._settle(batch)
            except Exception as error:
                if not isinstance(error, Interrupted):
                    self._on_failure(error)
                for outcome in outcomes:
                    if not outcome.done():
                        outcome.set_exception(Interrupted())

    def _settle(self, batch: Batch) -> None:
        groups = [batch]
        while groups:
            group = groups.pop(0)
            for one in group:
                if one.cancel.is_set() and not one.outcome.done():
                    one.outcome.set_exception(Interrupted())
            if group := [one for one in group if not one.outcome.done()]:
                groups[:0] = self._try(group)

    def _try(self, group: Batch) -> list[Batch]:
        """Returns what to try next, in order."""
        tip = top = self._ledger.tip()
        stacked: dict[Submission, str | None] = {}
        later: Batch = []
        for one in group:
            try:
                top, stacked[one] = self._stacker.stack(one, tip, top)
            except CannotLand as setback:
                # What it conflicts with may be ahead of it here, and may never land.
                if isinstance(setback, Conflicting) and top != tip:
                    later.append(one)
                else:
                    one.outcome.set_exception(setback)
            except GitFailure as failure:
                one.outcome.set_exception(Obstacle(str(failure)))
        return [*(self._check_and_land(stacked, tip, top) if stacked else []), later]

    def _check_and_land(
        self, stacked: dict[Submission, str | None], tip: str, top: str
    ) -> list[Batch]:
        batch, is_alone = list(stacked), len(stacked) == 1
        first, refs = batch[0], [one.ref for one in batch]
        try:
            cancel = first.cancel if is_alone else None
            if failure := self._checks.failure_of(top, refs, cancel, blames=is_alone):
                if not is_alone:
                    return halves(batch)
                self._stop_if_no_work_can_pass(tip, first.ref, failure)
                opening = "Merged with" if top != tip else "The agent changed nothing, and on"
                raise CannotLand(failure.explain(f"{opening} {self._ledger.target.name}, the"))
            self._failed.clear()
            if not first.is_a_rehearsal and not self._move(batch, tip, top):
                return [batch]
        except (CannotLand, Declined, Interrupted, Obstacle) as setback:
            if not is_alone:
                return halves(batch)
            first.outcome.set_exception(
                declined(setback) if isinstance(setback, Declined) else setback
            )
            return []
        for one, commit in stacked.items():
            _finish(one, commit)
        return []

    def _move(self, batch: Batch, tip: str, top: str) -> bool:
        for one in batch:
            try:
                one.confirm()
            except Exception as setback:
                one.outcome.set_exception(setback)
                return False
        return top == tip or self._ledger.move(tip, top)

    def _stop_if_no_work_can_pass(self, tip: str, ref: str, failure: FailedCheck) -> None:
        """A mistyped check would otherwise spend every attempt of every task."""
        self._failed[ref] = problem = failure.ended.problem
        refs = [ref for ref, how in self._failed.items() if how == problem]
        if len(refs) < _IN_A_ROW:
            return
        if (alone := self._checks.failure_of(tip, [])) and alone.ended.problem == problem:
            raise BrokenCheck(
                f"Stopped: the work on {listed(refs)} failed as {self._ledger.target.name} does "
                f"without it, so the cause is unlikely to be the tasks.\n{alone.explain('The')}",
                refs,
            )
        self._failed.clear()


def _finish(submission: Submission, commit: str | None) -> None:
    try:
        if not submission.is_a_rehearsal:
            submission.on_landed(commit)
    except Exception as setback:
        submission.outcome.set_exception(setback)
    else:
        submission.outcome.set_result(None)
