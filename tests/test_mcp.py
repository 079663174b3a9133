import asyncio
import json
import re
from contextlib import asynccontextmanager

import httpx2
import pytest
from gql import Client as GraphQLClient
from gql import GraphQLRequest
from gql.transport.exceptions import TransportError
from gql.transport.websockets import WebsocketsTransport
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from support.client import NOTE, Api, unique
from support.sockets import EVENTS


@asynccontextmanager
async def official_client(api):
    async with (
        httpx2.AsyncClient(headers=api.headers, timeout=120, verify=False) as http,
        Client(streamable_http_client(f"{api.url}/mcp", http_client=http)) as client,
    ):
        yield client


def test_an_agent_plans_and_finishes_a_project_while_a_client_follows_across_a_restart(new_server):
    project, seen = unique(), []

    async def follow(api):
        url = api.url.replace("http", "ws") + "/graphql"
        while True:
            request = GraphQLRequest(EVENTS, variable_values={"id": project, "after": len(seen)})
            try:
                transport = WebsocketsTransport(url, init_payload=api.headers)
                async with GraphQLClient(transport=transport) as session:
                    async for result in session.subscribe(request):
                        seen.append(result["events"]["revision"])
            except (TransportError, OSError):
                await asyncio.sleep(0.2)

    async def work(server, api):
        async with official_client(api) as client:

            async def use(tool, **arguments):
                result = await client.call_tool(f"piyaz_{tool}", arguments)
                assert not result.is_error, result
                return result.content[0].text

            await use("project", action="create", title="Blog", identifier=project)
            follower = asyncio.create_task(follow(api))
            needs = [{"targetTaskId": "db", "note": NOTE}]
            tasks = [
                {"key": "api", "task": {"title": "API", "dependsOn": needs}},
                {"key": "db", "task": {"title": "DB", "acceptanceCriteria": ["Migrates"]}},
            ]
            await use("plan", projectId=project, tasks=tasks)
            acquire = {"action": "acquire", "projectId": project, "worker": "agent"}
            first = await use("claim", **acquire, idempotencyKey="one")
            await asyncio.to_thread(lambda: (server.stop(), server.start()))
            briefings = [await use("claim", **acquire, idempotencyKey="one")]
            assert briefings == [first]
            while "ALL_FINISHED" not in briefings[-1]:
                held = dict(re.findall(r"^(taskId|claimToken): (.*)", briefings[-1], re.M))
                done = {"status": "done", "executionRecord": f"Built {held['taskId']}"}
                done["checkCriteria"] = re.findall(r"- \[ \] (\w+):", briefings[-1])
                await use("task", action="update", **held, **done)
                briefings.append(await use("claim", **acquire))
        assert f"Built {project}-2" in briefings[1]
        async with asyncio.timeout(60):
            while len(seen) < api.revision(project):
                await asyncio.sleep(0.05)
        follower.cancel()
        await asyncio.gather(follower, return_exceptions=True)

    with new_server() as server, Api(server.url, server.token) as api:
        asyncio.run(work(server, api))
        assert api.project(project, "progress { percent }")["progress"]["percent"] == 100
        assert seen == list(range(1, api.revision(project) + 1))


def test_the_eight_definitions_are_small_and_teach_edges(api):
    async def definitions():
        async with official_client(api) as client:
            return (await client.list_tools()).tools

    tools = {
        t.name: t.model_dump(by_alias=True, exclude_none=True) for t in asyncio.run(definitions())
    }
    names = "edge context query analyze task project claim plan".split()
    assert set(tools) == {f"piyaz_{name}" for name in names}
    assert len(json.dumps(list(tools.values())).encode()) < 16_000
    assert all(word in tools["piyaz_edge"]["description"] for word in ("impossible", "harder"))
    for input_type in ("TaskInput", "TaskUpdateInput"):
        fields = api.query(f'{{ __type(name: "{input_type}") {{ inputFields {{ name }} }} }}')
        offered = tools["piyaz_task"]["inputSchema"]["properties"]
        names = {field["name"] for field in fields["__type"]["inputFields"]}
        assert names - set(offered) == names & {"force", "landedCommit", "planKey"}


def test_edges_are_made_changed_listed_and_removed(api):
    _, task = api.graph("A B")
    ends = {"sourceTaskId": task["A"], "targetTaskId": task["B"], "edgeType": "depends_on"}
    edge_id = re.search(r"edgeId ([\w-]+)", api.tool("edge", action="create", **ends, note=NOTE))[1]
    assert edge_id in api.tool("query", type="edges", taskId=task["B"])
    twin = api.tool_error("edge", action="create", **ends, note=NOTE)
    assert twin.startswith("DUPLICATE_EDGE") and edge_id in twin
    retyped = api.tool("edge", action="update", edgeId=edge_id, edgeType="relates_to")
    assert f"Now ready: {task['A']}" in retyped
    assert api.tool("edge", action="remove", edgeId=edge_id).startswith("Removed")


