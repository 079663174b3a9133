"""examples/worker.py, as a process, with scripted agents."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.concurrency import at_once
from support.servers import COMMAND, environment

WORKER = Path(__file__).parents[1] / "examples" / "worker.py"


@pytest.fixture
def work(api):
    def run(project, agent=None, token=api.token):
        command = [sys.executable, "-c", agent] if agent else []
        return subprocess.run(
            [sys.executable, WORKER, api.url, project, "example", *command],
            env=environment(PIYAZ_GQL_URL=api.url, PIYAZ_GQL_TOKEN=token),
            capture_output=True,
            text=True,
        )

    return run


def test_with_no_agent_it_touches_nothing(api, work):
    project, _ = api.graph("A")
    before = api.revision(project)
    result = work(project)
    assert result.returncode == 1 and "COMMAND" in result.stderr
    assert api.revision(project) == before


def test_it_hands_work_in_for_review_and_checks_no_criterion(api, work):
    project, task = api.graph("A>B C D")
    api.update(task["B"], addCriteria=["It works"])
    runs = at_once(*[lambda: work(project, "print('Read', input())")] * 2)
    assert "".join(run.stdout for run in runs).count("is in review") == 3
    assert api.task(task["B"], "status executionRecord acceptanceCriteria { checked }") == {
        "status": "IN_REVIEW",
        "executionRecord": f"Read # {task['B']}: Task B",
        "acceptanceCriteria": [{"checked": False}],
    }


def test_it_catches_up_with_a_change(api, work):
    project, task = api.graph("A>B(done)")
    change = [*COMMAND, "edit", task["B"], "--record", "The schema changed"]
    agent = f"""import subprocess, sys
is_new = "The schema changed" in sys.stdin.read()
subprocess.run({change!r}, capture_output=True, check=True)
print("Built on the new schema" if is_new else "Built on the old schema")"""
    work(project, agent)
    assert api.task(task["A"], "status stale executionRecord") == {
        "status": "IN_REVIEW",
        "stale": False,
        "executionRecord": "Built on the new schema",
    }


@pytest.mark.parametrize(
    ("agent", "why"),
    [
        ("print('x' * 500_001)", "500,000"),
        ("print('half'); exit(3)", "status 3"),
        ("0", "no result"),
    ],
)
def test_it_hands_over_what_failed_and_then_stops(api, work, agent, why):
    project, task = api.graph("A")
    assert work(project, agent).returncode == 0
    left = api.task(task["A"])
    assert (left["status"], left["claim"]) == ("PLANNED", None)
    assert why in left["handoverNote"]


def test_it_says_that_its_token_is_refused(work):
    result = work("SHOP", "0", token="wrong")
    assert "token" in result.stderr and "Traceback" not in result.stderr
