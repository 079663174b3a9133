"""What a task's folder costs in a large repository, beside `git worktree add`."""

import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.client import expect
from benchmarks.results import Result
from benchmarks.scales import TINY
from benchmarks.stage import Stage
from piyaz_gql.runner.folders.changes import snapshot
from piyaz_gql.runner.options import CommandOptions
from piyaz_gql.runner.place import Workspace

FILES, _ROUNDS = 20_000, 7


async def against_a_worktree(stage: Stage) -> Result:
    """From the commit to a folder that an agent can start in. The two take turns."""
    files = 200 if stage.scale == TINY else FILES
    ours, theirs = [], []
    with TemporaryDirectory(prefix="piyaz-gql-bench-") as scratch:
        checkout = _repository(Path(scratch, "checkout"), files)
        workspace = Workspace(
            CommandOptions(started_in=checkout, work_dir=Path(scratch, "work")), "B"
        )
        head, git = workspace.checkout.commit_of("HEAD"), workspace.checkout.git
        with workspace.home.occupied(""), workspace.home.new_log(None, "bench") as log:
            folders = workspace.open_folders()
            for _ in range(_ROUNDS):
                started = perf_counter()
                with folders.scratch(None, head, log) as folder:
                    snapshot(folder.git)
                    ours.append((perf_counter() - started) * 1000)
                    expect("The folder's files", len(list(folder.path.glob("*/*.py"))), files)
                started = perf_counter()
                git("worktree", "add", "--quiet", "--detach", f"{scratch}/worktree")
                theirs.append((perf_counter() - started) * 1000)
                git("worktree", "remove", f"{scratch}/worktree")
    return Result(ours, base=median(theirs))


def _repository(folder: Path, files: int) -> Path:
    for number in range(files):
        path = folder / f"package{number // 100}" / f"module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"VALUE = {number}\n" * 100)
    identity = "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"
    for command in ("init", "add --all", "commit --message Start", "gc"):
        subprocess.run(
            ["git", *identity, *command.split()], cwd=folder, check=True, capture_output=True
        )
    return folder
