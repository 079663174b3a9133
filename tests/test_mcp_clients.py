"""MCP as real clients speak it."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.client import NOTE
from support.servers import eventually

ACCEPT = {"Accept": "application/json"}


def test_lists_and_objects_may_come_as_json_in_a_string(api, project):
    api.tool("task", action="create", projectId=project, title='["x"]', tags='["api", "é"]')
    assert api.task(f"{project}-1", "title tags") == {"title": '["x"]', "tags": ["api", "é"]}
    task = f'{{"title": "T", "dependsOn": [{{"targetTaskId": "{project}-1", "note": "{NOTE}"}}]}}'
    assert "[blocked]" in api.tool("plan", projectId=project, tasks=[{"key": "t", "task": task}])
    refused = api.tool_error("task", action="update", taskId=f"{project}-1", tags="api")
    assert refused.startswith("INVALID_INPUT at tags") and "list" in refused


def test_a_client_may_send_null_for_all_that_it_does_not_use_and_loses_nothing(api, project):
    offered = {tool["name"]: tool["inputSchema"]["properties"] for tool in api.tools()}

    def use(name, **given):
        return api.tool(name, **dict.fromkeys(offered[f"piyaz_{name}"]) | given)

    ref = f"{project}-1"
    use("task", action="create", projectId=project, title="T", estimate=2, executionRecord="R")
    use("task", action="update", taskId=ref, priority="urgent")
    kept = {"priority": "URGENT", "estimate": 2, "executionRecord": "R"}
    assert api.task(ref, " ".join(kept)) == kept
    use("project", action="update", projectId=project, title="New")
    use("plan", projectId=project, tasks=[{"key": "k", "task": {"title": "T", "tags": None}}])
    assert "revision: " in use("context", taskId=ref)
    assert use("query", type="list", projectId=project, after="", taskId="").startswith("2 tasks")
    assert use("analyze", type="ready", projectId=project, after="").startswith("2 ready")
    assert f"taskId: {ref}" in use("claim", action="acquire", projectId=project, worker="w")


def test_a_field_is_cleared_by_name_and_never_by_null(api, project):
    parent = api.new_task(project)
    ref = api.new_task(project, estimate=2, category="c", implementationPlan="P", parentId=parent)
    before = api.task(ref)
    api.tool("task", action="update", taskId=ref, description="", implementationPlan="")
    assert api.task(ref) == before
    api.tool("task", action="update", taskId=ref, clear=["implementationPlan", "parentId"])
    api.tool("task", action="update", taskId=ref, estimate=None, category=None)
    left = api.task(ref, "estimate category implementationPlan parent { ref }")
    assert {name for name, value in left.items() if value} == {"estimate", "category"}
    both = api.tool_error("task", action="update", taskId=ref, clear=["category"], category="d")
    assert "both set and cleared" in both
    assert "one of" in api.tool_error("task", action="update", taskId=ref, clear=["title"])


@pytest.mark.parametrize("number", [10**30, -(10**400), "9" * 30, 1e300], ids=range(4))
def test_no_number_is_too_large_to_be_refused(api, project, number):
    ref = api.new_task(project)
    calls = {
        "task": {"action": "update", "taskId": ref, "idempotencyKey": "k"},
        "claim": {"action": "acquire", "projectId": project, "worker": "w", "idempotencyKey": "k"},
        "context": {"taskId": ref},
        "query": {"type": "changes", "taskId": ref},
    }
    for tool in api.tools():
        name = tool["name"].removeprefix("piyaz_")
        for parameter, schema in tool["inputSchema"]["properties"].items():
            if schema["type"] in ("integer", "number"):
                refused = api.tool_error(name, **calls[name], **{parameter: number})
                assert refused.startswith("INVALID_INPUT") and parameter in refused
    assert api.revision(project) == 2


def test_tools_say_what_they_may_do(api):
    notes = {tool["name"].removeprefix("piyaz_"): tool["annotations"] for tool in api.tools()}
    assert all(note["openWorldHint"] is False for note in notes.values())
    reading = {name for name, note in notes.items() if note.get("readOnlyHint")}
    adding = {name for name, note in notes.items() if note.get("destructiveHint") is False}
    assert (reading, adding) == ({"context", "query", "analyze"}, {"claim", "plan"})


def test_an_unknown_tool_is_a_protocol_error(api):
    error = api.post_tool("nothing").json()["error"]
    assert error["code"] == -32602 and "piyaz_claim" in error["message"]


@pytest.mark.parametrize("owner", ["projectId", "taskId"])
def test_history_starts_after_the_revision_given(api, project, owner):
    ref = api.new_task(project)
    for title in "ABC":
        api.update(ref, title=title)
    of = {owner: project if owner == "projectId" else ref}
    text = api.tool("query", type="history", sinceRevision=3, **of)
    assert re.findall(r"^(\d+) \d{4}-", text, re.M) == ["5", "4"] and "For more" not in text


@pytest.mark.parametrize(
    ("tool", "arguments", "unused"),
    [
        ("query", {"type": "edges", "taskId": "SHOP-9"}, {"state": "done"}),
        ("query", {"type": "overview", "projectId": "SHOP"}, {"after": "x"}),
        ("query", {"type": "list", "projectId": "SHOP"}, {"taskId": "SHOP-9"}),
        ("query", {"type": "search", "projectId": "SHOP"}, {"sinceRevision": 3}),
        ("analyze", {"type": "ready", "projectId": "SHOP"}, {"taskId": "SHOP-9"}),
        ("claim", {"action": "acquire", "taskId": "SHOP-9", "worker": "w"}, {"tags": ["a"]}),
        ("claim", {"action": "renew", "taskId": "SHOP-9", "claimToken": "t"}, {"worker": "w"}),
        ("project", {"action": "list"}, {"status": "active"}),
        ("task", {"action": "delete", "taskId": "SHOP-9"}, {"title": "T"}),
    ],
)
def test_a_parameter_that_would_be_ignored_is_refused(api, tool, arguments, unused):
    assert f"does not take {next(iter(unused))}" in api.tool_error(tool, **arguments, **unused)


def test_a_project_named_beside_a_task_must_be_its_own(api, project):
    ref = api.new_task(project)
    assert api.tool("context", taskId=api.task(ref, "id")["id"], projectId=project)
    wrong = api.tool_error("task", action="update", taskId=ref, projectId="SHOP", title="New")
    assert "is not in project 'SHOP'" in wrong


class Session:
    def __init__(self, api):
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        name = api.post_mcp("initialize", **hello).headers["mcp-session-id"]
        self.headers = ACCEPT | {"Mcp-Session-Id": name}

    def send(self, api, method, parameters, **more):
        body = {"jsonrpc": "2.0", "method": method, "params": parameters, **more}
        return api.http.post("/mcp", json=body, headers=self.headers)

    def acquire(self, api, project):
        wish = {"action": "acquire", "projectId": project, "worker": "w", "waitSeconds": 60}
        answer = self.send(api, "tools/call", {"name": "piyaz_claim", "arguments": wish}, id=7)
        return answer.json()["result"]["content"][0]["text"]

    def cancel(self, api):
        assert self.send(api, "notifications/cancelled", {"requestId": 7}).status_code == 202


def start_waiting(pool, session, api, project):
    def locks():
        return api.metric("piyaz_gql_lock_wait_seconds_count").get("", 0)

    before = locks()
    waiting = pool.submit(session.acquire, api, project)
    eventually(lambda: locks() > before)
    return waiting


def test_a_cancelled_acquire_stops_waiting_and_another_clients_goes_on(api, project):
    mine, other = Session(api), Session(api)
    with ThreadPoolExecutor() as pool:
        cancelled, kept = (start_waiting(pool, s, api, project) for s in (mine, other))
        mine.cancel(api)
        assert cancelled.result().startswith("No task was claimed")
        ref = api.new_task(project)
        assert f"taskId: {ref}" in kept.result()


def test_an_acquire_that_was_cancelled_at_another_process_keeps_no_task(api, other_api, project):
    session = Session(api)
    with ThreadPoolExecutor() as pool:
        waiting = start_waiting(pool, session, api, project)
        session.cancel(other_api)
        ref = api.new_task(project)
        assert waiting.result().startswith("No task was claimed")
    assert api.task(ref, "state attempts") == {"state": "READY", "attempts": 0}


def test_a_wait_is_cut_short_of_clients_own_time_out(api, project):
    """A key is tied to what its call asked for, which shows the wait without sitting through it."""
    api.new_task(project)
    wish = {"action": "acquire", "projectId": project, "worker": "w", "idempotencyKey": "k"}
    first = api.tool("claim", **wish, waitSeconds=60)
    assert api.tool("claim", **wish, waitSeconds=45) == first
    assert api.tool_error("claim", **wish, waitSeconds=44).startswith("IDEMPOTENCY_KEY_REUSED")
    assert api.tool_error("claim", **wish, waitSeconds=61).startswith("LIMIT_EXCEEDED")


def test_a_claim_whose_briefing_fails_still_gives_its_token(api, driver):
    project, task = api.graph("A>B(done)")
    driver.execute_query("MATCH (t:Task {ref: $ref}) SET t.title = 5", ref=task["B"])
    text = api.tool("claim", action="acquire", projectId=project, worker="w")
    assert "Use piyaz_context" in text
    api.do("claimRenew", taskId=task["A"], claimToken=re.search("claimToken: (.*)", text)[1])
    api.do("projectDelete", projectId=project, preview=False)
