"""The run's loop: keeps the agents busy, each in a thread, and decides when the run is over."""

import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

from piyaz_gql.client import PAGE, PAGE_INFO, Client, Failure, Json, Unavailable
from piyaz_gql.model.names import listed
from piyaz_gql.runner.approvals import Approvals
from piyaz_gql.runner.claims import Claims
from piyaz_gql.runner.job import LEASE_SECONDS, QUICK_SECONDS, Job
from piyaz_gql.runner.setbacks import Interrupted
from piyaz_gql.runner.streaks import Streaks
from piyaz_gql.runner.workshop import PATIENCE_SECONDS, Workshop

_LOOK_EVERY_SECONDS = 1
_ASK_EVERY_SECONDS = 15  # while nothing changes: a lease runs out without an event

_LOOK = """query($id: ID!) { project(id: $id) {
  revision progress { total done cancelled ready blocked inProgress inReview }
} }"""
_UNFINISHED = """query($id: ID!, $tags: [String!]) { project(id: $id) {
  progress { total }
  tagged: tasks(filter: {tags: $tags}, first: 1) { totalCount }
  tasks(filter: {status: [DRAFT, PLANNED, IN_PROGRESS, IN_REVIEW], tags: $tags}, first: 1) {
    totalCount
  }
} }"""
_UNDER_WAY = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  tasks(filter: {{status: [IN_PROGRESS, IN_REVIEW]}}, {PAGE}) {{
    nodes {{ claim {{ expired }} }} {PAGE_INFO}
  }}
}} }}"""


class Dispatcher:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._approvals = Approvals(shop, self._on_claim_ended)
        self._impatient = Client(shop.options.url, shop.options.token)
        self._running: dict[Job, Thread] = {}
        self._ended: SimpleQueue[Job | None] = SimpleQueue()
        self._streaks = Streaks()
        self._error: Exception | None = None
        self._looked_at = time.time()  # by the wall's clock, which goes on while a laptop sleeps
        self._found_nothing = (-1, 0.0)  # at which revision, and when
        self._last_said = ""
        self.hints: list[Json] = []

    def run(self) -> bool:
        """Whether it did all that it was asked to. If not, the rest needs a person."""
        try:
            claims = Claims(self._shop, self._approvals, self._shop.tidy_up())
            self._approvals.open_target()
            while (is_finished := self._turn(claims)) is None:
                self._collect(_LOOK_EVERY_SECONDS)
            self.hints = claims.hints
            return is_finished
        except Exception as error:
            self.stop()
            for thread in self._running.values():
                thread.join()
            with suppress(Failure):
                self._collect(0)
                self._streaks.settle_all(refund=True)
            raise (self._error or error) from None

    def stop(self) -> None:
        """From any thread."""
        self._shop.stopping.set()
        self._shop.client.give_up()
        for job in list(self._running):
            job.cancel.set()
        self._ended.put(None)

    def _turn(self, claims: Claims) -> bool | None:
        self._streaks.stop_if_too_long()
        self._streaks.settle_old()
        revision = self._look()
        self._approvals.catch_up(revision)
        last_revision, last_asked = self._found_nothing
        if revision == last_revision and time.monotonic() < last_asked + _ASK_EVERY_SECONDS:
            return None
        while len(self._running) < self._shop.options.agents:
            self._stop_if_told()
            if not (job := claims.next()):
                self._found_nothing = revision, time.monotonic()
                return self._with_nothing_to_claim(claims, revision)
            self._start(job)
            self._collect(0)
            self._streaks.stop_if_too_long()
        return None

    def _look(self) -> int:
        """The project's revision, as soon as the server answers."""
        shop, give_up_at = self._shop, time.monotonic() + PATIENCE_SECONDS
        while True:
            self._stop_if_told()
            try:
                project = self._impatient.get("project", _LOOK, id=shop.project["id"])
                break
            except Unavailable:
                if time.monotonic() > give_up_at:
                    raise
                self._say_once("The server is away. The agents go on, and the runner waits for it.")
                shop.stopping.wait(_LOOK_EVERY_SECONDS)
        if time.time() > self._looked_at + LEASE_SECONDS / 2:
            for job in self._running:  # or the next claim would take over one of our own
                job.check_lease()
        self._looked_at = time.time()
        shop.screen.progress(project["progress"])
        return int(project["revision"])

    def _with_nothing_to_claim(self, claims: Claims, revision: int) -> bool | None:
        shop, now = self._shop, time.monotonic()
        if self._streaks and all(now > job.started_at + QUICK_SECONDS for job in self._running):
            self._streaks.settle_all(refund=False)  # no other task can tell us more
            self._ended.put(None)
            return None
        if self._running:
            return None
        variables = {"id": shop.project["id"], "tags": list(shop.options.tags)}
        left = shop.client.get("project", _UNFINISHED, **variables)
        awaits_a_plan = shop.options.watch and not left["progress"]["total"]
        is_finished = claims.has_taken_enough or not (left["tasks"]["totalCount"] or awaits_a_plan)
        if not is_finished and self._others_are_working():
            self._say_once("Waiting for other workers.")
        elif not is_finished and shop.options.watch:
            self._say_once("Waiting for a person. Ctrl-C ends the run.")
        elif self._look() == revision:  # else what was just learnt may be out of date
            if shop.options.tags and not left["tagged"]["totalCount"]:
                shop.screen.say(f"No task is tagged {listed(list(shop.options.tags))}.")
            return is_finished
        else:
            self._ended.put(None)
        return None

    def _others_are_working(self) -> bool:
        tasks = self._shop.client.nodes("project.tasks", _UNDER_WAY, id=self._shop.project["id"])
        return any(task["claim"] and not task["claim"]["expired"] for task in tasks)

    def _start(self, job: Job) -> None:
        # A job that has ended its claim, or lost it, may still have the branch checked out.
        before = {old: thread for old, thread in self._running.items() if old.ref == job.ref}

        def run() -> None:
            try:
                for old, thread in before.items():
                    old.check_lease()
                    thread.join()
                job.run()
            except Exception as error:
                if not self._shop.stopping.is_set():
                    self._error = error
                    self.stop()
            finally:
                self._ended.put(job)

        self._running[job] = Thread(target=run, daemon=True)
        if self._shop.stopping.is_set():
            job.cancel.set()
        self._running[job].start()
        self._last_said = ""

    def _collect(self, seconds: float) -> None:
        with suppress(Empty):
            while True:
                if job := self._ended.get(timeout=seconds):
                    del self._running[job]
                    self._streaks.add(job)
                self._found_nothing, seconds = (-1, 0.0), 0

    def _on_claim_ended(self, ref: str) -> None:
        """So that an agent is ended at once, and not only at the next renewal."""
        for job in list(self._running):
            if job.ref == ref:
                job.check_lease()

    def _stop_if_told(self) -> None:
        if self._shop.stopping.is_set():
            raise Interrupted

    def _say_once(self, text: str) -> None:
        if text != self._last_said:
            self._shop.screen.say(text)
        self._last_said = text
