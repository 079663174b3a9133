"""What enforces a policy."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from piyaz_gql.runner.sandbox.policy import Policy


class Unusable(Exception):
    """The mechanism cannot be had on this machine. The text says why."""


@dataclass(frozen=True)
class Wrapper:
    words: Sequence[str]  # that go before the command
    descriptors: Sequence[int] = ()  # that it must inherit


class Mechanism(Protocol):
    name: str

    def wrap(self, policy: Policy, cwd: Path, cleanup: ExitStack) -> Wrapper: ...
