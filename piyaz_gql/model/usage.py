"""What runs have used, as totals that can be added and taken away without rounding.

A project's totals are kept in a tree over time. A span has 64 slots, each with the totals of the
runs that ended in it, and each slot is a span of the level below. So one span of each level gives
the usage since any millisecond, however many runs there are.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import add, sub
from typing import NamedTuple

_PARTS_OF_A_DOLLAR = 10**9
_SLOT_BITS = 6
_LEVELS = 7
_END_OF_TIME = 2 ** (_SLOT_BITS * _LEVELS) - 1  # in the year 2109

Span = dict[str, Sequence[int]]  # totals, by the slot's number


class Usage(NamedTuple):
    """None is unknown."""

    input_tokens: float | None
    output_tokens: float | None
    cost_usd: float | None
    is_complete: bool


class Totals(NamedTuple):
    runs: int = 0
    paid_runs: int = 0
    # Each sum, and how many of the paid runs gave that figure.
    input_tokens: int = 0
    with_input: int = 0
    output_tokens: int = 0
    with_output: int = 0
    cost: int = 0
    with_cost: int = 0

    @classmethod
    def of_run(
        cls, tokens_in: float | None, tokens_out: float | None, usd: float | None, *, is_free: bool
    ) -> "Totals":
        """A run that `is_free` costs nothing unless it says otherwise."""
        if is_free and (tokens_in, tokens_out, usd) == (None, None, None):
            return cls(runs=1)
        return cls(
            *(1, 1),
            *(round(tokens_in or 0), int(tokens_in is not None)),
            *(round(tokens_out or 0), int(tokens_out is not None)),
            *(round((usd or 0) * _PARTS_OF_A_DOLLAR), int(usd is not None)),
        )

    def plus(self, other: Sequence[int]) -> "Totals":
        return Totals(*map(add, self, other))

    def minus(self, other: Sequence[int]) -> "Totals":
        return Totals(*map(sub, self, other))

    @property
    def usage(self) -> Usage:
        def known(amount: float, given_by: int) -> float | None:
            return amount if given_by or not self.paid_runs else None

        return Usage(
            known(self.input_tokens, self.with_input),
            known(self.output_tokens, self.with_output),
            known(self.cost / _PARTS_OF_A_DOLLAR, self.with_cost),
            self.with_cost == self.paid_runs,
        )


def slots_of(moment: int | None) -> Iterator[tuple[str, int]]:
    """A span's key and a slot of it for each level, finest first. None is later than any time."""
    rest = _END_OF_TIME if moment is None else min(max(moment, 0), _END_OF_TIME)
    for level in range(_LEVELS):
        rest, slot = divmod(rest, 2**_SLOT_BITS)
        yield f"{level}:{rest}", slot


def add_to_span(span: Span, slot: int, change: Totals) -> None:
    if any(totals := change.plus(span.pop(str(slot), Totals()))):
        span[str(slot)] = totals


def totals_since(moment: int, spans: Mapping[str, Span]) -> Totals:
    """`spans` holds those of the moment's spans that are stored."""
    found: list[Sequence[int]] = []
    for level, (key, own) in enumerate(slots_of(moment)):
        first = own + 1 if level else own  # the level below has counted its own slot
        found += [totals for slot, totals in spans.get(key, {}).items() if int(slot) >= first]
    return sum_of(found)


def sum_of(totals: Iterable[Sequence[int]]) -> Totals:
    return Totals(*map(sum, zip(*totals, strict=True)))
