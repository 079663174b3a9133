"""The thread that sends what is new every two seconds, and again whatever did not arrive."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from threading import Event, Lock, Thread
from time import monotonic
from typing import Self

from piyaz_gql.client import Client, Failure, Json, Refused
from piyaz_gql.model import limits, runs
from piyaz_gql.runner.records.run_record import RunRecord, fitted, label

_EVERY_SECONDS = 2
_SIGN_OF_LIFE_SECONDS = 20
_LAST_REPORT_SECONDS = 10  # how long the exit waits for a server that does not answer
_REQUEST_CHARACTERS = limits.REQUEST_BYTES // 16  # JSON may spell one in six bytes
_MOST_UNSENT_RUNS = 500  # while the server is away; the oldest that have ended are given up


class Recorder:
    """No method but `flush` waits for the server, and none raises because of it."""

    def __init__(self, url: str, token: str | None, project_id: str, runner_name: str) -> None:
        self._client = Client(url, token)
        self._client.give_up()  # the next round is the retry
        self._project_id = project_id
        self._name = label(runner_name) or "runner"
        self._lock = Lock()
        self._records: dict[str, RunRecord] = {}  # those that are running or have news
        self._state: Json = {"state": "WORKING"}
        self._sent_state: Json | None = None
        self._alive_at = float("-inf")
        self._wake = Event()
        self._flushes: list[Event] = []
        self._is_closing = False
        self._thread = Thread(target=self._keep_reporting, name="recorder", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        for record in self._snapshot():
            record.end("INTERRUPTED", "Its runner stopped.")
        if self._state["state"] != "STOPPED":
            self.set_state("STOPPED")
        self._is_closing = True
        self._wake.set()
        self._thread.join(_LAST_REPORT_SECONDS)

    def set_state(
        self, state: str, reason: str | None = None, paused_until: datetime | float | None = None
    ) -> None:
        """`paused_until` may be in seconds since 1970."""
        if isinstance(paused_until, int | float):
            paused_until = datetime.fromtimestamp(paused_until, UTC)
        until = paused_until and paused_until.astimezone(UTC).isoformat()
        self._state = {
            "state": state,
            "reason": fitted(reason, limits.SHORT_TEXT),
            "pausedUntil": until,
        }

    def start(
        self, task_ref: str | None, kind: str, worker: str, profile: str | None = None
    ) -> RunRecord:
        record = RunRecord(task_ref, kind, worker, self._name, profile, self._hold)
        self._hold(record)
        return record

    def flush(self) -> None:
        """Sends what is new now. It waits for that, but only briefly for a server that is away."""
        with self._lock:
            self._flushes.append(sent := Event())
        self._wake.set()
        sent.wait(_EVERY_SECONDS)

    def _hold(self, record: RunRecord) -> None:
        with self._lock:
            self._records[record.id] = record

    def _snapshot(self) -> list[RunRecord]:
        with self._lock:
            return list(self._records.values())

    def _keep_reporting(self) -> None:
        while True:
            self._wake.clear()
            is_last = self._is_closing
            with self._lock:
                flushes, self._flushes = self._flushes, []
            with suppress(Failure):  # what was not sent is still there for the next round
                self._report()
            for sent in flushes:
                sent.set()
            self._let_go()
            if is_last:
                return
            self._wake.wait(_EVERY_SECONDS)

    def _report(self) -> None:
        state, now = self._state, monotonic()
        is_due = now - self._alive_at >= _SIGN_OF_LIFE_SECONDS
        if self._sent_state is None:  # this ends the runs that it left, so it precedes new ones
            self._report_state({"state": "WORKING"}, isStarting=True)
        records = [it for it in self._snapshot() if it.has_news or (is_due and it.is_running)]
        for batch in _in_batches(records):
            self._report_runs(batch)
        if is_due or state != self._sent_state:
            self._report_state(state)
        if is_due:
            self._alive_at = now

    def _report_state(self, state: Json, **more: object) -> None:
        self._send("runnerReport", name=self._name, **state, **more)
        self._sent_state = state

    def _report_runs(self, batch: list[tuple[RunRecord, Json]]) -> None:
        try:
            self._send("runReport", runs=[report for _, report in batch])
        except Refused as refusal:
            # One run's trouble, such as a task that was deleted, must not hold back the others.
            fields = [error.get("field") or [] for error in refusal.errors]
            if not (refused := {int(at[1]) for at in fields if at[:1] == ["runs"] and at[1:]}):
                raise
            if rest := [pair for place, pair in enumerate(batch) if place not in refused]:
                self._report_runs(rest)
        for record, report in batch:
            record.mark_sent(report)

    def _send(self, mutation: str, **given: object) -> None:
        document = f"""mutation($input: {mutation[0].upper()}{mutation[1:]}Input!) {{
          {mutation}(input: $input) {{ userErrors {{ code message field }} }}
        }}"""
        answer = self._client.query(document, input={"projectId": self._project_id, **given})
        if errors := answer[mutation]["userErrors"]:
            raise Refused(errors)

    def _let_go(self) -> None:
        with self._lock:
            ended = [record for record in self._records.values() if not record.is_running]
            kept = {it.id for it in [it for it in ended if it.has_news][-_MOST_UNSENT_RUNS:]}
            for record in ended:
                if record.id not in kept:
                    del self._records[record.id]


def _in_batches(records: list[RunRecord]) -> Iterator[list[tuple[RunRecord, Json]]]:
    batch: list[tuple[RunRecord, Json]] = []
    characters = 0
    for record in records:
        batch.append((record, report := record.report()))
        characters += len(str(report))
        if len(batch) == runs.RUNS_IN_A_REPORT or characters > _REQUEST_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
