"""Stands between a runner and both git and the server, to kill it at a chosen step."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

_BESIDE_THE_WORK = {"runReport", "runnerReport", "tokenCreate", "tokenRenew", "tokenRevoke"}
# Counts a step, and kills the runner if it is the chosen one.
_STEP = """#!/bin/sh
echo "$1" >> "$DESK/steps"
if [ -e "$DESK/kill-at-$(grep -c '' "$DESK/steps")" ]; then
  rm "$DESK"/kill-at-*
  kill -9 "$(cat "$DESK/runner")"
  exit 1
fi
"""
_GIT = """#!/bin/sh
for word; do
  case $word in read-tree|unpack-objects|update-ref|push)
    "$DESK/step" "before git $word" || exit
    {git} "$@"; status=$?
    "$DESK/step" "after git $word"
    exit $status
  esac
done
exec {git} "$@"
"""


class Proxy(ThreadingHTTPServer):
    """Passes requests on. `around` may change how a mutation is sent, or answer None to hang up."""

    def __init__(self, bench):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.bench = bench
        bench.settings["PIYAZ_GQL_URL"] = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def around(self, name, given, send):
        return send()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # the runner was killed
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))

            def send():
                return self.server.bench.api.http.post("/graphql", json=request).json()

            if given := request["variables"].get("input"):
                name = request["query"].partition("{")[2].partition("(")[0].strip()
                is_aside = name in _BESIDE_THE_WORK or given.get("preview")
                answer = send() if is_aside else self.server.around(name, given, send)
            else:
                answer = send()
            if answer is not None:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments):
        pass


class LosesAnswers(Proxy):
    """As a server does that dies just after each commit."""

    def __init__(self, bench):
        super().__init__(bench)
        self.lost = {}

    def around(self, name, given, send):
        answer, key = send(), json.dumps(given)
        if key in self.lost:
            return answer
        self.lost[key] = name
        return None


class Tripwire(Proxy):
    """Counts a task's steps from its first claim, and kills at the one that `plan` has for it."""

    def __init__(self, bench):
        super().__init__(bench)
        self.plan, self.seen = {}, set()
        self.desk = bench.desk
        (self.desk / "bin").mkdir()
        for name, text in {"step": _STEP, "bin/git": _GIT.format(git=shutil.which("git"))}.items():
            (self.desk / name).write_text(text)
            (self.desk / name).chmod(0o755)
        bench.settings["PATH"] = f"{self.desk / 'bin'}:{os.environ['PATH']}"

    def steps(self):
        return (self.desk / "steps").read_text().splitlines()

    def around(self, name, given, send):
        if name != "claimAcquire" and not self._survives(f"before {name}"):
            return None
        answer = send()
        if name == "claimAcquire":
            if not (task := answer["data"][name]["task"]):
                return answer
            if task["ref"] not in self.seen:
                self.seen.add(task["ref"])
                (self.desk / "steps").write_text("")
                if task["ref"] in self.plan:
                    (self.desk / f"kill-at-{self.plan[task['ref']]}").touch()
        return answer if self._survives(f"after {name}") else None

    def _survives(self, step):
        env = {**os.environ, "DESK": str(self.desk)}
        return not subprocess.run([self.desk / "step", step], env=env).returncode
