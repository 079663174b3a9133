"""How large the graphs are, and how long each row is measured."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    small: int
    medium: int
    large: int
    neighbours: int  # of the tasks with the most prerequisites or dependents
    first_warm_up_seconds: float
    warm_up_blocks: int
    blocks: int
    block_calls: int
    block_seconds: float  # ends a block of slow calls early
    calls_for_a_rate: int
    tasks_for_workers: int
    repeats: int  # of imports, exports and starts


FULL = Scale(
    small=1_000,
    medium=10_000,
    large=100_000,
    neighbours=5_000,
    first_warm_up_seconds=20,
    warm_up_blocks=4,
    blocks=10,
    block_calls=30,
    block_seconds=0.2,
    calls_for_a_rate=320,
    tasks_for_workers=800,
    repeats=3,
)
TINY = Scale(
    small=100,
    medium=200,
    large=300,
    neighbours=100,
    first_warm_up_seconds=0,
    warm_up_blocks=1,
    blocks=2,
    block_calls=2,
    block_seconds=0.05,
    calls_for_a_rate=16,
    tasks_for_workers=20,
    repeats=1,
)
