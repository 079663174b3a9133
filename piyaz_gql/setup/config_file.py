"""The repository's piyaz.toml."""

import json
from codecs import BOM_UTF8
from pathlib import Path

from piyaz_gql.config.files import FILE_NAME, read_text_value
from piyaz_gql.setup.edits import Edit, content_of, encoded_like
from piyaz_gql.setup.toolchains import Commands

_TEMPLATE = """\
# What `piyaz-gql work` does in this repository. A flag of the same name wins over a key here.
{project}

# The program that does the tasks: claude, codex, opencode or gemini.
{agent}

# Run in each fresh folder, before the agent or the check.
{setup}

# Work lands only if this passes.
{check}

# Check up to so many finished tasks together, and delete a task's branch once it has landed.
batch = 8
delete_branches = true
"""


def config_edit(top: Path, project: str, agent: str | None, commands: Commands) -> Edit | None:
    """A file that is there is the user's, and only gains the project if it names none."""
    path, content = top / FILE_NAME, content_of(top, FILE_NAME)
    if not content:
        text = _TEMPLATE.format(
            project=_line("project", project),
            agent=_line("agent", agent, "claude"),
            setup=_line("setup", commands.setup, "make install"),
            check=_line("check", commands.check, "make test"),
        )
        return Edit(path, text.encode(), f"write {FILE_NAME}")
    if read_text_value(path, "project"):
        return None
    line = encoded_like(content, _line("project", project) + "\n")
    return Edit(path, line + content.removeprefix(BOM_UTF8), f"name the project in {FILE_NAME}")


def _line(key: str, value: str | None, example: str = "") -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}" if value else f'# {key} = "{example}"'
