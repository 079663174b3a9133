"""What the first release stored opens whole, and its programs work against today's server."""

import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support.client import TASK, Api, refs
from support.relay import COMMIT, Relay
from support.releases import FIRST_RELEASE, check_out
from support.servers import COMMAND, Server, driver_of, environment, login

ADMIN = "an-admin-token-for-the-upgrade-test"
PROJECTS = ("SHOP", "OLD", "BEADS")
ISSUES = 1_200  # several batches of the migration


def everything(api, project):
    """All that the first release could say of a project, but for its documents."""
    whole = "id title description status categories revision createdAt updatedAt"
    progress = "progress { total done cancelled inProgress inReview ready blocked }"
    return {
        "project": api.project(project, f"{whole} {progress}"),
        "tasks": api.every(project, "tasks", f"{TASK} createdAt updatedAt"),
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
            "design": f"Blueprint plan{n}",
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


def kill_the_migration(old):
    """Returns how many tasks it had done, how many it had not, and the format that it left."""
    progress = """MATCH (s:Store), (t:Task)
    RETURN count(t.status_since), count(t) - count(t.status_since), max(s.format)"""

    def kill_after_a_batch(conversation, answer):
        if conversation[-1] == COMMIT and b"blueprint" in b"".join(conversation):  # a search term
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


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return check_out(FIRST_RELEASE, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    with (
        Server(folder, "--example", PIYAZ_GQL_ADMIN_TOKEN=ADMIN, **release) as old,
        Api(old.url, ADMIN) as api,
    ):
        return SimpleNamespace(
            folder=folder,
            spent=fill(api),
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
    assert done > 0 and not_done > 0 and format_left == 1
    # The first release did not search plans, so this finds only tasks that were rewritten.
    planned = upgraded.every("BEADS", "tasks", "ref", 'filter: {text: "blueprint"}')
    assert len(planned) == ISSUES
    one = upgraded.every("BEADS", "tasks", "ref", 'filter: {text: "plan700"}')
    assert refs(one) == ["BEADS-701"]


def test_spent_keys_answer_as_they_did(stored, upgraded):
    revision = upgraded.revision("OLD")
    for mutation, given, answer in stored.spent:
        assert upgraded.do(mutation, **given) == answer
    assert upgraded.revision("OLD") == revision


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
    assert refs(upgraded.update("BEADS-2", status="DONE")["nowReady"]) == ["BEADS-3"]


@pytest.mark.parametrize("project", ["SHOP", "BEADS"])
def test_its_exports_restore(stored, upgraded, project):
    upgraded.do("projectDelete", projectId=project, preview=False)
    upgraded.import_file(stored.exports[project]).raise_for_status()
    assert everything(upgraded, project) == stored.seen[project]


def test_its_command_line_and_worker_run_against_this_server(api, release, tmp_path):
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
    run(sys.executable, release["PYTHONPATH"] / "examples" / "worker.py", api.url, project, "old")
    assert api.project(project, "progress { done }")["progress"] == {"done": 2}
