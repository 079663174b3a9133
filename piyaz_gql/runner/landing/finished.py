"""Lands the work of tasks that became DONE without this runner: approved, or finished elsewhere."""

from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from threading import Condition, Event

from piyaz_gql.client import Refused
from piyaz_gql.model import limits
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.landing.ledger import Ledger
from piyaz_gql.runner.landing.queue import Queue
from piyaz_gql.runner.landing.submissions import Submission
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import CannotLand, Interrupted, NeedsPerson, Obstacle
from piyaz_gql.runner.tasks import Event as TaskEvent
from piyaz_gql.runner.tasks import Task, TaskFacts
from piyaz_gql.runner.tracker import Tracker


@dataclass(frozen=True)
class ReviewRules:
    has_reviewer: bool
    allow_unchecked: bool

    def are_on(self, task: Task) -> bool:
        return self.has_reviewer or task.project.require_review


class Fate(Enum):
    LAND = auto()
    REVIEW = auto()
    DROP = auto()
    REOPEN = auto()


def fate_of(task: Task, rules: ReviewRules) -> Fate:
    """Of the commit that a DONE task names."""
    if task.commit == task.rejected_commit:
        return Fate.DROP if task.is_parent else Fate.REOPEN
    if task.commit == task.approved_commit:
        return Fate.LAND
    is_unvouched = task.unchecked and not rules.allow_unchecked
    return Fate.REVIEW if rules.are_on(task) or task.rejected_commit or is_unvouched else Fate.LAND


def landing_changes(task: TaskFacts, commit: str | None) -> dict[str, object]:
    """What to store once the queue is through. Work that changed nothing names no new commit."""
    return {"landedCommit": commit} if commit else {"commit": [None, *task.landed_commits][-1]}


class _Changed(Exception):
    """Someone has changed the task since it was read."""


