"""What the sandbox adds to a command, with the mechanism that this machine gets."""

import asyncio
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from time import perf_counter
from unittest.mock import patch

from benchmarks.client import expect
from benchmarks.results import Result
from benchmarks.scales import TINY
from benchmarks.stage import Stage
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.processes import MARK, Processes
from piyaz_gql.runner.sandbox import SandboxOptions, open_sandbox


async def added_time(stage: Stage) -> Result:
    return await asyncio.to_thread(measure, 3 if stage.scale == TINY else 50)


def measure(rounds: int) -> Result:
    with TemporaryDirectory(prefix="piyaz-gql-bench-") as name:
        root = Path(name)
        checkout, work = root / "checkout", root / "work"
        subprocess.run(["git", "init", "--quiet", checkout], check=True)
        (work / "attempt").mkdir(parents=True)
        with patch.dict(os.environ, XDG_CACHE_HOME=str(root / "cache")):
            sandbox = open_sandbox(SandboxOptions(), checkout=checkout, hidden=[work], shared=[])
        environment = {**os.environ, MARK: name}
        confined, free = (Processes(work, environment, 60, it) for it in (sandbox, None))
        added = [_milliseconds(confined, work) - _milliseconds(free, work) for _ in range(rounds)]
    return Result(added, note=f"with {sandbox.mechanism}")


def _milliseconds(processes: Processes, work: Path) -> float:
    with Log(work / "log") as log:
        started = perf_counter()
        ended = processes.run(["true"], work / "attempt", log, Event(), {})
        seconds = perf_counter() - started
    expect("The command's exit status", ended.status, 0)
    return seconds * 1000
