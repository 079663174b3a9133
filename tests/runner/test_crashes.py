"""What must hold when the runner or the server is stopped at the worst moment."""

import signal

import pytest
from support.client import Api
from support.runs import BUILD, HANG, Bench, ends, is_alive, report
from support.tripwire import LosesAnswers, Tripwire


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_ends_the_agents_keeps_the_work_and_releases_the_claims(api, bench, number):
    project, t = api.graph("A B")
    daemon = 'setsid sleep 600 & echo $! >> "$DESK/pids"'
    bench.script(t["A"], BUILD, daemon, "await b", HANG, turn=1)
    bench.script(t["B"], BUILD, "signal b", "sleep 600", turn=1)

    with bench.running(project, "--agents", 2) as runner:
        bench.wait_for("started")
        runner.send_signal(number)
        ends(runner, 128 + number)

    assert not any(map(is_alive, bench.pids())) and bench.is_tidy()
    for ref in t.values():
        task = api.task(ref, "status attempts branch")
        assert (task["status"], task["attempts"]) == ("PLANNED", 0)
        assert f"{ref}.txt" in bench.files(task["branch"])
    bench.work(project)  # its agents find that nothing is left to change
    assert sorted(bench.landed(project)) == sorted(t.values())


def test_after_kill_9_the_old_agent_is_ended_and_its_work_taken_up(api, bench, project):
    ref = api.new_task(project)
    own_commit = "touch one; git add one; git commit -qm 'My own'"
    lock = 'touch "$(git rev-parse --git-dir)/index.lock"'
    daemon = 'setsid sleep 600 & echo $! >> "$DESK/pids"'
    unmarked = 'echo $$ >> "$DESK/pids"; exec env -i sh -c \': > "$0"; sleep 600\' "$DESK/started"'
    bench.script(ref, own_commit, "touch two", lock, daemon, unmarked, turn=1)
    bench.script(ref, "test -f one", "test -f two", BUILD, turn=2)

    with bench.running(project) as runner:
        bench.wait_for("started")
        runner.kill()
    assert all(map(is_alive, bench.pids()))
    bench.work(project)

    assert not any(map(is_alive, bench.pids())) and bench.is_tidy()
    assert api.task(ref, "status attempts") == {"status": "DONE", "attempts": 1}
    assert {"one", "two"} < set(bench.files(f"piyaz/{project}"))


@pytest.mark.parametrize("is_shared", [False, True], ids=["alone", "reviewed and pushed"])
def test_kill_9_at_each_step_loses_nothing_and_lands_nothing_twice(api, bench, project, is_shared):
    """Each task of a queue has the runner killed at another step. The next run goes on."""
    arguments = [project, "--tags", "queue", "--check", 'git rev-parse HEAD: >> "$DESK/passed"']
    arguments[-1] += '; [ -z "$PIYAZ_GQL_TASK" ] || "$DESK/step" check'
    if is_shared:
        bench.add_remote(bench.folder / "remote.git")
        arguments += ["--remote", "origin", *bench.reviewer]
    said = report(decisions=["Keep it plain"], followUps=[{"title": "An idea"}])
    write = 'echo "$TURN" > "$REF.$TURN"'
    bench.script("default", write, '"$DESK/step" agent', "echo Built", said)
    review = '"$DESK/step" reviewer', report(verdict="approve")
    bench.script("default", *review, role="reviewer")

    def run():
        with bench.running(*arguments) as runner:
            (bench.desk / "runner").write_text(str(runner.pid))
            output, _ = runner.communicate(timeout=300)
        assert runner.returncode in (0, -signal.SIGKILL), output
        return runner.returncode

    with Tripwire(bench) as wire:
        queue = [api.new_task(project, tags=["queue"])]
        assert run() == 0
        steps = wire.steps()
        assert {"after claimAcquire", "agent", "check", "after git update-ref"} <= set(steps)
        # Just before a step differs from just after the last one only by the journal's writes,
        # and a folder that is being filled holds nothing yet.
        same = ("before", "read-tree") if is_shared else ("before git", "before claimRenew")
        chosen = [n for n, step in enumerate(steps, 1) if not any(word in step for word in same)]
        for number in chosen:  # one after the other, so that their steps do not mix
            queue.append(api.new_task(project, needs=queue[-1:], tags=["queue"]))
            wire.plan[queue[-1]] = number
        kills = 0
        while run():
            kills += 1

    # The next task may be claimed before the last steps of one are counted.
    assert kills >= len(chosen) - 4
    target = f"piyaz/{project}"
    assert bench.landed(project) == queue and bench.is_tidy()
    files = set(bench.files(target))
    for ref in queue:
        task = api.task(ref, "status attempts executionRecord commit decisions { text }")
        assert bench.git("merge-base", target, commit := task.pop("commit")) == commit
        built = {"executionRecord": "Built", "decisions": [{"text": "Keep it plain"}]}
        assert task == {"status": "DONE", "attempts": 1, **built}
        assert {f"{ref}.{turn + 1}" for turn in range(len(bench.inputs(ref)))} <= files
    assert api.project(project, "progress { total }")["progress"]["total"] == 2 * len(queue)
    trees = bench.git("log", "--format=%T", f"main..{target}").split()
    assert set(trees) <= set((bench.desk / "passed").read_text().split())
    if is_shared:
        assert bench.git("rev-parse", target) in bench.git("ls-remote", "origin", target)


def test_it_outlasts_kill_9_of_the_server(api, new_server, tmp_path):
    project, t = api.graph("B>A")
    with new_server() as server, Api(server.url, server.token) as doomed:
        bench = Bench(tmp_path, doomed)
        bench.script(t["A"], "signal started", "await killed", BUILD)
        with bench.running(project) as runner:
            bench.wait_for("started")
            server.stop(signal.SIGKILL)
            bench.signal("killed")
            assert any("The server is away" in line for line in runner.stdout)
            server.start()
            ends(runner)

    assert bench.landed(project) == [t["A"], t["B"]]
    assert [len(bench.inputs(ref)) for ref in t.values()] == [1, 1]


def test_no_write_is_made_twice_when_its_answer_is_lost(api, bench, project):
    ref = api.new_task(project)
    child = f"{project}-2"
    bench.script(ref, report(subtasks=[{"title": "A part"}]))
    bench.script(child, BUILD, "echo Built")

    with LosesAnswers(bench) as proxy:
        bench.work(project, *bench.reviewer)

    writes = {"claimAcquire", "claimRelease", "planApply", "taskUpdate", "reviewSubmit"}
    assert writes <= set(proxy.lost.values())
    assert api.project(project, "progress { total done }")["progress"] == {"total": 2, "done": 2}
    assert api.task(child, "attempts executionRecord") == {
        "attempts": 1,
        "executionRecord": "Built",
    }
    assert bench.landed(project) == [child]
