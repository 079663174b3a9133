"""A small number and a free port for each folder, so that parallel tests need not collide."""

import socket
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout


@dataclass(frozen=True)
class Slot:
    number: int
    port: int
    locks: tuple[FileLock, FileLock]  # the system frees them if the runner is killed

    def free(self) -> None:
        Path(self.locks[1].lock_file).unlink(missing_ok=True)
        for lock in self.locks:
            lock.release()


def take_slot(folder: Path) -> Slot:
    number, slot_lock = next((n, lock) for n in count(1) if (lock := _try(folder / f"slot-{n}")))
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        if port_lock := _try(folder / f"port-{port}"):
            return Slot(number, port, (slot_lock, port_lock))


def _try(path: Path) -> FileLock | None:
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock
