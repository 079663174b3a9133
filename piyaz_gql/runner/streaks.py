"""Tells an agent that cannot work at all, for want of a sign-in or a quota, from a hard task.

A claim whose agent failed at once, or timed out, is held for a while. So the next claim takes
another task, and the attempt can still be given back.
"""

from collections import defaultdict

from piyaz_gql.client import Failure
from piyaz_gql.model.names import listed
from piyaz_gql.runner.jobs.job import Job

_IN_A_ROW = 3


class Streaks:
    def __init__(self) -> None:
        self._held: list[Job] = []
        # Agents and reviewers are counted apart.
        self._timed_out: defaultdict[str, set[str]] = defaultdict(set)

    def __bool__(self) -> bool:
        return bool(self._held)

    def add(self, job: Job) -> None:
        """For a job that has ended."""
        if job.breakdown:
            self._held.append(job)
        elif job.agent_works:
            self._settle([held for held in self._held if held.who == job.who])
            self._timed_out[job.who].clear()

    def stop_if_too_long(self) -> None:
        for last in reversed(self._held):
            held = {job.ref for job in self._held if job.who == last.who}
            if len(refs := held | self._timed_out[last.who]) >= _IN_A_ROW:
                raise Failure(
                    f"Stopped: the {last.who} failed at once or timed out on "
                    f"{listed(sorted(refs))}, so the cause is unlikely to be the tasks. The "
                    f"last attempts at {listed(sorted(held))} are given back.\n{last.breakdown}"
                )

    def settle_all(self, refund: bool) -> None:
        self._settle(self._held, refund)

    def _settle(self, jobs: list[Job], refund: bool = False) -> None:
        self._held = [job for job in self._held if job not in jobs]
        for job in jobs:
            # Time-outs come hours apart, so they still count once their claims have ended.
            if job.breakdown and job.breakdown.timed_out:
                self._timed_out[job.who].add(job.ref)
            job.settle(refund)
