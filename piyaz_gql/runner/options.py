"""What a run was asked to do."""

import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from piyaz_gql.config.profiles import Profiles
from piyaz_gql.runner.sandbox import SandboxOptions


@dataclass(frozen=True, kw_only=True)
class CommandOptions:
    """Where and how the user's commands run."""

    started_in: Path
    setup: str | None = None
    teardown: str | None = None
    copy: Sequence[str] = ()
    timeout: float = 3600
    work_dir: Path | None = None
    sandbox: SandboxOptions = field(default_factory=SandboxOptions)


@dataclass(frozen=True, kw_only=True)
class Options:
    url: str
    token: str | None
    project: str
    commands: CommandOptions
    profiles: Profiles
    agents: int
    name: str | None
    tags: Sequence[str]
    into: str | None
    base: str | None
    remote: str | None
    check: str | None
    check_retries: int
    batch: int
    protect: Sequence[str]
    allow_unchecked: bool
    approve_plans: bool
    delete_branches: bool
    idle_timeout: float | None
    max_tasks: int | None
    watch: bool
    budget: float | None
    until: float | None  # in seconds since the epoch
    wait: float
    notify: str | None
    pr: bool
    pr_is_users: bool  # and not only the repository's piyaz.toml's
    forge: str | None
    forge_url: str | None

    @property
    def worker(self) -> str:
        return self.name or f"runner@{socket.gethostname()}"
