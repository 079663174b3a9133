"""Several worker processes behind one port, and stopping a server that is in use."""

import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
from support.client import Api, codes
from support.concurrency import at_once
from support.servers import eventually


def test_workers_keep_the_promises_and_do_not_outlive_a_killed_parent(new_server, neo4j):
    routed = neo4j["NEO4J_URI"].replace("bolt", "neo4j")
    with (
        new_server("--workers", 2, NEO4J_URI=routed, NEO4J_DATABASE="neo4j") as server,
        Api(server.url, server.token) as api,
    ):
        project, task = api.graph("A")
        claims = at_once(*[partial(api.claim, project)] * 16)
        assert [claim["task"]["ref"] for claim in claims if claim["task"]] == [task["A"]]
        assert (
            at_once(*[partial(api.task, task["A"], "state")] * 16)
            == [{"state": "IN_PROGRESS"}] * 16
        )
        eventually(lambda: api.metric("piyaz_gql_requests_total")["/graphql 200"] == 34)

        children = psutil.Process(server.process.pid).children()
        server.stop(signal.SIGKILL)
        eventually(lambda: not any(c.is_running() and c.status() != "zombie" for c in children))


def test_a_shutdown_lets_requests_finish(new_server, project):
    lines = "\n".join(f'{{"id": "i-{n}", "title": "Imported"}}' for n in range(6000))
    with new_server() as server, Api(server.url, server.token) as api, ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.claim, project, waitSeconds=60)
        importing = pool.submit(api.import_file, lines)
        started = {"lock_for_work", "take_space"}
        eventually(lambda: started <= set(api.metric("piyaz_gql_statements_total")))
        assert server.stop() == 0
    assert importing.result().json()["tasks"] == 6000
    assert codes(waiting.result(), "hints") == ["ALL_FINISHED"]
