import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from socket import SO_RCVBUF, SOL_SOCKET
from threading import Event

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.client import TASK, Api, edge, unique
from support.commands import Cli
from support.servers import eventually
from support.stored_runs import RUN, USAGE, new_run, report, report_runner, start

FIXTURE = Path(__file__).parent / "fixtures" / "export-format-1.jsonl"
DEPTHS = ("SUMMARY", "WORKING", "AGENT", "PLANNING", "REVIEW")
DOCUMENTS = " ".join(
    f"{depth}: context(depth: {depth}, earlierWork: 0) {{ markdown revision }}" for depth in DEPTHS
)


def everything(api, project):
    rules = "requireReview rules { id text paths tags createdAt }"
    later = """kind branch commit worker parent { ref } children { totalCount }
      claim { kind expiresAt } pastAttempts { worker outcome note endedAt }
      decisions { replaces reason } blockers { totalCount } notBefore startedAt finishedAt
      landedCommits landedAt shippedAt approvedCommit rejectedCommit notes { kind text at }
      suggested reverts { ref } usage { costUsd }
      runSummary { lastChange { id } lastCheck { id } flakyChecks failedReviews }"""
    return (
        api.project(project, f"id title createdAt updatedAt categories overview {rules}"),
        api.project(
            project, "progress { ready blocked waiting } attention { nodes { reason since } }"
        ),
        api.every(project, "tasks", f"{TASK} createdAt updatedAt {later} {DOCUMENTS}", first=50),
        api.every(project, "edges", "id statement note createdAt"),
        api.every(project, "history", "revision at actor worker type summary before after"),
        api.every(project, "runs", RUN),
        api.project(project, f"{USAGE} runners {{ name reason pausedUntil lastSeenAt }}"),
    )


def delete(api, project):
    api.attempt("projectDelete", projectId=project, preview=False)


def restore(api, content):
    response = api.import_file(content)
    assert response.status_code == 200, response.text
    return response.json()["project"]["identifier"]


def refusal(api, content, **parameters):
    response = api.import_file(content, **parameters)
    assert 400 <= response.status_code < 500
    return response.json()["errors"][0]["message"]


@pytest.fixture
def worked_on(api):
    project, task = api.graph("A>X(x)>B(done) C>A D E")
    api.link(task["D"], task["A"], "RELATES_TO", "Für später\u2028merken")
    api.update(task["A"], addCriteria=["one", "two"], removeCriteria=["c1"], estimate=1.5)
    api.update(task["D"], addDecisions=["x\0y"], prUrl="https://example.com/D1", category="c")
    token = api.do("claimAcquire", taskId=task["A"], worker="w")["claimToken"]
    api.update(task["B"], executionRecord="Changed under it")
    changes = [{"path": "a.py", "added": 1, "removed": 0}, {"path": "b.png", "isDeleted": True}]
    start(api, project, task["A"], log="Ünder way\n", diff="+x\n", changes=changes, costUsd=0.1)
    start(api, project, task["E"], outcome="FAILED", costUsd=5)
    start(api, project, kind="CHECK", outcome="SUCCEEDED", flaky=True)
    report_runner(api, project, "STOPPED", reason="Done")
    api.do("taskDelete", taskId=task["E"], preview=False)
    return project, task, token


def test_a_restored_project_is_the_same_in_every_way(api, other_api, worked_on):
    project, task, token = worked_on
    before, exported = everything(other_api, project), api.export(project)
    delete(api, project)
    assert restore(other_api, exported) == project
    assert everything(other_api, project) == before
    assert api.export(project) == exported
    assert api.do("claimRenew", taskId=task["A"], claimToken=token)["task"]["stale"]
    assert api.new_task(project, "Findable") == f"{project}-7"
    assert len(api.every(project, "tasks", "ref", 'filter: {text: "changed"}')) == 1


