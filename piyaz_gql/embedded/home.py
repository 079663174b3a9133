"""Neo4j's files inside a data folder: configuration, password, store and logs."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from piyaz_gql.folders import make_private, write_private
from piyaz_gql.model.errors import StartupError

USERNAME = "neo4j"
CONFIG_TEMPLATE = Path(__file__).with_name("neo4j.conf")
HASH_ROUNDS = 1024


class Home:
    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir.resolve()
        self.path = self.data_dir / "neo4j"
        self.config_dir = self.path / "conf"
        self.log_file = self.path / "logs" / "console.log"
        self.pid_file = self.path / "jvm.pid"
        self.class_list = self.path / "loaded-classes.txt"
        self.password_file = self.path / "password"
        self._store = self.path / "data"
        self._unfinished_mark = self.path / "first-start-unfinished"
        self._format_file = self.path / "format"

    @contextmanager
    def locked(self) -> Iterator[None]:
        # A folder that already holds other things is not ours to close; Neo4j's part always is.
        self.data_dir.mkdir(parents=True, exist_ok=True)
        if not any(self.data_dir.iterdir()):
            self.data_dir.chmod(0o700)
        make_private(self.path)
        lock = FileLock(self.path / "lock", blocking=False, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise StartupError(
                f"The data folder {self.data_dir} is in use by another piyaz-gql server."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def prepare(self, port: int, page_cache_mb: int) -> None:
        self.log_file.parent.mkdir(exist_ok=True)
        config = CONFIG_TEMPLATE.read_text().format(port=port, page_cache_mb=page_cache_mb)
        write_private(self.config_dir / "neo4j.conf", config)
        if self._unfinished_mark.exists() or not self._store.exists():
            self._begin_first_start()

    def read_password(self) -> str:
        try:
            return self.password_file.read_text().strip()
        except FileNotFoundError:
            raise StartupError(
                f"The database's password file {self.password_file} is missing."
            ) from None

    def finish_first_start(self) -> None:
        """From here on the store may hold someone's work, and is never discarded."""
        if self._unfinished_mark.exists():
            self._unfinished_mark.unlink()
            _sync_folder(self.path)

    def copy_before_upgrade(self, data_format: int) -> Path | None:
        """While Neo4j is not running. The copy is a data folder that the older release opens."""
        if self._unfinished_mark.exists() or self._marked_format() >= data_format:
            return None
        copy = self.data_dir / f"before-format-{data_format}"
        draft = copy.with_name(f"{copy.name}.partial")
        shutil.rmtree(draft, ignore_errors=True)
        try:
            shutil.copytree(self._store, make_private(draft) / self.path.name / self._store.name)
            shutil.copy2(self.password_file, draft / self.path.name)
        except OSError:
            shutil.rmtree(draft, ignore_errors=True)
            raise StartupError(
                f"The data must be copied to {copy} before it is upgraded, and that failed. "
                "Is the disk full? Nothing was changed."
            ) from None
        if hasattr(os, "sync"):
            os.sync()
        shutil.rmtree(copy, ignore_errors=True)  # of an upgrade that was given up before it began
        return draft.rename(copy)

    def mark_format(self, data_format: int) -> None:
        """Just before the upgrade begins, so that half-upgraded data never replaces the copy."""
        if self._marked_format() < data_format:
            write_private(self._format_file, f"{data_format}\n")

    def _marked_format(self) -> int:
        return int(self._format_file.read_text()) if self._format_file.exists() else 0

    def _begin_first_start(self) -> None:
        # Neo4j cannot recover a store that it was killed while creating, so that one is remade.
        write_private(self._unfinished_mark, "")
        if self._store.exists():
            shutil.rmtree(self._store)
        password = secrets.token_hex(24)
        write_private(self.password_file, password + "\n")
        write_private(self._store / "dbms" / "auth.ini", _initial_user(password))


def _initial_user(password: str) -> str:
    """What `neo4j-admin dbms set-initial-password` writes, without a JVM or a command line."""
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(HASH_ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return f"{USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{HASH_ROUNDS}:\n"


def _sync_folder(folder: Path) -> None:
    if os.name != "posix":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
