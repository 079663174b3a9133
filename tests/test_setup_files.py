"""What `setup` tells from a repository, and what it does to the files that are there."""

import json
import tomllib

import pytest

from piyaz_gql.setup.config_file import config_edit
from piyaz_gql.setup.edits import LeftAlone
from piyaz_gql.setup.instructions import instructions_edit
from piyaz_gql.setup.mcp_files import mcp_edit
from piyaz_gql.setup.toolchains import Commands, Repository, detect

BRIDGE = ["piyaz-gql", "mcp"]
VENV = "python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -q"
PYTEST = ".venv/bin/python -m pytest"
PYPROJECT = '[project]\nname = "a"\n[project.optional-dependencies]\ndocs = []\ntest = []'
TESTED = '{"scripts": {"test": "vitest"}}'


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    ("files", "setup", "check"),
    [
        (
            {"pyproject.toml": PYPROJECT, "uv.lock": 'name = "pytest"', "tests/test_a.py": ""},
            "uv sync --frozen --extra test",
            "uv run --frozen --extra test python -m pytest",
        ),
        (
            {"pyproject.toml": "\ufeff" + PYPROJECT, "a_test.py": ""},
            f"{VENV} -e '.[test]' pytest",
            PYTEST,
        ),
        (
            {"requirements.txt": "", "requirements/dev.txt": "", "test_a.py": ""},
            f"{VENV} -r requirements.txt -r requirements/dev.txt pytest",
            PYTEST,
        ),
        ({"setup.py": ""}, f"{VENV} -e .", None),
        ({"package.json": TESTED, "package-lock.json": ""}, "npm ci", "CI=true npm test"),
        (
            {"package.json": TESTED, "pnpm-lock.yaml": ""},
            "pnpm install --frozen-lockfile",
            "CI=true pnpm test",
        ),
        (
            {"package.json": '{"scripts": {"test": "echo no test specified"}}'},
            "npm install --no-package-lock",
            None,
        ),
        *(
            (
                {"package.json": TESTED[:-1] + f', "devDependencies": {{"nyc": "{version}"}}}}'},
                "npm install --no-package-lock",
                f"CI=true {home}npm test",
            )
            for version, home in (("^10.3.2", 'HOME="${TMPDIR:-/tmp}" '), ("^15.1.0", ""))
        ),
        ({"package.json": TESTED, "yarn.lock": ""}, None, None),
        ({"package.json": "[", "package-lock.json": ""}, "npm ci", None),
        ({"Cargo.toml": "[workspace]"}, "cargo fetch", "cargo test --workspace"),
        (
            {"go.mod": "", "Cargo.toml": "", "package.json": "{}", "Makefile": "test:"},
            "cargo fetch && go mod download",
            "cargo test && go test ./...",
        ),
        ({"Makefile": "check := 1\r\nall test: a.o\r\n"}, None, "make test"),
        ({"Makefile": "retest:\n", "README": ""}, None, None),
    ],
)
def test_the_setup_and_check_suit_the_repository(tmp_path, monkeypatch, files, setup, check):
    monkeypatch.setattr("shutil.which", lambda name: name)
    write(tmp_path, {**files, "untracked/test_b.py": ""})
    assert detect(Repository(tmp_path, set(files))) == Commands(setup, check)


def test_what_is_not_known_is_a_comment(tmp_path):
    text = config_edit(tmp_path, "APP", None, Commands(setup='echo "é\\"')).content.decode()
    known = {"project": "APP", "setup": 'echo "é\\"', "batch": 8, "delete_branches": True}
    assert tomllib.loads(text) == known and "\n# check = " in text and "\n# agent = " in text


def test_a_config_that_is_there_only_gains_the_project(tmp_path):
    write(tmp_path, {"piyaz.toml": '[agent.default]\r\nprogram = "codex"\r\n'})
    edit = config_edit(tmp_path, "APP", "claude", Commands("a", "b"))
    assert edit.content == b'project = "APP"\r\n[agent.default]\r\nprogram = "codex"\r\n'
    edit.apply()
    assert config_edit(tmp_path, "APP", "claude", Commands("a", "b")) is None


@pytest.mark.parametrize(
    ("program", "name", "table", "before"),
    [
        ("claude", ".mcp.json", "mcpServers", '\ufeff{"mcpServers": {"theirs": {}}, "x": "é"}'),
        (
            "gemini",
            ".gemini/settings.json",
            "mcpServers",
            '{"mcpServers": {"theirs": {}}, "x": "é"}',
        ),
        ("opencode", "opencode.json", "mcp", '{"mcp": {"theirs": {}}, "x": "é"}'),
        ("codex", ".codex/config.toml", "mcp_servers", 'x = "é"\n[mcp_servers.theirs] # mine'),
    ],
)
def test_the_mcp_server_joins_those_that_are_there(tmp_path, program, name, table, before):
    assert mcp_edit(tmp_path, program, BRIDGE).path == tmp_path / name
    write(tmp_path, {name: before})
    mcp_edit(tmp_path, program, BRIDGE).apply()
    after = (tomllib if program == "codex" else json).loads((tmp_path / name).read_text("utf-8"))
    assert after["x"] == "é" and list(after[table]) == ["theirs", "piyaz"]
    assert after[table]["piyaz"]["command"] in (BRIDGE, BRIDGE[0])
    assert mcp_edit(tmp_path, program, BRIDGE) is None


@pytest.mark.parametrize(
    ("program", "files"),
    [
        ("opencode", {"opencode.jsonc": "{ // mine\n}"}),
        ("claude", {".mcp.json": "[]"}),
        ("codex", {".codex/config.toml": "mcp_servers = {}"}),
    ],
)
def test_settings_that_cannot_be_kept_whole_are_left_alone(tmp_path, program, files):
    write(tmp_path, files)
    with pytest.raises(LeftAlone, match=r"yourself.*piyaz-gql"):
        mcp_edit(tmp_path, program, BRIDGE)


def test_the_paragraph_changes_only_what_is_between_its_markers(tmp_path):
    file, before, after = tmp_path / "AGENTS.md", b"\xef\xbb\xbf# Caf\xe9\r\nMine", b"More\r\n"
    write(tmp_path, {"AGENTS.md": before, "CLAUDE.md": "@AGENTS.md\n"})
    instructions_edit(tmp_path, "claude", "OLD").apply()
    file.write_bytes(file.read_bytes() + after)
    instructions_edit(tmp_path, "claude", "NEW").apply()

    content = file.read_bytes()
    assert content.startswith(before + b"\r\n\r\n<!--") and content.endswith(b"-->\r\n" + after)
    assert b"NEW" in content and b"OLD" not in content and b"record the commit" in content
    assert content.count(b"\n") == content.count(b"\r\n")
    assert instructions_edit(tmp_path, "claude", "NEW") is None


def test_a_lone_marker_and_a_link_out_of_the_repository_are_left_alone(tmp_path):
    write(tmp_path, {"repo/AGENTS.md": "<!-- piyaz-gql:start -->\nMine", "profile": ""})
    (tmp_path / "repo" / "CLAUDE.md").symlink_to(tmp_path / "profile")
    for program, reason in [("codex", "not one pair"), ("claude", "out of the repository")]:
        with pytest.raises(LeftAlone, match=reason):
            instructions_edit(tmp_path / "repo", program, "APP")
