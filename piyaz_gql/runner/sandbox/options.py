"""The two ways to widen the sandbox: for a whole run, and for one command."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SandboxOptions:
    enabled: bool = True
    writable: Sequence[Path] = ()
    readable: Sequence[Path] = ()
    pass_env: Sequence[str] = ()
    withheld: Sequence[str] = ()  # variables that even an unconfined command gets only if passed


@dataclass(frozen=True)
class Access:
    """What one command needs besides its folder. A path that does not exist grants nothing.

    Where a `read_only` path lies inside a `writable` folder, no entry can be added, removed or
    renamed beside it, since that would be a way to replace it. The other entries stay writable.
    """

    writable: Sequence[Path] = ()
    read_only: Sequence[Path] = ()
    pass_env: Sequence[str] = ()
