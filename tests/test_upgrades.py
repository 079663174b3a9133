"""What earlier releases stored opens whole, and the last one's programs work with this server."""

import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support.client import TASK, Api, codes, refs
from support.documents import briefing, named, section
from support.halfway import finish, stop_halfway
from support.relay import COMMIT, Relay
from support.releases import FIRST_RELEASE, LAST_RELEASE, check_out
from support.servers import COMMAND, Server, driver_of, environment, login

from piyaz_gql.database.format import FORMAT
from piyaz_gql.model.enums import EventType, TaskStatus
from piyaz_gql.model.records import Event, Task
from piyaz_gql.model.second_format import upgrade_task

ADMIN = "an-admin-token-for-the-upgrade-test"
PROJECTS = ("SHOP", "OLD", "BEADS")
ISSUES = 600  # several batches of the migration


def everything(api, project):
    """All that the first release could say of a project, but for its documents."""
    whole = "id title description status categories revision createdAt updatedAt"
    progress = "progress { total done cancelled inProgress inReview ready blocked }"
    tasks = api.every(project, "tasks", f"{TASK} createdAt updatedAt")
    for task in tasks:
        if task["claim"] and task["claim"]["expired"]:  # made up, for work that needs a worker
            task["claim"] = None
    return {
        "project": api.project(project, f"{whole} {progress}"),
        "tasks": tasks,
        "edges": api.every(project, "edges", "id statement note createdAt"),
        "order": api.every(project, "executionOrder", "wave task { ref }"),
        "events": api.events(project),
    }


def beads_file(count):
    def issue(n):
        needs = [{"issue_id": f"b{n}", "depends_on_id": f"b{n - 1}", "type": "blocks"}]
        status = ["closed", "in_progress", "open", "open"][n % 4]
        given = {
            "id": f"b{n}",
            "title": f"Issue {n}",
            "status": status,
            "design": f"Blueprint retries plan{n}",
        }
        return given | {"dependencies": needs * (n % 4 > 0)}

    return "\n".join(json.dumps(issue(n)) for n in range(count))


def fill(api):
    api.new_project(identifier="OLD")
    api.import_file(beads_file(ISSUES), identifier="BEADS").raise_for_status()
    held, sent_back = api.new_task("OLD", "Held"), api.new_task("OLD", "Sent back")
    token = api.do("claimAcquire", taskId=sent_back, worker="first")["claimToken"]
    api.update(sent_back, claimToken=token, status="IN_REVIEW")
    api.update(sent_back, status="IN_PROGRESS", handoverNote="Add a test")
    edge = {"sourceTaskId": sent_back, "targetTaskId": held, "edgeType": "RELATES_TO"}
    keyed = {
        "claimAcquire": {"taskId": held, "worker": "holder"},
        "taskCreate": {"projectId": "OLD", "task": {"title": "Once", "status": "DONE"}},
        "edgeCreate": {**edge, "note": "Shares the session table"},
        "planApply": {"projectId": "OLD", "tasks": [{"key": "a", "task": {"title": "Planned"}}]},
        "projectCreate": {"title": "Keyed"},
    }
    return [
        (mutation, {**given, "idempotencyKey": "k"}, api.do(mutation, **given, idempotencyKey="k"))
        for mutation, given in keyed.items()
    ]


def review_twice(api):
    """In a project of its own: one task approved at its second try, and one rejected."""
    project = api.new_project(identifier="SEEN")
    approved, rejected = (api.new_task(project, acceptanceCriteria=["Works"]) for _ in range(2))
    for ref, commit, verdict in [
        (approved, "aaa", "REQUEST_CHANGES"),
        (approved, "bbb", "APPROVE"),
        (rejected, "ccc", "REQUEST_CHANGES"),
    ]:
        token = api.do("claimAcquire", taskId=ref, worker="w")["claimToken"]
        api.update(ref, claimToken=token, status="IN_REVIEW", commit=commit, checkCriteria=["c1"])
        api.do("reviewSubmit", taskId=ref, verdict=verdict, note=f"About {commit}")
    api.update(approved, commit="merged")
    return api.export(project)


