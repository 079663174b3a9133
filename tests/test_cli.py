"""The command line, as real processes against a real server."""

import json
import os
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from support.client import edge, unique
from support.commands import Cli
from support.servers import free_port

from piyaz_gql import __version__
from piyaz_gql.cli import MODULES, SECTIONS

COMMANDS = [
    *(name for name in MODULES if name not in ("token", "rule")),
    *("token create", "token list", "token revoke", "token show"),
    *("rule add", "rule list", "rule remove"),
]
MANUAL = Path(__file__).parents[1] / "docs" / "cli.md"
HOSTILE = '\x1b[2J\x9b\u202e[/bold] "] <b>&\\'
DANGEROUS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
BEADS = (
    '{"id": "web-1", "title": "Schema", "status": "closed"}\n'
    '{"id": "web-2", "title": "Login", "status": "someday", "dependencies": '
    '[{"issue_id": "web-2", "depends_on_id": "web-1", "type": "blocks"}]}\n'
)


@pytest.fixture
def cli(server, tmp_path):
    return Cli(server.url, server.token, tmp_path)


@contextmanager
def answering(body, status=200, **headers):
    """A stand-in for what our server never does on purpose. Gives its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        Thread(target=stand_in.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{stand_in.server_port}"
        finally:
            stand_in.shutdown()


def test_version(cli):
    assert cli("--version") == f"piyaz-gql {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_help_with_an_example_and_is_in_the_manual(cli, server, command):
    text = cli(*command.split(), "--help")
    assert f"Example: piyaz-gql {command}" in text
    assert server.token not in text
    assert re.search(f"(piyaz-gql |`){command}\\b", MANUAL.read_text())


def test_help_groups_the_commands(cli):
    text = cli("--help")
    assert all(f"\n{heading}:\n" in text for heading in SECTIONS)
    assert re.findall(r"^  (\w+)  ", text, re.MULTILINE) == list(MODULES)
    assert "Did you mean 'inbox'" in cli.fails(2, "inbux")


@pytest.mark.parametrize(
    ("typed", "offer"), [("app", "approve"), ("done --reco", "--record"), ("inbox SH", "SHOP")]
)
def test_the_shell_completes_commands_options_and_projects(cli, typed, offer):
    words = {"COMP_WORDS": f"piyaz-gql {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert offer in cli(_PIYAZ_GQL_COMPLETE="complete_bash", as_process=True, **words).split()


@pytest.mark.parametrize("arguments", ["--help", "context SHOP-9", "export SHOP", "done NONE-1"])
def test_clients_load_no_server_code_and_nothing_slow(cli, arguments):
    imports = cli.run(*arguments.split(), PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in imports}
    assert "typer" in loaded
    assert not loaded & set(
        "neo4j strawberry starlette uvicorn pydantic mcp httpx rich yaml".split()
    )


def test_lists(cli, api):
    project, ref = api.graph("A>B>C(done) D")
    assert cli.rows("ready", project) == [
        [ref["B"], "NORMAL", "Task B"],
        [ref["D"], "NORMAL", "Task D"],
    ]
    assert cli.rows("blocked", project) == [[ref["A"], "NORMAL", "Task A", ref["B"]]]
    assert [row[0] for row in cli.rows("path", project)] == [ref["B"], ref["A"]]
    assert [project, "ACTIVE", "4", "25%", "2", "1", "A project"] in cli.rows("projects")


def test_an_empty_list_is_a_success(cli, project):
    assert cli("ready", project) == ""
    assert cli.json("path", project) == []
    assert "No task is blocked." in cli.on_terminal("blocked", project)


def test_the_project_in_piyaz_toml_is_the_default(cli, api, tmp_path):
    project, ref = api.graph("A>B C(in_review)")
    assert "piyaz.toml" in cli.fails(2, "ready")
    (tmp_path / ".git").mkdir()
    (tmp_path / "piyaz.toml").write_text(f'project = "{project}"')
    for command in "ready blocked path list overview graph inbox".split():
        assert cli(command) == cli(command, project) != ""
    assert project in cli("log") and project in cli("configure") and cli("rule", "list") == ""
    assert cli.rows("claim", "--worker", "ann", "--quiet")[0][0] == ref["B"]


def test_lists_go_on_past_a_page(cli, api, project):
    parts = {f"part{n}": {"title": "A part"} for n in range(260)}
    api.plan(project, {**parts, "all": {"title": "All"}}, [edge("all", key) for key in parts])
    assert len(cli.rows("ready", project)) == 260
    assert len(cli.json("blocked", project)[0]["blockers"]) == 260
    graph = cli.json("graph", project)
    assert (len(graph["tasks"]), len(graph["edges"])) == (261, 260)


def test_briefings_are_the_servers_own(cli, api):
    assert cli("context", "shop-9") == api.context("SHOP-9")["markdown"]
    assert cli.json("context", "SHOP-9", "--depth", "review")["depth"] == "REVIEW"
    assert cli("overview", "SHOP") == api.project("SHOP", "overview")["overview"]


def test_users_text_is_harmless(cli, api, project):
    title = f"Añadir {HOSTILE}"
    ref = api.new_task(project, title, description="\x1b\x07\u202e word " * 5000)
    for command in ("ready", "path", "overview", "graph"):
        printed = cli(command, project, PYTHONIOENCODING="ascii")
        assert "Añadir" in printed and not DANGEROUS.search(printed)
    briefing = cli("context", ref, "--max-bytes", "4000")
    assert len(briefing.encode()) <= 4000 and not DANGEROUS.search(briefing)
    as_json = cli("ready", project, "--json")
    assert json.loads(as_json)[0]["title"] == title and not DANGEROUS.search(as_json)
    table = cli.on_terminal("ready", project)
    assert "Priority" in table and "Añadir ?[2J??[/bold]" in table
    assert not re.search("[\x1b\x9b\u202e]", cli.on_terminal("export", project))


def test_a_title_stays_inside_its_diagram_label(cli, api, project):
    ref = api.new_task(project, 'a"] <b>`&\\ direction TB')
    label = "a#34;#93; #60;b#62;#96;#38;#92; direction#32;TB"
    assert f't1["{ref} (ready)<br>{label}"]' in cli("graph", project)
    assert r'\na\"] <b>`&amp;\\ direction TB",' in cli("graph", project, "--format", "dot")


def test_a_graph_around_a_task_passes_through_cancelled_ones(cli, api):
    project, ref = api.graph("A>B>C>D(x)>E>F G>E H")
    api.link(ref["H"], ref["C"], "RELATES_TO")
    near = cli.json("graph", project, "--around", ref["C"], "--hops", "1")
    assert {task["ref"] for task in near["tasks"]} == {ref[name] for name in "BCDEH"}
    diagram = cli("graph", project, "--around", ref["C"])
    assert "t2 --> t1" in diagram and "t6 --> t5" in diagram and "-.-" in diagram
    assert "not a task of" in cli.fails(1, "graph", project, "--around", "SHOP-9")


def test_query_from_a_file_or_a_pipe(cli, tmp_path):
    text = "query($id: ID!, $n: Int!) { project(id: $id) { tasks(first: $n) { nodes { ref } } } }"
    (tmp_path / "first.graphql").write_text(text, encoding="utf-8-sig")
    variables = "--var", "id=SHOP", "--variables", '{"n": 1}'
    expected = {"project": {"tasks": {"nodes": [{"ref": "SHOP-1"}]}}}
    assert cli.json("query", "first.graphql", *variables)["data"] == expected
    assert cli.json("query", "-", *variables, stdin=f"\ufeff{text}")["data"] == expected


def test_query_fails_when_it_is_refused(cli, tmp_path):
    assert "nonsense" in cli.fails(1, "query", "-", stdin="{ nonsense }")
    refused = 'mutation { taskDelete(input: {taskId: "NONE-1"}) { userErrors { code } } }'
    assert "NOT_FOUND" in cli.fails(1, "query", "-", stdin=refused)
    assert cli.fails(1, "query", "-") == "The query is empty.\n"
    assert "JSON object" in cli.fails(2, "query", "-", "--variables", "[1]")
    (tmp_path / "wide.graphql").write_text("{ tokens { name } }", encoding="utf-16")
    assert "not UTF-8" in cli.fails(1, "query", "wide.graphql")


def test_import_reports_what_it_did(cli, api, tmp_path):
    (tmp_path / "issues.jsonl").write_text(BEADS, encoding="utf-8-sig")
    project = unique()
    arguments = "import", "issues.jsonl", "--identifier", project, "--title", "Web & more"
    assert "nothing was created" in cli.on_terminal(*arguments, "--dry-run")
    assert api.project(project, "title") is None
    report = cli(*arguments)
    assert report.startswith(f"Imported a Beads file as {project}: Web & more\nTasks    2 (")
    assert "Changed  1: " in report and "web-2" in report
    assert project in cli.fails(1, *arguments)


def test_a_file_with_no_name_of_its_own_takes_its_repositorys(cli, tmp_path):
    file = tmp_path / "bean box" / ".taskmaster" / "tasks" / "tasks.json"
    file.parent.mkdir(parents=True)
    file.write_text('{"tasks": [{"id": 1, "title": "One"}]}')
    assert cli.json("import", str(file), "--dry-run")["project"]["title"] == "bean box"


def test_import_from_a_pipe(cli):
    assert cli.json("import", "-", "--dry-run", stdin=BEADS)["tasks"] == 2


def test_import_says_what_is_wrong(cli):
    assert "Cannot read missing.json" in cli.fails(1, "import", "missing.json")
    assert "line 3" in cli.fails(1, "import", "-", stdin=f"{BEADS}<<<<<<< HEAD\n").lower()


def test_a_refusal_is_heard_in_the_middle_of_an_upload(cli, tmp_path):
    with (tmp_path / "large.jsonl").open("wb") as file:
        file.write(BEADS.encode())
        file.truncate(50 * 2**20)
    assert "not known" in cli.fails(4, "import", "large.jsonl", "--token", "wrong")


def test_an_export_restores_a_project(cli, api, tmp_path):
    project, ref = api.graph("A>B(done)")
    briefing = cli("context", ref["A"])
    summary = cli.json("export", project, "--output", "saved.jsonl")
    saved = (tmp_path / "saved.jsonl").read_text()
    assert (saved, summary["lines"]) == (cli("export", project), saved.count("\n"))
    api.do("projectDelete", projectId=project, preview=False)
    assert cli("import", "saved.jsonl").startswith(f"Imported an export as {project}")
    assert cli("context", ref["A"]) == briefing


def test_an_export_never_overwrites(cli, tmp_path):
    (tmp_path / "taken").write_text("precious")
    assert "never overwritten" in cli.fails(1, "export", "SHOP", "--output", "taken")
    assert (tmp_path / "taken").read_text() == "precious"


@pytest.mark.parametrize("length", [{}, {"Content_Length": "9999999"}])
def test_a_cut_off_export_fails_and_leaves_nothing(cli, api, tmp_path, length):
    lines = api.export("SHOP").decode().splitlines(keepends=True)
    with answering("".join(lines)[:-5], X_Line_Count=len(lines), **length) as url:
        assert "cut off" in cli.fails(3, "export", "SHOP", "--url", url, "--output", "shop.jsonl")
        assert "cut off" in cli.fails(3, "export", "SHOP", "--url", url)
    assert list(tmp_path.iterdir()) == []


def test_the_life_of_a_token(cli, project):
    name = unique("token")
    created = cli.run("token", "create", name, "--role", "read", "--project", project)
    (secret,) = created.stdout.splitlines()
    assert created.stderr == ""
    assert [row[0] for row in cli.rows("projects", "--token", secret)] == [project]
    cli.fails(4, "token", "list", "--token", secret)
    assert [name, "READ", project] in [row[:3] for row in cli.rows("token", "list")]
    assert "exists" in cli.fails(1, "token", "create", name, "--role", "read")
    revoked = cli.run("token", "revoke", name)
    assert (revoked.returncode, revoked.stderr) == (0, f"Revoked {name!r}.\n")
    assert secret not in cli.fails(4, "projects", "--token", secret)


@pytest.mark.parametrize("role", ["admin", "write"])
def test_the_first_token_says_that_it_closes_the_server(cli, role):
    # The shared database has tokens already, so it cannot play a server that has none.
    payload = {"secret": "pgq_first", "token": {}, "userErrors": []}
    with answering(json.dumps({"data": {"tokenCreate": payload}})) as url:
        result = cli.run("token", "create", "me", "--role", role, "--url", url, PIYAZ_GQL_TOKEN="")
    assert result.stdout == "pgq_first\n"
    assert "every request needs one" in result.stderr
    assert ("Restart the server" in result.stderr) == (role != "admin")


def test_what_does_not_exist(cli):
    assert cli.fails(1, "context", "NONE-1") == "There is no task 'NONE-1'.\n"
    for command in ("ready", "export"):
        assert cli.fails(1, command, "a/b") == "There is no project 'a/b'.\n"


def test_with_no_server_it_says_how_to_start_one(cli):
    url = f"http://127.0.0.1:{free_port()}"
    assert "piyaz-gql serve" in cli.fails(3, "projects", "--url", url)


def test_secrets_are_never_quoted(cli):
    assert "PIYAZ_GQL_TOKEN" in cli.fails(4, "projects", PIYAZ_GQL_TOKEN="")
    assert "hunter2" not in cli.fails(2, "projects", "--token", "hunter2\nmore")
    assert "hunter2" not in cli.fails(2, "projects", "--url", "http://me:hunter2@127.0.0.1:1x")


def test_another_kind_of_server_is_told_apart(cli):
    with answering("<html>Welcome</html>") as url:
        assert "check --url" in cli.fails(1, "projects", "--url", url)
    with answering(json.dumps({"errors": [{"message": HOSTILE}]}), status=400) as url:
        assert not DANGEROUS.search(cli.fails(1, "projects", "--url", url))


def test_a_proxy_serves_other_hosts_but_not_loopback(cli):
    with answering('{"data": {"tokens": []}}') as proxy:
        variables = {"http_proxy": proxy, "no_proxy": "", "NO_PROXY": "", "PIYAZ_GQL_INSECURE": "1"}
        assert "SHOP-9" in cli("ready", "SHOP", **variables)
        assert cli.json("token", "list", "--url", "http://tasks.invalid", **variables) == []


@pytest.mark.parametrize("command", ["export", "ready"])
def test_a_closed_pipe_is_quiet(cli, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert cli.fails(141, command, "SHOP", stdout=pipe) == ""


def test_serve_says_in_a_sentence_why_it_cannot_start(cli):
    assert cli.fails(1, "serve", "--workers", "0").startswith("PIYAZ_GQL_WORKERS is not valid")
