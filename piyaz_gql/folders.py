"""Where the server's files are. Clients look here too, so this stays quick to import."""

import os
from pathlib import Path

from platformdirs import user_data_path, user_state_path


def data_folder() -> Path:
    return Path(os.getenv("PIYAZ_GQL_DATA_DIR") or user_data_path("piyaz-gql")).resolve()


def state_folder() -> Path:
    return Path(os.getenv("PIYAZ_GQL_STATE_DIR") or user_state_path("piyaz-gql")).resolve()


def make_private(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    return folder


def write_private(path: Path, text: str) -> None:
    """Only this user can read it, and nobody sees half of it, even after a crash."""
    draft = make_private(path.parent) / f".{os.urandom(8).hex()}"
    draft.touch(mode=0o600)
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
