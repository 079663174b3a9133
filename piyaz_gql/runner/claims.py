"""Gets the next claim: first those that a killed run held, then a review, then a task."""

from piyaz_gql.client import Json, Refused
from piyaz_gql.runner.approvals import Approvals
from piyaz_gql.runner.implementing import Implementing
from piyaz_gql.runner.job import LEASE_SECONDS, Job
from piyaz_gql.runner.journal import Entry
from piyaz_gql.runner.reviewing import Reviewing
from piyaz_gql.runner.workshop import Workshop

_JOBS: dict[str, type[Job]] = {job.kind: job for job in (Implementing, Reviewing)}


class Claims:
    def __init__(self, shop: Workshop, approvals: Approvals, left_over: list[Entry]) -> None:
        self._shop = shop
        self._approvals = approvals
        self._left_over = left_over
        self._tasks_taken = 0
        self.hints: list[Json] = []  # why there was no task, when last there was none

    @property
    def has_taken_enough(self) -> bool:
        limit = self._shop.options.max_tasks
        return limit is not None and self._tasks_taken >= limit

    def next(self) -> Job | None:
        options = self._shop.options
        job = self._take_up()
        if not job and options.reviewer:
            # Under another name, since nobody is given their own work to review.
            job = self._ask(Reviewing, f"{options.worker}/reviewer")
        if not job and not self.has_taken_enough:
            job = self._ask(Implementing, options.worker)
        self._tasks_taken += isinstance(job, Implementing)
        return job

    def _take_up(self) -> Job | None:
        while self._left_over:
            entry = self._left_over.pop(0)
            if entry.token or self._acquire(entry):
                return _JOBS[entry.request["kind"]](self._shop, self._approvals, entry)
        return None

    def _ask(self, job: type[Job], worker: str) -> Job | None:
        request = {
            "projectId": self._shop.project["id"],
            "kind": job.kind,
            "worker": worker,
            "tags": list(self._shop.options.tags),
            "leaseSeconds": LEASE_SECONDS,
        }
        entry = Entry(request=request)
        self._shop.journal.save(entry)
        task = self._acquire(entry)
        return job(self._shop, self._approvals, entry, task) if task else None

    def _acquire(self, entry: Entry) -> Json | None:
        shop = self._shop
        select = f"claimToken hints {{ code message }} {_JOBS[entry.request['kind']].selection()}"
        try:
            claim = shop.client.mutate(
                "claimAcquire", select, idempotencyKey=entry.id, **entry.request
            )
        except Refused:
            shop.journal.forget(entry)
            raise
        task: Json | None = claim["task"]
        if task:
            entry.ref, entry.token = task["ref"], claim["claimToken"]
            shop.journal.save(entry)
        else:
            self.hints = claim["hints"]
            shop.journal.forget(entry)
        return task
