"""Fetches the jars that a lock file names, and trusts none whose SHA-256 differs."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path

from filelock import FileLock
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from piyaz_gql.model.errors import StartupError

Progress = Callable[[int, int], None]

LOCKS = Path(__file__).parent
THREADS = 8
ATTEMPTS = 3


@dataclass(frozen=True)
class Artifact:
    sha256: str
    group: str
    name: str
    version: str
    classifier: str = ""

    @property
    def id(self) -> str:
        return f"{self.name}-{self.classifier}" if self.classifier else self.name

    @property
    def filename(self) -> str:
        return f"{self.id}-{self.version}.jar"

    def matches(self, jar: Path) -> bool:
        try:
            with jar.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except FileNotFoundError:
            return False


def fetch(
    lock_name: str,
    cache_dir: Path,
    *,
    mirror: str | None = None,
    on_progress: Progress | None = None,
) -> dict[str, Path]:
    """The verified jars of a lock ("neo4j" or "browser") by artifact id.

    The network is used, and `on_progress(done, total)` called, only if some are not cached.
    """
    artifacts = read_lock(LOCKS / f"{lock_name.removesuffix('.lock')}.lock")
    folder = cache_dir.resolve() / "jars"
    try:
        if _missing(artifacts, folder):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "download.lock"):
                # Whoever held the lock may have fetched them meanwhile.
                _download_all(_missing(artifacts, folder), folder, mirror, on_progress)
    except OSError as error:
        raise StartupError(f"Cannot use the cache folder {cache_dir}: {error.strerror}.") from error
    return {artifact.id: folder / artifact.filename for artifact in artifacts}


def read_lock(lock: Path) -> list[Artifact]:
    rows = [line.split() for line in lock.read_text().splitlines() if not line.startswith("#")]
    return [Artifact(sha256, *coordinates.split(":")) for coordinates, sha256 in rows]


def _missing(artifacts: list[Artifact], folder: Path) -> list[Artifact]:
    with ThreadPool(THREADS) as pool:
        cached = pool.map(lambda artifact: artifact.matches(folder / artifact.filename), artifacts)
    return [artifact for artifact, found in zip(artifacts, cached, strict=True) if not found]


def _download_all(
    artifacts: list[Artifact], folder: Path, mirror: str | None, on_progress: Progress | None
) -> None:
    if not artifacts:
        return
    report = on_progress or (lambda done, total: None)
    report(0, len(artifacts))
    # jgo writes in place, so a jar joins the cache only once it is verified.
    staging = folder / "partial"
    staging.mkdir(exist_ok=True)

    def install(artifact: Artifact) -> None:
        _download(artifact, staging, mirror).replace(folder / artifact.filename)

    try:
        # Unlike an executor's, this pool's threads are not waited for, so Ctrl-C stops at once.
        with ThreadPool(THREADS) as pool:
            for done, _ in enumerate(pool.imap_unordered(install, artifacts), start=1):
                report(done, len(artifacts))
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@retry(retry=retry_if_exception_type(StartupError), stop=stop_after_attempt(ATTEMPTS), reraise=True)
def _download(artifact: Artifact, staging: Path, mirror: str | None) -> Path:
    # Slow to import, and most starts download nothing.
    from jgo.maven import MavenContext

    maven = MavenContext(
        repo_cache=Path(tempfile.mkdtemp(dir=staging)),
        local_repos=[],
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
    )
    release = maven.project(artifact.group, artifact.name).at_version(artifact.version)
    # The library's own messages are long, and quote the mirror's address with any password.
    try:
        jar = release.artifact(classifier=artifact.classifier).resolve()
    except RuntimeError:
        reason = "the repository does not serve it"
    except OSError as error:
        reason = error.strerror or "the connection failed, so check the network"
    else:
        if artifact.matches(jar):
            return jar
        reason = "what arrived has the wrong checksum"
    source = "the Maven mirror" if mirror else "Maven Central"
    raise StartupError(f"Could not download {artifact.filename} from {source}: {reason}.")
