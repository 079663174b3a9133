"""What a person reads of runs: the digest, `diff` and `logs`."""

import subprocess

import pytest
from support.commands import Cli
from support.documents import top_level_headings
from support.servers import COMMAND
from support.stored_runs import new_run, report, report_runner, start
from test_database_work import database_hits, round_trips
from test_reports import digest

from piyaz_gql.model.usage import slots_of
from piyaz_gql.operations.runs.stored import RUN

LONG_AGO = "2020-01-01"


@pytest.fixture
def cli(api, tmp_path):
    return Cli(api.url, api.token, tmp_path)


def claim(api, ref, **given):
    token = api.do("claimAcquire", taskId=ref, worker="ann", **given)["claimToken"]
    return {"taskId": ref, "claimToken": token}


def test_the_digest_opens_with_the_runner_and_the_cost(api, project):
    assert "Cost" not in digest(api, project, LONG_AGO)
    report_runner(api, project, "PAUSED", reason="A\n# limit", pausedUntil="2030-01-01T07:00:00Z")
    start(api, project, outcome="FAILED")
    assert "- Cost: unknown\n" in digest(api, project, LONG_AGO)
    start(api, project, outcome="SUCCEEDED", costUsd=2, endedSecondsAgo=10**8)
    start(api, project, outcome="SUCCEEDED", costUsd=1.5)
    since = api.project(project, "createdAt")["createdAt"]
    text = digest(api, project, since)
    assert text.splitlines()[2:4] == [
        "- Runner laptop is paused until 2030-01-01 07:00 UTC: A # limit",
        "- Cost: at least $1.50 (some runs' cost is unknown) in this time; "
        "at least $3.50 (some runs' cost is unknown) in all",
    ]
    assert len(top_level_headings(text)) == 1


def test_a_finished_task_says_how_it_got_there(api, project):
    ref = api.new_task(project, acceptanceCriteria=["It is fast", "It is right"])
    api.do("claimRelease", **claim(api, ref), handoverNote="The check failed:\n# 3 tests")
    api.do("taskUpdate", **claim(api, ref), status="IN_REVIEW")
    api.do("reviewSubmit", taskId=ref, verdict="REQUEST_CHANGES", note="Add a test")
    held = claim(api, ref)
    changes = [{"path": "a.py", "added": 30, "removed": 1}, {"path": "old.py", "isDeleted": True}]
    start(api, project, ref, outcome="SUCCEEDED", changes=changes, costUsd=0.5)
    start(api, project, ref, "CHECK", outcome="SUCCEEDED", flaky=True)
    unmet = [{"id": "c1", "reason": "No benchmark"}]
    api.do("taskUpdate", **held, status="DONE", checkCriteria=["c2"], unmetCriteria=unmet)
    assert digest(api, project, LONG_AGO).partition("## Finished\n\n")[2].splitlines()[1:] == [
        "  - Work: 3 attempts; 2 files, +30 -1 lines; cost $0.50",
        "  - Attempt 1 did not finish: The check failed: # 3 tests",
        "  - Attempt 2 was sent back: Add a test",
        "  - Deleted: old.py",
        "  - Unchecked: c1 It is fast (No benchmark)",
        "  - Flaky: 1 check passed only when repeated",
    ]


def test_a_review_whose_reviewer_keeps_failing_says_so(api, project):
    ref = api.new_task(project, status="IN_REVIEW")
    api.new_task(project, suggested=True)
    for outcome in ("FAILED", "LIMITED", "TIMED_OUT"):
        assert "keeps failing" not in digest(api, project, LONG_AGO)
        held = claim(api, ref, kind="REVIEW")
        start(api, project, ref, "REVIEW", outcome=outcome, reason="No verdict")
        api.do("claimRelease", **held)
    assert "keeps failing (2 times in a row): No verdict" in digest(api, project, LONG_AGO)
    start(api, project, ref, "IMPLEMENT")
    assert "keeps failing" not in digest(api, project, LONG_AGO)


