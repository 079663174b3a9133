"""Finds in a failed command's output what the sandbox denied, and names the flag that allows it."""

import os
import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path

from piyaz_gql.runner.sandbox.policy import Mode, Policy, real

_REFUSED = re.compile(
    r"permission denied|read-only file system|operation not permitted|EACCES|EROFS|EPERM", re.I
)
# Under bubblewrap, what is hidden is not there at all.
_MISSING = re.compile(r"no such file|not found|nonexistent|cannot find|does not exist|ENOENT", re.I)
_WRITING = re.compile(r"read-only|EROFS|creat|writ|mkdir|touch|remov|unlink|renam", re.I)
_NO_SOCKETS = re.compile(r"address family not supported|EAFNOSUPPORT", re.I)
_NO_TERMINALS = re.compile(r"out of pty devices|(open|fork)pty\S* fail", re.I)
_PATH = re.compile(r"(?<![\w.:/~-])(?:unix://)?(/[^:'\"`‘’\n]+)")
_LINES_BEFORE_A_CAUSE = 4


def find_denial(output: str, policy: Policy, withheld: Collection[str]) -> str | None:
    lines = output.splitlines()
    for number, line in reversed(list(enumerate(lines))):
        if not (_REFUSED.search(line) or _MISSING.search(line)):
            continue
        # Rust's tools name the path, and give the cause on a later, indented line.
        is_cause = line.startswith(" ") and not _PATH.search(line)
        start = max(number - _LINES_BEFORE_A_CAUSE, 0) if is_cause else number
        text = "\n".join(lines[start : number + 1])
        for path in _paths_in(text):
            if denial := _denial_of(path, text, policy):
                return denial
    for name in withheld:
        if re.search(rf"\b{re.escape(name)}\b", output):
            return f"The sandbox withholds {name}. To pass it on, add --pass-env {name}."
    return None


def find_landlock_denial(output: str) -> str | None:
    """Those that name no path."""
    if _NO_SOCKETS.search(output):
        return (
            "Without bubblewrap, the sandbox allows no Unix sockets. "
            "Install bubblewrap and let it use user namespaces, or pass --no-sandbox."
        )
    if _NO_TERMINALS.search(output):
        return (
            "Without bubblewrap, the sandbox allows no pseudo-terminals. "
            "To allow them, and with them your own, add --writable /dev/pts."
        )
    return None


def _paths_in(text: str) -> Iterator[Path]:
    """A name may hold spaces, so a path ends at the first space after its existing part."""
    for found in _PATH.findall(text):
        words = found.split(" ")
        guesses = [Path(" ".join(words[:n]).rstrip(".,;)")) for n in range(1, len(words) + 1)]
        yield real(max(guesses, key=lambda guess: len(str(_nearest_existing(guess)))))


def _denial_of(path: Path, text: str, policy: Policy) -> str | None:
    mode, exists = policy.mode(path), os.path.exists(path)
    is_refused, is_write = _REFUSED.search(text), _WRITING.search(text.replace(str(path), ""))
    if mode is Mode.WRITE or path.parts[1:2] in (("proc",), ("sys",)):
        return None
    if mode is Mode.HIDDEN and exists and not is_write:
        return _advice("read", path, "--readable")
    could_be_written = os.access(path if exists else _nearest_existing(path), os.W_OK)
    is_out_of_sight = mode is Mode.HIDDEN and is_write and os.path.exists(path.parent)
    # Running a file that is not executable is refused too, with or without a sandbox.
    was_run = not is_write and os.path.isfile(path) and re.search(r"sh: |exec|spawn", text)
    if could_be_written and (is_refused or is_out_of_sight) and not was_run:
        return _advice("write", path, "--writable")
    return None


def _advice(action: str, path: Path, flag: str) -> str:
    advice = f"The sandbox does not let it {action} {path}. To allow that, "
    place, otherwise = _nearest_existing(path), ""
    if place != path and real(Path.home()).is_relative_to(place):  # which would allow too much
        if place == real(Path.home()):
            otherwise = " If it is only a scratch file, start the command with HOME=$TMPDIR."
        place = Path(*path.parts[: len(place.parts) + 1])
        advice += f"create {place} and "
    return f"{advice}add {flag} {shlex.quote(str(place))}.{otherwise}"


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.exists(place))
