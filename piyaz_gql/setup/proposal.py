"""All that `setup` would change in a repository."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.config.files import FILE_NAME, read_text_value
from piyaz_gql.config.profiles import PROGRAMS
from piyaz_gql.config.reading import Config
from piyaz_gql.model import names
from piyaz_gql.setup.config_file import config_edit
from piyaz_gql.setup.edits import Edit, LeftAlone
from piyaz_gql.setup.instructions import instructions_edit
from piyaz_gql.setup.mcp_files import mcp_edit
from piyaz_gql.setup.toolchains import Commands, Repository, detect


@dataclass
class Proposal:
    project: str
    agent: str | None
    commands: Commands
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what it could not tell, or leaves alone


def propose(
    top: Path,
    config: Config,
    wanted_project: str | None,
    existing_projects: Collection[str],
    mcp_command: list[str],
) -> Proposal:
    project, notes = _choose_project(top, wanted_project, existing_projects)
    agent = (
        config.agent
        or next(iter(config.profiles), None)
        or next(filter(shutil.which, PROGRAMS), None)
    )
    program = config.profiles[agent].program if agent in config.profiles else agent
    if config.checkout_file:
        commands = Commands(config.options.get("setup"), config.options.get("check"))
    else:
        commands = detect(Repository(top, _tracked_files(top)))
    proposal = Proposal(project, agent, commands, notes=notes)
    if agent is None:
        notes.append(f"None of {', '.join(PROGRAMS)} is on PATH. Set `agent` in {FILE_NAME}.")
    if commands.setup is None:
        notes.append(f"No setup command is known. If one is needed, set `setup` in {FILE_NAME}.")
    if commands.check is None:
        notes.append(f"No way to test this repository is known. Set `check` in {FILE_NAME}.")

    # A profile of the user's own means nothing to others who clone the repository.
    shared_agent = agent if agent in PROGRAMS else None
    steps: list[Callable[[], Edit | None]] = [
        partial(config_edit, top, project, shared_agent, commands)
    ]
    if program in PROGRAMS:
        steps.append(partial(mcp_edit, top, program, mcp_command))
    steps.append(partial(instructions_edit, top, program, project))
    for step in steps:
        try:
            proposal.edits += filter(None, [step()])
        except LeftAlone as reason:
            notes.append(str(reason))
    return proposal


def _choose_project(
    top: Path, wanted: str | None, existing: Collection[str]
) -> tuple[str, list[str]]:
    named = read_text_value(top / FILE_NAME, "project")
    if named and wanted and names.lookup_key(named) != names.lookup_key(wanted):
        raise Failure(f"{FILE_NAME} names the project {named}; change it there.", ExitCode.USAGE)
    if (chosen := named or wanted) is not None:
        if not names.is_identifier(chosen):
            raise Failure(
                f"{chosen!r} cannot name a project. {names.IDENTIFIER_RULE}", ExitCode.USAGE
            )
        return chosen.upper(), []
    whole = re.sub(r"[\W_]", "", top.name)
    stem = whole.upper() if names.is_identifier(whole) else names.identifier_stem(top.name)
    if stem not in existing:
        return stem, []
    # Its tasks may be another repository's, which agents would then do in this one.
    note = f"The project {stem} exists already. To use it here, give --project {stem}."
    return names.free_identifier(stem[:10], existing), [note]


def _tracked_files(top: Path) -> set[str]:
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z"]
    try:
        done = subprocess.run(command, cwd=top, capture_output=True)
    except OSError as error:
        raise Failure(f"Cannot run git: {error.strerror}.") from None
    if done.returncode:
        raise Failure(f"git failed: {done.stderr.decode(errors='replace').strip()}")
    return set(os.fsdecode(done.stdout).split("\0")) - {""}
