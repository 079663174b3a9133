"""A new user's server, started by `serve --detach` with no settings. The tests share its Neo4j."""

import json
import re
import stat
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import anyio
import httpx
import mcp
import psutil
import pytest
from support.client import Api
from support.commands import Cli
from support.servers import Server, driver_of, environment, free_port, login

from piyaz_gql.client import Client, Unavailable, private_folders
from piyaz_gql.client.local_servers import file_for, owner_token
from piyaz_gql.proof import CHALLENGE_HEADER, PROOF_HEADER

PING = {"query": "{ projects { totalCount } }"}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("first"), free_port()
    url, where = f"http://127.0.0.1:{port}", ("--data-dir", str(folder / "data"))
    cli = Cli(url, "", folder)
    try:
        printed = cli("serve", "--detach", "--example", "--port", str(port), *where)
        yield SimpleNamespace(
            url=url, cli=cli, where=where, data_dir=folder / "data", links=printed
        )
        jvm = psutil.Process(int((folder / "data" / "neo4j" / "jvm.pid").read_text()))
    finally:
        cli("stop", *where)
    assert not jvm.is_running()
    assert "No server of yours is running" in cli.fails(3, "status", *where)
    assert "serve --detach" in cli.fails(3, "projects")


def post(url, **options):
    return httpx.post(url, trust_env=False, verify=False, **options)


def call_bridge(url):
    bridge = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "piyaz_gql", "mcp", "--url", url], env=environment()
    )

    async def call():
        async with mcp.Client(bridge) as client:
            return await client.call_tool("piyaz_context", {"taskId": "SHOP-9"})

    return anyio.run(call)


@contextmanager
def stranger_on(port, relay_to):
    """Notes what it is sent, and passes challenges on to a server that can answer them."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_HEAD(self):
            heard.append(f"{self.requestline} {self.headers}")
            challenge = {CHALLENGE_HEADER: self.headers.get(CHALLENGE_HEADER, "none")}
            answer = httpx.head(f"{relay_to}/healthz", headers=challenge, trust_env=False)
            self.send_response(200)
            self.send_header(PROOF_HEADER, answer.headers[PROOF_HEADER])
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_POST = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield heard
        finally:
            server.shutdown()


def test_the_owner_needs_no_flag_and_everyone_else_a_token(own):
    assert own.cli.rows("projects")[0][0] == "SHOP"
    assert own.cli.rows("projects", "--url", own.url.replace("127.0.0.1", "localhost"))
    assert "SHOP-9" in call_bridge(own.url).content[0].text

    refused = post(f"{own.url}/graphql", json=PING)
    assert refused.status_code == 401 and "piyaz-gql token show" in refused.text
    with Api(own.url, own.cli("token", "show").strip()) as api:
        assert api.query("{ viewer { name role } }")["viewer"] == {"name": "owner", "role": "ADMIN"}
    assert "last admin token" in own.cli.fails(1, "token", "revoke", "owner")


def test_the_token_is_only_in_private_files_that_a_sandbox_hides(own):
    token = owner_token(own.url)
    files = [*own.data_dir.glob("owner-tokens/*"), file_for(own.url)]
    for file in files:
        assert token in file.read_text() and stat.S_IMODE(file.stat().st_mode) == 0o600
        assert any(map(file.is_relative_to, private_folders()))
    (status,) = own.cli.json("status", *own.where)
    with open(status["log"]) as log:
        assert len(files) == 2 and token not in own.links + log.read() + json.dumps(status)


def test_each_printed_link_signs_a_browser_in(own):
    links = re.findall(r"(\S+)#signin=(\S+)", own.links)
    assert [address for address, _ in links] == [f"{own.url}/?task=SHOP-9", f"{own.url}/graphql"]
    for _, code in links:
        with Api(own.url, post(f"{own.url}/signin", json={"code": code}).json()["token"]) as api:
            assert api.task("SHOP-9", "ref")


def test_a_data_folder_has_one_server(own):
    (before,) = own.cli.json("status", *own.where)
    assert (before["state"], before["url"]) == ("ready", own.url)
    assert "running already" in own.cli("serve", "--detach", *own.where)
    elsewhere = ("serve", "--detach", "--port", str(free_port()))
    assert "running already" in own.cli.fails(1, *elsewhere, *own.where)
    assert own.cli.json("status", *own.where) == [before]


def test_a_start_in_the_background_that_fails_says_why(own, tmp_path):
    taken = ("--port", own.url.rpartition(":")[2], "--data-dir", str(tmp_path))
    assert "is in use" in own.cli.fails(1, "serve", "--detach", *taken)
    assert own.cli.rows("projects")


def test_whoever_takes_the_port_of_a_stopped_server_is_told_nothing(own):
    port = free_port()
    url, token = f"http://127.0.0.1:{port}", owner_token(own.url)
    file_for(url).write_bytes(file_for(own.url).read_bytes().replace(b'"pid": ', b'"pid": 9'))
    try:
        with stranger_on(port, relay_to=own.url) as heard:
            for client in (Client(url), Client(url, token)):
                with pytest.raises(Unavailable, match="not the server that you started"):
                    client.query("{ __typename }")
            assert "not the server that you started" in call_bridge(url).content[0].text
    finally:
        file_for(url).unlink()
    assert heard and all(it.startswith("HEAD /healthz") and token not in it for it in heard)


def test_no_auth_lasts_until_somebody_creates_a_token(own, tmp_path):
    with Server(tmp_path, "--no-auth", **login(own)) as server, Api(server.url) as anyone:
        anyone.do("tokenCreate", name="short", role="READ", expiresInSeconds=60)
        assert anyone.http.post("/graphql", json=PING).status_code == 200
        try:
            secret = anyone.do("tokenCreate", name="first", role="ADMIN")["secret"]
            assert anyone.http.post("/graphql", json=PING).status_code == 401
            with Api(server.url, secret) as admin:
                admin.do("tokenRevoke", name="first")
            assert anyone.http.post("/graphql", json=PING).status_code == 401
        finally:
            with driver_of(own) as driver:
                driver.execute_query("MATCH (t:Token {name: 'first'}) DELETE t")
