"""`serve` with its own Neo4j and --no-auth. The tests share one server."""

import os
import resource
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from threading import Event

import httpx
import psutil
import pytest
from support.client import Api, edge, mutation_text, unique
from support.plans import scans_in
from support.servers import Server, driver_of, eventually, login, refusal_to_start
from support.sockets import socket_to
from websockets.exceptions import InvalidStatus

from piyaz_gql.database.format import FORMAT
from piyaz_gql.database.statements import statement, statements

PING = {"query": "{ projects { totalCount } }"}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("own"), "--example", "--no-auth") as server:
        yield server


@pytest.fixture(scope="module")
def api(own):
    with Api(own.url) as api:
        yield api


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_it_says_where_to_look_and_has_the_example(own, api):
    assert f"{own.url}/graphql" in own.log
    assert api.task("SHOP-9", "state") == {"state": "READY"}


def test_statements_are_cypher_5_whatever_the_database_prefers(own):
    def language(text):
        return driver.execute_query(f"EXPLAIN {text}", args={}).summary.plan["args"]["version"]

    prefer = "ALTER DATABASE neo4j SET DEFAULT LANGUAGE CYPHER {}".format
    with driver_of(own) as driver:
        driver.execute_query(prefer(25), database_="system")
        try:
            eventually(lambda: language("RETURN 1") == "25")
            texts = [statement("read_clock"), *statements("0001_first_schema")[:2]]
            assert set(map(language, texts)) == {"5"}
        finally:
            driver.execute_query(prefer(5), database_="system")


def test_no_statement_scans_on_a_nearly_empty_database(own):
    with driver_of(own) as driver:
        assert scans_in(driver) == {}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "evil.example"}, 403),
        ({"Host": "localhost.evil.example"}, 403),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "[", "Origin": "http://["}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused_on_every_route(api, headers, status):
    assert api.http.post("/graphql", json=PING, headers=headers).status_code == status
    assert api.http.get("/export/SHOP", headers=headers).status_code == status
    for path in ("/mcp", "/import"):
        assert (api.http.post(path, headers=headers).status_code == 403) == (status == 403)


def test_a_foreign_page_cannot_open_a_socket(api):
    with pytest.raises(InvalidStatus, match="403"), socket_to(api, origin="http://evil.example"):
        pass


