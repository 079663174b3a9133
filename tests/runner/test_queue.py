"""One queue: batches, repeated checks, and agents that do not wait for either."""

from support.runs import BUILD, ends, notes
from support.servers import eventually

# The check of the target, at the start, holds the queue until all the agents have finished.
HOLD = 'if [ -z "$PIYAZ_GQL_TASK" ]; then until [ -e "$DESK/go" ]; do sleep 0.05; done; fi'
LOG = 'echo "$PIYAZ_GQL_TASKS" >> "$DESK/batches"'


def go_when_all_wait(api, bench, tasks):
    eventually(lambda: all(api.task(ref, "commit")["commit"] for ref in tasks))
    bench.signal("go")


def test_one_agent_builds_all_while_a_check_runs_and_one_check_lands_them(api, bench):
    project, t = api.graph("A B C D")

    with bench.running(project, "--batch", 9, "--check", f"{HOLD}; {LOG}") as runner:
        go_when_all_wait(api, bench, t.values())
        bench.signal("go")
        ends(runner)

    batches = [line.split() for line in (bench.desk / "batches").read_text().splitlines()]
    assert len(batches) <= 3 and sorted(ref for b in batches for ref in b) == sorted(t.values())
    assert sorted(bench.landed(project)) == sorted(t.values())


def test_a_batch_is_narrowed_down_and_only_the_guilty_lose_an_attempt(api, bench):
    project, t = api.graph("A B C D E F")
    bench.script(t["C"], "touch bad", "echo c > shared.txt", turn=1)
    bench.script(t["C"], "git checkout -q piyaz/${REF%-*} -- shared.txt", "rm bad", BUILD, turn=2)
    bench.script(t["D"], "await c", "echo d > shared.txt")  # it conflicts only with the guilty one
    passed = 'test ! -e bad && git rev-parse HEAD: >> "$DESK/passed"'

    with bench.running(project, "--agents", 6, "--batch", 6, "--check", f"{HOLD}; {passed}") as run:
        eventually(lambda: api.task(t["C"], "commit")["commit"])
        bench.signal("c")
        go_when_all_wait(api, bench, t.values())
        ends(run)

    assert [len(notes(api, t[name])) for name in "ABDEF"] == [1] * 5
    assert "the check" in notes(api, t["C"])[0]
    tips = bench.git("reflog", "--format=%T", f"piyaz/{project}").split()
    assert set(tips) <= set((bench.desk / "passed").read_text().split())


def test_a_check_that_passes_on_a_repeat_blames_nobody_and_is_recorded_as_flaky(
    api, bench, project
):
    ref = api.new_task(project)
    check = f'test ! -e {ref}.txt || test -e "$DESK/failed" || {{ touch "$DESK/failed"; exit 1; }}'

    assert "The check is flaky" in bench.work(project, "--check", check)

    runs = api.task(ref, "runs { nodes { kind outcome flaky } }")["runs"]["nodes"]
    assert [tuple(run.values()) for run in runs] == [
        ("CHECK", "SUCCEEDED", True),
        ("CHECK", "FAILED", False),
        ("IMPLEMENT", "SUCCEEDED", False),
    ]
