"""Tells an agent that cannot work at all, for want of a sign-in or a quota, from a hard task.

A claim that failed quickly is held for a while. So the next claim takes another task, and the
attempt can still be given back.
"""

import time

from piyaz_gql.client import Failure
from piyaz_gql.model.names import listed
from piyaz_gql.runner.job import QUICK_SECONDS, Job

_IN_A_ROW = 3


class Streaks:
    def __init__(self) -> None:
        self._held: list[tuple[float, Job]] = []

    def __bool__(self) -> bool:
        return bool(self._held)

    def add(self, job: Job) -> None:
        """For a job that has ended. Agents and reviewers are counted apart."""
        if job.quick_failure:
            self._held.append((time.monotonic(), job))
        elif job.agent_works:
            self._settle([held for _, held in self._held if held.kind == job.kind])

    def stop_if_too_long(self) -> None:
        for _, last in reversed(self._held):
            refs = sorted({job.ref for _, job in self._held if job.kind == last.kind})
            if len(refs) >= _IN_A_ROW:
                raise Failure(
                    f"Stopped: the {last.who} failed at once on {listed(refs)}, so the cause is "
                    f"unlikely to be the tasks. They have lost no attempts.\n{last.quick_failure}"
                )

    def settle_old(self) -> None:
        limit = time.monotonic() - (_IN_A_ROW - 1) * QUICK_SECONDS
        self._settle([job for ended_at, job in self._held if ended_at < limit])

    def settle_all(self, refund: bool) -> None:
        self._settle([job for _, job in self._held], refund)

    def _settle(self, jobs: list[Job], refund: bool = False) -> None:
        self._held = [(ended_at, job) for ended_at, job in self._held if job not in jobs]
        for job in jobs:
            job.settle_quick_failure(refund)