def test_what_stops_a_start_is_one_sentence(own, tmp_path):
    assert refusal_to_start("--port", own.port).startswith(f"Port {own.port} is in use")
    assert "in use" in refusal_to_start("--data-dir", own.data_dir)
    assert "loopback only" in refusal_to_start("--host", "0.0.0.0", "--no-auth", **login(own))
    assert "unset one" in refusal_to_start("--data-dir", tmp_path, **login(own))
    assert "refused NEO4J_USERNAME" in refusal_to_start(**login(own) | {"NEO4J_PASSWORD": "wrong"})
    assert "NEO4J_URI must" in refusal_to_start(NEO4J_URI="localhost")
    assert "short" not in (message := refusal_to_start(PIYAZ_GQL_ADMIN_TOKEN="too short"))
    assert message.startswith("PIYAZ_GQL_ADMIN_TOKEN is not valid")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = {"PIYAZ_GQL_MAVEN_MIRROR": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        message = refusal_to_start("--data-dir", tmp_path, PIYAZ_GQL_CACHE_DIR=tmp_path, **offline)
    assert "download" in message


def test_a_newer_format_is_refused_untouched(own):
    with driver_of(own) as driver:
        driver.execute_query("MATCH (s:Store) SET s.format = s.format + 100")
        message = refusal_to_start(**login(own))
        (record,), *_ = driver.execute_query(
            "MATCH (s:Store) SET s.format = s.format - 100 RETURN s"
        )
    assert "upgrade piyaz-gql" in message and record["s"]["format"] > 0


def test_another_programs_database_is_refused_untouched(own):
    rename = "MATCH (s:Store) SET s.name = $name"
    everything = "MATCH (n) RETURN count(n), count(n.format)"
    with driver_of(own) as driver:
        driver.execute_query(rename, name="A shop")
        try:
            before = driver.execute_query(everything).records
            assert "another program's data" in refusal_to_start(**login(own))
            assert driver.execute_query(everything).records == before
        finally:
            driver.execute_query(rename, name="piyaz-gql")


def test_servers_that_start_together_migrate_together(own, api, tmp_path):
    with driver_of(own) as driver:
        driver.execute_query("DROP INDEX task_ref")
        driver.execute_query("MATCH (s:Store) REMOVE s.format")
        servers = [Server(tmp_path, **login(own)).launch() for _ in range(3)]
        try:
            for server in servers:
                server.wait_until_ready()
        finally:
            exits = [server.stop() for server in servers]
        assert exits == [0, 0, 0]
        formats = driver.execute_query("MATCH (s:Store) RETURN collect(s.format)").records[0][0]
    assert formats == [FORMAT]
    assert api.task("SHOP-9", "ref")


def test_a_database_that_hangs_is_unavailable_and_service_resumes(own, api):
    project, neo4j = api.new_project(), own.neo4j_process()
    write = {"projectId": project, "task": {"title": "x"}}
    neo4j.suspend()
    try:
        with ThreadPoolExecutor(8) as pool:
            calls = [
                pool.submit(api.error, mutation_text("taskCreate"), input=write) for _ in range(8)
            ]
        assert {call.result()[0] for call in calls} == {"UNAVAILABLE"}
        assert [api.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    finally:
        neo4j.resume()
    eventually(own.is_ready)
    assert api.new_task(project)


def test_a_full_disk_is_unavailable_and_service_resumes_once_it_takes_writes(own, api):
    project, neo4j = api.new_project(), own.neo4j_process()
    task = api.new_task(project, executionRecord="Before")
    write = {"taskId": task, "appendExecutionRecord": "During", "idempotencyKey": "full"}
    store = own.data_dir / "neo4j" / "data" / "transactions" / "neo4j"
    restarts = own.log.count("restarting it")

    neo4j.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    aside = store.rename(store.with_name("aside"))
    store.touch()  # so that the first restart cannot open the database either
    try:
        for _ in range(2):
            assert api.error(mutation_text("taskUpdate"), input=write)[0] == "UNAVAILABLE"
        assert not own.is_ready()
        eventually(lambda: own.log.count("restarting it") >= restarts + 2, seconds=300)
    finally:
        store.unlink()
        aside.rename(store)
    eventually(own.is_ready, seconds=300)
    assert "File too large" in own.log
    assert api.do("taskUpdate", **write)["task"]["executionRecord"].split() == ["Before", "During"]


@pytest.mark.parametrize("victims", [["neo4j"], ["server"], ["neo4j", "server"]])
def test_kill_9_loses_no_acknowledged_write_and_leaves_no_half_of_another(own, api, victims):
    project, imported, stop, acknowledged = api.new_project(), unique(), Event(), []
    lines = "\n".join(f'{{"id": "i-{n}", "title": "Imported"}}' for n in range(20_000))

    def plan(key):
        tasks = [{"key": name, "task": {"title": key}} for name in "ab"]
        return {
            "projectId": project,
            "tasks": tasks,
            "edges": [edge("a", "b")],
            "idempotencyKey": key,
        }

    def write(writer):
        keys = (f"{writer}-{turn}" for turn in count())
        while True:
            key = next(keys)
            try:
                body = api.post(mutation_text("planApply", "edgeCount"), input=plan(key)).json()
            except httpx.TransportError:
                return key
            if "errors" in body:
                assert body["errors"][0]["extensions"]["code"] == "UNAVAILABLE"
                return key
            assert body["data"]["planApply"]["userErrors"] == []
            acknowledged.append(key)
            if stop.is_set():
                return key

    neo4j, batches = (
        own.neo4j_process(),
        lambda: api.metric("piyaz_gql_statements_total").get("hold_space", 0),
    )
    with ThreadPoolExecutor(5) as pool:
        start = batches()
        writers = [pool.submit(write, writer) for writer in range(4)]
        pool.submit(api.import_file, lines, identifier=imported)
        eventually(lambda: len(acknowledged) > 10 and batches() > start + 2)
        for victim in victims:
            os.kill(neo4j.pid if victim == "neo4j" else own.process.pid, signal.SIGKILL)
        stop.set()
    eventually(lambda: is_gone(neo4j))
    if "server" in victims:
        own.process.wait()
        own.start()
    eventually(own.is_ready)

    for key in (uncertain := [writer.result() for writer in writers]):
        api.do("planApply", **plan(key))
    titles = [task["title"] for task in api.every(project, "tasks", "title")]
    assert sorted(titles) == sorted([*{*acknowledged, *uncertain}] * 2)
    assert len(api.every(project, "edges", "id")) * 2 == len(titles)
    assert api.project(imported, "id") is api.task(f"{imported}-1") is None
    assert api.import_file(lines[:100].rpartition("\n")[0], identifier=imported).status_code == 200


def test_what_a_dead_import_left_behind_is_swept(own, api, tmp_path):
    lines = "\n".join(f'{{"id": "i-{n}", "title": "Left"}}' for n in range(20_000))
    left = "MATCH (t:Task) WHERE NOT EXISTS { (:Project {id: t.project_id}) } RETURN t.title"

    with driver_of(own) as driver:

        def leftovers():
            return {title for (title,) in driver.execute_query(left).records}

        with (
            Server(tmp_path, **login(own)) as doomed,
            Api(doomed.url, doomed.token) as importer,
            ThreadPoolExecutor() as pool,
        ):
            pool.submit(importer.import_file, lines, identifier=unique())
            eventually(lambda: "Left" in leftovers())
            doomed.stop(signal.SIGKILL)
        assert "Left" in leftovers()
        driver.execute_query("MATCH (s:Space&!Project) SET s.hidden_at = 1")
        eventually(lambda: not leftovers())
    assert api.task("SHOP-9", "ref")


@contextmanager
def hangups(inherited):
    before = signal.signal(signal.SIGHUP, inherited)
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, before)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_hangup_is_an_orderly_stop(own, tmp_path, workers):
    with hangups(signal.SIG_DFL), Server(tmp_path, "--workers", workers, **login(own)) as server:
        assert server.stop(signal.SIGHUP) == 0
    assert not server.is_ready()


def test_under_nohup_a_hangup_is_ignored(own, tmp_path):
    with hangups(signal.SIG_IGN), Server(tmp_path, **login(own)) as server:
        server.process.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(1)
        assert server.is_ready()


def test_ctrl_c_stops_both_processes_and_a_later_start_needs_no_network(own, api):
    neo4j = own.neo4j_process()
    assert own.stop(signal.SIGINT) == 0 and is_gone(neo4j)
    assert "Traceback" not in own.log
    own.settings |= {"PIYAZ_GQL_MAVEN_MIRROR": own.url}
    assert not list(own.data_dir.glob("before-*"))
    (own.data_dir / "neo4j" / "format").unlink()  # as an older release leaves the folder
    own.start()
    assert api.project("SHOP", "progress { total }") == {"progress": {"total": 23}}
    assert (own.data_dir / f"before-format-{FORMAT}" / "neo4j" / "data" / "databases").is_dir()
