"""`--budget` and `--until`: when no more agents may start."""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from threading import Lock

from pydantic import BaseModel, TypeAdapter, ValidationError

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.client.failures import file_failure
from piyaz_gql.config.profiles import Profile
from piyaz_gql.runner.agents.results import AgentResult, Stop, Usage


class _Spend(BaseModel, frozen=True):
    profile: str
    dollars: float | None
    tokens: int


_LEDGER = TypeAdapter(dict[str, _Spend])


class Budget:
    """What the agents have cost. With a limit it is kept in a file, which outlives a crash."""

    def __init__(self, path: Path, limit: float | None) -> None:
        self._path = path
        self._limit = limit
        self._lock = Lock()
        self._runs = {} if limit is None else self._load()
        self.unknown_cost: str | None = None  # why the limit cannot be kept

    def record(self, run_id: str, profile: Profile, usage: Usage) -> None:
        """All that this run has used so far."""
        tokens = (usage.input_tokens or 0) + (usage.output_tokens or 0)
        spend = _Spend(profile=profile.name, dollars=usage.cost_usd, tokens=tokens)
        with self._lock:
            if self._runs.get(run_id) != spend:
                self._runs[run_id] = spend
                if self._limit is not None:
                    self._save()

    def settle(self, run_id: str, profile: Profile, result: AgentResult) -> None:
        self.record(run_id, profile, result.usage)
        # A run that was cut short had no chance to give its cost, so it shows nothing of the next.
        is_unknown = result.stop is Stop.FINISHED and result.usage.cost_usd is None
        if is_unknown and self._limit is not None:
            advice = (
                "Its report must give `usage`"
                if not profile.program
                else "Give its profile a `price` in piyaz.toml"
                if result.was_understood
                else "Its output was not understood. Try another version of it"
            )
            self.unknown_cost = (
                f"The cost of {profile.name} is unknown, so --budget cannot be kept. "
                f"{advice}, or leave out --budget."
            )

    @property
    def spent(self) -> float:
        """Tokens without a cost count at what the profile's other tokens have cost."""
        with self._lock:
            runs = list(self._runs.values())
        dollars = 0.0
        for profile in {run.profile for run in runs}:
            known = [run for run in runs if run.profile == profile and run.dollars is not None]
            unpriced = sum(r.tokens for r in runs if r.profile == profile and r.dollars is None)
            cost, tokens = sum(run.dollars or 0 for run in known), sum(run.tokens for run in known)
            dollars += cost + (cost * unpriced / tokens if tokens else 0)
        return round(dollars, 9)

    @property
    def is_spent(self) -> bool:
        return self._limit is not None and self.spent >= self._limit

    def describe(self) -> str:
        with self._lock:
            costs = [run.dollars for run in self._runs.values()]
        known = sum(cost or 0 for cost in costs)
        shown = f"${known:,.4f}" if 0 < known < 0.01 else f"${known:,.2f}"
        if None in costs:
            return f"at least {shown}" if known else "unknown"
        return shown

    def close(self) -> None:
        """The next run starts from nothing."""
        self._path.unlink(missing_ok=True)

    def _load(self) -> dict[str, _Spend]:
        try:
            return _LEDGER.validate_json(self._path.read_bytes())
        except FileNotFoundError:
            return {}
        except (OSError, ValidationError):
            message = f"{self._path} cannot be read. Delete it to count --budget from nothing."
            raise Failure(message) from None

    def _save(self) -> None:
        partial = self._path.with_suffix(".partial")
        try:
            with partial.open("wb") as file:
                file.write(_LEDGER.dump_json(self._runs))
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self._path)
        except OSError as error:
            raise file_failure("write", self._path, error) from None


def next_time(text: str, now: float) -> float:
    """When the local clock next shows a time such as 07:00. With a date, it is that moment."""
    today = datetime.fromtimestamp(now)
    with suppress(ValueError):
        moment = datetime.combine(today, datetime.strptime(text.strip(), "%H:%M").time())
        return (moment if moment > today else moment + timedelta(days=1)).timestamp()
    with suppress(ValueError, OverflowError):
        if ":" in text:
            return datetime.fromisoformat(text.strip()).timestamp()
    shapes = "07:00, or like 2027-01-31T07:00"
    raise Failure(f"--until, or `until` in piyaz.toml, must look like {shapes}.", ExitCode.USAGE)
