"""What a row found, and the bound that it is held to."""

import math
import operator
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

_COMPARISONS = {"at most": operator.le, "at least": operator.ge, "under": operator.lt}


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[math.ceil(len(values) * share) - 1]


class Samples(list[float]):
    """Calls' milliseconds, and the processor time that passed with them, by process."""

    def __init__(self) -> None:
        self.processor: Counter[str] = Counter()


@dataclass
class Result:
    samples: list[float]
    unit: str = "ms"
    base: float | None = None  # the median of the floor, or of whatever else the row compares with
    judged_percentile: float | None = None  # else the median is judged
    failed_calls: int = 0
    note: str = ""
    by_size: dict[int, float] = field(default_factory=dict)

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    def processor_ms(self, process: str) -> float | None:
        """For each call, with the checks and writes that were made off the clock."""
        spent = self.samples.processor[process] if isinstance(self.samples, Samples) else 0
        return spent / len(self.samples) if spent else None

    @property
    def figure(self) -> float:
        """What the target bounds: a ratio if there is a base."""
        share = self.judged_percentile
        value = percentile(self.samples, share) if share else self.median
        return value / self.base if self.base else value


@dataclass(frozen=True)
class Target:
    comparison: str
    bound: float
    unit: str

    def __str__(self) -> str:
        return f"{self.comparison} {round(self.bound, 2):,g} {self.unit}"

    def is_met(self, result: Result) -> bool:
        return not result.failed_calls and _COMPARISONS[self.comparison](result.figure, self.bound)
