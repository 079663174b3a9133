from functools import partial

import psutil
import pytest
from support.concurrency import at_once
from support.sockets import EVENTS, Socket, socket_to
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


def test_events_come_in_order_from_a_revision_whichever_process_wrote_them(api, other_api, project):
    api.new_task(project)

    def write(server):
        for _ in range(40):
            server.new_task(project)

    with socket_to(api) as socket:
        socket.start(id=project, after=1)
        seen, *_ = at_once(
            partial(socket.revisions, 81), partial(write, api), partial(write, other_api)
        )
    assert seen == list(range(2, 83))


def test_without_a_revision_it_starts_at_the_next_event(api, project):
    with socket_to(api) as socket:
        socket.start(id=project)
        while True:
            api.new_task(project)
            try:
                first = socket.connection.recv(timeout=0.2)
            except TimeoutError:
                continue
            break
    assert '"after":"A task"' in first


def test_a_bad_start_is_an_error_with_a_code(api, project):
    for variables, code in [
        ({"id": "NOPE"}, "NOT_FOUND"),
        ({"id": project, "after": 9}, "INVALID_INPUT"),
    ]:
        with socket_to(api) as socket:
            socket.start(**variables)
            assert socket.error_code() == code


def test_it_ends_when_the_project_is_deleted(api, project):
    with socket_to(api) as socket:
        socket.start(id=project, after=0)
        assert socket.revisions(1) == [1]
        api.do("projectDelete", projectId=project, preview=False)
        ending = socket.receive()
        assert (ending["type"], ending["payload"][0]["extensions"]["code"]) == (
            "error",
            "NOT_FOUND",
        )
        socket.send(type="ping")
        assert socket.receive()["type"] == "pong"  # and no `complete`


def test_a_syntax_error_fails_only_its_own_operation(api, project):
    with socket_to(api) as socket:
        socket.start("subscription {")
        assert socket.receive()["type"] == "error"
        socket.start(id=project, after=0)
        assert socket.revisions(1) == [1]


def test_connection_init_may_have_a_null_payload_but_subscribe_may_not(api):
    url, options = api.url.replace("http", "ws"), {"additional_headers": api.headers, "proxy": None}
    with connect(f"{url}/graphql", subprotocols=["graphql-transport-ws"], **options) as connection:
        socket = Socket(connection)
        socket.send(type="connection_init", payload=None)
        assert socket.receive()["type"] == "connection_ack"
        socket.send(type="subscribe", id="1", payload=None)
        with pytest.raises(ConnectionClosed, match="4400"):
            socket.receive()


def test_a_socket_runs_100_operations_at_once(api, project):
    with socket_to(api) as socket:
        for number in range(101):
            payload = {"query": EVENTS, "variables": {"id": project}}
            socket.send(type="subscribe", id=str(number), payload=payload)
        refused = socket.receive()
    assert (refused["id"], refused["payload"][0]["extensions"]["code"]) == ("100", "LIMIT_EXCEEDED")


def test_a_subscriber_that_does_not_read_holds_up_nobody_and_is_not_buffered_for(
    api, server, project
):
    ref, writes = api.new_task(project), 160
    memory = psutil.Process(server.process.pid).memory_info
    with socket_to(api, max_queue=1, close_timeout=0) as socket:
        socket.start(id=project, after=2)
        for number in range(writes):
            if number == 40:
                before = memory().rss
            api.do("taskUpdate", "__typename", taskId=ref, implementationPlan=f"{number:>400000}")
        assert memory().rss - before < 24e6  # half of what it has not read since
    with socket_to(api) as socket:
        socket.start(id=project, after=2)
        assert socket.revisions(writes) == list(range(3, writes + 3))