def test_epics_rules_questions_and_reviews_are_restored(api, driver):
    project, task = api.graph("P>X C D R S")
    for child in "CD":
        api.update(task[child], parentId=task["P"])
    rule = {"text": "Use UTC", "paths": ["src"], "tags": ["api"]}
    api.do("projectUpdate", projectId=project, addRules=[rule], requireReview=True)
    api.update(task["C"], addDecisions=["SQLite"], branch="c", commit="abc")
    api.update(task["C"], supersedeDecisions=[{"id": "d1", "text": "Files", "reason": "Simpler"}])
    api.do("questionAsk", "question { ref }", taskId=task["D"], text="Which port?")
    for name in "RS":
        token = api.do("claimAcquire", taskId=task[name], worker="w")["claimToken"]
        api.update(task[name], claimToken=token, status="IN_REVIEW", handoverNote="Try it")
    api.do("reviewSubmit", "task { ref }", taskId=task["S"], verdict="REQUEST_CHANGES", note="No")
    token = api.claim(project, "reviewer", kind="REVIEW")["claimToken"]
    before, exported, epic = (
        everything(api, project),
        api.export(project),
        api.task(task["P"], "id"),
    )

    delete(api, project)
    assert driver.execute_query("MATCH (s:Start {id: $id}) RETURN s", epic).records == []
    restore(api, exported)
    assert (everything(api, project), api.export(project)) == (before, exported)
    api.do("reviewSubmit", "task { ref }", taskId=task["R"], verdict="APPROVE", claimToken=token)
    assert api.update(task["X"], status="CANCELLED")["nowReady"] == [{"ref": task["C"]}]
    assert api.claim(project)["task"]["ref"] == task["S"]


def test_an_export_cannot_hold_a_ring_of_parents_or_eleven_levels(api):
    project, task = api.graph("A>B " + " ".join("CDEFGHIJK"))
    refs, lines = list(task.values()), api.export(project).splitlines()
    delete(api, project)

    def with_parents(parents):
        records = [json.loads(line) for line in lines]
        return "\n".join(
            json.dumps(it | {"parent_ref": parents[it["ref"]]} if it.get("ref") in parents else it)
            for it in records
        )

    assert "ring" in refusal(api, with_parents({task["B"]: task["A"]}))
    assert "ring" in refusal(api, with_parents({task["C"]: task["D"], task["D"]: task["C"]}))
    assert "ring" in refusal(api, with_parents({task["C"]: task["C"]}))
    assert "too high" in refusal(api, with_parents({task["C"]: f"{project}-99"}))
    assert "10 levels" in refusal(api, without_edges(with_parents(dict(pairwise(refs)))))
    restore(api, without_edges(with_parents(dict(pairwise(refs[1:])))))


def without_edges(exported):
    return exported.replace('"DEPENDS_ON"', '"RELATES_TO"')


def test_nothing_is_ever_overwritten(api, worked_on):
    project, *_ = worked_on
    exported = api.export(project)
    assert "never overwrites" in refusal(api, exported)
    assert "as it is" in refusal(api, exported, identifier="OTHER")
    project_id = api.project(project, "id")["id"].encode()
    renamed = exported.replace(project.encode(), b"COPY").replace(
        project_id, project_id[:-12] + b"0" * 12
    )
    assert "already here" in refusal(api, renamed)
    assert api.export(project) == exported and api.project("COPY", "id") is None


