"""Keeps Neo4j's process running until it is told to stop."""

import logging
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

logger = logging.getLogger(__name__)

FIRST_DELAY_SECONDS = 0.25
LONGEST_DELAY_SECONDS = 30.0
STABLE_AFTER_SECONDS = 30.0
CHECK_EVERY_SECONDS = 2.0
# Past this it is killed, which loses no committed write and costs the next start a recovery.
STOP_TIMEOUT_SECONDS = 10.0


class Supervisor:
    """Every launch happens on one thread, because a child dies with the thread that made it."""

    process: subprocess.Popen[bytes]

    def __init__(self, launch: Callable[[], subprocess.Popen[bytes]]) -> None:
        self._launch = launch
        self._launched: Future[None] = Future()
        self._launching = threading.Lock()
        self._stopping = threading.Event()
        self._has_served = False
        self._thread = threading.Thread(target=self._run, name="neo4j-supervisor", daemon=True)

    def start(self) -> None:
        self._thread.start()
        self._launched.result()

    def keep_alive(self, failure: Callable[[], str | None]) -> None:
        """Restart it from now on. One that never served would only fail the same way again."""
        self._has_served = True
        threading.Thread(
            target=self._watch, args=[failure], name="neo4j-watch", daemon=True
        ).start()

    @property
    def gave_up(self) -> bool:
        return not self._thread.is_alive()

    def stop(self) -> None:
        if self.gave_up or self._launched.exception():
            return
        with self._launching:
            self._stopping.set()
        try:
            # One that is still starting has nothing to save, and is slow to heed a signal.
            if self._has_served:
                self.process.terminate()
                self._thread.join(STOP_TIMEOUT_SECONDS)
        finally:
            self.process.kill()
            self.process.wait()

    def _run(self) -> None:
        try:
            self.process = self._launch()
        except Exception as error:
            self._launched.set_exception(error)
            return
        self._launched.set_result(None)
        delay = FIRST_DELAY_SECONDS
        while True:
            started = time.monotonic()
            status = self.process.wait()
            if self._stopping.is_set() or not self._has_served:
                return
            if time.monotonic() - started > STABLE_AFTER_SECONDS:
                delay = FIRST_DELAY_SECONDS
            logger.warning("Neo4j exited with status %d; restarting it in %g s.", status, delay)
            self._stopping.wait(delay)
            self._relaunch()
            delay = min(delay * 2, LONGEST_DELAY_SECONDS)

    def _watch(self, failure: Callable[[], str | None]) -> None:
        """After a failed write to disk Neo4j lives on, but serves nothing until it is restarted."""
        while not self._stopping.wait(CHECK_EVERY_SECONDS):
            process = self.process
            if (why := failure()) and not self._stopping.is_set():
                logger.error("Neo4j's database has failed: %s.", why)
                process.kill()

    def _relaunch(self) -> None:
        with self._launching:
            if self._stopping.is_set():
                return
            try:
                self.process = self._launch()
            except OSError as error:
                logger.error("Neo4j could not be launched: %s.", error)