def test_reads_cost_the_same_however_many_runs_are_stored(api, driver):
    def work(count):
        project = api.new_project()
        ref = api.new_task(project, status="DONE")
        # A second apart, so that the totals over time are well filled.
        ended = {"outcome": "FAILED", "costUsd": 1, "changes": []}
        runs = [new_run(ref, endedSecondsAgo=count - n, **ended) for n in range(count)]
        for first in range(0, count, 250):
            report(api, project, *runs[first : first + 250])
        report_runner(api, project)
        found = api.project(project, "id usage { costUsd }")
        assert found["usage"] == {"costUsd": count}
        (now,) = driver.execute_query("RETURN timestamp()").records[0]
        args = {
            "project_id": found["id"],
            "fields": RUN.stored,
            "before": count - 5,
            "limit": 3,
            "refs": [ref],
            "ids": [runs[-1]["id"]],
            "after": 5,
        }
        lists = ("list_project_runs", "list_task_runs", "list_changed_runs", "find_runs")
        hits = {name: database_hits(driver, name, args) for name in (*lists, "read_ledger")}
        keys = [ref, *dict(slots_of(now - count * 500))]
        assert 2 < database_hits(driver, "read_run_totals", args | {"keys": keys}) <= 5 * len(keys)
        morning = f"""{{ project(id: "{project}") {{ digest(since: "{LONG_AGO}") runners {{ name }}
          usage {{ costUsd }} attention {{ totalCount }} }}
          task(id: "{ref}") {{ usage {{ costUsd }} }} }}"""
        before = api.metric("piyaz_gql_statements_total")
        trips = round_trips(api, morning)
        sent = api.metric("piyaz_gql_statements_total").items() - before.items()
        about_runs = {name for name, _ in sent if "run" in name and name != "find_silent_runs"}
        assert about_runs == {"read_run_totals", "find_runs"}  # which take keys, and walk nothing
        return hits, trips

    assert work(20) == work(750)


def test_diff_prints_the_latest_work_and_says_when_it_has_only_counts(api, cli, project):
    ref = api.new_task(project)
    assert "has reported changes" in cli.run("diff", ref).stderr
    changes = [{"path": "a.py", "added": 1, "removed": 0}]
    start(api, project, ref, changes=changes, diff="+old\n")
    start(api, project, ref, changes=changes, diff="+new \x1b[2J\n", commit="abc")
    start(api, project, ref, "CHECK")
    assert cli("diff", ref) == "+new ?[2J\n"
    assert cli.json("diff", ref)["diff"] == "+new \x1b[2J\n"
    report(api, project, *(new_run(ref, "CHECK") for _ in range(4)))
    dropped = cli.run("diff", ref)
    assert dropped.stdout == "1\t0\ta.py\n" and "is not stored. Its commit is abc" in dropped.stderr
    assert "no task" in cli.fails(1, "diff", f"{project}-9")


def test_logs_prints_each_run_below_its_heading(api, cli, project):
    ref = api.new_task(project)
    start(api, project, ref, log="\x1b[31mred\x1b[0m\x07", outcome="FAILED", reason="It\ncrashed")
    start(api, project, ref, "CHECK", log="ok\n", profile="small")
    lines = [line.partition(", from")[0] for line in cli("logs", ref).splitlines()]
    assert lines == [
        *("== IMPLEMENT by ann", "red?", "== IMPLEMENT FAILED: It crashed"),
        *("== CHECK by ann (small)", "ok"),
    ]
    assert cli.json("logs", ref)[1]["log"] == "ok\n"


def test_logs_follows_a_run_until_it_ends(api, cli, project):
    ref = api.new_task(project)
    run = start(api, project, ref, log="one\n")
    command = [*COMMAND, "logs", ref, "--follow"]
    with subprocess.Popen(
        command, env=cli.environment, stdout=subprocess.PIPE, text=True
    ) as follower:
        try:
            assert [follower.stdout.readline() for _ in range(2)][1] == "one\n"
            report(api, project, {"id": run, "log": "two\n", "outcome": "SUCCEEDED"})
            assert follower.communicate(timeout=60)[0] == "two\n== IMPLEMENT SUCCEEDED\n"
        finally:
            follower.kill()
