"""Runs `piyaz-gql work` on a real repository, with agents that are a few lines of shell."""

import json
import os
import shlex
import subprocess
from contextlib import contextmanager, suppress

import psutil

from .servers import COMMAND, environment, eventually

# Keeps its input, and then runs the script for its task and turn, or the task's, or the default.
_AGENT = """#!/bin/sh
ROLE=${0##*/} REF=$PIYAZ_GQL_TASK TURN=1
while [ -e "$DESK/$REF.$ROLE.input$TURN" ]; do TURN=$((TURN + 1)); done
cat > "$DESK/$REF.$ROLE.input$TURN"
report() { printf %s "$1" > "$PIYAZ_GQL_REPORT"; }
signal() { : > "$DESK/$1"; }
await() { until [ -e "$DESK/$1" ]; do sleep 0.05; done; }
set -e
for script in "$REF.$ROLE.$TURN" "$REF.$ROLE" "default.$ROLE"; do
  if [ -e "$DESK/$script" ]; then . "$DESK/$script"; exit; fi
done
"""
NEEDS_PERSON = 5
BUILD = 'echo "$REF" > "$REF.txt"'
HANG = 'echo $$ >> "$DESK/pids"; signal started; sleep 600'


def report(**keys):
    return f"report {shlex.quote(json.dumps(keys))}"


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


class Bench:
    """A checkout, and beside it a desk where its agents find their scripts and leave traces."""

    def __init__(self, folder, api, first_commit=True):
        self.api = api
        self.command = COMMAND
        self.folder = folder
        self.checkout = folder / "my checkout"
        self.desk = folder / "desk"
        self.desk.mkdir(parents=True)
        self.checkout.mkdir()
        self.settings = {
            "PIYAZ_GQL_URL": api.url,
            "PIYAZ_GQL_TOKEN": api.token,
            "XDG_STATE_HOME": folder / "my state",
            "HOME": folder,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": 1,
            "DESK": self.desk,
            "PIYAZ_GQL_NO_SANDBOX": 1,  # the agents write to the desk, and name their own pids
        }
        for role in ("agent", "reviewer"):
            (self.desk / role).write_text(_AGENT)
            (self.desk / role).chmod(0o755)
        self.reviewer = "--reviewer", shlex.quote(str(self.desk / "reviewer"))
        self.script("default", BUILD)
        self.script("default", report(verdict="approve"), role="reviewer")
        self.git("init", "--quiet", "-b", "main")
        if first_commit:
            self.git("config", "user.name", "Ada")
            self.git("config", "user.email", "ada@example.com")
            self.commit({"shared.txt": "first\n"})

    def git(self, *arguments, **options):
        options |= {"cwd": self.checkout, "env": environment(**self.settings), "text": True}
        return subprocess.check_output(["git", *arguments], **options).strip()

    def commit(self, files):
        for name, text in files.items():
            (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
            (self.checkout / name).write_text(text)
        self.git("add", "--all")
        self.git("commit", "--quiet", "-m", "By hand")
        return self.git("rev-parse", "HEAD")

    def commit_on(self, branch, files):
        self.git("switch", "--quiet", "-c", branch)
        commit = self.commit(files)
        self.git("switch", "--quiet", "main")
        return commit

    def add_remote(self, path):
        self.git("init", "--quiet", "--bare", str(path))
        self.git("remote", "add", "origin", str(path))

    def script(self, ref, *lines, turn=None, role="agent"):
        name = f"{ref}.{role}.{turn}" if turn else f"{ref}.{role}"
        (self.desk / name).write_text("\n".join(lines) + "\n")

    def inputs(self, ref, role="agent"):
        return [path.read_text() for path in sorted(self.desk.glob(f"{ref}.{role}.input*"))]

    def signal(self, name):
        (self.desk / name).touch()

    def wait_for(self, name):
        eventually((self.desk / name).exists)

    def pids(self):
        return [int(pid) for pid in (self.desk / "pids").read_text().split()]

    @contextmanager
    def running(self, *arguments, agent=None, **popen):
        agent = [self.desk / "agent"] if agent is None else agent
        command = [*self.command, "work", *map(str, arguments), "--", *agent]
        popen = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **popen}
        env = environment(**self.settings)
        with subprocess.Popen(command, cwd=self.checkout, env=env, text=True, **popen) as process:
            try:
                yield process
            finally:
                process.terminate()

    def work(self, *arguments, code=0, agent=None):
        with self.running(*arguments, agent=agent) as process:
            return ends(process, code)

    def files(self, revision):
        return self.git("ls-tree", "-r", "--name-only", revision).splitlines()

    def landed(self, project):
        """The refs of the tasks' commits on the target, oldest first."""
        trailers = "--format=%(trailers:key=Task,valueonly)"
        return self.git("log", "--first-parent", "--reverse", trailers, f"piyaz/{project}").split()

    def show(self, project, path):
        return self.git("show", f"piyaz/{project}:{path}")

    def set_aside(self, name):
        return list(self.settings["XDG_STATE_HOME"].glob(f"**/uncommitted/*/{name}"))

    def logs(self, ref):
        return sorted(self.settings["XDG_STATE_HOME"].glob(f"**/logs/{ref}-*-agent.log"))

    def is_tidy(self):
        state = self.settings["XDG_STATE_HOME"]
        left = [
            path
            for name in ("folders", "worktrees", "claims")
            for path in state.glob(f"**/{name}/*")
        ]
        return not left and str(state) not in self.git("worktree", "list")


def notes(api, ref):
    return [past["note"] for past in api.task(ref, "pastAttempts { note }")["pastAttempts"]]


def status(api, ref):
    return api.task(ref, "status")["status"]


def ends(process, code=0):
    output, _ = process.communicate(timeout=300)
    assert process.returncode == code and "Traceback" not in output, output
    return output