class FinishedWork:
    def __init__(
        self,
        tracker: Tracker,
        ledger: Ledger,
        store: Store,
        queue: Queue,
        rules: ReviewRules,
        screen: Screen,
        stopping: Event,
        worker: str,
        after_landing: Callable[[TaskFacts, str], None],
    ) -> None:
        self._tracker = tracker
        self._ledger = ledger
        self._store = store
        self._queue = queue
        self._rules = rules
        self._screen = screen
        self._stopping = stopping
        self._worker = worker
        self._after_landing = after_landing
        self._changed = Condition()
        self._pending: set[str] = set()
        self.stuck: dict[str, str] = {}  # why each could not be landed, through no fault of its own
        self.elsewhere: set[str] = set()  # those whose work is only in a pull request
        self.last_refusal = 0  # the revision at which a task was last taken back from DONE
        self.on_failure: Callable[[Exception], None] = lambda error: None

    @property
    def is_all_there(self) -> bool:
        return not (self._pending or self.stuck or self.elsewhere)

    def look_at_all(self) -> None:
        for task in self._tracker.tasks(status=["DONE"]):
            if task.awaits_landing or task.is_only_a_pull_request:
                self.look_at(task.ref)

    def follow(self, event: TaskEvent) -> None:
        # Whoever sets a commit under a claim sets the status afterwards, or in the same write.
        has_new_commit = event.field == "commit" and not event.worker
        if (event.worker, event.before) == (self._worker, "IN_PROGRESS"):
            return  # what this runner sets DONE under its own claim has landed
        if event.type == "PROJECT_IMPORTED":
            self.look_at_all()
        elif event.task_ref and (
            has_new_commit or (event.field, event.after) == ("status", "DONE")
        ):
            self.look_at(event.task_ref)

    def look_at(self, ref: str) -> None:
        with self._changed:
            if ref in self._pending:
                return  # it is read again before it lands
            self._pending.add(ref)
        self._go_on(ref)

    def wait_for(self, refs: Collection[str], cancel: Event) -> None:
        with self._changed:
            while not self._pending.isdisjoint(refs):
                if cancel.is_set():
                    raise Interrupted
                self._changed.wait(0.2)

    def _go_on(self, ref: str) -> None:
        is_queued = False
        try:
            while True:
                try:
                    is_queued = self._decide(ref)
                    return
                except _Changed:
                    continue
        finally:
            if not is_queued:
                self._settled(ref)

    def _decide(self, ref: str) -> bool:
        """Whether it is in the queue now."""
        self.stuck.pop(ref, None)
        if not (task := self._tracker.task(ref)) or task.status != "DONE":
            return False
        self._warn_if_elsewhere(task)
        if task.has_landed and not task.base_to_merge:
            self._ledger.confirm_present(task)
        if not task.awaits_landing or not self._ledger.recognise([task], self._ledger.tip()):
            return False
        (commit,) = self._store.commits(task.commit)
        fate = fate_of(task, self._rules)
        if fate is Fate.DROP:
            self._change(task, **landing_changes(task, None))
            self._screen.ended(ref, "is done by its subtasks; its own work was sent back")
        elif fate is Fate.REOPEN:
            self._reopen(task, "Its commit is the one that was sent back.")
        elif not commit:
            self._reopen(task, f"Its commit, {task.commit!r}, is not in the repository.")
        elif fate is Fate.REVIEW:
            self._change(task, status="IN_REVIEW")
            self._screen.ended(ref, "waits for review, since nobody has approved its commit")
        else:
            self._submit(task, commit)
        return fate is Fate.LAND and bool(commit)

    def _submit(self, task: Task, commit: str) -> None:
        def confirm() -> None:
            now = self._tracker.task(task.ref)
            if not now or now.version != task.version:
                raise _Changed

        def on_landed(landed: str | None) -> None:
            self._tracker.update(task.ref, **landing_changes(task, landed))
            self._after_landing(task, commit)

        self._screen.step(task.ref, task.title, "landing")
        submission = Submission(
            task=task,
            commit=commit,
            named=task.files,
            cancel=self._stopping,
            confirm=confirm,
            on_landed=on_landed,
        )
        submission.outcome.add_done_callback(partial(self._on_outcome, task))
        self._queue.add(submission)

    def _on_outcome(self, task: Task, outcome: Future[None]) -> None:
        try:
            try:
                self._follow_up(task, outcome)
            except (_Changed, Refused):
                self._screen.ended(task.ref, "changed while it was being landed")
                self._go_on(task.ref)
                return
        except Exception as error:
            self.on_failure(error)
        self._settled(task.ref)

    def _follow_up(self, task: Task, outcome: Future[None]) -> None:
        try:
            outcome.result()
            self._screen.ended(task.ref, "has landed")
        except CannotLand as setback:
            self._reopen(task, str(setback))
        except NeedsPerson as question:
            self._reopen(task, "The remote declined it.")
            self._tracker.client.mutate("questionAsk", taskId=task.ref, text=str(question))
        except Obstacle as obstacle:
            self.stuck[task.ref] = str(obstacle)
            self._screen.ended(task.ref, f"could not be landed: {obstacle}")

    def _reopen(self, task: Task, why: str) -> None:
        note = f"It was DONE, but could not be landed. {why}"
        self._change(task, status="PLANNED", handoverNote=note[: limits.SHORT_TEXT])
        self._screen.ended(task.ref, f"reopened: {why}")

    def _change(self, task: Task, **changes: object) -> None:
        try:
            self.last_refusal = self._tracker.update(
                task.ref, expectedVersion=task.version, **changes
            )
        except Refused as refusal:
            if refusal.code in ("VERSION_CONFLICT", "NOT_FOUND"):
                raise _Changed from None
            raise

    def _warn_if_elsewhere(self, task: Task) -> None:
        if not task.is_only_a_pull_request:
            self.elsewhere.discard(task.ref)
        elif task.ref not in self.elsewhere:
            self.elsewhere.add(task.ref)
            self._screen.say(
                f"Warning: {task.ref} is DONE and names a pull request but no commit, so its work "
                "may not be in the target. Give it its commit, or once it is merged run "
                f"`piyaz-gql shipped {self._tracker.project.identifier} {task.ref}`."
            )

    def _settled(self, ref: str) -> None:
        with self._changed:
            self._pending.discard(ref)
            self._changed.notify_all()
