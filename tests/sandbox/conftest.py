"""A scratch home with made-up secrets, and real commands run in it under each mechanism."""

import os
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest

from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.processes import MARK, Processes
from piyaz_gql.runner.sandbox import SandboxOptions, open_sandbox

MECHANISMS = ["Seatbelt"] if sys.platform == "darwin" else ["bubblewrap", "Landlock"]


class Machine:
    def __init__(self, root, mechanism, monkeypatch):
        self.root, self.mechanism, self.setenv = root, mechanism, monkeypatch.setenv
        self.real_home = Path.home()
        self.home = root / "my home"
        self.checkout = self.home / "code/shop"
        self.work = self.home / "work"
        self.folder = self.work / "attempts/one"
        for folder in (self.checkout, self.folder, self.work / "running"):
            folder.mkdir(parents=True)
        for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_CONFIG"))]:
            monkeypatch.delenv(name)
        self.setenv("HOME", str(self.home))
        subprocess.run(["git", "init", "-q", self.checkout], check=True)
        if mechanism == "Landlock":
            self.forbid_user_namespaces()

    def forbid_user_namespaces(self):
        """As Ubuntu 24.04 does."""
        script = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
        self.add_to_path(self.write(self.root / "programs/bwrap", script).parent)

    def add_to_path(self, folder):
        self.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def write(self, path, text):
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755 if text.startswith("#!") else 0o644)
        return path

    def processes(self, secrets=(), timeout=300, **options):
        options = SandboxOptions(**options)
        sandbox = open_sandbox(options, checkout=self.checkout, hidden=[self.work], shared=[])
        assert sandbox.mechanism == (self.mechanism if options.enabled else None)
        environment = {**os.environ, MARK: str(self.root)}
        return Processes(self.work / "running", environment, timeout, sandbox, secrets)

    def run(self, script, processes=None, variables=None, **more):
        command = ["sh", "-ec", script] if isinstance(script, str) else script
        processes = processes or self.processes()
        with Log(self.work / "log") as log:
            return processes.run(command, self.folder, log, Event(), variables or {}, **more)


@pytest.fixture(params=MECHANISMS)
def machine(request, tmp_path, monkeypatch):
    return Machine(tmp_path, request.param, monkeypatch)