def kill_the_migration(old):
    """Returns how many tasks it had done, how many it had not, and the format that it left."""
    progress = """MATCH (s:Store), (t:Task)
    RETURN count(t.updated_order), count(t) - count(t.updated_order), max(s.format)"""

    def kill_after_a_batch(conversation, answer):
        if conversation[-1] == COMMIT and b"blueprint " in b"".join(conversation):  # a search term
            new.process.kill()
        return answer

    with Relay(login(old)["NEO4J_URI"]) as relay:
        relay.alter = kill_after_a_batch
        new = Server(old.folder, **login(old) | {"NEO4J_URI": relay.uri}).launch()
        try:
            assert new.process.wait(400) == -signal.SIGKILL, new.log
        finally:
            new.process.kill()
    with driver_of(old) as driver:
        return tuple(driver.execute_query(progress).records[0])


@pytest.fixture(scope="module", params=[FIRST_RELEASE, LAST_RELEASE])
def stored(request, tmp_path_factory):
    release = check_out(request.param, tmp_path_factory.mktemp("release"))
    folder = tmp_path_factory.mktemp("upgrade")
    with (
        Server(folder, "--example", PIYAZ_GQL_ADMIN_TOKEN=ADMIN, **release) as old,
        Api(old.url, ADMIN) as api,
    ):
        return SimpleNamespace(
            folder=folder,
            spent=fill(api),
            reviews=review_twice(api) if request.param == LAST_RELEASE else None,
            halfway=request.param == LAST_RELEASE
            and stop_halfway(tmp_path_factory.mktemp("halfway"), api, release),
            secret=api.do("tokenCreate", name="t", role="READ", projectIds=["OLD"])["secret"],
            seen={project: everything(api, project) for project in PROJECTS},
            exports={project: api.export(project) for project in PROJECTS},
            left_by_a_kill=kill_the_migration(old),
        )


@pytest.fixture(scope="module")
def upgraded(stored):
    with Server(stored.folder, PIYAZ_GQL_ADMIN_TOKEN=ADMIN) as new, Api(new.url, ADMIN) as api:
        for project in PROJECTS:  # before any test writes
            assert everything(api, project) == stored.seen[project]
        yield api


def test_a_migration_that_was_killed_half_way_is_finished_by_the_next_start(stored, upgraded):
    done, not_done, format_left = stored.left_by_a_kill
    assert done > 0 and not_done > 0 and format_left == FORMAT
    # No earlier release stored stems or sort keys, so these find only tasks that were rewritten.
    assert len(upgraded.every("BEADS", "tasks", "ref", 'filter: {text: "retry"}')) == ISSUES
    assert len(upgraded.every("BEADS", "tasks", "ref", "orderBy: UPDATED")) == ISSUES
    one = upgraded.every("BEADS", "tasks", "ref", 'filter: {text: "plan500"}')
    assert refs(one) == ["BEADS-501"]


def test_a_spent_key_answers_as_it_did_or_is_refused_and_never_writes_twice(stored, upgraded):
    revision, refused = upgraded.revision("OLD"), set()
    for mutation, given, answer in stored.spent:
        if (again := upgraded.attempt(mutation, **given)) != answer:
            assert codes(again) == ["IDEMPOTENCY_KEY_REUSED"]
            refused.add(mutation)
    assert refused == {"claimAcquire", *([] if stored.reviews else ["taskCreate", "edgeCreate"])}
    assert upgraded.revision("OLD") == revision


def test_briefings_show_what_older_tasks_built(upgraded):
    assert "  - Built:" in section(briefing(upgraded, "SHOP-9"), "PREREQUISITES")
    done = upgraded.every("SHOP", "tasks", "ref title", "filter: {status: [DONE]}")[0]
    twin = upgraded.new_task("SHOP", done["title"])
    assert done["ref"] in named(briefing(upgraded, twin, earlier_work=5), "EARLIER_WORK")


