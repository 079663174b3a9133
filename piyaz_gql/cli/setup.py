"""`piyaz-gql setup`: from a git repository to one command short of `work`."""

import os
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer, confirm

from piyaz_gql.cli.background import ensure_server
from piyaz_gql.cli.options import DEFAULT_URL, Token, Url, command_line
from piyaz_gql.cli.output import show_text, tell
from piyaz_gql.cli.plan_places import find_plan_files
from piyaz_gql.cli.signals import exiting_on_signals
from piyaz_gql.cli.work_options import NoSandbox, PassEnv, Readable, Writable
from piyaz_gql.client import PAGE, PAGE_INFO, Client, ExitCode, Failure
from piyaz_gql.client.failures import NoServer
from piyaz_gql.config.files import FILE_NAME, checkout_file

if TYPE_CHECKING:
    from piyaz_gql.setup.proposal import Proposal

commands = Typer()


@commands.command(epilog="Example: piyaz-gql setup --project APP")
def setup(
    project: Annotated[
        str | None,
        Option(metavar="ID", help="The project to make or use; by default, named for the folder."),
    ] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask, as without a terminal.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what it would do.")] = False,
    writable: Writable = None,
    readable: Readable = None,
    pass_env: PassEnv = None,
    no_sandbox: NoSandbox = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Make this git repository ready for `work`.

    It starts a server if none answers, makes the project, writes piyaz.toml, registers the MCP
    server with your agent, and tries the setup and check once. Running it again changes nothing.
    """
    from piyaz_gql.config.reading import read_config
    from piyaz_gql.setup.proposal import propose

    if os.name != "posix":
        raise Failure("`setup` needs Linux or macOS. On Windows, use WSL.", ExitCode.USAGE)
    if (config_file := checkout_file(Path.cwd())) is None:
        raise Failure("Run this in a git repository; `git init` makes one.", ExitCode.USAGE)
    top, client = config_file.parent, Client(url, token)
    config, mcp_command = read_config(top), _mcp_command(client.url)
    existing = _existing_projects(client)
    proposal = propose(top, config, project, existing or (), mcp_command)
    _show_steps(proposal, existing, client.url)
    if dry_run:
        return _show_next(top, proposal, url)
    if not yes and sys.stdin.isatty() and not confirm("Go ahead?", default=True, err=True):
        raise Failure("Nothing was changed.")

    if existing is None:
        ensure_server(client.url)
        existing = _project_identifiers(client)
        proposal = propose(top, config, project, existing, mcp_command)  # its name may be taken
    for edit in proposal.edits:
        edit.apply()
    if proposal.project not in existing:
        client.mutate("projectCreate", identifier=proposal.project, title=top.name, status="ACTIVE")
    try:
        widened = {"writable": writable, "readable": readable, "pass_env": pass_env}
        _try_commands(top, {**widened, "no_sandbox": no_sandbox or None})
    finally:
        _show_next(top, proposal, url)
    return None


def _project_identifiers(client: Client) -> list[str]:
    query = f"query($after: String) {{ projects({PAGE}) {{ nodes {{ identifier }} {PAGE_INFO} }} }}"
    return [project["identifier"] for project in client.nodes("projects", query)]


def _existing_projects(client: Client) -> list[str] | None:
    """None if the server is one that we can start."""
    try:
        return _project_identifiers(client)
    except NoServer:
        if client.url != DEFAULT_URL:
            raise
        return None


def _mcp_command(url: str) -> list[str]:
    """By its bare name where that works, since others may clone the file that holds it."""
    ours = ["piyaz-gql"] if shutil.which("piyaz-gql") else [sys.executable, "-Pm", "piyaz_gql"]
    return [*ours, "mcp", *(["--url", url] if url != DEFAULT_URL else [])]


def _show_steps(proposal: "Proposal", existing: list[str] | None, url: str) -> None:
    steps = [f"start a server in the background, at {url}"] if existing is None else []
    if proposal.project not in (existing or ()):
        steps.append(f"make the project {proposal.project}")
    steps += [edit.summary for edit in proposal.edits]
    for name, command in proposal.commands._asdict().items():
        if command:
            steps.append(f"try this {name} in a fresh folder: {command}")
    agent = f", with {proposal.agent} as the agent" if proposal.agent else ""
    lines = "".join(f"  - {step}\n" for step in steps)
    show_text(
        f"For {proposal.project}{agent}, this will:\n{lines}" if steps else "Nothing to do.\n"
    )


def _try_commands(top: Path, flags: dict[str, Any]) -> None:
    from piyaz_gql.cli.command_options import command_options
    from piyaz_gql.config.reading import read_config
    from piyaz_gql.runner.trial import try_commands

    config = read_config(top)
    options = replace(command_options(config, flags), started_in=top)
    if not (options.setup or config.options.get("check")):
        return
    tell("Trying them in a fresh folder...")
    with exiting_on_signals():
        problem = try_commands(options, config.options.get("check"))
    if problem:
        advice = (
            f"All else is set up. Mend that, or the command in {FILE_NAME}, and run this again."
        )
        raise Failure(f"{problem}\n{advice}")
    show_text("They pass.\n")


def _show_next(top: Path, proposal: "Proposal", url: str) -> None:
    show_text("".join(f"{note}\n" for note in proposal.notes))
    plans = [os.path.relpath(top / path) for path in find_plan_files(top)]
    words = [f"import {shlex.quote(path)} --into {proposal.project}" for path in plans]
    heading = "Next, import a plan that you have" if words else "Next, make a plan"
    words = words or ["draft PRD.md --output plan.yaml", f"plan {proposal.project} plan.yaml"]
    lines = "".join(f"  {command_line(url, it)}\n" for it in [*words, "work"])
    commit = "Commit what was written: agents see only what is committed."
    show_text(f"\n{commit}\n{heading}, and start the agents:\n{lines}")
