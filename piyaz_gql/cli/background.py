"""Starts the server in the background, finds it again, and stops it."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TextIO
from urllib.parse import urlsplit

from piyaz_gql.cli.options import DEFAULT_URL
from piyaz_gql.cli.output import tell
from piyaz_gql.client import Client, Failure
from piyaz_gql.client.failures import NoServer, file_failure
from piyaz_gql.client.local_servers import LocalServer, local_servers
from piyaz_gql.folders import data_folder, make_private, state_folder

_POLL_SECONDS = 0.1
_STOP_SECONDS = 90
_LAST_LINK = "MCP  "


def ensure_server(url: str = DEFAULT_URL) -> bool:
    """Starts a server in the background if none answers at this address of this machine.

    Returns whether it did. It says so on standard error, and raises Failure if it cannot.
    """
    try:
        with Client(url).request("HEAD", "/healthz"):
            return False
    except NoServer:
        tell(f"No server answers at {url}, so one is started. `piyaz-gql stop` stops it.")
    start({"host": urlsplit(url).hostname, "port": urlsplit(url).port}, with_example=False)
    return True


def start(flags: Mapping[str, object], with_example: bool) -> str:
    """Returns once the server is ready, with the links to it."""
    from filelock import FileLock

    given = {name: value for name, value in flags.items() if value is not None}
    data_dir = Path(str(given.get("data_dir", data_folder()))).resolve()
    # -P, or Python would import from the current folder, which may be anybody's repository.
    command = [sys.executable, "-P", "-m", "piyaz_gql", "serve", *["--example"] * with_example]
    for name, value in given.items():
        command.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    log_file = log_file_of(data_dir)
    try:
        make_private(log_file.parent)
        with FileLock(log_file.with_suffix(".lock")):
            for server in running_on(data_dir):
                return _already_running(server, given.get("port") or os.getenv("PIYAZ_GQL_PORT"))
            return _launch(command, log_file)
    except OSError as error:
        raise file_failure("write to", log_file, error) from None


def _already_running(server: LocalServer, port: object) -> str:
    message = f"A server for {server.data_dir} is running already, at {server.url}."
    if port and str(port) != str(urlsplit(server.url).port):
        raise Failure(f"{message} `piyaz-gql stop` stops it.")
    while not is_ready(server):
        if not server.is_running():
            raise Failure(f"The server at {server.url} has just stopped; start it again.")
        time.sleep(_POLL_SECONDS)
    return f"{message}\n"


def _launch(command: list[str], log_file: Path) -> str:
    with suppress(FileNotFoundError):
        log_file.replace(log_file.with_suffix(".previous.log"))
    with log_file.open("ab") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    try:
        with log_file.open(encoding="utf-8", errors="replace") as log:
            links = _follow_start(process, log, log_file)
    except KeyboardInterrupt:
        process.terminate()
        raise
    process.returncode = 0  # it is meant to outlive us, so Popen need not warn of that
    return f"{links}Log       {log_file}\n"


def _follow_start(process: "subprocess.Popen[bytes]", log: TextIO, log_file: Path) -> str:
    """Passes on the steps that the server logs, and returns its links."""
    written, steps_told = "", 0
    while True:
        has_ended = process.poll() is not None
        written += log.read()
        steps = re.findall(r"^.*\.\.\.$", written, re.MULTILINE)
        for step in steps[steps_told:]:
            tell(step)
        steps_told = len(steps)
        if has_ended:
            reason = written.strip().rpartition("\n")[2]
            raise Failure(f"{reason}\nThe server did not start. Its log is {log_file}.")
        mine = (server for server in local_servers() if server.pid == process.pid)
        if _LAST_LINK in written and any(map(is_ready, mine)):
            return "".join(re.findall(r"^\w+ +http://.*\n", written, re.MULTILINE))
        time.sleep(_POLL_SECONDS)


def log_file_of(data_dir: Path) -> Path:
    from hashlib import sha256

    return state_folder() / "logs" / f"server-{sha256(bytes(data_dir)).hexdigest()[:8]}.log"


def running_on(data_dir: Path | None) -> list[LocalServer]:
    folder = str((data_dir or data_folder()).resolve())
    return [it for it in local_servers() if it.data_dir == folder and it.is_running()]


def none_running(data_dir: Path | None) -> str:
    others = [
        f"\nOne runs at {server.url}, with --data-dir {server.data_dir}"
        for server in local_servers()
        if server.is_running()
    ]
    advice = "".join(others) or " Start one with `piyaz-gql serve --detach`."
    return f"No server of yours is running for {data_dir or data_folder()}.{advice}"


def is_ready(server: LocalServer) -> bool:
    from urllib3 import PoolManager, exceptions

    with suppress(exceptions.HTTPError), PoolManager(retries=False, timeout=10) as pool:
        return pool.request("HEAD", f"{server.url}/readyz").status == 200
    return False


def describe(server: LocalServer) -> dict[str, object]:
    import psutil

    log_file, open_files = log_file_of(Path(server.data_dir)), []
    with suppress(psutil.Error):
        open_files = [file.path for file in psutil.Process(server.pid).open_files()]
    return {
        "state": "ready" if is_ready(server) else "not ready",
        "url": server.url,
        "pid": server.pid,
        "dataDir": server.data_dir,
        "log": str(log_file) if str(log_file) in open_files else None,
    }


def stop(server: LocalServer) -> None:
    import psutil

    give_up = time.monotonic() + _STOP_SECONDS
    with suppress(psutil.NoSuchProcess):
        psutil.Process(server.pid).terminate()
    while server.is_running():
        if time.monotonic() > give_up:
            raise Failure(f"Process {server.pid} has not stopped in {_STOP_SECONDS} s.")
        time.sleep(_POLL_SECONDS)