def test_tasks_are_created_changed_and_deleted(api, project):
    made = api.tool("task", action="create", projectId=project, title="T", tags=["a"], estimate=2)
    assert made.startswith(f"Created: {project}-1 [ready, normal] T")
    ref = {"taskId": f"{project}-1"}
    api.tool("task", action="update", **ref, tags=["b"], clear=["estimate"], priority="core")
    assert api.task(ref["taskId"], "tags estimate") == {"tags": ["a", "b"], "estimate": None}
    assert api.tool("task", action="delete", **ref).startswith("Preview")
    assert api.tool("task", action="delete", **ref, preview=False).startswith("Deleted")


def test_claims_are_renewed_and_released(api, project):
    ref = api.new_task(project, description="é" * 9000)
    text = api.tool("claim", action="acquire", taskId=ref, worker="w", maxBytes=4000)
    assert 3200 <= len(text.encode()) <= 4000
    held = {"taskId": ref, "claimToken": re.search("claimToken: (.*)", text)[1]}
    assert "claim: w, expires" in api.tool("query", type="meta", taskId=ref)
    api.update(ref, description="Changed")
    assert "STALE_CONTEXT" in api.tool("claim", action="renew", **held)
    assert "after: Changed" in api.tool("query", type="changes", taskId=ref)
    assert "[ready" in api.tool("claim", action="release", **held, handoverNote="So far")


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("context", {"taskId": "shop-9", "projectId": "SHOP"}, "revision: "),
        ("context", {"taskId": "SHOP-9", "depth": "agent"}, "## Prerequisites"),
        ("query", {"type": "search", "projectId": "SHOP", "query": "cart order"}, "SHOP-9 ["),
        ("query", {"type": "list", "projectId": "SHOP", "state": "cancelled"}, "1 task\nSHOP-6"),
        ("query", {"type": "overview", "projectId": "SHOP"}, "## Progress"),
        ("query", {"type": "meta", "projectId": "SHOP"}, "categories: "),
        ("query", {"type": "history", "projectId": "SHOP"}, "For more, call again with after"),
        ("query", {"type": "history", "taskId": "SHOP-9"}, "Created SHOP-9"),
        ("analyze", {"type": "ready", "projectId": "SHOP"}, "SHOP-9 [ready, urgent]"),
        ("analyze", {"type": "blocked", "projectId": "SHOP"}, "waits for SHOP-9"),
        ("analyze", {"type": "plannable", "projectId": "SHOP"}, "[plannable"),
        ("analyze", {"type": "downstream", "taskId": "SHOP-9"}, "hop 1: SHOP-10"),
        ("analyze", {"type": "critical_path", "projectId": "SHOP"}, "SHOP-10"),
        ("project", {"action": "list"}, "projects\n"),
    ],
)
def test_the_reading_tools_answer_on_the_example(api, tool, arguments, expected):
    assert expected in api.tool(tool, **arguments)


def test_a_long_list_stays_within_the_budget_and_can_be_walked(api, project):
    api.plan(project, {str(n): {"title": "😀\n" * 500} for n in range(60)})
    seen, after = [], {}
    while after is not None:
        text = api.tool("analyze", type="ready", projectId=project, **after)
        assert len(text.encode()) <= 32_000
        seen += re.findall(rf"^{project}-(\d+) ", text, re.M)
        after = (more := re.search('after: "(.*)"', text)) and {"after": more[1]}
    assert seen == [str(n) for n in range(1, 61)]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("context", {"taskId": "SHOP-999"}, "NOT_FOUND at taskId"),
        ("context", {"taskId": "SHOP-9", "maxBytes": 10}, "INVALID_INPUT at maxBytes"),
        ("context", {"taskId": "SHOP-9", "depth": "deep"}, "INVALID_INPUT at depth"),
        ("context", {"task": "SHOP-9"}, "INVALID_INPUT: There is no parameter 'task'"),
        ("analyze", {"type": "ready"}, "INVALID_INPUT: This needs projectId"),
        ("edge", {"action": "create", "note": NOTE}, "INVALID_INPUT: create needs edgeType"),
        ("task", {"action": "update", "taskId": "SHOP-9", "dependsOn": []}, "INVALID_INPUT"),
        ("task", {"action": "update", "taskId": "SHOP-9", "estimate": "NaN"}, "INVALID_INPUT"),
    ],
)
def test_a_refusal_is_a_tool_error_with_its_code(api, tool, arguments, expected):
    assert api.tool_error(tool, **arguments).startswith(expected)
