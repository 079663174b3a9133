"""The manual's queries and commands run, and its tables and links are true."""

import re
import shlex
import subprocess
from itertools import takewhile
from pathlib import Path

import pytest
from support.commands import Cli
from support.servers import COMMAND, environment
from support.sockets import socket_to
from typer.core import TyperGroup
from typer.main import get_command

from piyaz_gql.cli import SECTIONS, app_for
from piyaz_gql.formats.archive import KEYS
from piyaz_gql.settings import Settings, variable_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
MCP = ROOT / "docs" / "mcp.md"
# The others would change the example project or stay running, so their lines are only parsed.
READING = {*" ".join(SECTIONS["Reading"].values()).split(), "inbox", "export"}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def values_of(name, data):
    if isinstance(data, dict):
        yield from [data[name]] if name in data else ()
        data = list(data.values())
    for item in data if isinstance(data, list) else ():
        yield from values_of(name, item)


def parse(words):
    """Raises if the command line would not take these arguments."""
    command, context = get_command(app_for(words[0])), None
    while isinstance(command, TyperGroup):
        context = command.make_context("piyaz-gql", list(words), context)
        _, command, words = command.resolve_command(context, words)
    command.make_context("piyaz-gql", words, context)


def commands_below(command):
    yield command
    for below in getattr(command, "commands", {}).values():
        yield from commands_below(below)


def test_help_explains_every_option_and_has_those_that_the_manual_names():
    parameters = [it for cmd in commands_below(get_command(app_for(""))) for it in cmd.params]
    assert [it.name for it in parameters if not it.help] == []
    options = {name for it in parameters for name in (*it.opts, *it.secondary_opts)}
    named = re.findall(r"(?<![-\w])--[a-z][a-z-]*", (ROOT / "docs" / "cli.md").read_text())
    assert set(named) - options == {"--help"}


def test_the_manual_names_every_tool_with_its_actions(api):
    rows = dict(re.findall(r"^\| `(piyaz_\w+)` \|(.*?)\|", MCP.read_text(), re.MULTILINE))
    for tool in api.tools():
        offered = tool["inputSchema"]["properties"]
        actions = (offered.get("action") or offered.get("type") or {}).get("enum", [])
        assert re.findall(r"`(\w+)`", rows[tool["name"]]) == actions


def test_the_tutorial_runs_and_shows_what_it_says(api, tmp_path):
    api.attempt("projectDelete", projectId="LINK", preview=False)
    script, expected = [f'piyaz-gql() {{ {shlex.join(COMMAND)} "$@"; }}'], []
    for language, text in blocks(TUTORIAL):
        if language == "yaml":
            (tmp_path / text.splitlines()[0].removeprefix("# ")).write_text(text)
        elif language == "sh":
            script.append(f"printf '\\0'\n{text}")
            expected.append([])
        else:
            expected[-1] += text.splitlines()
    done = subprocess.run(
        ["bash", "-euc", "\n".join(["exec 2>&1", *script])],
        env=environment(PIYAZ_GQL_URL=api.url, PIYAZ_GQL_TOKEN=api.token),
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    for printed, lines in zip(done.stdout.split("\0")[1:], expected, strict=True):
        pieces = (piece for line in lines for piece in line.split("..."))
        pattern = ".*".join(re.escape(" ".join(piece.split())) for piece in pieces if piece.strip())
        assert re.search(pattern, " ".join(printed.split())), printed
    assert api.task("LINK-1", "notes { kind }") == {"notes": [{"kind": "REDO"}]}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page) and page != TUTORIAL], ids=lambda p: p.name
)
def test_queries_and_commands_run_and_show_what_the_page_says(api, page, tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "piyaz.toml").write_text('project = "SHOP"')
    monkeypatch.chdir(tmp_path)
    api.attempt("projectDelete", projectId="LINK", preview=False)
    cli, data = Cli(api.url, api.token, tmp_path), None
    for language, text in blocks(page):
        if language == "graphql" and text.startswith("subscription"):
            with socket_to(api) as socket:
                socket.start(text)
                assert socket.error_code() is None
        elif language == "graphql":
            data = api.query(text)
            assert all(data.values()) and not any(values_of("userErrors", data))
        elif language == "markdown":
            assert list(values_of("markdown", data)) == [text]
        elif language == "sh":
            lines = text.replace("\\\n", " ")
            for line in re.findall(r"^(?:piyaz-gql|scripts/run) (\w.*)", lines, re.MULTILINE):
                words = list(
                    takewhile(
                        lambda w: w not in ("|", ">", "<", "&"), shlex.split(line, comments=True)
                    )
                )
                parse(words)
                if words[0] in READING:
                    cli(*words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in PAGES[0].read_text() for page in PAGES[1:])


def test_every_setting_is_in_the_table_with_its_default_and_sentence():
    table = (ROOT / "docs" / "settings.md").read_text()
    rows = dict(re.findall(r"^\| `(\w+)` (.*)", table, re.MULTILINE))
    assert list(rows) == [variable_of(name) for name in Settings.model_fields]
    for row, field in zip(rows.values(), Settings.model_fields.values(), strict=True):
        assert field.description in row
        if isinstance(field.default, str | int):
            assert row.startswith(f"| `{field.default}` |")


def test_every_key_of_an_export_is_documented():
    text = (ROOT / "docs" / "export.md").read_text()
    for kind, keys in KEYS.items():
        (row,) = re.findall(rf"^\| `{kind}` (.*)", text, re.MULTILINE)
        assert re.findall(r"`(\w+)`", row) == list(keys)
