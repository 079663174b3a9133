"""`piyaz-gql serve`: takes the port, starts Neo4j if it is ours to start, and runs uvicorn."""

import asyncio
import errno
import logging.config
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from tempfile import TemporaryDirectory
from types import FrameType
from typing import TYPE_CHECKING, Any

import psutil
import uvicorn
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn
from uvicorn.supervisors import Multiprocess

from piyaz_gql.client.local_servers import LocalServer, owner_token, url_of
from piyaz_gql.database.format import FORMAT
from piyaz_gql.embedded.artifacts import fetch
from piyaz_gql.embedded.neo4j import DATABASE, EmbeddedNeo4j
from piyaz_gql.model import limits
from piyaz_gql.model.errors import StartupError
from piyaz_gql.model.hosts import is_loopback
from piyaz_gql.proof import KEY_VARIABLE, digest_of
from piyaz_gql.settings import Settings, load_settings, variable_of

if TYPE_CHECKING:
    from piyaz_gql.startup import Entry

logger = logging.getLogger(__name__)

UVICORN_OPTIONS: dict[str, Any] = {
    "access_log": False,
    "server_header": False,
    "proxy_headers": False,
    "timeout_keep_alive": 75,  # longer than clients', so that they never write to a closing socket
    "timeout_graceful_shutdown": limits.DATABASE_SECONDS + 5,
    "ws_max_size": limits.REQUEST_BYTES,
    "ws_per_message_deflate": False,
}
_HANGUPS = [] if sys.platform == "win32" else [signal.SIGHUP]


def serve(flags: dict[str, object], with_example: bool) -> None:
    """Flags are put in the environment, which is where worker processes find their settings."""
    _put_in_environment(flags)
    settings = load_settings()
    _refuse_contradictions(settings)
    logging.config.dictConfig(_logging(settings))
    signal.signal(signal.SIGTERM, _interrupt)
    _stop_on_hangup()
    console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_bound(settings))
        if settings.workers > 1:
            folder = stack.enter_context(TemporaryDirectory(prefix="piyaz-gql-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        with _Steps(console) as steps:
            entry = _start(stack, settings, steps, with_example)
        config = uvicorn.Config(
            "piyaz_gql.app:create_app",
            factory=True,
            workers=settings.workers,
            log_config=_logging(settings),
            timeout_worker_healthcheck=60,
            **UVICORN_OPTIONS,
        )
        with _port_errors(settings):
            listener.listen(config.backlog)  # only now is the port ours alone
        os.environ[KEY_VARIABLE] = digest_of(entry.owner_token) if entry.owner_token else ""
        _leave_address(settings, entry.owner_token)
        _announce(settings, entry, with_example)
        if settings.workers > 1:
            with _keeping_hangup_handler():
                workers = Multiprocess(config, [listener])
            workers.run()
        else:
            uvicorn.Server(config).run([listener])


def _refuse_contradictions(settings: Settings) -> None:
    if settings.neo4j_uri and "data_dir" in settings.model_fields_set:
        raise StartupError(
            f"NEO4J_URI names one database, and --data-dir or {variable_of('data_dir')} another; "
            "unset one of them."
        )
    if settings.no_auth and not is_loopback(settings.host):
        raise StartupError(f"--no-auth is for loopback only, and {settings.host} is not.")


def _start(stack: ExitStack, settings: Settings, steps: "_Steps", with_example: bool) -> "Entry":
    neo4j = None
    if settings.neo4j_uri is None:
        neo4j = EmbeddedNeo4j(
            settings.data_dir,
            settings.cache_dir,
            mirror=settings.maven_mirror,
            heap_mb=settings.heap_mb,
            page_cache_mb=settings.page_cache_mb,
            data_format=FORMAT,
            on_progress=lambda done, total: steps.show("Downloading Neo4j, once", done, total),
        )
        stack.enter_context(neo4j)
        login = {"neo4j_username": neo4j.username, "neo4j_password": neo4j.password}
        _put_in_environment({"neo4j_uri": neo4j.uri, "neo4j_database": DATABASE, **login})
    _leave_address(settings, owner_token(url_of(settings.host, settings.port)))  # for `stop`
    fetch(
        "browser",
        settings.cache_dir,
        mirror=settings.maven_mirror,
        on_progress=lambda done, total: steps.show("Downloading the pages' libraries", done, total),
    )
    steps.show("Starting Neo4j" if neo4j else "Connecting to Neo4j")
    import_module("piyaz_gql.app")  # it takes seconds, which the JVM needs anyway
    from piyaz_gql.startup import prepare

    if neo4j:
        neo4j.wait_until_ready()
    steps.show("Preparing the database")
    # With the data, where there is a folder of it, so that a copy of that folder still opens.
    token_folder = (settings.data_dir if neo4j else settings.state_dir) / "owner-tokens"
    return asyncio.run(prepare(load_settings(), token_folder, with_example))


def _leave_address(settings: Settings, token: str | None) -> None:
    url, process = url_of(settings.host, settings.port), psutil.Process()
    try:
        data_dir = str(settings.data_dir.resolve())
        LocalServer(url, data_dir, process.pid, process.cmdline(), token).save()
    except OSError as error:
        if token:  # without one, as in a container that is read-only, nobody needs the file
            raise StartupError(
                f"Cannot write to {settings.state_dir}: {error.strerror}. "
                f"Name another folder with {variable_of('state_dir')}."
            ) from None


def _put_in_environment(values: dict[str, object]) -> None:
    os.environ.update({variable_of(k): str(v) for k, v in values.items() if v is not None})


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def _stop_on_hangup() -> None:
    """Or closing the terminal would kill us at once, and only Linux then ends Neo4j for us."""
    for number in _HANGUPS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGTERM))


