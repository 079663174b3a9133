"""How large the graphs are, and how long each row is measured."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    small: int
    medium: int
    large: int
    neighbours: int  # the most prerequisites, dependents or children of one task
    busy_tasks: int
    waiters: int
    events_in_a_day: int
    first_warm_up_seconds: float
    longest_warm_up_seconds: float  # of a row, while Java is still compiling
    warm_up_blocks: int
    blocks: int
    block_calls: int
    block_seconds: float  # ends a block of slow calls early
    rounds: int  # of the headline rows
    calls_for_a_rate: int
    tasks_for_workers: int
    repeats: int  # of imports, exports and rates
    restarts: int


FULL = Scale(
    small=1_000,
    medium=10_000,
    large=100_000,
    neighbours=5_000,
    busy_tasks=3_000,
    waiters=200,
    events_in_a_day=1_000,
    first_warm_up_seconds=150,
    longest_warm_up_seconds=4,
    warm_up_blocks=3,
    blocks=16,
    block_calls=25,
    block_seconds=0.15,
    rounds=5,
    calls_for_a_rate=240,
    tasks_for_workers=360,
    repeats=3,
    restarts=2,
)
TINY = Scale(
    small=250,  # in a smaller project, few tasks have earlier work
    medium=300,
    large=350,
    neighbours=100,
    busy_tasks=30,
    waiters=4,
    events_in_a_day=20,
    first_warm_up_seconds=0,
    longest_warm_up_seconds=0,
    warm_up_blocks=1,
    blocks=2,
    block_calls=2,
    block_seconds=0.05,
    rounds=1,
    calls_for_a_rate=16,
    tasks_for_workers=20,
    repeats=1,
    restarts=1,
)
