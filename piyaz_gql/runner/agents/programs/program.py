"""What the runner must know of a program to start it."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from piyaz_gql.runner.agents.reader import Reader
from piyaz_gql.runner.agents.results import Usage

# Not the name that `setup` registers: programs merge the two entries, and then refuse the result.
MCP_SERVER = "piyaz-run"
TOKEN_VARIABLE = "PIYAZ_GQL_TOKEN"

# Quotations, escapes, redirections such as 2>&1, and whatever joins no two commands.
_SIMPLE_COMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|[^&|;\n])+""", re.DOTALL)


@dataclass
class Needs:
    """What one run needs besides its folder and its arguments."""

    variables: dict[str, str] = field(default_factory=dict)
    writable: list[Path] = field(default_factory=list)
    read_only: list[Path] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Program(ABC):
    """In the sandbox it may run any command, since the sandbox is what holds it.

    Outside, it keeps its own safeguards, and is allowed only the check and `git diff` besides.
    """

    reader: ClassVar[type[Reader]]
    keys: ClassVar[tuple[str, ...]]  # the secret variables that it signs in with

    folder: Path
    scratch: Path  # for this run alone
    model: str | None
    check: str | None
    mcp_url: str | None
    mcp_token: str | None
    is_sandboxed: bool

    @abstractmethod
    def arguments(self) -> list[str]: ...

    @abstractmethod
    def prepare(self) -> Needs:
        """Writes the files that the run needs."""

    def keep_signed_in(self) -> None:  # noqa: B027
        """Called whenever it has printed a line, and once it has ended."""

    def usage_on_disk(self, reader: Reader) -> Usage | None:
        """For a program that stores more of its usage than it prints."""
        return None

    @property
    def allowed_commands(self) -> list[str]:
        return [*simple_commands(self.check or ""), "git diff"]

    @property
    def model_option(self) -> list[str]:
        return [f"--model={self.model}"] if self.model else []


def simple_commands(script: str) -> list[str]:
    """Programs judge each part of `a && b` by itself."""
    return [command for found in _SIMPLE_COMMAND.findall(script) if (command := found.strip())]


def home_of(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).absolute()


def link_entries(
    source: Path, mirror: Path, only: Collection[str] = ("*",), leaving_out: Collection[str] = ()
) -> list[Path]:
    """Gives a home for one run the user's settings, by name or glob. Returns what is linked."""
    mirror.mkdir(parents=True, exist_ok=True)
    entries = [
        entry
        for entry in source.glob("*")
        if any(map(entry.match, only)) and not any(map(entry.match, leaving_out))
    ]
    for entry in entries:
        (mirror / entry.name).symlink_to(entry)
    return entries
