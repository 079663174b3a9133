"""The manual's queries and commands run, and its tables and links are true."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support.servers import COMMAND, environment
from support.sockets import socket_to

from piyaz_gql.formats.archive import KEYS
from piyaz_gql.settings import Settings, variable_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Commands that stay running, or that tests/test_cli.py runs on files and tokens of its own.
TRIED_ELSEWHERE = ("serve", "mcp", "import", "token")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def values_of(name, data):
    if isinstance(data, dict):
        yield from [data[name]] if name in data else ()
        data = list(data.values())
    for item in data if isinstance(data, list) else ():
        yield from values_of(name, item)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_queries_and_commands_run_and_show_what_the_page_says(api, page, tmp_path):
    api.attempt("projectDelete", projectId="LINK", preview=False)
    env = environment(PIYAZ_GQL_URL=api.url, PIYAZ_GQL_TOKEN=api.token)
    data = None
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
            for line in re.findall(r"^(?:piyaz-gql|scripts/run) (\w.*)", text, re.MULTILINE):
                if not line.startswith(TRIED_ELSEWHERE):
                    command = [*COMMAND, *shlex.split(line, comments=True)]
                    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True)
                    assert done.returncode == 0, (line, done.stderr)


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
