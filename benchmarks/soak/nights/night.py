"""One seed: a project, and runs of `piyaz-gql work` until it is finished."""

import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.soak.nights import audit
from benchmarks.soak.nights.person import Person

_AGENT = Path(__file__).with_name("agent.py")
_MISBEHAVIOURS = (
    *("do_nothing", "half_finish", "conflict", "conflict", "break_the_check", "leak", "link"),
    *("split", "misuse_git", "hang", "die", "meet_a_limit"),
)
_CHECK = 'test ! -e BROKEN && git rev-parse HEAD^{tree} >> "$DESK/passed"'
_RESTLESS_RUNS, _MOST_RUNS = 4, 16  # after the first few, all behave and the person only approves
_RUN_SECONDS = 300
# Reasons for which a run may rightly stop with code 1.
_EXPECTED_STOPS = ("unlikely to be the tasks", "outlasts --wait")
_AFTER_AN_EDIT = "piyaz-gql shipped"


class Night:
    def __init__(self, bench, seed, tasks, misbehaviours=_MISBEHAVIOURS):
        self._bench, self._seed, self._random = bench, seed, random.Random(seed)
        self._misbehaviours = misbehaviours
        chance, choice = self._random.random, self._random.choice
        self._needs_review = chance() < 0.4
        self._agents, self._budget = choice([1, 2, 4]), choice([None, None, 6])
        self.project = bench.api.new_project(requireReview=self._needs_review)
        self._options = ["--agents", self._agents, "--batch", choice([1, 3]), "--check", _CHECK]
        self._options += ["--timeout", 3, "--wait", 1, *choice([[], ["--delete-branches"]])]
        bench.settings["PLANNED_TASKS"] = tasks
        if self._budget:
            self._options += ["--budget", self._budget]
            bench.settings["EVERY_RUN_COSTS"] = 1
        (bench.desk / "passed").touch()
        refs = []
        for number in range(tasks):
            needs = self._random.sample(refs, min(len(refs), choice([0, 0, 1, 2])))
            criteria = choice([["It is whole"], ["It is whole"], []])
            refs.append(
                bench.api.new_task(
                    self.project, f"Task {number}", needs, acceptanceCriteria=criteria
                )
            )
        self._person = Person(bench, self.project, random.Random(f"person {seed}"))
        self._paid, self._kills = 0, 0  # since the budget was last counted from nothing
        self.faults, self.counts = [], Counter()

    def play(self):
        """Returns what was found broken."""
        for number in range(_MOST_RUNS):
            code = self._run(is_restless=number < _RESTLESS_RUNS)
            if self.faults or (code == 0 and number >= _RESTLESS_RUNS):
                break
            if code == 0 or number >= _RESTLESS_RUNS - 1:
                self._person.clear_the_inbox()
        else:
            self.faults.append("the project was never finished")
        progress = self._bench.api.project(self.project, "progress { total done }")["progress"]
        self.counts.update(tasks=progress["total"], done=progress["done"])
        self.counts.update(meddlings=self._person.meddlings)
        self.counts["agents' runs"] += len(list(self._bench.desk.glob("run.*")))
        return self.faults

    def _run(self, is_restless):
        bench, person = self._bench, self._person
        behaviours = ["behave"] * 6 + list(self._misbehaviours if is_restless else ())
        agent = [sys.executable, "-IS", _AGENT, str(self._seed), *behaviours]
        kill_after = self._random.uniform(0.7, 4) if self._random.random() < 0.6 else None
        person.newly_approved.clear()
        started, log = time.monotonic(), bench.folder / "runs.log"
        with (
            log.open("a+") as output,
            bench.running(self.project, *self._options, agent=agent, stdout=output) as runner,
        ):
            offset = output.tell()
            while not _has_ended(runner, 0.25):
                seconds = time.monotonic() - started
                if seconds > _RUN_SECONDS:
                    self.faults.append("the run never ended")
                if seconds > _RUN_SECONDS or (is_restless and seconds > (kill_after or seconds)):
                    runner.kill()
                elif is_restless and (bench.desk / "passed").stat().st_size:
                    self.faults += [f"the person's {name} was touched" for name in person.meddle()]
            output.seek(offset)
            self._judge(runner.returncode, output.read())
        return runner.returncode

    def _judge(self, code, said):
        bench, project, person = self._bench, self.project, self._person
        self.counts.update(["runs", *(["kills"] if code < 0 else [])])
        if code == 1 and _AFTER_AN_EDIT in said and person.to_confirm:
            person.confirm_shipping()
        elif "Traceback" in said or not (
            code in (0, 5, 6) or code < 0 or any(reason in said for reason in _EXPECTED_STOPS)
        ):
            self.faults.append(f"the run stopped with code {code}: {said[-600:]}")
        self.faults += [f"the person's {name} was touched" for name in person.touched()]
        self.faults += audit.unchecked_tips(bench, project)
        self.faults += audit.unfit_history(bench, project, person, self._needs_review)
        self.faults += audit.tasks_built_again(bench, person)
        if code in (0, 5, 6):
            self.faults += audit.untrue_dones(bench, project, person)
            self.faults += audit.charged_limits(bench, project)
        self._judge_the_spend(code)

    def _judge_the_spend(self, code):
        """Each agent costs a dollar. One that outlives a killed runner was under way too."""
        paid = len(list(self._bench.desk.glob("paid.*")))
        self._kills += code < 0
        if self._budget and paid - self._paid > self._budget + self._agents * (1 + self._kills):
            self.faults.append(f"${paid - self._paid} were spent of a budget of ${self._budget}")
        if code >= 0:
            self._paid, self._kills = paid, 0


def _has_ended(process, seconds):
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True
