"""Calls the `git` program. Text from the server goes in on standard input, never as an argument."""

import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from piyaz_gql.client import ExitCode, Failure

_OLDEST_VERSION = (2, 38)  # the first whose merge-tree merges
_LONGEST_SECONDS = 900
# Nobody is there to type a passphrase, and a worktree is no place for a daemon or a repack.
_SETTINGS = (
    "commit.gpgSign=false",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "merge.verifySignatures=false",
    "submodule.recurse=false",
)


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
    location: Sequence[str] = ()

    def __call__(self, *arguments: str, stdin: str = "") -> str:
        return self.ask(*arguments, stdin=stdin, allowed=[0]).output

    def paths(self, *arguments: str) -> list[str]:
        """For a command that was given `-z`."""
        return [path for path in self(*arguments).split("\0") if path]

    def ask(self, *arguments: str, stdin: str = "", allowed: Collection[int] = (0, 1)) -> Answer:
        # Hooks are written for a person's checkout. But Git LFS uploads its files in pre-push.
        hooks = () if arguments[0] == "push" else (f"core.hooksPath={os.devnull}",)
        settings = [word for setting in (*_SETTINGS, *hooks) for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", *self.location, *settings, *arguments],
                cwd=self.folder,
                env={**self.environment, "LANGUAGE": "en", "GIT_OPTIONAL_LOCKS": "0"},
                input=os.fsencode(stdin),
                capture_output=True,
                timeout=_LONGEST_SECONDS,
                start_new_session=True,  # Ctrl-C must not cut it short
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitFailure(f"Cannot run git {arguments[0]}: {error}") from None
        complaint = done.stderr.decode(errors="replace").strip()
        if done.returncode not in allowed:
            raise GitFailure(f"git {arguments[0]} failed: {complaint}")
        return Answer(done.returncode, os.fsdecode(done.stdout).removesuffix("\n"), complaint)

    def check_version(self) -> None:
        version = self("version")
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_VERSION:
            oldest = ".".join(map(str, _OLDEST_VERSION))
            raise Failure(f"This needs git {oldest} or later, and found {version}.", ExitCode.USAGE)