def test_times_come_from_history(upgraded):
    def times(ref):
        return upgraded.task(ref, "startedAt finishedAt")

    def first(ref, **parts):
        history = upgraded.task(ref, "history { nodes { at type after } }")["history"]["nodes"]
        return next(event["at"] for event in history[::-1] if parts.items() <= event.items())

    assert times("OLD-2") == {"startedAt": first("OLD-2", after="IN_PROGRESS"), "finishedAt": None}
    assert times("OLD-3") == {"startedAt": None, "finishedAt": first("OLD-3", type="TASK_CREATED")}
    assert times("BEADS-1")["finishedAt"] and times("OLD-4") == dict.fromkeys(times("OLD-4"))


def test_verdicts_come_from_history_in_the_database_and_in_an_export(stored, upgraded):
    if not stored.reviews:
        pytest.skip("the first release had no verdicts")
    verdicts = "approvedCommit rejectedCommit approvalNote notes { text }"
    for _ in range(2):
        assert [list(task.values()) for task in upgraded.every("SEEN", "tasks", verdicts)] == [
            ["bbb", None, "About bbb", []],
            [None, "ccc", None, [{"text": "About ccc"}]],
        ]
        reopened = upgraded.update("SEEN-1", status="PLANNED")["task"]
        assert not reopened["acceptanceCriteria"][0]["checked"]
        upgraded.do("projectDelete", projectId="SEEN", preview=False)
        upgraded.import_file(stored.reviews).raise_for_status()


def test_a_status_that_was_redacted_from_history_is_passed_over():
    task = Task("id", "project", 1, "A-1", "Title", 1, 9, status=TaskStatus.DONE, status_since=9)
    change = {"field": "status", "before": "[redacted]", "after": "DONE"}
    upgrade_task(task, [Event("project", 2, 9, EventType.TASK_UPDATED, "", **change)])
    assert task.finished_at == 9


def test_todays_runner_finishes_what_the_last_one_was_killed_in(stored, upgraded):
    if not stored.halfway:
        pytest.skip("the first release had no runner")
    finish(stored.halfway, upgraded)


def test_tokens_keep_their_reach(stored, upgraded):
    with Api(upgraded.url, stored.secret) as reader:
        assert reader.query("{ projects { nodes { identifier } } }")["projects"]["nodes"] == [
            {"identifier": "OLD"}
        ]
        assert reader.refused("taskUpdate", taskId="OLD-1", title="No") == "FORBIDDEN"


def test_work_goes_on_where_it_stood(stored, upgraded):
    (_, _, claim), *_ = stored.spent
    assert upgraded.refused("claimAcquire", taskId="OLD-1", worker="other") == "TASK_CLAIMED"
    upgraded.do("claimRenew", taskId="OLD-1", claimToken=claim["claimToken"])
    assert upgraded.claim("OLD")["task"]["ref"] == "OLD-2"
    assert upgraded.claim("BEADS")["task"] is None  # what was imported in progress is somebody's
    assert refs(upgraded.update("BEADS-2", status="DONE")["nowReady"]) == ["BEADS-3"]


@pytest.mark.parametrize("project", ["SHOP", "BEADS"])
def test_its_exports_restore(stored, upgraded, project):
    upgraded.do("projectDelete", projectId=project, preview=False)
    upgraded.import_file(stored.exports[project]).raise_for_status()
    assert everything(upgraded, project) == stored.seen[project]


def test_the_last_command_line_and_worker_run_against_this_server(api, tmp_path_factory, tmp_path):
    release = check_out(LAST_RELEASE, tmp_path_factory.mktemp("release"))
    env = environment(PIYAZ_GQL_URL=api.url, PIYAZ_GQL_TOKEN=api.token, **release)

    def run(*command):
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    project, task = api.graph("A>B")
    assert project in run(*COMMAND, "projects")
    assert task["B"] in run(*COMMAND, "ready", project)
    assert "Edge note AB" in run(*COMMAND, "context", task["A"])
    assert task["A"] in run(*COMMAND, "graph", project)
    (tmp_path / "backup.jsonl").write_text(run(*COMMAND, "export", project))
    api.do("projectDelete", projectId=project, preview=False)
    run(*COMMAND, "import", "backup.jsonl")
    worker = release["PYTHONPATH"] / "examples" / "worker.py"
    run(sys.executable, worker, api.url, project, "old", "echo", "Built")
    assert api.states(task) == {"A": "BLOCKED", "B": "IN_REVIEW"}
