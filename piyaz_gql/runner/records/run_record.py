"""What has not yet been reported of one run. Any thread may add to it."""

import codecs
from collections.abc import Callable, Iterable, Sequence
from threading import Lock
from time import monotonic
from typing import Any

from piyaz_gql.client import Json
from piyaz_gql.model import limits, runs
from piyaz_gql.model.names import new_id


class RunRecord:
    """Values are made to fit the server's limits, so that an odd one never loses the report."""

    def __init__(
        self,
        task_ref: str | None,
        kind: str,
        worker: str,
        runner: str,
        profile: str | None,
        on_news: Callable[["RunRecord"], None],
    ) -> None:
        self.id = new_id()
        self._on_news = on_news
        self._lock = Lock()
        self._started_at = monotonic()
        self._ended_at: float | None = None
        self._unsent: Json = {
            "taskId": task_ref,
            "kind": kind,
            "worker": label(worker) or runner,
            "runner": runner,
            "profile": label(profile),
        }
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._log = ""
        self._log_offset = 0  # how many characters came before `_log`

    def write(self, chunk: bytes) -> None:
        with self._lock:
            self._add_to_log(self._decoder.decode(chunk))
        self._on_news(self)

    def set_activity(self, text: str | None) -> None:
        self._set(activity=fitted(text, runs.ACTIVITY))

    def set_usage(
        self,
        model: str | None = None,
        input_tokens: float | None = None,
        output_tokens: float | None = None,
        cost_usd: float | None = None,
    ) -> None:
        """In all, so far. None leaves a figure as it is."""
        self._set(
            model=label(model),
            inputTokens=_if_within(input_tokens, runs.MOST_TOKENS),
            outputTokens=_if_within(output_tokens, runs.MOST_TOKENS),
            costUsd=_if_within(cost_usd, runs.MOST_DOLLARS),
        )

    def set_changes(self, commit: str | None, changes: Iterable[Sequence[Any]], diff: str) -> None:
        """Each change is a path, the lines added and removed, and whether it was deleted."""
        names = ("path", "added", "removed", "isDeleted")
        files: list[Json] = [
            dict(zip(names, (fitted(path, limits.LOCATOR) or "?", *rest), strict=False))
            for path, *rest in changes
        ]
        self._set(
            commit=fitted(commit, limits.GIT_NAME),
            changes=files[: limits.FILES],
            filesChanged=len(files),
            linesAdded=sum(file["added"] or 0 for file in files),
            linesRemoved=sum(file["removed"] or 0 for file in files),
            diff=_valid(diff[: runs.DIFF_BYTES + 1]),  # enough for the server to see that it is cut
        )

    def end(self, outcome: str, reason: str | None = None, flaky: bool = False) -> None:
        """The first outcome stands."""
        with self._lock:
            if self._ended_at is None:
                self._ended_at = monotonic()
                self._add_to_log(self._decoder.decode(b"", final=True))
                why = fitted(reason, limits.SHORT_TEXT)
                self._unsent |= {"outcome": outcome, "reason": why, "flaky": flaky}
        self._on_news(self)

    @property
    def is_running(self) -> bool:
        return self._ended_at is None

    @property
    def has_news(self) -> bool:
        return bool(self._unsent or self._log)

    def report(self) -> Json:
        """All that is unsent. It stays so until `mark_sent`, as a report is safe to repeat."""
        with self._lock:
            report = {"id": self.id, **self._unsent}
            if "kind" in report:
                report["startedSecondsAgo"] = monotonic() - self._started_at
            if "outcome" in report and self._ended_at is not None:
                report["endedSecondsAgo"] = monotonic() - self._ended_at
            if self._log:
                report |= {"log": self._log, "logOffset": self._log_offset}
            return report

    def mark_sent(self, report: Json) -> None:
        with self._lock:
            self._unsent = {
                name: value
                for name, value in self._unsent.items()
                if name not in report or report[name] != value
            }
            sent_until = report.get("logOffset", 0) + len(report.get("log", ""))
            self._forget_log(sent_until - self._log_offset)

    def _set(self, **values: object) -> None:
        with self._lock:
            self._unsent |= {name: value for name, value in values.items() if value is not None}
        self._on_news(self)

    def _add_to_log(self, text: str) -> None:
        self._log += text
        if len(self._log) > 2 * runs.LOG_BYTES:  # the server would not keep it either
            self._forget_log(len(self._log) - runs.LOG_BYTES - 1)

    def _forget_log(self, characters: int) -> None:
        if characters > 0:
            self._log, self._log_offset = self._log[characters:], self._log_offset + characters


def fitted(text: str | None, limit: int) -> str | None:
    """None if it is blank."""
    if text is None or not text.strip():
        return None
    return _valid(text if len(text) <= limit else text[: limit - 1] + "…")


def label(text: str | None) -> str | None:
    return fitted(text, limits.LABEL)


def _valid(text: str) -> str:
    """A path that is not UTF-8 comes with halves of surrogate pairs."""
    return text.encode(errors="replace").decode()


def _if_within(amount: float | None, highest: int) -> float | None:
    return amount if amount is not None and 0 <= amount <= highest else None
