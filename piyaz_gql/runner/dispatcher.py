"""The run's loop: keeps the agents busy, each in a thread, and decides when the run is over."""

import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread

from piyaz_gql.client import Client, Failure, Unavailable
from piyaz_gql.runner.announcer import Announcer
from piyaz_gql.runner.claims import Claims
from piyaz_gql.runner.crew import Crew, Duty, Seat
from piyaz_gql.runner.endings import Ending, Endings
from piyaz_gql.runner.feed import Feed
from piyaz_gql.runner.jobs.claim import LEASE_SECONDS, Claim
from piyaz_gql.runner.jobs.job import QUICK_SECONDS, Job
from piyaz_gql.runner.landing.lander import Lander
from piyaz_gql.runner.place import PATIENCE_SECONDS, Place
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import BrokenCheck, Interrupted
from piyaz_gql.runner.streaks import Streaks
from piyaz_gql.runner.tasks import Event as TaskEvent

_LOOK_EVERY_SECONDS = 1
_ASK_EVERY_SECONDS = 15  # while nothing changes: a lease runs out without an event

_LOOK = """query($id: ID!) { project(id: $id) {
  revision progress { total done cancelled ready blocked inProgress inReview }
} }"""


class Dispatcher:
    def __init__(
        self,
        place: Place,
        feed: Feed,
        claims: Claims,
        crew: Crew,
        lander: Lander,
        endings: Endings,
        announcer: Announcer,
        screen: Screen,
        new_job: Callable[[Claim, Seat, Duty | None], Job],
    ) -> None:
        self._client = place.tracker.client
        self._impatient = Client(place.options.url, place.options.token)
        self._project_id = place.tracker.project.id
        self._stopping: Event = place.stopping
        self._feed = feed
        self._claims = claims
        self._crew = crew
        self._lander = lander
        self._endings = endings
        self._announcer = announcer
        self._screen = screen
        self._new_job = new_job
        self._running: dict[Job, Thread] = {}
        self._ended: SimpleQueue[Job | None] = SimpleQueue()
        self._streaks = Streaks()
        self._error: Exception | None = None
        self._looked_at = time.time()  # by the wall's clock, which goes on while a laptop sleeps
        self._found_nothing = (-1, 0.0)  # at which revision, and when
        feed.followers += [self._follow, claims.follow]

    def run(self) -> Ending:
        try:
            with self._lander.running(self.fail, self._wake):
                try:
                    self._lander.start()
                    while not (ending := self._turn()):
                        self._collect(_LOOK_EVERY_SECONDS)
                    return ending
                except Exception:
                    self.stop()
                    for thread in self._running.values():
                        thread.join()
                    raise
        except Exception as error:
            with suppress(Failure):
                self._collect(0)
                self._streaks.settle_all(refund=True)
                for ref in self._error.refs if isinstance(self._error, BrokenCheck) else ():
                    self._client.mutate("taskUpdate", taskId=ref, resetAttempts=True)
            raise (self._error or error) from None

    def stop(self) -> None:
        """From any thread."""
        self._stopping.set()
        self._client.give_up()
        for job in list(self._running):
            job.claim.interrupt()
        self._wake()

    def fail(self, error: Exception) -> None:
        """From any thread. The first failure is the one to tell of."""
        if not self._stopping.is_set():
            self._error = error
            self.stop()

    def _wake(self) -> None:
        self._ended.put(None)

    def _turn(self) -> Ending | None:
        self._streaks.stop_if_too_long()
        revision = self._look()
        self._feed.catch_up(revision)
        self._lander.watch_the_base()
        self._announcer.look_for_needs(revision)
        last_revision, last_asked = self._found_nothing
        is_recent = time.monotonic() < last_asked + _ASK_EVERY_SECONDS
        if revision == last_revision and is_recent and not self._claims.has_news:
            return None
        while (seat := self._crew.new_seat(self._wake)).try_to_take():
            self._stop_if_told()
            if not (claimed := self._claims.next()):
                seat.leave(quietly=True)
                self._found_nothing = revision, time.monotonic()
                return self._with_nothing_to_claim(revision)
            self._start(self._new_job(claimed[0], seat, claimed[1]))
            self._collect(0)
            self._streaks.stop_if_too_long()
        return None

    def _look(self) -> int:
        """The project's revision, as soon as the server answers."""
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        while True:
            self._stop_if_told()
            try:
                project = self._impatient.get("project", _LOOK, id=self._project_id)
                break
            except Unavailable:
                if time.monotonic() > give_up_at:
                    raise
                self._announcer.waiting(
                    "The server is away. The agents go on, and the runner waits for it."
                )
                self._stopping.wait(_LOOK_EVERY_SECONDS)
        if time.time() > self._looked_at + LEASE_SECONDS / 2:
            for job in self._running:  # or the next claim would take over one of our own
                job.claim.check_lease()
        self._looked_at = time.time()
        self._screen.progress(project["progress"])
        return int(project["revision"])

    def _with_nothing_to_claim(self, revision: int) -> Ending | None:
        now = time.monotonic()
        if self._streaks and all(now > job.started_at + QUICK_SECONDS for job in self._running):
            self._streaks.settle_all(refund=False)  # no other task can tell us more
            self._wake()
            return None
        if self._running or not self._lander.is_idle or not (ending := self._endings.now()):
            return None
        self._lander.finish()
        if self._look() == revision:  # else what was just learnt may be out of date
            return ending
        self._wake()
        return None

    def _start(self, job: Job) -> None:
        # A job that has ended its claim, or lost it, may still be saving the task's work.
        before = {old: thread for old, thread in self._running.items() if old.ref == job.ref}

        def run() -> None:
            try:
                for old, thread in before.items():
                    old.claim.check_lease()
                    thread.join()
                job.run()
            except Exception as error:
                self.fail(error)
            finally:
                self._ended.put(job)

        self._running[job] = Thread(target=run, daemon=True)
        if self._stopping.is_set():
            job.claim.interrupt()
        self._running[job].start()
        self._announcer.working()

    def _collect(self, seconds: float) -> None:
        with suppress(Empty):
            while True:
                if job := self._ended.get(timeout=seconds):
                    del self._running[job]
                    job.leave_seat()  # only now, so that the next claim knows how this one ended
                    self._streaks.add(job)
                    if job.met_a_limit:
                        self._claims.give_back(job.claim)
                    if job.obstacle and not self._stopping.is_set():
                        self._claims.put_aside(job.ref, str(job.obstacle))
                self._found_nothing, seconds = (-1, 0.0), 0

    def _follow(self, event: TaskEvent) -> None:
        """So that an agent is stopped at once, and not only at the next renewal."""
        for job in list(self._running):
            if job.ref == event.task_ref and event.type == "CLAIM_ENDED":
                job.claim.check_lease()
            elif job.ref == event.task_ref and event.field == "message":
                job.claim.on_message(event.revision)

    def _stop_if_told(self) -> None:
        if self._stopping.is_set():
            raise Interrupted
