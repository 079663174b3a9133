"""Runs an earlier release, straight from the repository's history."""

import io
import subprocess
import tarfile
from pathlib import Path

FIRST_RELEASE = "7e89b71"
LAST_RELEASE = "b35df39"


def check_out(commit, folder):
    """Returns the settings under which Python imports that release instead of this one."""
    archive = subprocess.run(
        ["git", "archive", commit, "piyaz_gql", "cypher", "examples"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        check=True,
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    (folder / "cypher").rename(folder / "piyaz_gql" / "cypher")
    return {"PYTHONPATH": folder}
