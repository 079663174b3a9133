"""Calls the `git` program. Text from the server is never an option, and never meets a shell."""

import os
import re
import subprocess
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from piyaz_gql.client import ExitCode, Failure

_OLDEST_VERSION = (2, 38)  # the first whose merge-tree merges
_LONGEST_SECONDS = 900
# Nobody is there to type a passphrase, and hooks are written for a person's checkout.
_SETTINGS = (
    "commit.gpgSign=false",
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
    "maintenance.auto=false",
    "push.gpgSign=false",
    "submodule.recurse=false",
)
_VARIABLES = {"LANGUAGE": "en", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}

Setting = tuple[str, str]


class GitFailure(Failure):
    pass


@dataclass(frozen=True)
class Answer:
    status: int
    output: str
    complaint: str


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: Mapping[str, str]

    def __call__(self, *arguments: str, stdin: str = "") -> str:
        return self.ask(*arguments, stdin=stdin, allowed=[0]).output

    def fields(self, *arguments: str, stdin: str = "") -> list[str]:
        """For a command that was given `-z`."""
        return [field for field in self(*arguments, stdin=stdin).split("\0") if field]

    def ask(self, *arguments: str, stdin: str = "", allowed: Collection[int] = (0, 1)) -> Answer:
        done = self.run(arguments, os.fsencode(stdin), allowed)
        output = os.fsdecode(done.stdout).removesuffix("\n")
        return Answer(done.returncode, output, done.stderr.decode(errors="replace").strip())

    def run(
        self, arguments: Sequence[str], stdin: bytes = b"", allowed: Collection[int] = (0,)
    ) -> subprocess.CompletedProcess[bytes]:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", *settings, *arguments],
                cwd=self.folder,
                env={**self.environment, **_VARIABLES},
                input=stdin,
                capture_output=True,
                timeout=_LONGEST_SECONDS,
                start_new_session=True,  # Ctrl-C must not cut it short
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitFailure(f"Cannot run git {arguments[0]}: {error}") from None
        if done.returncode not in allowed:
            complaint = done.stderr.decode(errors="replace").strip()
            raise GitFailure(f"git {arguments[0]} failed: {complaint}")
        return done

    def at(self, folder: Path | None = None, **variables: str | Path) -> Self:
        more = {name: str(value) for name, value in variables.items()}
        return replace(self, folder=folder or self.folder, environment={**self.environment, **more})

    def configured(self, settings: Iterable[Setting]) -> Self:
        """Through the environment, since a setting may hold a password."""
        count, variables = int(self.environment.get("GIT_CONFIG_COUNT") or 0), dict[str, str]()
        for key, value in settings:
            variables |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
            count += 1
        return self.at(None, GIT_CONFIG_COUNT=str(count), **variables)

    def check_version(self) -> None:
        version = self("version")
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_VERSION:
            oldest = ".".join(map(str, _OLDEST_VERSION))
            raise Failure(f"This needs git {oldest} or later, and found {version}.", ExitCode.USAGE)


def nul_separated(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)


def lines(texts: Iterable[str]) -> str:
    return "".join(f"{text}\n" for text in texts)
