"""16 workers in two processes, on two servers, drain a graph. Some die, oversleep or retry."""

import json
import random
import subprocess
import sys
from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from support.client import edge
from support.concurrency import at_once

TASKS = 300


def run_workers(api, project, seed):
    command = [sys.executable, "-m", "support.swarm", api.url, api.token, project, seed]
    done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def test_a_swarm_finishes_every_task_once_and_in_order(api, other_api, project):
    luck = random.Random(1)
    needs = {n: luck.sample(range(n), min(n, luck.randint(0, 3))) for n in range(TASKS)}
    tasks = {str(n): {"title": "t", "files": [f"src/{luck.randrange(40)}.py"]} for n in needs}
    ref = api.plan(project, tasks, [edge(str(n), str(m)) for n in needs for m in needs[n]])
    prerequisites = {ref[str(n)]: {ref[str(m)] for m in needs[n]} for n in needs}
    file_of = {ref[key]: task["files"][0] for key, task in tasks.items()}

    first, second = at_once(
        partial(run_workers, api, project, "a"), partial(run_workers, other_api, project, "b")
    )

    history = api.every(project, "history", "at type taskRef field after summary")[::-1]
    finished, holding = set(), {}
    for place, event in enumerate(history):
        task, at = event["taskRef"], datetime.fromisoformat(event["at"])
        if event["type"] == "CLAIM_ACQUIRED":
            assert prerequisites[task] <= finished and task not in finished
            assert task not in holding
            for other, since in holding.items():
                if file_of[other] == file_of[task]:
                    # Only a short lease can have run out, and then that worker was at fault.
                    assert at - since >= timedelta(seconds=1), history[place]
            holding[task] = at
        elif event["type"] == "CLAIM_ENDED":
            del holding[task]
        elif event["after"] == "DONE":
            finished.add(task)

    for field, value in [("status", "DONE"), ("appendExecutionRecord", "Built")]:
        hits = (e["taskRef"] for e in history if e["field"] == field and value in e["after"])
        assert Counter(hits) == Counter(ref.values())
    for task, briefing, *_ in first + second:
        assert all(f"Built {other}." in briefing for other in prerequisites[task])
    assert any("taken over" in event["summary"] for event in history)
    assert any(briefing[-1] == "fenced" for briefing in first + second)
