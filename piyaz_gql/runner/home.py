"""One runner's folder outside the checkout: its logs, its journal and its working folders."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.client.failures import file_failure
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.names import checked_ref, fingerprint


class Home:
    """Making one writes nothing."""

    def __init__(self, work_dir: Path | None, checkout: Checkout, name: str) -> None:
        self.root = (work_dir or user_state_path("piyaz-gql") / "work").resolve()
        if checkout.has_files and self.root.is_relative_to(checkout.top):
            message = f"{self.root} is inside the checkout. Name another folder with --work-dir."
            raise Failure(message, ExitCode.USAGE)
        self.path = self.root / fingerprint(str(checkout.git_dir)) / name
        self.claims = self.path / "claims"
        self.folders = self.path / "folders"
        self.logs = self.path / "logs"
        self.running = self.path / "running"
        self.store = self.path / "store.git"
        self.uncommitted = self.path / "uncommitted"
        self.slots = self.root / "slots"  # shared by all runners, so that no two have the same

    @contextmanager
    def occupied(self, if_taken: str) -> Iterator[None]:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds claim tokens
            for folder in (self.claims, self.folders, self.logs, self.running, self.slots):
                folder.mkdir(exist_ok=True)
            lock = FileLock(self.path / "runner.lock").acquire(blocking=False)
        except Timeout:
            raise Failure(if_taken) from None
        except OSError as error:
            raise file_failure("write to", self.path, error) from None
        with lock:
            yield

    def new_log(self, ref: str | None, kind: str) -> Log:
        moment = f"{time.strftime('%Y%m%d-%H%M%S')}.{time.time_ns() // 10**6 % 1000:03}"
        return Log(self.logs / f"{checked_ref(ref) if ref else 'target'}-{moment}-{kind}.log")

    def failed_check(self, ref: str) -> Path:
        """A link to the log of the task's last check, if that failed."""
        return self.logs / f"{checked_ref(ref)}.failed-check"

    def note_check(self, ref: str, failed_log: Path | None) -> None:
        self.failed_check(ref).unlink(missing_ok=True)
        if failed_log:
            self.failed_check(ref).symlink_to(failed_log.name)


def delete(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():  # some tools, such as Go, make their folders read-only
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                with suppress(OSError):
                    if not folder.is_symlink():
                        folder.chmod(stat.S_IRWXU)
        shutil.rmtree(path, ignore_errors=True)
