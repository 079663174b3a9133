"""macOS: a profile for `sandbox-exec`, in which the last rule that matches decides."""

from contextlib import ExitStack
from pathlib import Path

from piyaz_gql.runner.sandbox.mechanism import Wrapper
from piyaz_gql.runner.sandbox.policy import Mode, Policy

# launchd, `open` and Apple events would each start a program outside the sandbox.
_BASE = """(version 1)
(allow default)
(deny job-creation lsopen appleevent-send)
(deny signal process-info*)
(allow signal process-info* (target same-sandbox))
(deny file-read* file-write*)
(allow file-read* (literal "/") (literal "/dev") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* (subpath "/dev/fd") (literal "/dev/null") (literal "/dev/zero")
  (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper"))
(deny network-outbound (remote unix-socket))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))"""
_RULES = {
    Mode.HIDDEN: "(deny file-read* file-write* {0}) (deny {1})",
    Mode.READ: "(allow file-read* {0}) (deny file-write* {0})",
    Mode.WRITE: "(allow file-read* file-write* {0}) (allow {1})",
}
_LAST = "(allow file-read-metadata)"  # to follow a path through hidden folders


class Seatbelt:
    name = "Seatbelt"

    def wrap(self, policy: Policy, cwd: Path, cleanup: ExitStack) -> Wrapper:
        """Paths go in as parameters, so that no name is read as part of the profile."""
        lines, parameters = [_BASE], []
        for number, (path, mode) in enumerate(policy.in_order()):
            files = f'(subpath (param "P{number}"))'
            sockets = f"network-outbound (remote unix-socket {files})"
            lines.append(_RULES[mode].format(files, sockets))
            parameters.append(f"-DP{number}={path}")
        return Wrapper(
            ["/usr/bin/sandbox-exec", "-p", "\n".join([*lines, _LAST]), *parameters, "--"]
        )
