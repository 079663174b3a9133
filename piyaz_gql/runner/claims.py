"""Gets the next claim: first those that a killed run held, then a review, then a task."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from piyaz_gql.client import Json, Refused
from piyaz_gql.config.profiles import Profile
from piyaz_gql.runner.crew import Duty
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.jobs.agent_runs import AgentRuns
from piyaz_gql.runner.jobs.claim import LEASE_SECONDS, Claim, selection
from piyaz_gql.runner.journal import Entry, Journal
from piyaz_gql.runner.landing.ledger import Ledger
from piyaz_gql.runner.options import Options
from piyaz_gql.runner.tasks import TASK, Event, Task
from piyaz_gql.runner.tracker import Tracker

_ASIDE_SECONDS = 600


class SetAside(NamedTuple):
    why: str
    tip: str  # it is tried again when the target moves, or after a while
    since: float


def request_for(kind: str, options: Options, project_id: str) -> Json:
    return {
        "projectId": project_id,
        "kind": kind,
        # Under another name, since nobody is given their own work to review.
        "worker": f"{options.worker}/reviewer" if kind == "REVIEW" else options.worker,
        "tags": list(options.tags),
        "leaseSeconds": LEASE_SECONDS,
    }


class Claims:
    def __init__(
        self,
        options: Options,
        tracker: Tracker,
        journal: Journal,
        runs: AgentRuns,
        ledger: Ledger,
        store: Store,
        left_over: list[Entry],
    ) -> None:
        self._options = options
        self._tracker = tracker
        self._journal = journal
        self._runs = runs
        self._ledger = ledger
        self._store = store
        self._left_over = left_over
        self._tasks_taken = 0
        self._without_a_commit: set[str] = set()  # in review, and left for a person
        self.set_aside: dict[str, SetAside] = {}
        self.waiting: dict[str, Sequence[Profile]] = {}  # tasks whose profiles are all paused
        self.hints: list[Json] = []  # why there was no task, when last there was none

    @property
    def has_taken_enough(self) -> bool:
        limit = self._options.max_tasks
        return limit is not None and self._tasks_taken >= limit

    @property
    def has_news(self) -> bool:
        """Whether a pause or the time allowed has ended, neither of which is an event."""
        crew, chains = self._runs.crew, list(self.waiting.values())
        return bool(chains and crew.cap) or any(map(crew.is_free, chains))

    def give_back(self, claim: Claim) -> None:
        """A limit is no try at the task."""
        self._tasks_taken -= claim.kind == "IMPLEMENT"

    def put_aside(self, ref: str, why: str) -> None:
        self.set_aside[ref] = SetAside(why, self._ledger.tip(), time.monotonic())

    def follow(self, event: Event) -> None:
        if event.task_ref and not event.worker:  # a person may have mended it
            self._without_a_commit.discard(event.task_ref)
            self.set_aside.pop(event.task_ref, None)
            self.waiting.pop(event.task_ref, None)

    def next(self) -> tuple[Claim, Duty | None] | None:
        if claim := self._take_up():
            self._tasks_taken += claim.kind == "IMPLEMENT"
            return claim, None
        if self._runs.crew.cap:
            self.waiting.clear()
            return None
        self._try_again()
        profiles = self._options.profiles
        claim = self._ask("REVIEW", profiles.for_review()) if profiles.reviewer else None
        if not claim and not self.has_taken_enough:
            claim = self._ask("IMPLEMENT", profiles.builders)
        if not claim:
            return None
        self._tasks_taken += claim.kind == "IMPLEMENT"
        chain = self._runs.profiles_for(claim.kind, claim.task, claim.task.attempts)
        return claim, self._runs.crew.begin(chain)

    def _try_again(self) -> None:
        is_free = self._runs.crew.is_free
        for ref in [ref for ref, chain in list(self.waiting.items()) if is_free(chain)]:
            self.waiting.pop(ref, None)
        tip = self._ledger.tip() if self.set_aside else None
        for ref, aside in list(self.set_aside.items()):
            if aside.tip != tip or time.monotonic() > aside.since + _ASIDE_SECONDS:
                self.set_aside.pop(ref, None)

    def _take_up(self) -> Claim | None:
        while self._left_over:
            entry = self._left_over.pop(0)
            if entry.token or self._acquire(entry):
                return Claim(self._tracker.client, self._journal, entry, None)
        return None

    def _ask(self, kind: str, profiles: Sequence[Profile]) -> Claim | None:
        request = request_for(kind, self._options, self._tracker.project.id)
        paused = [profile for profile in profiles if not self._runs.crew.is_free([profile])]
        # A look first, where some tasks may be ones that this runner cannot take.
        if len(paused) == len(profiles) and list(profiles) in map(list, self.waiting.values()):
            return None
        while paused or kind == "REVIEW":
            if not (task := self._preview(request)):
                return None
            chain = self._runs.profiles_for(kind, task, task.attempts + 1)
            if kind == "REVIEW" and not self._has_commit(task):
                self._without_a_commit.add(task.ref)
            elif self._runs.crew.is_free(chain):
                break
            else:
                self.waiting[task.ref] = chain
                if len(paused) == len(profiles):
                    return None
        entry = Entry(request=request | self._skipping())
        self._journal.save(entry)
        found = self._acquire(entry)
        return Claim(self._tracker.client, self._journal, entry, found) if found else None

    def _has_commit(self, task: Task) -> bool:
        if task.commit and not any(self._store.commits(task.commit)):
            self._ledger.tip()  # which fetches what other machines have pushed
        return any(self._store.commits(task.commit))

    def _skipping(self) -> Json:
        return {"skipTaskIds": sorted({*self._without_a_commit, *self.set_aside, *self.waiting})}

    def _preview(self, request: Json) -> Task | None:
        select = f"hints {{ code message }} task {{ {TASK} }}"
        given = request | self._skipping()
        answer = self._tracker.client.mutate("claimAcquire", select, preview=True, **given)
        self.hints = answer["hints"]
        return Task.model_validate(answer["task"]) if answer["task"] else None

    def _acquire(self, entry: Entry) -> Json | None:
        select = f"claimToken hints {{ code message }} {selection(entry.request['kind'])}"
        try:
            claim = self._tracker.client.mutate(
                "claimAcquire", select, idempotencyKey=entry.id, **entry.request
            )
        except Refused:
            self._journal.forget(entry)
            raise
        task: Json | None = claim["task"]
        if task and claim["claimToken"]:
            entry.ref, entry.token = task["ref"], claim["claimToken"]
            self._journal.save(entry)
            return task
        self.hints = claim["hints"]
        self._journal.forget(entry)
        return None
