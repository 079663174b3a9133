"""Linux, where user namespaces are allowed: a command sees only what is mounted for it."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

from piyaz_gql.runner.sandbox.mechanism import Unusable, Wrapper
from piyaz_gql.runner.sandbox.policy import Mode, Policy

# Its own processes only: others' environments and open files are in /proc. No --die-with-parent,
# which would turn the SIGTERM that lets a command tidy up into a SIGKILL.
_ISOLATION = "--unshare-user-try --unshare-pid --unshare-ipc --cap-drop ALL".split()
_FRESH = "--dev /dev --proc /proc --tmpfs /tmp --tmpfs /var/tmp".split()


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self) -> None:
        if not (program := shutil.which("bwrap")):
            raise Unusable("it is not installed")
        self._program = program

    def wrap(self, policy: Policy, cwd: Path, cleanup: ExitStack) -> Wrapper:
        words, sealed = [self._program, *_ISOLATION], []
        mounts = dict(policy.in_order())
        # A write to what is hidden must fail there too, and not vanish in the private /tmp.
        for path, mode in policy.rules.items():
            if mode is Mode.HIDDEN and path.parent.is_relative_to("/tmp"):
                mounts[path] = mode
        root = Path("/")
        if mode := mounts.pop(root, Mode.HIDDEN):
            words += ["--bind" if mode is Mode.WRITE else "--ro-bind", "/", "/"]
        else:
            sealed.append(root)
        words += _FRESH
        for path, mode in sorted(mounts.items()):
            if mode is not Mode.HIDDEN:
                words += [
                    "--bind-try" if mode is Mode.WRITE else "--ro-bind-try",
                    str(path),
                    str(path),
                ]
            elif os.path.isdir(path):
                words += ["--tmpfs", str(path)]
                sealed.append(path)
            elif os.path.exists(path) and policy.mode(path.parent):
                words += ["--ro-bind", os.devnull, str(path)]
        for link, target in policy.links.items():
            if policy.mode(link.parent) is Mode.HIDDEN and link.parts[1] not in ("dev", "proc"):
                words += ["--symlink", target, str(link)]
        for path in sealed:
            words += ["--remount-ro", str(path)]
        return Wrapper([*words, "--chdir", str(cwd), "--"])
