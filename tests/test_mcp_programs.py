"""MCP for a program, which reads `structuredContent` and none of the text."""

import json

import pytest
from support.client import NOTE


@pytest.fixture
def use(api):
    def call(tool, **arguments):
        return api.post_tool(tool, **arguments).json()["result"].get("structuredContent")

    return call


def test_a_worker_loop_needs_no_text(api, use, project):
    tasks = [{"key": "db", "title": "DB"}, {"title": "API", "dependsOn": {"db": NOTE}}]
    first, second = (it["ref"] for it in use("plan", projectId=project, tasks=tasks)["created"])
    acquire = {"action": "acquire", "projectId": project, "worker": "w"}
    assert use("claim", **acquire, preview=True)["task"]["ref"] == first
    freed = []
    while (claim := use("claim", **acquire))["claimToken"]:
        held = {name: claim[name] for name in ("taskId", "claimToken")}
        assert claim["revision"] == api.revision(project)
        assert use("claim", action="renew", **held)["stale"] is False
        done = use("claim", action="finish", **held, status="done", executionRecord="Built")
        assert (done["task"]["ref"], done["task"]["state"]) == (claim["taskId"], "done")
        freed += [task["ref"] for task in done["nowReady"]]
    assert freed == [second] and [hint["code"] for hint in claim["hints"]] == ["ALL_FINISHED"]
    (error,) = use("claim", action="renew", **held)["errors"]
    assert (error["code"], error["field"]) == ("CLAIM_LOST", ["claimToken"])


def test_a_briefing_is_sent_once_and_every_client_can_get_at_it(api, use, project):
    ref = api.new_task(project, description="A rare phrase")
    result = api.post_tool("claim", action="acquire", taskId=ref, worker="w").json()["result"]
    assert json.dumps(result).count("A rare phrase") == 1
    assert "piyaz_context" in result["structuredContent"]["message"]
    assert use("context", taskId=ref) is None
    assert use("query", type="overview", projectId=project) is None


def test_a_list_can_be_walked(api, use, project):
    api.plan(project, {str(n): {"title": "T", "tags": ["a", "b"]} for n in range(60)})
    first = use("analyze", type="ready", projectId=project)
    last = use("analyze", type="ready", projectId=project, after=first["after"])
    found = [item["ref"] for item in first["items"] + last["items"]]
    assert found == [f"{project}-{n}" for n in range(1, 61)]
    assert (last["totalCount"], last["after"]) == (60, None)
    meta = use("query", type="meta", taskId=found[0])
    assert (meta["version"], meta["tags"], meta["stale"]) == (1, ["a", "b"], False)


def test_a_dashboard_orders_filters_and_looks_across_projects(api, use):
    project, ref = api.graph("A(done) B C(in_review)")
    api.update(ref["B"], addCriteria=["Works"])

    def found(**by):
        return [it["ref"] for it in use("query", type="list", projectId=project, **by)["items"]]

    assert found(orderBy="updated", updatedSince="1h")[0] == ref["B"]
    assert found(updatedSince="2999-01-01") == []
    assert found(uncheckedCriteria=True) == [ref["B"]]
    everywhere = use("analyze", type="attention")["totalCount"]
    assert everywhere == api.query("{ attention { totalCount } }")["attention"]["totalCount"] > 1


def test_a_plan_takes_the_shape_of_a_plan_file(api, use, project):
    tasks = [
        {"key": "db", "title": "DB", "criteria": ["Migrates"], "estimate": 2, "task": None},
        {"title": "Web", "dependsOn": [{"key": "db", "note": NOTE}], "children": ["Log in"]},
        {"title": "Later", "notBefore": "2999-01-01", "priority": "urgent"},
    ]
    made = use("plan", projectId=project, tasks=tasks, rules=["Write tests"])
    db, web, child, later = (task["ref"] for task in made["created"])
    assert api.task(db, "estimate acceptanceCriteria { text }") == {
        "estimate": 2,
        "acceptanceCriteria": [{"text": "Migrates"}],
    }
    assert api.task(child, "state parent { ref }") == {"state": "BLOCKED", "parent": {"ref": web}}
    assert api.task(later, "notBefore")["notBefore"].startswith("2999-01-01T00:00")
    assert api.project(project, "rules { text }")["rules"] == [{"text": "Write tests"}]


@pytest.mark.parametrize(
    ("child", "cause"),
    [
        ({"title": "In", "critera": ["x"]}, "task 'In': There is no field 'critera'"),
        ({"title": "In", "dependsOn": {"gone": NOTE}}, "task 'In', dependsOn: There is no task"),
    ],
)
def test_a_plans_mistake_is_named_by_its_task(api, project, child, cause):
    tasks = [{"title": "Out", "children": [child]}]
    assert cause in api.tool_error("plan", projectId=project, tasks=tasks)
    assert api.revision(project) == 1


def test_a_plan_past_the_limit_is_refused_before_its_tasks_are_read(api, project):
    refused = api.tool_error("plan", projectId=project, tasks=[{"nonsense": 1}] * 5001)
    assert refused.startswith("LIMIT_EXCEEDED") and "5,000" in refused


def test_not_before_is_set_in_iso_8601_and_cleared(api, use, project):
    ref = use("task", action="create", projectId=project, title="T", notBefore="2999-01-01")
    task = {"taskId": ref["task"]["ref"]}
    assert use("query", type="meta", **task)["notBefore"].startswith("2999-01-01")
    assert "ISO 8601" in api.tool_error("task", action="update", **task, notBefore="soon")
    use("task", action="update", **task, clear=["notBefore"])
    assert use("query", type="meta", **task)["notBefore"] is None