@contextmanager
def _keeping_hangup_handler() -> Iterator[None]:
    """Uvicorn's own restarts the workers."""
    handlers = {number: signal.getsignal(number) for number in _HANGUPS}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@contextmanager
def _bound(settings: Settings) -> Iterator[socket.socket]:
    """Taken at once, so that a busy port is told before anything slow. It listens only later."""
    with socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET) as listener:
        if sys.platform == "win32":  # where SO_REUSEADDR lets two servers share a port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        else:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        with _port_errors(settings):
            listener.bind((settings.host, settings.port))
        listener.set_inheritable(True)
        yield listener


@contextmanager
def _port_errors(settings: Settings) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {settings.port} is in use; stop what uses it, or choose --port."
        else:
            message = f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}."
        raise StartupError(message) from None


def _announce(settings: Settings, entry: "Entry", with_example: bool) -> None:
    if settings.no_auth and not entry.is_open:
        logger.warning("--no-auth has no effect, since this server has been given a token.")
    url, example = url_of(settings.host, settings.port), "?task=SHOP-9" if with_example else ""
    graph, graphiql = [f"#signin={code}" for code in entry.sign_in_codes] or ["", ""]
    print(f"Graph     {url}/{example}{graph}\nGraphiQL  {url}/graphql{graphiql}")
    print(f"MCP       {url}/mcp", flush=True)
    if entry.sign_in_codes:
        print("Each link signs one browser in. `piyaz-gql open` makes another.", flush=True)


class _Steps(Progress):
    """A live line on a terminal; elsewhere, one line for each step."""

    def __init__(self, console: Console) -> None:
        columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn()
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._step = ""

    def show(self, step: str, done: int = 0, total: int | None = None) -> None:
        if step != self._step:
            self._step = step
            for task in self.task_ids:
                self.remove_task(task)
            self.add_task(step, total=total)
            if self.disable:
                self.console.print(f"{step}...")
        self.update(self.task_ids[0], completed=done)


def _logging(settings: Settings) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
        # Libraries stay at warnings even for debugging: below that, they log headers and values.
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "piyaz_gql": {"level": settings.log_level.upper()},
            "neo4j": {"level": "CRITICAL"},  # we report its failures ourselves, once
        },
    }
