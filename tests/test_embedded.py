"""Fetching jars and preparing a data folder. No JVM runs here."""

import hashlib
import stat
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from piyaz_gql.embedded import artifacts
from piyaz_gql.embedded.artifacts import fetch, read_lock
from piyaz_gql.embedded.home import Home
from piyaz_gql.embedded.neo4j import EmbeddedNeo4j
from piyaz_gql.model.errors import StartupError

CORE = "/org/example/core/1.0/core-1.0.jar"
NATIVE = "/org/example/core/1.0/core-1.0-linux.jar"
JARS = {CORE: b"the core jar", NATIVE: b"the native jar"}


class Mirror(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), MirrorHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = dict(JARS)
        self.requests: list[str] = []


class MirrorHandler(BaseHTTPRequestHandler):
    server: Mirror

    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def mirror(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Mirror]:
    """A Maven repository on loopback that serves the jars of a lock named "example"."""
    (tmp_path / "example.lock").write_text(
        f"org.example:core:1.0 {hashlib.sha256(JARS[CORE]).hexdigest()}\n"
        f"org.example:core:1.0:linux {hashlib.sha256(JARS[NATIVE]).hexdigest()}\n"
    )
    monkeypatch.setattr(artifacts, "LOCKS", tmp_path)
    with Mirror() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_jars_are_downloaded_with_progress(mirror: Mirror, tmp_path: Path) -> None:
    progress: list[tuple[int, int]] = []

    jars = fetch("example", tmp_path, mirror=mirror.url, on_progress=lambda *p: progress.append(p))

    assert jars["core"].read_bytes() == JARS[CORE]
    assert jars["core-linux"].read_bytes() == JARS[NATIVE]
    assert progress == [(0, 2), (1, 2), (2, 2)]


def test_a_full_cache_needs_no_network(mirror: Mirror, tmp_path: Path) -> None:
    first = fetch("example", tmp_path, mirror=mirror.url)
    mirror.requests.clear()

    again = fetch("example", tmp_path, mirror=mirror.url, on_progress=lambda *_: pytest.fail())

    assert again == first
    assert mirror.requests == []


@pytest.mark.parametrize("damaged", [b"", b"the co", b"THE CORE JAR"])
def test_only_a_damaged_jar_is_replaced(mirror: Mirror, tmp_path: Path, damaged: bytes) -> None:
    fetch("example", tmp_path, mirror=mirror.url)["core"].write_bytes(damaged)
    mirror.requests.clear()

    assert fetch("example", tmp_path, mirror=mirror.url)["core"].read_bytes() == JARS[CORE]
    assert NATIVE not in mirror.requests


def test_fetches_into_one_cache_download_each_jar_once(mirror: Mirror, tmp_path: Path) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: fetch("example", tmp_path, mirror=mirror.url), range(4)))

    assert mirror.requests.count(CORE) == 1


@pytest.mark.parametrize(
    ("served", "reason"),
    [
        (b"", "the repository does not serve it"),
        (b"another jar", "what arrived has the wrong checksum"),
    ],
)
def test_a_failed_download_gets_one_sentence(
    mirror: Mirror, tmp_path: Path, served: bytes, reason: str
) -> None:
    mirror.files[CORE] = served

    with pytest.raises(StartupError) as failure:
        fetch("example", tmp_path, mirror=mirror.url.replace("//", "//user:secret@"))

    assert str(failure.value) == f"Could not download core-1.0.jar from the Maven mirror: {reason}."
    assert not (tmp_path / "jars" / "core-1.0.jar").exists()


def test_an_unreachable_mirror_gets_one_sentence(mirror: Mirror, tmp_path: Path) -> None:
    mirror.shutdown()
    mirror.server_close()

    with pytest.raises(StartupError, match=r"^Could not download \S+ .* check the network\.$"):
        fetch("example", tmp_path, mirror=mirror.url)


@pytest.mark.parametrize("lock", ["neo4j.lock", "browser.lock"])
def test_artifact_ids_are_unique(lock: str) -> None:
    ids = [artifact.id for artifact in read_lock(artifacts.LOCKS / lock)]

    assert len(set(ids)) == len(ids)


def test_a_data_folder_in_use_is_refused(mirror: Mirror, tmp_path: Path) -> None:
    second = EmbeddedNeo4j(tmp_path / "data", tmp_path, mirror=mirror.url)

    with Home(tmp_path / "data").locked(), pytest.raises(StartupError, match="is in use"), second:
        pass


def test_an_unusable_data_folder_is_refused(mirror: Mirror, tmp_path: Path) -> None:
    (tmp_path / "file").touch()
    neo4j = EmbeddedNeo4j(tmp_path / "file" / "data", tmp_path, mirror=mirror.url)

    with pytest.raises(StartupError, match="Cannot write to the data folder"), neo4j:
        pass


def test_the_folder_and_password_are_private(tmp_path: Path) -> None:
    home = Home(tmp_path / "data")

    with home.locked():
        home.prepare(port=7687, page_cache_mb=8)

    assert stat.S_IMODE(home.data_dir.stat().st_mode) == 0o700
    assert stat.S_IMODE(home.password_file.stat().st_mode) == 0o600


@pytest.mark.parametrize("served", [True, False])
def test_a_store_is_remade_only_if_it_never_served(tmp_path: Path, served: bool) -> None:
    home = Home(tmp_path)
    store_file = home.path / "data" / "store"

    with home.locked():
        home.prepare(port=7687, page_cache_mb=8)
        store_file.touch()
        if served:
            home.finish_first_start()
        home.prepare(port=7687, page_cache_mb=8)

    assert store_file.exists() == served


def test_older_data_is_copied_once_and_only_before_its_upgrade_begins(tmp_path: Path) -> None:
    home = Home(tmp_path)
    store_file = home.path / "data" / "store"

    with home.locked():
        home.prepare(port=7687, page_cache_mb=8)
        assert home.copy_before_upgrade(3) is None  # a new store
        home.finish_first_start()
        for text in ("before a start that was given up", "before the upgrade"):
            store_file.write_text(text)
            copy = home.copy_before_upgrade(3)
        home.mark_format(3)
        store_file.write_text("half upgraded")
        assert home.copy_before_upgrade(3) is None

    assert copy is not None and stat.S_IMODE(copy.stat().st_mode) == 0o700
    assert (Home(copy).path / "data" / "store").read_text() == "before the upgrade"
    assert Home(copy).read_password() == home.read_password()
