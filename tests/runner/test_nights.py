"""The runner's model test, on a few seeds. `scripts/soak --runner` plays many more."""

import sys

import pytest

from benchmarks.soak.nights.night import Night

_SABOTAGED = """
from piyaz_gql.cli import main
from piyaz_gql.runner.landing import checks, gate
{}
main()
"""


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_a_night_leaves_every_done_true_and_the_users_things_alone(bench, seed):
    night = Night(bench, seed, tasks=6)

    assert night.play() == [], (bench.folder / "runs.log").read_text()
    assert night.counts["done"] >= 6 and night.counts["agents' runs"] > 6


@pytest.mark.parametrize(
    ("sabotage", "behaviour", "found"),
    [
        ("gate.Gate.objections = lambda *_: {}", "leak", ".env is in the history"),
        (
            "run = checks.Checks._run\nchecks.Checks._run = lambda *a, **k: run(*a, **k) and None",
            "break_the_check",
            "never passed the check",
        ),
    ],
    ids=["gate", "check"],
)
def test_the_model_notices_a_runner_that_is_broken_on_purpose(bench, sabotage, behaviour, found):
    bench.command = [sys.executable, "-c", _SABOTAGED.format(sabotage)]

    faults = Night(bench, 0, tasks=3, misbehaviours=[behaviour] * 1000).play()

    assert any(found in fault for fault in faults), faults
