"""Runs and runners, as workers report them and people read them."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.client import Api, codes, unique
from support.sockets import socket_to
from support.stored_runs import USAGE, cost_of, new_run, report, report_runner, run_of, start

from piyaz_gql.model.runs import (
    DIFF_BYTES,
    DIFF_IS_CUT,
    LOG_BYTES,
    LOG_IS_CUT,
    Runner,
    RunnerState,
)
from piyaz_gql.model.usage import Totals, add_to_span, slots_of, sum_of, totals_since
from piyaz_gql.runner.records import Recorder

RUNS = "subscription($id: ID!) { runs(projectId: $id) { id outcome activity task { ref } } }"


def test_a_run_is_reported_in_parts_and_raises_no_revision(api, project):
    ref = api.new_task(project)
    revision = api.revision(project)
    run = start(api, project, ref, profile="small", activity="Reading", log="one\n")
    assert run_of(api, run, "outcome endedAt activity log changes { path } task { title }") == {
        "outcome": "RUNNING",
        "endedAt": None,
        "activity": "Reading",
        "log": "one\n",
        "changes": None,
        "task": {"title": "A task"},
    }
    changes = [{"path": "a.py", "added": 3, "removed": 1}, {"path": "b.png", "isDeleted": True}]
    end = {"outcome": "SUCCEEDED", "costUsd": 0.25, "inputTokens": 10, "diff": "+x\n"}
    report(api, project, {"id": run, "log": "two\n", "changes": changes, **end})
    report(api, project, {"id": run, "outcome": "RUNNING"})
    found = run_of(api, run)
    assert (found["outcome"], found["log"], found["diff"]) == ("SUCCEEDED", "one\ntwo\n", "+x\n")
    assert (found["filesChanged"], found["linesAdded"], found["linesRemoved"]) == (2, 3, 1)
    assert found["changes"][1] == {**changes[1], "added": None, "removed": None}
    assert found["endedAt"] >= found["startedAt"]
    usage = {"inputTokens": 10, "outputTokens": None, "costUsd": 0.25, "isComplete": True}
    assert found["usage"] == api.task(ref, USAGE)["usage"] == usage
    assert api.project(project, USAGE)["usage"] == usage
    assert api.revision(project) == revision


def test_a_report_does_not_wait_for_the_projects_lock(api, project, driver):
    ref = api.new_task(project)
    with driver.session() as session, session.begin_transaction() as tx:
        tx.run("MATCH (p:Project {identifier: $key}) SET p.lock = true", key=project).consume()
        run = start(api, project, ref, log="still reported")
        assert run_of(api, run, "log") == {"log": "still reported"}
        tx.rollback()


def test_lists_are_newest_first_and_only_five_runs_of_a_task_keep_their_texts(api, project):
    ref, other = api.new_task(project), api.new_task(project)
    texts = {"log": "log", "diff": "diff", "changes": [{"path": "a"}], "costUsd": 1}
    long_running = start(api, project, other, **texts)
    ids = [start(api, project, ref, outcome="FAILED", **texts) for _ in range(4)]
    report(api, project, *(batch := [new_run(ref, outcome="FAILED", **texts) for _ in range(3)]))
    ids = [*ids, *(run["id"] for run in batch)][::-1]
    listed = api.every(project, "runs", "id", first=3)
    assert [run["id"] for run in listed] == [*ids, long_running]
    page = api.task(ref, "runs { totalCount nodes { id log diff changes { path } } }")["runs"]
    assert page["totalCount"] == 7
    assert [(run["log"], run["diff"]) for run in page["nodes"]] == [
        *[("log", "diff")] * 5,
        *[(None, None)] * 2,
    ]
    assert all(run["changes"] for run in page["nodes"])
    assert api.every(project, "runs", "id log", "isRunning: true") == [
        {"id": long_running, "log": "log"}
    ]
    assert cost_of(api, project) == (8, True)


def test_a_log_is_safe_to_repeat_and_keeps_its_end(api, project):
    run, sent = start(api, project), ""
    for number, size in enumerate([10, 3_000, 20_000, 5, 110_000, 7, 3_000]):
        piece = f"{number} é😀\n" * (size // 4)
        for _ in range(2):
            report(api, project, {"id": run, "log": piece, "logOffset": len(sent)})
        found = run_of(api, run, f"log new: log(after: {len(sent)}) logEnd isLogCut")
        sent += piece
        assert found["logEnd"] == len(sent)
        assert found["isLogCut"] == (len(sent.encode()) > LOG_BYTES)
        assert found["log"].startswith(LOG_IS_CUT) == found["isLogCut"]
        assert sent.endswith(found["log"].removeprefix(LOG_IS_CUT))
        assert min(len(sent), LOG_BYTES - 100) <= len(found["log"].encode()) <= LOG_BYTES
        assert found["new"] == piece
    assert found["isLogCut"]
    report(api, project, {"id": run, "log": "after a gap", "logOffset": len(sent) + 1})
    assert run_of(api, run, "log")["log"] == LOG_IS_CUT + "after a gap"


def test_a_long_diff_is_cut_and_its_counts_are_whole(api, project):
    changes = [{"path": "big", "added": 400_000, "removed": 0}]
    found = run_of(api, start(api, project, diff="+é\n" * 400_000, changes=changes))
    assert found["diff"].endswith("+é\n" + DIFF_IS_CUT)
    assert DIFF_BYTES - 100 < len(found["diff"].encode()) <= DIFF_BYTES
    assert (found["isDiffCut"], found["linesAdded"]) == (True, 400_000)


def test_an_unknown_cost_is_never_zero(api, project):
    start(api, project, kind="CHECK", outcome="SUCCEEDED")
    assert cost_of(api, project) == (0, True)
    start(api, project, outcome="FAILED", endedSecondsAgo=7_200)
    assert cost_of(api, project) == (None, False)
    start(api, project, outcome="SUCCEEDED", costUsd=0.1, endedSecondsAgo=1_800)
    start(api, project, costUsd=0.2, startedSecondsAgo=9_000)
    assert cost_of(api, project) == (0.3, False)
    now = datetime.now(UTC)
    assert cost_of(api, project, now - timedelta(hours=1)) == (0.3, True)
    assert cost_of(api, project, now - timedelta(minutes=1)) == (0.2, True)


@given(st.data())
def test_totals_since_a_time_are_those_of_the_runs_since(data):
    near = st.integers(0, 30).flatmap(lambda bits: st.integers(0, 2**bits))
    moments = near.map(lambda offset: 2**40 - 5 + offset)
    ends, since = data.draw(st.lists(st.none() | moments)), data.draw(moments)
    runs = [(end, Totals(runs=1, cost=place)) for place, end in enumerate(ends)]
    spans = defaultdict(dict)
    for end, totals in runs:
        for key, slot in slots_of(end):
            add_to_span(spans[key], slot, totals)
    expected = sum_of(totals for end, totals in runs if end is None or end >= since)
    assert totals_since(since, spans) == expected


def test_reports_from_two_processes_at_once_all_count(api, other_api, project):
    ref = api.new_task(project)
    with ThreadPoolExecutor(8) as pool:
        servers = [api, other_api] * 12
        list(pool.map(lambda server: start(server, project, ref, costUsd=0.5), servers))
    assert cost_of(api, project) == (12, True)
    assert len(api.every(project, "runs", "id", first=5)) == 24


@pytest.mark.parametrize(
    ("wrong", "code"),
    [
        ({"id": "mine"}, "INVALID_INPUT"),
        ({"taskId": "SHOP-1"}, "NOT_FOUND"),
        ({"taskId": ""}, "NOT_FOUND"),
        ({"kind": None}, "NOT_FOUND"),
        ({"costUsd": -1}, "INVALID_INPUT"),
        ({"activity": "x" * 1_001}, "LIMIT_EXCEEDED"),
    ],
)
def test_a_bad_report_names_its_run_and_writes_nothing(api, project, wrong, code):
    runs = [new_run(), new_run() | wrong]
    refused = api.attempt("runReport", "runs { id }", projectId=project, runs=runs)
    assert codes(refused) == [code]
    assert refused["userErrors"][0]["field"][:2] == ["runs", "1"]
    assert api.project(project, "runs { totalCount }")["runs"]["totalCount"] == 0


def test_a_tokens_role_and_projects_hold_for_runs(api, project):
    run, elsewhere = start(api, project, log="secret", diff="+x"), api.new_project()

    def holder(role, key):
        secret = api.do("tokenCreate", name=unique(), role=role, projectIds=[key])["secret"]
        return Api(api.url, secret)

    def refusal(caller, key):
        return codes(caller.attempt("runReport", "__typename", projectId=key, runs=[{"id": run}]))

    with holder("READ", project) as reader, holder("WRITE", elsewhere) as outsider:
        assert run_of(reader, run, "diff") == {"diff": "+x"}
        assert reader.error(f'{{ run(id: "{run}") {{ log }} }}')[0] == "FORBIDDEN"
        assert refusal(reader, project) == ["FORBIDDEN"]
        assert run_of(outsider, run) is None
        assert refusal(outsider, project) == ["NOT_FOUND"]
        assert refusal(outsider, elsewhere) == ["INVALID_INPUT"]
        with socket_to(outsider) as socket:
            socket.start(RUNS, id=project)
            assert socket.error_code() == "NOT_FOUND"


def test_a_subscriber_sees_what_another_process_is_told(api, other_api, project):
    ref = api.new_task(project)
    run = start(api, project, ref, activity="Reading")
    with socket_to(api) as socket:
        socket.start(RUNS, id=project)
        seen = socket.receive()["payload"]["data"]["runs"]
        assert seen == {
            "id": run,
            "outcome": "RUNNING",
            "activity": "Reading",
            "task": {"ref": ref},
        }
        report(other_api, project, {"id": run})  # a sign of life is no news
        report(other_api, project, {"id": run, "outcome": "LIMITED"})
        assert socket.receive()["payload"]["data"]["runs"] == seen | {"outcome": "LIMITED"}
        api.do("projectDelete", projectId=project, preview=False)
        assert socket.error_code() == "NOT_FOUND"


def test_a_runner_that_starts_again_interrupts_only_the_runs_that_it_left(api, project):
    report_runner(api, project, "PAUSED", reason="A limit", pausedUntil="2030-01-01T07:00:00Z")
    assert api.project(project, "runners { name state reason pausedUntil }")["runners"] == [
        {"name": "laptop", "state": "PAUSED", "reason": "A limit"}
        | {"pausedUntil": "2030-01-01T07:00:00.000+00:00"}
    ]
    left, another = start(api, project, runner="laptop"), start(api, project, runner="server")
    report_runner(api, project, isStarting=True)
    assert [run_of(api, run)["outcome"] for run in (left, another)] == ["INTERRUPTED", "RUNNING"]
    report(api, project, {"id": left, "outcome": "SUCCEEDED"})
    assert run_of(api, left, "outcome reason") == {"outcome": "SUCCEEDED", "reason": None}


def test_a_runner_is_silent_within_two_minutes_unless_it_has_stopped():
    working, stopped = (Runner("a", state, 0) for state in (RunnerState.WORKING, "STOPPED"))
    assert [working.as_of(now).state for now in (60_000, 100_000)] == ["WORKING", "SILENT"]
    assert stopped.as_of(10**9) == stopped


def test_a_run_of_which_nobody_reports_is_interrupted(api, project, driver):
    silent, alive = (start(api, project, runner="laptop") for _ in range(2))
    driver.execute_query("MATCH (r:Run {id: $id}) SET r.silent_at = timestamp()", id=silent)
    give_up_at = time.monotonic() + 60
    while run_of(api, silent, "outcome")["outcome"] == "RUNNING" and time.monotonic() < give_up_at:
        time.sleep(0.5)
    assert [run_of(api, run)["outcome"] for run in (silent, alive)] == ["INTERRUPTED", "RUNNING"]


def test_runs_are_deleted_with_their_task_and_their_project(api, project, driver):
    gone, stays = api.new_task(project), api.new_task(project)
    run = start(api, project, gone, costUsd=1, outcome="FAILED")
    start(api, project, stays, costUsd=2)
    report_runner(api, project)
    api.do("taskDelete", taskId=gone, preview=False)
    assert run_of(api, run) is None
    assert cost_of(api, project) == (2, True)
    assert api.project(project, "runs { totalCount }")["runs"]["totalCount"] == 1
    project_id = api.project(project, "id")["id"]
    api.do("projectDelete", projectId=project, preview=False)
    left = driver.execute_query("MATCH (n {project_id: $id}) RETURN labels(n)", id=project_id)
    assert left.records == []


def test_the_recorder_reports_everything_by_its_exit_whatever_one_run_does(api, project):
    ref = api.new_task(project)
    left = start(api, project, runner="laptop")
    with Recorder(api.url, api.token, project, "laptop") as recorder:
        recorder.start(f"{project}-99", "IMPLEMENT", "lost").write(b"its task is gone")
        run = recorder.start(ref, "IMPLEMENT", "ann", "small")
        run.write("é\n".encode()[:1])
        run.write("é\n".encode()[1:] + b"\xff")
        run.set_activity("x" * 5_000)
        run.set_usage(model="m", cost_usd=1.5, input_tokens=float("nan"))
        run.end("SUCCEEDED")
        files = [("caf\udce9", None, None, True), *((f"f{n}", 2, 1) for n in range(5_000))]
        run.set_changes("abc", files, "+x\n")
        unended = recorder.start(None, "CHECK", "queue")
        recorder.set_state("STOPPED", "The budget is spent.")
    found = run_of(api, run.id)
    assert (found["outcome"], found["log"], found["diff"]) == ("SUCCEEDED", "é\n\ufffd", "+x\n")
    assert (found["filesChanged"], found["linesAdded"]) == (5_001, 10_000)
    assert (found["usage"]["costUsd"], found["usage"]["inputTokens"]) == (1.5, None)
    assert {run_of(api, it)["outcome"] for it in (left, unended.id)} == {"INTERRUPTED"}
    assert api.project(project, "runners { state reason }")["runners"] == [
        {"state": "STOPPED", "reason": "The budget is spent."}
    ]


def test_the_recorder_keeps_what_was_written_while_a_report_was_under_way(api):
    run = Recorder(api.url, api.token, "APP", "laptop").start(None, "CHECK", "queue")
    run.write(b"one")
    run.set_activity("first")
    under_way = run.report()
    run.write(b"two")
    run.set_activity("second")
    run.mark_sent(under_way)
    assert run.report() == {"id": run.id, "activity": "second", "log": "two", "logOffset": 3}
