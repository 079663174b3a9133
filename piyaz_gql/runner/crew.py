"""How many agents may run, under which profiles, and until when."""

import time
from collections.abc import Callable, Sequence
from threading import Event, Semaphore
from typing import NamedTuple

from piyaz_gql.config.profiles import Profile
from piyaz_gql.runner.agents import Budget, Pauses, Turn
from piyaz_gql.runner.setbacks import Interrupted


class Duty(NamedTuple):
    profile: Profile
    turn: Turn


class Seat:
    """One of `--agents`. A job gives it up while it waits for the queue."""

    def __init__(self, seats: Semaphore, on_free: Callable[[], None]) -> None:
        self._seats = seats
        self._on_free = on_free
        self._is_held = False

    def try_to_take(self, seconds: float = 0) -> bool:
        self._is_held = self._is_held or self._seats.acquire(timeout=seconds)
        return self._is_held

    def take(self, cancel: Event) -> None:
        while not self.try_to_take(0.2):
            if cancel.is_set():
                raise Interrupted

    def leave(self, quietly: bool = False) -> None:
        if self._is_held:
            self._is_held = False
            self._seats.release()
            if not quietly:
                self._on_free()


class Crew:
    def __init__(self, agents: int, pauses: Pauses, budget: Budget, until: float | None) -> None:
        self.pauses = pauses
        self.budget = budget
        self._until = until
        self._seats = Semaphore(agents)

    def new_seat(self, on_free: Callable[[], None]) -> Seat:
        return Seat(self._seats, on_free)

    @property
    def cap(self) -> str | None:
        """Why no more agents start in this run."""
        if self.budget.unknown_cost:
            return self.budget.unknown_cost
        if self.budget.is_spent:
            return f"The budget is spent: the agents have cost {self.budget.describe()}."
        if self._until is not None and time.time() >= self._until:
            return "The time given by --until has passed."
        return None

    def is_free(self, chain: Sequence[Profile]) -> bool:
        return self.pauses.pick(chain, time.time()) is not None

    def begin(self, chain: Sequence[Profile]) -> Duty | None:
        """Under the first profile of the chain that is not paused."""
        profile = None if self.cap else self.pauses.pick(chain, now := time.time())
        return Duty(profile, self.pauses.start(profile, now)) if profile else None

    def cancel(self, duty: Duty) -> None:
        self.pauses.end(duty.turn, None, time.time())
