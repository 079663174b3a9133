"""`piyaz-gql mcp`, driven by the official client."""

import anyio
import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from support.servers import COMMAND, environment, free_port

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def bridge(url, token, mode="auto"):
    dead_proxy = f"http://127.0.0.1:{free_port()}"
    variables = environment(PIYAZ_GQL_TOKEN=token, http_proxy=dead_proxy, no_proxy="", NO_PROXY="")
    arguments = [*COMMAND[1:], "mcp", "--url", url]
    return Client(
        StdioServerParameters(command=COMMAND[0], args=arguments, env=variables), mode=mode
    )


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.is_error, result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_it_offers_what_the_server_does(server, api, mode):
    async with (
        httpx2.AsyncClient(headers=api.headers, trust_env=False) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http)) as direct,
        bridge(server.url, server.token, mode) as bridged,
    ):
        assert bridged.instructions == direct.instructions
        assert (await bridged.list_tools()).tools == (await direct.list_tools()).tools
        for ref, fails in (("SHOP-9", False), ("NONE-1", True)):
            answer = await call(bridged, "piyaz_context", taskId=ref)
            assert answer == await call(direct, "piyaz_context", taskId=ref)
            assert answer[0] is fails


async def test_a_waiting_claim_holds_up_no_other_call(server, api):
    project, ref = api.graph("A>B(in_review)")

    async def claim():
        wanted = {"projectId": project, "worker": "patient", "waitSeconds": 60}
        failed, text = await call(client, "piyaz_claim", action="acquire", **wanted)
        assert not failed and ref["A"] in text

    async with bridge(server.url, server.token) as client, anyio.create_task_group() as group:
        group.start_soon(claim)
        await call(client, "piyaz_context", taskId=ref["A"])
        await anyio.to_thread.run_sync(lambda: api.update(ref["B"], status="DONE"))


async def test_it_outlasts_a_server_that_comes_and_goes(new_server, server):
    restarting = new_server()
    async with bridge(restarting.url, restarting.token) as client:
        with pytest.raises(MCPError, match="piyaz-gql serve"):
            await client.list_tools()
        for _ in range(2):
            failed, text = await call(client, "piyaz_context", taskId="SHOP-9")
            assert failed and text.startswith("UNAVAILABLE: No server answers")
            with restarting:
                failed, text = await call(client, "piyaz_context", taskId="SHOP-9")
                assert not failed and "SHOP-9" in text


async def test_a_bad_token_is_explained_and_not_quoted(server):
    async with bridge(server.url, "hunter2") as client:
        with pytest.raises(MCPError, match="PIYAZ_GQL_TOKEN"):
            await client.list_tools()
        failed, text = await call(client, "piyaz_context", taskId="SHOP-9")
        assert failed and "not known" in text and "hunter2" not in text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_cancelled_acquire_takes_nothing(server, api, mode):
    project, ref = api.graph("A>B(in_review)")
    wanted = {"projectId": project, "worker": "gone", "waitSeconds": 50}
    async with bridge(server.url, server.token, mode) as client:
        with anyio.move_on_after(2) as waiting:  # leaving it sends notifications/cancelled
            await call(client, "piyaz_claim", action="acquire", **wanted)
        assert waiting.cancelled_caught
        await call(client, "piyaz_context", taskId=ref["A"])
        api.update(ref["B"], status="DONE")
        await anyio.sleep(1.5)  # for a waiter that was left behind to wake
        assert api.task(ref["A"], "state attempts") == {"state": "READY", "attempts": 0}
