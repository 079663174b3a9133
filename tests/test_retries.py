import pytest
from support.client import Api, edge, unique


def keyed_calls(api):
    """For each mutation with a key: an input that writes, and a change that makes it another."""
    project, task = api.graph("A>B C D")
    edge_id = api.every(project, "edges", "id")[0]["id"]
    token = api.do("claimAcquire", taskId=task["D"], worker="w")["claimToken"]
    c_id = api.task(task["C"], "id")["id"]
    plan = [{"key": "k", "task": {"title": "x"}}]
    return project, {
        "projectCreate": ({"title": "x", "identifier": unique()}, {"title": "y"}),
        "projectUpdate": ({"projectId": project, "title": "x"}, {"title": "y"}),
        "taskCreate": ({"projectId": project, "task": {"title": "x"}}, {"task": {"title": "y"}}),
        "taskUpdate": ({"taskId": task["B"], "status": "DONE"}, {"title": "y"}),
        "taskDelete": ({"taskId": c_id, "preview": False}, {"taskId": task["A"]}),
        "edgeCreate": (edge(task["C"], task["A"]), {"note": "Other words here"}),
        "edgeUpdate": ({"edgeId": edge_id, "note": "New words here"}, {"edgeType": "RELATES_TO"}),
        "edgeRemove": ({"edgeId": edge_id}, {"edgeId": api.link(task["C"], task["B"])["id"]}),
        "planApply": ({"projectId": project, "tasks": plan}, {"tasks": plan * 2}),
        "claimAcquire": ({"projectId": project, "worker": "w"}, {"worker": "v"}),
        "claimRelease": ({"taskId": task["D"], "claimToken": token}, {"handoverNote": "y"}),
    }


@pytest.mark.parametrize(
    "mutation",
    "projectCreate projectUpdate taskCreate taskUpdate taskDelete edgeCreate edgeUpdate "
    "edgeRemove planApply claimAcquire claimRelease".split(),
)
def test_a_repeat_writes_nothing_and_answers_the_same_from_any_process(api, other_api, mutation):
    project, calls = keyed_calls(api)
    given, difference = calls[mutation]
    given["idempotencyKey"] = unique()
    first = api.do(mutation, **given)
    revision = api.revision(project)
    assert other_api.do(mutation, **given) == first
    assert api.refused(mutation, **given | difference) == "IDEMPOTENCY_KEY_REUSED"
    assert api.revision(project) == revision


def test_a_repeat_reads_things_as_they_are_now(api, project):
    given = {"projectId": project, "task": {"title": "Old"}, "idempotencyKey": "k"}
    ref = api.do("taskCreate", **given)["task"]["ref"]
    api.update(ref, title="New")
    assert api.do("taskCreate", **given)["task"]["title"] == "New"
    api.do("taskDelete", taskId=ref, preview=False)
    assert api.do("taskCreate", **given)["task"] is None


def test_only_a_call_that_wrote_spends_its_key(api, project):
    claim = {"projectId": project, "worker": "w", "idempotencyKey": "k"}
    assert api.do("claimAcquire", **claim)["task"] is None
    create = {"projectId": project, "idempotencyKey": "k"}
    assert api.refused("taskCreate", **create, task={"title": " "}) == "INVALID_INPUT"
    api.do("taskCreate", **create, task={"title": "x"})
    assert api.do("claimAcquire", **claim)["task"]["title"] == "x"


def test_a_key_belongs_to_one_token_and_project(api, project):
    given = {"task": {"title": "x"}, "idempotencyKey": "shared"}
    api.do("taskCreate", projectId=project, **given)
    other = api.new_project()
    assert api.do("taskCreate", projectId=other, **given)["task"]["ref"] == f"{other}-1"
    with Api(api.url, api.do("tokenCreate", name=unique(), role="WRITE")["secret"]) as writer:
        assert writer.do("taskCreate", projectId=project, **given)["task"]["ref"] == f"{project}-2"


def test_a_key_is_forgotten_after_a_day(api, project, driver):
    given = {"projectId": project, "task": {"title": "x"}, "idempotencyKey": "k"}
    api.do("taskCreate", **given)
    age = "MATCH (r:Receipt {scope: $id}) SET r.expires_at = r.expires_at - $ms"
    project_id = api.project(project, "id")["id"]
    driver.execute_query(age, id=project_id, ms=23 * 3_600_000)
    assert api.do("taskCreate", **given)["task"]["ref"] == f"{project}-1"
    driver.execute_query(age, id=project_id, ms=3_600_000)
    assert api.do("taskCreate", **given)["task"]["ref"] == f"{project}-2"


def test_a_key_is_spent_only_as_long_as_its_write_is_in_the_project(api, project):
    def create(key):
        return api.do("taskCreate", projectId=project, task={"title": key}, idempotencyKey=key)

    kept = create("before the export")
    backup = api.export(project)
    create("after the export")
    api.do("projectDelete", projectId=project, preview=False)
    api.import_file(backup).raise_for_status()
    api.new_task(project, "At the revision that the lost write had")
    assert create("before the export") == kept
    again = create("after the export")
    assert again["task"]["ref"] == f"{project}-3" and create("after the export") == again
