"""Which profiles may start an agent now. The caller gives the time, in seconds since the epoch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from threading import Lock

from piyaz_gql.config.profiles import Profile
from piyaz_gql.runner.agents.results import AgentResult, Stop

_FIRST_PAUSE_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 30 * 60


@dataclass(eq=False)
class Turn:
    """One agent's run under a profile."""

    profile: str
    pauses_before: int
    has_ended: bool = False


@dataclass
class _State:
    pauses: int = 0  # ever, to tell the agents that started before the latest
    next_pause: float = _FIRST_PAUSE_SECONDS
    limited_since: float | None = None  # until an agent gets through
    until: float = 0
    trying: Turn | None = None  # the one agent that goes first after a pause
    is_stopped: bool = False
    reason: str | None = None


class Pauses:
    def __init__(self, wait: float) -> None:
        self._wait = wait
        self._states: defaultdict[str, _State] = defaultdict(_State)
        self._lock = Lock()

    def pick(self, chain: Iterable[Profile], now: float) -> Profile | None:
        with self._lock:
            return next((one for one in chain if self._is_free(self._states[one.name], now)), None)

    def start(self, profile: Profile, now: float) -> Turn:
        with self._lock:
            state = self._states[profile.name]
            turn = Turn(profile.name, state.pauses)
            if state.limited_since is not None and self._is_free(state, now):
                state.trying = turn
            return turn

    def answered(self, turn: Turn) -> None:
        """The model has answered, so the others need not wait for this agent to finish."""
        with self._lock:
            if (state := self._states[turn.profile]).trying is turn:
                self._resume(state)

    def end(self, turn: Turn, result: AgentResult | None, now: float) -> str | None:
        """Returns what to tell a person, if the profile has just paused or stopped.

        `result` is None if the agent was stopped, or never started.
        """
        with self._lock:
            state, has_ended = self._states[turn.profile], turn.has_ended
            turn.has_ended = True
            if state.trying is turn:
                state.trying = None
            if result is None or has_ended or state.is_stopped:
                return None
            if result.stop is Stop.NO_ACCESS:
                state.is_stopped = True
                state.reason = f"{turn.profile} is stopped: it {result.explanation}"
                return state.reason
            if result.stop is Stop.LIMIT:
                return self._pause(state, turn, result, now)
            if turn.pauses_before == state.pauses:
                self._resume(state)
                state.next_pause = _FIRST_PAUSE_SECONDS
            return None

    def resumes_at(self, profiles: Iterable[Profile], now: float) -> float | None:
        """When the first of those that are paused may try again."""
        with self._lock:
            states = [self._states[profile.name] for profile in profiles]
            ends = [state.until for state in states if state.until > now and not state.is_stopped]
            return min(ends, default=None)

    def reason(self, profiles: Iterable[Profile]) -> str | None:
        with self._lock:
            reasons = dict.fromkeys(self._states[profile.name].reason for profile in profiles)
            return "\n".join(filter(None, reasons)) or None

    def is_hopeless(self, chain: Sequence[Profile], now: float) -> bool:
        """Whether none of them will start an agent again."""
        with self._lock:
            return all(self._states[profile.name].is_stopped for profile in chain)

    def _pause(self, state: _State, turn: Turn, result: AgentResult, now: float) -> str | None:
        reset = result.retry_at if result.retry_at and result.retry_at > now else None
        if turn.pauses_before == state.pauses:
            state.pauses += 1
            state.until = reset or now + state.next_pause
            state.next_pause = min(2 * state.next_pause, _LONGEST_PAUSE_SECONDS)
        elif state.limited_since is None or not reset or reset < state.until + 60:
            return None  # it met the same limit as the agent that began the pause
        else:
            state.until = reset
        if state.limited_since is None:
            state.limited_since = now
        give_up_at = state.limited_since + self._wait
        if now >= give_up_at or (reset and reset > give_up_at):
            state.is_stopped = True
            state.reason = f"{turn.profile} is stopped, as its limit outlasts --wait"
        else:
            state.until = min(state.until, give_up_at)
            state.reason = f"{turn.profile} is paused until {_clock(state.until, now)}"
        state.reason += f": it {result.explanation}"
        return state.reason

    @staticmethod
    def _is_free(state: _State, now: float) -> bool:
        return not state.is_stopped and state.trying is None and now >= state.until

    @staticmethod
    def _resume(state: _State) -> None:
        if not state.is_stopped:
            state.limited_since, state.trying, state.reason = None, None, None


def _clock(moment: float, now: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%H:%M" if moment < now + 86_400 else "%F %H:%M")
