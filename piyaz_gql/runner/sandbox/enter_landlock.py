"""Confines itself and becomes the command: `enter_landlock.py RULESET FILTER COMMAND...`.

It runs before every command, so it imports nothing that is slow to load.
"""

import ctypes
import os
import signal
import struct
import sys

_SET_SECCOMP, _FILTER_MODE, _SET_NO_NEW_PRIVS = 22, 2, 38
_CAPABILITIES_VERSION = 0x20080522
_LANDLOCK_RESTRICT_SELF = 446
_CANNOT_RUN = 126


def confine(ruleset: int, instructions: bytes) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def call(name: str, *arguments: int | bytes) -> None:
        values = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
        if libc[name](*values):
            raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")

    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))  # root keeps none
    call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    buffer = ctypes.create_string_buffer(instructions)
    program = struct.pack("HP", len(instructions) // 8, ctypes.addressof(buffer))
    call("prctl", _SET_SECCOMP, _FILTER_MODE, program, 0, 0)


if __name__ == "__main__":
    _, ruleset, instructions, *command = sys.argv
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        confine(int(ruleset), bytes.fromhex(instructions))
        os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(_CANNOT_RUN)
