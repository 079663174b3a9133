"""A claim that this runner holds, and the writes made under it."""

import json
from contextlib import suppress
from threading import Event

from piyaz_gql.client import Client, Failure, Json, Lease
from piyaz_gql.model import limits
from piyaz_gql.runner.journal import Entry, Journal
from piyaz_gql.runner.names import fingerprint
from piyaz_gql.runner.setbacks import Interrupted
from piyaz_gql.runner.tasks import TASK, BriefedTask

LEASE_SECONDS = 300
_RENEW_EVERY_SECONDS = 30
_DEPTHS = {"IMPLEMENT": "AGENT", "REVIEW": "REVIEW"}


def selection(kind: str) -> str:
    return f"task {{ {TASK} context(depth: {_DEPTHS[kind]}) {{ markdown revision }} }}"


class Claim:
    task: BriefedTask  # unset for a claim that an earlier run held, until it is read again

    def __init__(self, client: Client, journal: Journal, entry: Entry, task: Json | None) -> None:
        self.entry = entry
        self.ref = entry.ref
        self.kind: str = entry.request["kind"]
        self.worker: str = entry.request["worker"]
        self.cancel = Event()  # the run is stopping, or the claim is lost
        self.stop_agent = Event()  # that, or a person has a message for the agent
        self.lease = Lease(client, self.ref, entry.token, _RENEW_EVERY_SECONDS, self._on_lost)
        self.is_over = False  # this runner has ended it, and goes on to land the work
        self.briefed_at: int | None = None  # the revision
        self._client = client
        self._journal = journal
        if task:
            self._take(task)

    def interrupt(self) -> None:
        self.cancel.set()
        self.stop_agent.set()

    def on_message(self, revision: int) -> None:
        if self.kind == "IMPLEMENT" and revision > (self.briefed_at or revision):
            self.stop_agent.set()

    def read_again(self) -> None:
        self.stop_agent.clear()
        if self.cancel.is_set():
            self.stop_agent.set()
        self._take(self.write("claimRenew", selection(self.kind))["task"])

    def check_lease(self) -> None:
        with suppress(Failure):
            self.lease.renew()

    def confirm(self) -> None:
        self.lease.renew()
        if self.lease.lost or self.cancel.is_set():
            raise Interrupted

    def write(self, mutation: str, select: str = "", **given: object) -> Json:
        return self._client.mutate(mutation, select, **self.lease.held, **given)

    def update(self, **changes: object) -> None:
        """The briefing stays the one that the agent had."""
        task = self.write("taskUpdate", f"task {{ {TASK} }}", **changes)["task"]
        self.task = BriefedTask.model_validate(task | {"context": self.task.context})

    def release(self, note: str | None = None, *, refund: bool = False) -> None:
        """Without a note, the one that is there stays."""
        given = {"handoverNote": note[: limits.SHORT_TEXT]} if note else {}
        self.write("claimRelease", refundAttempt=refund, **given)

    def add_tasks(self, plan: list[Json], preview: bool = False) -> None:
        if plan:
            # The key is the plan's, so neither a restart nor a later attempt adds it twice.
            key = f"{self.ref} {fingerprint(f'{json.dumps(plan)} {preview}')}"
            given = {"projectId": self.entry.request["projectId"], "tasks": plan}
            self._client.mutate("planApply", idempotencyKey=key, preview=preview, **given)

    def save(self) -> None:
        self._journal.save(self.entry)

    def forget(self) -> None:
        self._journal.forget(self.entry)

    def _on_lost(self) -> None:
        if not self.is_over:
            self.interrupt()

    def _take(self, task: Json) -> None:
        self.task = BriefedTask.model_validate(task)
        self.briefed_at = self.task.context.revision