def test_an_export_cut_off_or_missing_a_line_is_refused(api, worked_on):
    project, *_ = worked_on
    lines = api.export(project).splitlines(keepends=True)
    delete(api, project)
    for place in range(1, len(lines)):
        assert "cut off" in refusal(api, b"".join(lines[:place]))
        assert "Line " in refusal(api, b"".join(lines[:place] + lines[place + 1 :]))
    assert "Line " in refusal(api, b"".join(lines)[:-20])
    assert api.project(project, "id") is None


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n \n").rstrip(),
        lambda text: text.replace("+00:00", "Z").replace('"version":3}', '"version":3.0}', 1),
        lambda text: re.sub(r"(-\d\d)T(\d\d:)", r"\1 \2", text),
        lambda text: re.sub(r'"status":"\w+"', lambda status: status[0].lower(), text),
    ],
    ids=["bom and crlf", "blank lines", "z", "space in dates", "lower case"],
)
def test_an_export_as_people_save_it_gives_the_same_project(api, worked_on, resave):
    project, *_ = worked_on
    exported = api.export(project)
    delete(api, project)
    assert api.export(restore(api, resave(exported.decode()))) == exported


def test_a_newer_format_a_ring_or_an_unknown_line_is_refused(api):
    project, task = api.graph("A>B")
    api.link(task["B"], task["A"], "RELATES_TO")
    exported = api.export(project)
    delete(api, project)
    assert "format '4'" in refusal(api, exported.replace(b'"version":3}', b'"version":4}', 1))
    assert "ring" in refusal(api, exported.replace(b"RELATES_TO", b"DEPENDS_ON"))
    assert "kind is 'Edge', not" in refusal(api, exported.replace(b'"edge",', b'"Edge",'))


def test_an_export_is_one_snapshot_while_others_write(api, other_api, project):
    task = list(api.plan(project, {str(n): {"title": "0"} for n in range(1500)}).values())
    stop = Event()

    def write():
        for turn in range(1, 700):
            other_api.update(task[turn], title=str(turn))
            other_api.update(task[-turn], title=str(turn))
            other_api.do("edgeCreate", **edge(task[turn], task[-turn]))
            report(other_api, project, new_run(task[turn]), new_run(task[-turn]))
            other_api.do("taskDelete", taskId=task[-turn], preview=turn % 2 == 0)
            if stop.is_set():
                return

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        exports = [api.export(project) for _ in range(3)]
        stop.set()
        writing.result()

    assert len(set(exports)) > 1
    for exported in exports:
        lines = [json.loads(line) for line in exported.splitlines()[1:]]
        titles, edges = {}, set()
        for event in (line for line in lines if line["kind"] == "event"):
            if event["type"] in ("TASK_CREATED", "TASK_UPDATED"):
                titles[event["task_ref"]] = event["after"]
            elif event["type"] == "TASK_DELETED":
                del titles[event["task_ref"]]
            elif event["type"].startswith("EDGE"):
                edges ^= {event["edge_id"]}
        assert titles == {line["ref"]: line["title"] for line in lines if line["kind"] == "task"}
        with_runs = {line["task_ref"] for line in lines if line["kind"] == "run"}
        assert with_runs <= titles.keys()
        assert edges == {line["id"] for line in lines if line["kind"] == "edge"}
    delete(api, project)
    assert api.export(restore(api, exports[-1])) == exports[-1]


def test_an_export_has_what_was_saved_without_an_event_while_it_ran(api, other_api, project):
    """Each round renews the first task and then the last, which are copied far apart."""
    first, *_, last = api.plan(project, {str(n): {"title": "T"} for n in range(1500)}).values()
    tokens = {
        ref: api.do("claimAcquire", taskId=ref, worker="w")["claimToken"] for ref in (first, last)
    }
    renewals, stop = [], Event()

    def renew():
        while not stop.is_set():
            for ref, token in tokens.items():
                claim = "task { claim { expiresAt } }"
                renewed = other_api.do("claimRenew", claim, taskId=ref, claimToken=token)
                renewals.append(datetime.fromisoformat(renewed["task"]["claim"]["expiresAt"]))

    with ThreadPoolExecutor() as pool:
        renewing = pool.submit(renew)
        eventually(lambda: len(renewals) > 2)
        exported = api.export(project)
        stop.set()
        renewing.result()
    expiries = (json.loads(line).get("claim_expires_at") for line in exported.splitlines())
    earlier, later = sorted(datetime.fromisoformat(time) for time in expiries if time)
    assert renewals.index(later) == renewals.index(earlier) + 1


