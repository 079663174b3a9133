"""One task under the runner: the agent edits, meets a limit, goes on, checks and reports."""

import json
import os
import subprocess
import time
from contextlib import suppress

from support.client import Api
from support.servers import COMMAND

from try_agents import programs
from try_agents.model_server import ModelServer
from try_agents.steps import CallMcp, Refuse, Say, Shell, Write

CHECK = "sh check.sh && test -f check.sh"
CHECK_SCRIPT = "test ! -f greeting.txt || sed 's/^/The check saw: /' greeting.txt\n"
ONLY_THROUGH_MCP = "Quinces ripen late."
REPORT = {"record": "It greets.", "checkedCriteria": ["c1"]}
PATIENCE_SECONDS = 900


class Night:
    def __init__(self, variant, root, server, sandbox):
        self.variant, self.program = variant, programs.VARIANTS[variant]
        self.root, self.server, self.sandbox = root, server, sandbox
        self.home, self.checkout = root / "home", root / "home/shop"
        self.checkout.mkdir(parents=True)
        self.environment = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        if sandbox == "landlock":
            (root / "bin").mkdir()
            (root / "bin/bwrap").symlink_to("/bin/false")
            self.environment["PATH"] = f"{root / 'bin'}:{self.environment['PATH']}"

    def version(self):
        return self.output(self.program, "--version").strip()

    def run(self):
        """What should hold, and whether it does."""
        with Api(self.server.url, self.server.token) as api:
            project = api.new_project()
            ref = self.add(project, "Write a greeting", "--criterion", "It greets")
            other = self.add(project, "Orchard", "--description", ONLY_THROUGH_MCP)
            self.piyaz("cancel", other, "--reason", "Not this year")
            steps = [
                Write("greeting.txt", "Hello\n"),
                Refuse("limit"),
                Shell(CHECK),
                CallMcp("piyaz_context", {"taskId": other}),
                Write(".piyaz-gql/report.json", json.dumps(REPORT)),
                Say("That is all."),
            ]
            with ModelServer(steps) as model:
                self.environment |= programs.set_up(self.variant, self.home, model)
                self.make_checkout(project)
                status = self.work(model)
            runs = "runs { nodes { kind outcome usage { inputTokens costUsd } } }"
            task = api.task(ref, f"status executionRecord {runs}")
        runs = [run for run in task["runs"]["nodes"] if run["kind"] == "IMPLEMENT"]
        landed = self.output("git", "show", f"piyaz/{project}:greeting.txt", check=False)
        claims = {
            "its limit paused the profile": "paused" in self.events(),
            "it ran the check itself, on the work from before the limit": "The check saw: Hello"
            in model.heard,
            "it read the project through MCP": ONLY_THROUGH_MCP in model.heard,
            "its report became the record": task["executionRecord"] == REPORT["record"],
            "the work landed": (status, task["status"], landed) == (0, "DONE", "Hello\n"),
            "both runs have their tokens and a cost": len(runs) == 2
            and all(all(run["usage"].values()) for run in runs),
        }
        if self.variant == programs.SUBSCRIPTION:
            claims["the user has its renewed sign-in"] = programs.is_renewed(self.home)
        return claims

    def make_checkout(self, project):
        (self.checkout / "check.sh").write_text(CHECK_SCRIPT)
        (self.checkout / "piyaz.toml").write_text(
            f'project = "{project}"\ncheck = "{CHECK}"\nbudget = 5\nmax_tasks = 3\n'
            f'[agent.default]\nprogram = "{self.program}"\n'
            f'model = "{programs.MODELS[self.program]}"\nprice = {{ input = 1, output = 4 }}\n'
        )
        self.output("git", "init", "-q", "-b", "main")
        self.output("git", "config", "user.name", "Lead")
        self.output("git", "config", "user.email", "lead@example.invalid")
        self.output("git", "add", ".")
        self.output("git", "commit", "-qm", "Start")

    def work(self, model):
        command = [*COMMAND, "work", "--notify", f"cat >> '{self.root}/notices'", *self.address]
        command += ["--no-sandbox"] * (self.sandbox == "none")
        deadline = time.monotonic() + PATIENCE_SECONDS
        with (
            (self.root / "work.log").open("w") as log,
            subprocess.Popen(
                command, cwd=self.checkout, env=self.environment, stdout=log, stderr=log
            ) as runner,
        ):
            while runner.poll() is None and time.monotonic() < deadline:
                if "paused" in self.events():
                    model.relent()
                time.sleep(0.2)
            runner.terminate()
        return runner.returncode

    def events(self):
        with suppress(OSError, ValueError), (self.root / "notices").open() as notices:
            return [json.loads(line)["event"] for line in notices]
        return []

    @property
    def address(self):
        return ["--url", self.server.url, "--token", self.server.token]

    def add(self, project, *arguments):
        return self.piyaz("add", project, *arguments).strip()

    def piyaz(self, *arguments):
        return self.output(*COMMAND, *arguments, *self.address)

    def output(self, *command, check=True):
        return subprocess.run(
            command,
            cwd=self.checkout,
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
            check=check,
        ).stdout
