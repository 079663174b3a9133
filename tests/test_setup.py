"""`piyaz-gql setup` in a real repository."""

import os
import subprocess
import tomllib

import psutil
import pytest
from support.client import unique
from support.commands import Cli
from support.first_repository import PLAN, new_repository
from support.servers import COMMAND, eventually


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def cli_in(server, tmp_path):
    """With Claude Code as the only agent that comes first on PATH."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "claude").touch(mode=0o755)

    def make(folder):
        cli = Cli(server.url, server.token, folder)
        cli.environment["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
        # As by default, the trial's folder lies inside the one that the sandbox hides.
        cli.environment["XDG_STATE_HOME"] = str(tmp_path / "state")
        cli.environment["PIYAZ_GQL_STATE_DIR"] = str(tmp_path / "state" / "piyaz-gql")
        return cli

    return make


def test_it_sets_a_repository_up_once_and_a_dry_run_not_at_all(api, cli_in, tmp_path):
    project = unique()
    top = new_repository(tmp_path / project.lower())
    cli, before = cli_in(top), files_in(top)
    assert f"make the project {project}" in cli("setup", "--dry-run")
    assert files_in(top) == before and api.project(project, "id") is None

    said = cli("setup")
    assert f"piyaz-gql import {PLAN} --into {project}" in said and "No setup command" in said
    assert api.project(project, "status") == {"status": "ACTIVE"}
    config = tomllib.loads((top / "piyaz.toml").read_text())
    assert (config["project"], config["agent"], config["check"]) == (project, "claude", "make test")
    after, revision = files_in(top), api.revision(project)
    assert {path.name for path in after.keys() - before} == {"piyaz.toml", ".mcp.json", "CLAUDE.md"}
    assert not any(api.token.encode() in content for content, _ in after.values())

    cli_in(top / "specs")("setup")
    assert (files_in(top), api.revision(project)) == (after, revision)
    assert "change it there" in cli.fails(2, "setup", "--project", "OTHER")


def test_a_check_that_fails_in_a_fresh_folder_is_shown(cli_in, tmp_path):
    top = new_repository(tmp_path / "repo", check="cat only-in-the-checkout")
    (top / "only-in-the-checkout").touch()
    assert "only-in-the-checkout: No such" in cli_in(top).fails(1, "setup", "--project", unique())
    assert (top / "piyaz.toml").exists()


def test_ending_it_ends_the_check_too(cli_in, tmp_path):
    seconds = f"600.{os.getpid()}"
    cli = cli_in(top := new_repository(tmp_path / "repo", check=f"sleep {seconds}"))
    command = [*COMMAND, "setup", "--yes", "--project", unique()]
    with subprocess.Popen(command, cwd=top, env=cli.environment) as setup:

        def checks():
            running = psutil.process_iter(["cmdline"])
            return [it for it in running if it.info["cmdline"] == ["sleep", seconds]]

        try:
            (check,) = eventually(checks)
        finally:
            setup.terminate()
    assert setup.returncode == 143
    eventually(lambda: not check.is_running() or check.status() == psutil.STATUS_ZOMBIE, seconds=20)


def test_a_project_of_the_same_name_is_not_taken_over(cli_in, tmp_path):
    cli = cli_in(new_repository(tmp_path / "shop"))
    said = cli("setup", "--dry-run")
    assert "make the project SHOP2" in said and "give --project SHOP" in said
    assert "make the project" not in cli("setup", "--dry-run", "--project", "shop")


def test_on_a_terminal_it_asks_first(api, cli_in, tmp_path):
    top, project = new_repository(tmp_path / "repo"), unique()
    before = files_in(top)
    with pytest.raises(AssertionError, match=r"Go ahead.*Nothing was changed"):
        cli_in(top).on_terminal("setup", "--project", project, typed="n\n")
    assert files_in(top) == before and api.project(project, "id") is None
