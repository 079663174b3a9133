"""A whole night: profiles, limits, the budget, messages and notices."""

import json
import re
import shlex
import signal

import pytest
from support.runs import BUILD, HANG, NEEDS_PERSON, ends, is_alive, report, status
from support.servers import eventually

CAPPED = 6


def configure(bench, text):
    """Each profile's command tells the script its name."""
    command = f'command = ["{bench.desk / "agent"}", "\\1"]'
    (bench.checkout / "piyaz.toml").write_text(
        re.sub(r"(?m)^\[agent\.(\w+)\]$", f"\\g<0>\n{command}", text)
    )


def runs_of(api, ref):
    runs = api.task(ref, "runs { nodes { profile outcome } }")["runs"]["nodes"]
    return [(run["profile"], run["outcome"]) for run in reversed(runs)]


def test_profiles_come_from_the_file_and_a_limit_costs_no_attempt(api, bench, project):
    configure(
        bench,
        f'project = "{project}"\n[agent.default]\nfallback = "small"\n'
        '[agent.small]\ntags = ["small"]\n[agent.strong]\nfrom_attempt = 2\n',
    )
    limited, hard = api.new_task(project), api.new_task(project)
    child = api.new_task(project, parentId=api.new_task(project, tags=["small"]))
    api.update(limited, handoverNote="Use gcc")
    bench.script(limited, "touch half", "exit 75", turn=1)
    bench.script(hard, "exit 1", turn=1)

    output = bench.work(agent=[])

    assert "default is paused until" in output and "half" in bench.files(f"piyaz/{project}")
    assert runs_of(api, limited) == [("default", "LIMITED"), ("small", "SUCCEEDED")]
    assert api.task(limited)["attempts"] == 1 and "Use gcc" in bench.inputs(limited)[1]
    assert output.count("did not finish") == 1  # the digest counts no limit as an attempt
    assert runs_of(api, hard) == [("small", "FAILED"), ("strong", "SUCCEEDED")]
    assert runs_of(api, child) == [("small", "SUCCEEDED")]


def test_a_paused_run_says_so_waits_and_gives_up_after_wait(api, bench):
    project, t = api.graph("A B")
    bench.script("default", "exit 75")
    notify = "--notify", f"cat >> {shlex.quote(str(bench.desk / 'notices'))}"

    with bench.running(project, "--wait", 5, *notify) as runner:
        eventually(
            lambda: api.project(project, "runners { state }")["runners"] == [{"state": "PAUSED"}]
        )
        assert "outlasts --wait" in ends(runner, 1)

    assert len(list(bench.desk.glob("*.input*"))) == 2
    assert [api.task(ref)["attempts"] for ref in t.values()] == [0, 0]
    notices = [json.loads(line) for line in (bench.desk / "notices").read_text().splitlines()]
    assert [notice["event"] for notice in notices] == ["paused", "paused", "ended"]


def test_the_budget_survives_kill_9_and_covers_reviews_and_failures(api, bench):
    project, t = api.graph("A B C D")
    cost = {"usage": {"costUsd": 1}}
    bench.script("default", BUILD, report(**cost))
    bench.script("default", report(verdict="approve", **cost), role="reviewer")
    bench.script(t["B"], report(**cost), "exit 1", turn=1)
    bench.script(t["C"], HANG, turn=1)
    arguments = project, "--budget", 4, *bench.reviewer

    with bench.running(*arguments) as runner:
        bench.wait_for("started")
        runner.send_signal(signal.SIGKILL)
    assert "The budget is spent" in bench.work(*arguments, code=CAPPED)

    assert len(list(bench.desk.glob("*.input*"))) == 5  # one of which was killed
    assert bench.landed(project) == [t["A"]] and bench.is_tidy()


@pytest.mark.parametrize("role", ["agent", "reviewer"])
def test_the_budget_counts_a_cost_that_was_reported_after_kill_9(api, bench, role):
    project, _ = api.graph("A B")
    bench.script("default", BUILD, report(usage={"costUsd": 0}))
    late = report(usage={"costUsd": 5})
    bench.script("default", "signal started", "await killed", late, "signal reported", role=role)
    arguments = project, "--budget", 4, "--max-tasks", 1, *bench.reviewer

    with bench.running(*arguments) as runner:
        bench.wait_for("started")
        runner.send_signal(signal.SIGKILL)
    bench.signal("killed")
    bench.wait_for("reported")

    assert "have cost $5.00" in bench.work(*arguments, code=CAPPED)
    assert len(list(bench.desk.glob(f"*.{role}.input*"))) == 1


def test_an_unknown_cost_or_a_time_that_has_passed_starts_no_more_agents(api, bench):
    project, t = api.graph("A B")

    assert "--until" in bench.work(project, "--until", "2020-01-01T07:00", code=CAPPED)
    assert "is unknown" in bench.work(project, "--budget", 9, code=1)

    assert (bench.landed(project), bench.inputs(t["B"])) == ([t["A"]], [])


def test_a_message_stops_the_agent_which_goes_on_from_its_work(api, bench, project):
    ref = api.new_task(project)
    bench.script(ref, "touch half", "echo Thinking", HANG, turn=1)
    bench.script(ref, "test -f half", report(question="Which port?"))
    notify = "--notify", f"cat >> {shlex.quote(str(bench.desk / 'notices'))}; exit 1"

    with bench.running(project, *notify) as runner:
        bench.wait_for("started")
        eventually(lambda: "Thinking" in str(api.task(ref, "runs { nodes { log } }")))
        api.do("taskTell", "task { ref }", taskId=ref, text="Use the other library")
        assert "--notify command exited" in ends(runner, NEEDS_PERSON)

    assert "Use the other library" in bench.inputs(ref)[1] and not is_alive(*bench.pids())
    assert [outcome for _, outcome in runs_of(api, ref)] == ["INTERRUPTED", "SUCCEEDED"]
    assert api.task(ref)["attempts"] == 0
    first = json.loads((bench.desk / "notices").read_text().splitlines()[0])
    assert (first["event"], first["reason"]) == ("needs_person", "QUESTION")


def test_three_silent_agents_in_a_row_stop_the_run(api, bench):
    project, t = api.graph("A B C D")
    bench.script("default", "sleep 600")

    assert "printed nothing" in bench.work(project, "--idle-timeout", 1, code=1)

    assert [len(bench.inputs(ref)) for ref in t.values()] == [1, 1, 1, 0]
    assert [api.task(ref)["attempts"] for ref in t.values()] == [0] * 4


def test_what_waits_outside_the_tags_is_named(api, bench, project):
    ref = api.new_task(project, needs=[other := api.new_task(project)], tags=["app"])

    last = bench.work(project, "--tags", "app", code=NEEDS_PERSON).splitlines()[-1]

    assert f"waits for {other}" in last and "inbox" not in last and status(api, ref) == "PLANNED"
