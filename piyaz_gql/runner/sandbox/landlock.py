"""Linux 5.19 and later, with no privilege or program: Landlock for files, seccomp for the rest."""

import errno
import os
import socket
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import py_landlock as kernel
from py_landlock import AccessFs

from piyaz_gql.runner.sandbox.mechanism import Unusable, Wrapper
from piyaz_gql.runner.sandbox.policy import Mode, Policy, entries

# The first version of Landlock that can allow a rename, deny a truncation, and scope signals.
_RENAMES, _TRUNCATION, _SCOPES = 2, 3, 6
_READ = AccessFs.EXECUTE | AccessFs.READ_FILE | AccessFs.READ_DIR
_OF_FILES = AccessFs.EXECUTE | AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_DEVICES = [Path("/dev", name) for name in "full null ptmx random shm tty urandom zero".split()]
_ENTER = Path(__file__).with_name("enter_landlock.py")


class Landlock:
    name = "Landlock"

    def __init__(self) -> None:
        try:
            self._version = int(kernel.get_abi_version())
        except kernel.LandlockError as error:
            raise Unusable(str(error)) from None
        if self._version < _RENAMES:
            raise Unusable("it needs Linux 5.19 or later")
        last = AccessFs.TRUNCATE if self._version >= _TRUNCATION else AccessFs.REFER
        self._all_rights = 2 * int(last) - 1
        self._filter = _system_call_filter(self._version)

    def wrap(self, policy: Policy, cwd: Path, cleanup: ExitStack) -> Wrapper:
        scoped = kernel.Scope.SIGNAL if self._version >= _SCOPES else 0
        ruleset = kernel.create_ruleset(kernel.RulesetAttr(self._all_rights, 0, scoped))
        cleanup.callback(os.close, ruleset)
        policy = policy.copy()
        policy.allow(Mode.WRITE, _DEVICES)
        policy.allow(Mode.READ, [Path("/proc")])  # Landlock guards other processes' secrets there
        for path, mode in _grants(policy):
            self._add(ruleset, path, self._all_rights if mode is Mode.WRITE else _READ)
        for path, mode in policy.in_order():
            if mode:
                self._add(ruleset, path, AccessFs.READ_DIR)  # one that was split can be listed
        words = [sys.executable, "-I", "-S", str(_ENTER), str(ruleset), self._filter.hex()]
        return Wrapper(words, [ruleset])

    def _add(self, ruleset: kernel.RulesetFd, path: Path, rights: int) -> None:
        with suppress(FileNotFoundError, PermissionError), ExitStack() as cleanup:
            descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
            cleanup.callback(os.close, descriptor)
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                rights &= _OF_FILES
            if rights:
                kernel.add_rule(ruleset, kernel.PathBeneathAttr(rights, descriptor))


def _grants(policy: Policy) -> Iterator[tuple[Path, Mode]]:
    """Landlock can only add rights, so a folder with an exception is granted entry by entry."""
    rules = policy.in_order()
    lowest: dict[Path, Mode] = {}
    for path, mode in rules:
        for folder in path.parents:
            lowest[folder] = min(mode, lowest.get(folder, mode))
    waiting = [(path, mode) for path, mode in rules if mode]
    while waiting:
        path, mode = waiting.pop()
        granted = min(mode, lowest.get(path, mode))
        if granted:
            yield path, granted
        if granted < mode:
            waiting += [(e, mode) for e in entries(path) if policy.rules.get(e, mode) is mode]


def _system_call_filter(version: int) -> bytes:
    try:
        import pyseccomp as seccomp  # type: ignore[import-untyped]
    except RuntimeError:
        raise Unusable("libseccomp is not installed") from None
    rules = seccomp.SyscallFilter(seccomp.ALLOW)

    def deny(call: str, error: int, *conditions: tuple[int, int, int]) -> None:
        arguments = [seccomp.Arg(at, seccomp.MASKED_EQ, bits, are) for at, bits, are in conditions]
        rules.add_rule(seccomp.ERRNO(error), call, *arguments)

    # Landlock lets a command connect to any socket file, such as the SSH agent's or Docker's.
    deny("socket", errno.EAFNOSUPPORT, (0, 0xFFFFFFFF, socket.AF_UNIX))
    deny("io_uring_setup", errno.ENOSYS)  # which makes sockets out of the filter's sight
    if version < _TRUNCATION:
        deny("truncate", errno.EACCES)
        deny("openat2", errno.ENOSYS)
        for call, flags in (("open", 1), ("openat", 2)):
            for not_for_writing in (os.O_RDONLY, os.O_ACCMODE):
                deny(
                    call,
                    errno.EACCES,
                    (flags, os.O_ACCMODE | os.O_TRUNC, not_for_writing | os.O_TRUNC),
                )
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
