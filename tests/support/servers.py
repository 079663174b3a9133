"""Runs `piyaz-gql serve` as a real process."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import httpx
import psutil
from neo4j import GraphDatabase

from piyaz_gql.client.local_servers import owner_token

from . import quick_java

COMMAND = [sys.executable, "-m", "piyaz_gql"]

# For this process and all that it starts, so that none sees the developer's own tokens.
os.environ["PIYAZ_GQL_STATE_DIR"] = tempfile.mkdtemp(prefix="piyaz-gql-state-")
atexit.register(shutil.rmtree, os.environ["PIYAZ_GQL_STATE_DIR"], ignore_errors=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(**settings):
    """Whatever the developer has set must not point a test at their own server or data."""
    kept = ("PIYAZ_GQL_CACHE_DIR", "PIYAZ_GQL_MAVEN_MIRROR", "PIYAZ_GQL_STATE_DIR")
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in kept or not name.startswith(("NEO4J_", "PIYAZ_GQL_"))
    }
    return inherited | {name: str(value) for name, value in settings.items()}


def eventually(condition, seconds=120):
    """Waits for something that must happen. The limit only keeps a failure from hanging."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, f"{condition} never held"
        time.sleep(0.05)
    return result


def refusal_to_start(*arguments, **settings):
    command = [*COMMAND, "serve", "--port", str(free_port()), *map(str, arguments)]
    variables = environment(**settings)
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=400)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


class Server:
    """Without NEO4J_URI among its settings, it runs its own embedded Neo4j in `folder`."""

    def __init__(self, folder, *arguments, command=None, **settings):
        command = command or (COMMAND if "NEO4J_URI" in settings else quick_java.COMMAND)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = folder
        self.data_dir = folder / "data"
        self.log_file = folder / f"server-{self.port}.log"
        self.settings = settings
        self._command = [*command, "serve", *map(str, arguments)]
        self._command += ["--port", str(self.port)]
        if "NEO4J_URI" not in settings:
            self._command += ["--data-dir", str(self.data_dir)]

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()

    @property
    def token(self):
        return self.settings.get("PIYAZ_GQL_ADMIN_TOKEN") or owner_token(self.url)

    @property
    def log(self):
        return self.log_file.read_text()

    def launch(self):
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                self._command,
                env=environment(**self.settings),
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        return self

    def start(self):
        return self.launch().wait_until_ready()

    def wait_until_ready(self):
        def ready_or_dead():
            assert self.process.poll() is None, self.log
            return self.is_ready()

        try:
            eventually(ready_or_dead, seconds=400)
        except BaseException:
            self.stop()
            raise
        return self

    def is_ready(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/readyz", timeout=10, verify=False).status_code == 200
        return False

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(90)
        finally:
            self.process.kill()

    def neo4j_process(self):
        return psutil.Process(int((self.data_dir / "neo4j" / "jvm.pid").read_text()))


def login(server):
    """The settings that point another server at this one's embedded Neo4j."""
    home = server.data_dir / "neo4j"
    address = (home / "conf" / "neo4j.conf").read_text().split("listen_address=")[1].split()[0]
    password = (home / "password").read_text().strip()
    return {"NEO4J_URI": f"bolt://{address}", "NEO4J_PASSWORD": password}


def driver_of(server):
    settings = login(server)
    return GraphDatabase.driver(settings["NEO4J_URI"], auth=("neo4j", settings["NEO4J_PASSWORD"]))
