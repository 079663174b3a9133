"""A real Neo4j Community server, run as a child process."""

import logging
import os
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from piyaz_gql.embedded.artifacts import Progress, fetch
from piyaz_gql.embedded.class_archive import ClassArchive
from piyaz_gql.embedded.home import USERNAME, Home
from piyaz_gql.embedded.processes import kill_leftover, start_java
from piyaz_gql.embedded.supervisor import Supervisor
from piyaz_gql.model.errors import StartupError

logger = logging.getLogger(__name__)

HOST = "127.0.0.1"
DATABASE = "neo4j"
MAIN_CLASS = "org.neo4j.server.Neo4jCommunity"
POLL_SECONDS = 0.05
READY_TIMEOUT_SECONDS = 600
JVM_OPTIONS = [
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    f"-Djava.security.properties={Path(__file__).with_name('java-security.conf')}",
    # The serial collector starts a tenth faster, but pauses for half a second under load.
    "-XX:+UseG1GC",
    "-XX:MaxGCPauseMillis=50",
    # A JVM that ran out of heap limps on; one that exits is restarted.
    "-XX:+ExitOnOutOfMemoryError",
]


class EmbeddedNeo4j:
    """Entering launches Neo4j and returns at once. Call `wait_until_ready` before using it."""

    uri: str
    username = USERNAME
    password: str

    def __init__(
        self,
        data_dir: Path,
        cache_dir: Path,
        *,
        mirror: str | None = None,
        heap_mb: int = 1024,
        page_cache_mb: int = 512,
        data_format: int = 0,  # older data is copied before Neo4j starts on it
        on_progress: Progress | None = None,
    ) -> None:
        self._home = Home(data_dir)
        self._home_argument = f"--home-dir={self._home.path}"
        self._cache_dir = cache_dir.resolve()
        self._mirror = mirror
        self._heap_mb = heap_mb
        self._page_cache_mb = page_cache_mb
        self._data_format = data_format
        self._on_progress = on_progress

    @property
    def pid(self) -> int:
        """The JVM's process id, which changes when it is restarted."""
        return self._supervisor.process.pid

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._take_data_folder(stack)
            self._prepare_java()
            self._closed_last = stack.enter_context(ExitStack())
            self._supervisor = Supervisor(self._launch)
            stack.callback(self._supervisor.stop)
            try:
                self._supervisor.start()
            except OSError as error:
                raise StartupError(f"Could not launch Neo4j: {error}.") from error
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def wait_until_ready(self) -> None:
        # Slow to import, so it waits until the JVM is under way.
        from piyaz_gql.embedded.health import Health

        health = Health(self.uri, self.username, self.password, DATABASE)
        self._closed_last.callback(health.close)
        deadline = time.monotonic() + READY_TIMEOUT_SECONDS
        while not ((listening := self._is_listening()) and health.answers()):
            if health.refuses_login:
                raise StartupError(f"Neo4j refused the password in {self._home.password_file}.")
            if listening and (failure := health.failure()):
                raise StartupError(f"Neo4j could not open its database: {failure}.")
            if self._supervisor.gave_up:
                raise StartupError(f"Neo4j exited while starting; see {self._home.log_file}.")
            if time.monotonic() > deadline:
                raise StartupError(f"Neo4j did not start in time; see {self._home.log_file}.")
            time.sleep(POLL_SECONDS)
        self._home.mark_format(self._data_format)
        self._home.finish_first_start()
        self._supervisor.keep_alive(health.failure)
        self._cleanup.enter_context(self._class_archive.building_if_missing())

    def _take_data_folder(self, stack: ExitStack) -> None:
        self._port = _free_port()
        self.uri = f"bolt://{HOST}:{self._port}"
        try:
            stack.enter_context(self._home.locked())
            kill_leftover(self._home.pid_file, self._home_argument)
            self._home.prepare(self._port, self._page_cache_mb)
            self.password = self._home.read_password()
            if copy := self._home.copy_before_upgrade(self._data_format):
                logger.warning("The data will be upgraded. A copy from before is in %s.", copy)
        except OSError as error:
            raise StartupError(
                f"Cannot write to the data folder {self._home.data_dir}: {error.strerror}."
            ) from error

    def _prepare_java(self) -> None:
        fetched = fetch(
            "neo4j", self._cache_dir, mirror=self._mirror, on_progress=self._on_progress
        )
        jars = list(fetched.values())
        class_path = os.pathsep.join(map(str, jars))
        self._jvm_options = [*JVM_OPTIONS, f"-Xmx{self._heap_mb}m", "-cp", class_path]
        self._class_archive = ClassArchive(
            self._cache_dir, self._home.class_list, self._jvm_options, jars
        )

    def _launch(self) -> subprocess.Popen[bytes]:
        arguments = [
            *self._jvm_options,
            *self._class_archive.launch_options(),
            MAIN_CLASS,
            self._home_argument,
            f"--config-dir={self._home.config_dir}",
            "--console-mode",
        ]
        process = start_java(arguments, self._home.log_file)
        with suppress(OSError):  # on a full disk; a JVM that was launched must be supervised
            self._home.pid_file.write_text(str(process.pid))
        return process

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self._port)) == 0


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])
