"""What this user's servers leave for this user's commands: one private file for each address."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from piyaz_gql.folders import data_folder, state_folder, write_private

_SAME_HOST = {"localhost": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


class LocalServer(NamedTuple):
    """It stays when the server stops, so that a stranger on the port is still told apart."""

    url: str
    data_dir: str
    pid: int
    command: list[str]
    token: str | None  # the owner's

    def save(self) -> None:
        write_private(file_for(self.url), json.dumps(self._asdict()))

    def is_running(self) -> bool:
        import psutil

        with suppress(psutil.Error):
            return psutil.Process(self.pid).cmdline() == self.command  # ids are used again
        return False


def url_of(host: str, port: int) -> str:
    """Where this machine reaches a server that listens there."""
    host = _SAME_HOST.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def file_for(url: str) -> Path:
    parts = urlsplit(url)
    address = urlsplit(url_of(parts.hostname or "", parts.port or 80)).netloc
    return state_folder() / "servers" / f"{quote(address, safe='')}.json"


def owner_token(url: str) -> str | None:
    server = _read(file_for(url)) if url.startswith("http://") else None
    return server.token if server else None


def local_servers() -> list[LocalServer]:
    return list(filter(None, map(_read, sorted(state_folder().glob("servers/*.json")))))


def private_folders() -> list[Path]:
    """Those that hold the owner's tokens or a server's data. They need not exist yet."""
    return sorted({state_folder(), data_folder(), *(Path(s.data_dir) for s in local_servers())})


def _read(path: Path) -> LocalServer | None:
    with suppress(OSError, ValueError, TypeError):
        return LocalServer(**json.loads(path.read_bytes()))
    return None
