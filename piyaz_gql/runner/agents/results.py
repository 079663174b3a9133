"""How one run of an agent ended, and what it used."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self

from piyaz_gql.config.profiles import Price

_MOST_OF_ANYTHING = 10**13


class Stop(Enum):
    FINISHED = auto()
    FAILED = auto()
    TIMED_OUT = auto()
    IDLE = auto()
    LIMIT = auto()  # a usage or rate limit, or a service that is overloaded or away
    NO_ACCESS = auto()  # no sign-in, no credit, or no such model
    CONTEXT_FULL = auto()


@dataclass(frozen=True)
class Usage:
    """None is unknown, which is not the same as 0."""

    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    cached_tokens: int = 0  # the part of the input that was read from a cache

    def priced(self, price: Price | None) -> Self:
        if self.cost_usd is not None or price is None:
            return self
        if self.input_tokens is None or self.output_tokens is None:
            return self
        cached = 0 if price.cached is None else min(self.cached_tokens, self.input_tokens)
        millionths = (
            (self.input_tokens - cached) * price.input
            + cached * (price.cached or 0)
            + self.output_tokens * price.output
        )
        return replace(self, cost_usd=millionths / 1e6)


@dataclass(frozen=True)
class AgentResult:
    stop: Stop
    last_words: str = ""
    usage: Usage = field(default_factory=Usage)
    retry_at: float | None = None  # when the limit resets, in seconds since the epoch
    explanation: str = "finished."  # it reads on from "The agent"
    was_understood: bool = True


def amount(value: object) -> float | None:
    """A figure from a program's output, unless no real figure could look like that."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value if 0 <= value < _MOST_OF_ANYTHING else None
    return None


def count(value: object) -> int | None:
    return None if (found := amount(value)) is None else int(found)


def total(*values: object) -> int | None:
    known = [found for found in map(count, values) if found is not None]
    return sum(known) if known else None