def test_long_texts_go_in_many_batches_and_none_is_lost(api, project):
    plans = {str(n): {"title": "T", "implementationPlan": str(n) * 500_000} for n in range(10)}
    task = api.plan(project, plans)
    for letter in "abcdef":
        api.update(task["0"], implementationPlan=letter * 500_000)
    sent = api.metric("piyaz_gql_statements_total")
    exported = api.export(project)
    for name, least in (("export_tasks", 3), ("export_events", 3)):
        assert api.metric("piyaz_gql_statements_total")[name] - sent.get(name, 0) >= least
    delete(api, project)
    assert api.export(restore(api, exported)) == exported
    assert api.task(task["9"], "implementationPlan") == {"implementationPlan": "9" * 500_000}


def test_a_redaction_cuts_off_an_export_that_is_being_sent(api, other_api, project):
    task = api.new_task(project, implementationPlan="x")
    for letter in "abcdefghijklmnop":  # more than the sockets between us can hold
        api.update(task, implementationPlan=letter * 500_000)
    api.update(task, title="The key is hunter2hunter2")
    narrow = httpx.HTTPTransport(socket_options=[(SOL_SOCKET, SO_RCVBUF, 65_536)], verify=False)
    slow = httpx.Client(transport=narrow, headers=api.headers, timeout=120)
    with slow, slow.stream("GET", f"{api.url}/export/{project}") as response:
        other_api.do(
            "projectRedact", "redacted", projectId=project, text="hunter2hunter2", preview=False
        )
        with pytest.raises(httpx.RemoteProtocolError):
            response.read()
    assert b"hunter2" not in api.export(project)


def test_the_export_of_format_1_still_opens_whole(api):
    """Never change the fixture: users hold files like it."""
    delete(api, "FORMAT1")
    exported = api.export(restore(api, FIXTURE.read_bytes()))
    lines = list(zip(FIXTURE.read_bytes().splitlines(), exported.splitlines(), strict=True))
    for old, new in lines[1:]:
        old, new = json.loads(old), json.loads(new)
        if new.get("needs_worker"):  # that release made up a claim to say so
            old = {key: value for key, value in old.items() if not key.startswith("claim_")}
        for decision in new.get("decisions", ()):
            assert decision.pop("provisional") is False
        assert old.items() <= new.items()
    assert api.task("FORMAT1-1", "state stale") == {"state": "IN_PROGRESS", "stale": True}
    assert api.task("FORMAT1-3", "finishedAt")["finishedAt"].startswith("2026-12-25T21:10:06")


VALUES = st.sampled_from([None, -1, 2**63, 1.5, "", "x", "x" * 9000, [], [None], [{}], {}, True])


@settings(max_examples=100)
@given(line=st.integers(0, 200), key=st.integers(0, 50), value=VALUES)
def test_a_mangled_export_is_refused_or_restored_sound(api, line, key, value):
    lines = [json.loads(text) for text in FIXTURE.read_bytes().splitlines()]
    chosen = lines[line % len(lines)]
    chosen[sorted(chosen)[key % len(chosen)]] = value
    delete(api, "FORMAT1")
    response = api.import_file("\n".join(map(json.dumps, lines)))
    assert response.status_code in (200, 400, 413), response.text
    if response.status_code != 200:
        assert api.project("FORMAT1", "id") is None
        return
    _, _, tasks, edges, events, *_ = everything(api, "FORMAT1")
    counts = {"tasks": len(tasks), "edges": len(edges), "events": len(events)}
    counts |= {"runs": 0, "runners": 0}
    assert json.loads(api.export("FORMAT1").splitlines()[-1]) == {"kind": "end", **counts}


