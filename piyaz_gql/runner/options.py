"""What a run was asked to do."""

import shlex
import shutil
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from piyaz_gql.client import ExitCode, Failure

# Each reads its prompt from standard input and may edit its worktree. None lifts a safeguard.
READY_MADE = {
    "claude": ("claude", "--print", "--permission-mode", "acceptEdits"),
    "codex": ("codex", "exec", "--sandbox", "workspace-write"),
    "gemini": ("gemini", "--approval-mode", "auto_edit", "--prompt", "Do what is asked above."),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    url: str
    token: str | None
    project: str
    checkout: Path
    agent: Sequence[str]
    reviewer: Sequence[str] | None
    agents: int
    into: str | None
    remote: str | None
    setup: str | None
    check: str | None
    timeout: float
    max_tasks: int | None
    tags: Sequence[str]
    watch: bool
    name: str | None
    work_dir: Path | None

    @property
    def worker(self) -> str:
        return self.name or f"runner@{socket.gethostname()}"


def agent_command(name: str | None, words: Sequence[str]) -> list[str]:
    """The words after `--` are the whole command, or more arguments for a ready-made one."""
    if name is not None and name not in READY_MADE:
        message = f"--agent is one of {', '.join(READY_MADE)}. Put another command after `--`."
        raise Failure(message, ExitCode.USAGE)
    if name is None and not words:
        raise Failure("Name an agent with --agent, or put its command after `--`.", ExitCode.USAGE)
    return _located([*READY_MADE.get(name or "", ()), *words])


def reviewer_command(text: str) -> list[str]:
    try:
        words = READY_MADE.get(text) or shlex.split(text)
    except ValueError as error:
        raise Failure(f"--reviewer is not a command: {error}.", ExitCode.USAGE) from None
    return _located(words or [text])


def _located(command: Sequence[str]) -> list[str]:
    """`./agent` means the user's file, which a worktree may lack or an agent may have edited."""
    if not (program := shutil.which(command[0])):
        raise Failure(f"There is no program {command[0]!r} that can be run.", ExitCode.USAGE)
    return [str(Path(program).absolute()), *command[1:]]