def test_a_restore_names_each_cause_once(api):
    content = '{"id": "a-1", "title": "Blank me", "status": "open"}'
    project = api.import_file(content).json()["project"]["identifier"]
    blanked = api.export(project).replace(b"Blank me", b"")
    (error,) = api.import_file(blanked).json()["errors"]
    assert error["message"] == "Line 3: title cannot be blank."


def test_landings_notes_deferrals_reverts_and_long_runs_are_restored(api):
    project, task = api.graph("A(done) B>A C D", P="C")
    api.update(task["A"], landedCommit="abc")
    api.do("taskShip", "taskRefs", projectId=project)
    api.do("taskRevert", "__typename", taskId=task["A"], note="Too slow", redo=True)
    api.update(task["P"], notBefore="2999-01-01T00:00:00Z")
    api.do("taskTell", "__typename", taskId=task["D"], text="Mind the cache")
    api.new_task(project, suggested=True)
    for number in range(7):
        run = start(api, project, task["D"], "REVIEW", log="é\n" * 60_000, diff="+\n" * 600_000)
        report(api, project, {"id": run, "log": "x\n" * 60_000})
        report(api, project, {"id": run, "log": "end", "outcome": "FAILED" if number else None})
    before, exported = everything(api, project), api.export(project)
    delete(api, project)
    restore(api, exported)
    assert (everything(api, project), api.export(project)) == (before, exported)
    assert api.task(task["C"], "state") == {"state": "BLOCKED"}
    latest = start(api, project, task["D"])
    assert api.every(project, "runs", "id")[0] == {"id": latest}


def test_work_that_needs_a_worker_has_no_made_up_claim_and_is_read_from_one(api, project):
    ref = api.new_task(project, status="IN_REVIEW")
    api.update(ref, status="IN_PROGRESS")
    exported = api.export(project)
    assert b'"needs_worker":true' in exported and b"claim_" not in exported
    made_up = b'"claim_kind":"IMPLEMENT","claim_worker":"unknown","claim_expires_at":"2025-01-01"'
    as_format_2 = exported.replace(b'"needs_worker":true', made_up)
    delete(api, project)
    restore(api, as_format_2.replace(b'"version":3}', b'"version":2}', 1))
    assert api.claim(project)["task"]["ref"] == ref


@pytest.mark.parametrize(
    ("kind", "wrong", "cause"),
    [
        ("run", {"task_ref": "NO-1"}, "not a ref"),
        ("run", {"outcome": "FAILED"}, "ended_at"),
        ("run", {"cost_usd": -1}, "costUsd"),
        ("run", {"number": 0}, "number"),
        ("run", {"changes": [{"path": ""}]}, "blank"),
        ("run", {"log": 3}, "log"),
        ("runner", {"state": "silent"}, "SILENT"),
    ],
)
def test_a_bad_run_is_refused_by_its_line(api, project, kind, wrong, cause):
    start(api, project)
    report_runner(api, project)
    lines = [json.loads(line) for line in api.export(project).splitlines()]
    mangled = [json.dumps(line | wrong if line.get("kind") == kind else line) for line in lines]
    message = refusal(api, "\n".join(mangled))
    assert message.startswith("Line ") and cause in message


def test_an_export_is_private_and_has_logs_only_for_who_may_read_them(api, project, tmp_path):
    start(api, project, log="hunter2", diff="+x")
    secret = api.do("tokenCreate", name=unique(), role="READ")["secret"]
    with Api(api.url, secret) as reader:
        assert b"hunter2" not in reader.export(project) and b'"+x"' in reader.export(project)
    assert "left out" in Cli(api.url, secret, tmp_path).run("export", project).stderr
    cli = Cli(api.url, api.token, tmp_path)
    cli("export", project, "--output", "named")
    with (tmp_path / "redirected").open("w") as redirected:
        cli("export", project, stdout=redirected)
    for file in (tmp_path / "named", tmp_path / "redirected"):
        assert (file.stat().st_mode & 0o777, "hunter2" in file.read_text()) == (0o600, True)
