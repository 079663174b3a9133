"""What the rows run on: the server, the floor, and projects that are loaded when first needed."""

import asyncio
import gc
import json
import secrets
import subprocess
import sys
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks import generator, processor, reads
from benchmarks.client import Client, expect, mutation
from benchmarks.graph import Graph
from benchmarks.project import Project
from benchmarks.scales import Scale
from piyaz_gql.settings import Settings
from tests.support.servers import Server, environment, eventually, free_port, login

ROOT = Path(__file__).parents[1]
HUBS = 4  # tasks that have the many prerequisites, so that the task can vary
_FIND = "query($id: ID!) { project(id: $id) { progress { total } } }"
_SEARCH = 'query($id: ID!) { project(id: $id) { tasks(filter: {text: "1"}) { totalCount } } }'

Prepare = Callable[[Project], Awaitable[None]]


class Load(NamedTuple):
    seconds: float
    until_searched: float  # seconds, from its start to the answer of a search


def say(message: str) -> None:
    print(f"{time.strftime('%X')} {message}", file=sys.stderr, flush=True)


class Stage:
    def __init__(self, server: Server, scale: Scale) -> None:
        self.server = server
        self.scale = scale
        self.is_embedded = "NEO4J_URI" not in server.settings
        self.floor_port = free_port()
        self.rivals = ExitStack()  # other servers, which stop when the calls have been measured
        self._tokens: list[str] = []
        self._clients: list[Client] = []
        self.api = self.new_client(server.port)
        self.floor = self.new_client(self.floor_port)
        self.graph: Callable[[str], Graph] = cache(self._generate)
        self._projects: dict[str, Project] = {}
        self._record_file = server.folder / "projects.json"
        self._record = {"identifiers": {}, "dirty": []}
        with suppress(FileNotFoundError):
            self._record = json.loads(self._record_file.read_text())

    def new_client(self, port: int, token: str | None = None) -> Client:
        self._clients.append(Client(port, token or self.server.token))
        return self._clients[-1]

    def close_clients(self) -> None:
        for client in self._clients:
            client.close()

    def processor_milliseconds(self) -> Counter[str]:
        pids = {"api": self.server.process.pid}
        if self.is_embedded:
            pids["neo4j"] = self.server.neo4j_process().pid
        return Counter({name: processor.milliseconds(pid) for name, pid in pids.items()})

    def login(self) -> dict[str, str]:
        if not self.is_embedded:
            return {k: v for k, v in self.server.settings.items() if k.startswith("NEO4J_")}
        return login(self.server)

    async def project(self, name: str) -> Project:
        if name not in self._projects:
            identifier = self._record["identifiers"].get(self._key(name))
            if identifier and identifier not in self._record["dirty"]:
                found = (await self.api.graphql(_FIND, id=identifier)).field()
                expect("The kept project", found, {"progress": {"total": self.size(name)}})
                self._projects[name] = await self._open(identifier, self.graph(name))
            else:
                await self.load(name)
        return self._projects[name]

    async def load(self, name: str) -> Load:
        """Imports a graph in place of any earlier copy."""
        graph = self.graph(name)
        say(f"importing {self._key(name)}")
        await self._delete(self._key(name))
        identifier = _new_identifier()
        file = b"".join(generator.beads_lines(graph))
        reply = await self.api.request("POST", f"/import?identifier={identifier}", file)
        self._record["identifiers"][self._key(name)] = identifier
        self._save()
        report = reply.json()
        expect("Imported statuses", report["statuses"], dict(+graph.statuses))
        expect("Imported edges", report["edges"]["DEPENDS_ON"], graph.edge_count)
        search_seconds = await self._await_text_index(identifier)
        self._projects[name] = await self._open(identifier, graph)
        return Load(reply.seconds, reply.seconds + search_seconds)

    async def planned(
        self, name: str, plans: Callable[[Project], list[list[dict[str, object]]]]
    ) -> Project:
        """A project with no graph beside it, for what an import cannot say. Nothing is undone."""
        if name not in self._projects:
            say(f"planning {name}")
            await self._delete(name)
            identifier = _new_identifier()
            await self._administer(
                "projectCreate", title=name, identifier=identifier, status="ACTIVE"
            )
            self._record["identifiers"][name] = identifier
            self._save()
            project = await self._open(identifier, Graph([]))
            for tasks in plans(project):
                await project.plan(
                    {f"t{n}": {"status": "PLANNED", **it} for n, it in enumerate(tasks)}
                )
            await self._await_text_index(identifier)
            self._projects[name] = project
        return self._projects[name]

    def size(self, name: str) -> int:
        return len(self.graph(name).tasks)

    @asynccontextmanager
    async def using(
        self, *names: str, prepare: Prepare | None = None
    ) -> AsyncIterator[list[Project]]:
        """Undoes the writes made inside. If that fails, the project is loaded afresh."""
        projects = [await self.project(name) for name in names]
        self._record["dirty"] += [project.identifier for project in projects]
        self._save()
        try:
            for project in projects if prepare else ():
                await prepare(project)
            yield projects
        finally:
            for name in names:
                del self._projects[name]
            for name, project in zip(names, projects, strict=True):
                await project.restore()
                await reads.progress(project)
                await self._await_text_index(project.identifier)
                self._projects[name] = project
                self._record["dirty"].remove(project.identifier)
            self._save()

    async def delete_projects(self) -> None:
        for key in list(self._record["identifiers"]):
            await self._delete(key)
        for name in self._tokens:
            await self._administer("tokenRevoke", name=name)

    @contextmanager
    def running_floor(self) -> Iterator[None]:
        command = [sys.executable, "-m", "benchmarks.floor", str(self.floor_port)]
        with subprocess.Popen(command, cwd=ROOT, env=environment(**self.login())) as process:
            try:
                eventually(lambda: _is_listening(process))
                yield
            finally:
                process.kill()

    async def await_class_archive(self, launched_at: float) -> None:
        """Building it takes a core, and every start but a machine's first one has it."""
        if any("SharedArchiveFile" in word for word in self.server.neo4j_process().cmdline()):
            return
        say("waiting for the class archive")
        folder = Settings().cache_dir / "classes"
        async with asyncio.timeout(600):
            while not any(it.stat().st_mtime > launched_at for it in folder.glob("*.jsa")):
                await asyncio.sleep(1)
        self.server.stop()
        self.server.start()

    def _generate(self, name: str) -> Graph:
        match name:
            case "cancelled-5x12":
                graph = generator.behind_cancelled(5, 12)
            case "prerequisites":
                graph = generator.many_prerequisites(self.scale.neighbours, HUBS)
            case "dependents":
                graph = generator.many_dependents(self.scale.neighbours)
            case _:
                graph = generator.streams(getattr(self.scale, name))
        gc.freeze()  # or the collector would walk the graph in the middle of a timed call
        return graph

    def _key(self, name: str) -> str:
        return f"{name} ({self.size(name):,} tasks)"

    async def _delete(self, key: str) -> None:
        if identifier := self._record["identifiers"].pop(key, None):
            self._save()
            await self._administer("projectDelete", projectId=identifier, preview=False)

    async def _open(self, identifier: str, graph: Graph) -> Project:
        name = f"benchmark-{secrets.token_hex(4)}"
        fields = {"name": name, "role": "WRITE", "projectIds": [identifier]}
        secret = (await self._administer("tokenCreate", "secret", **fields))["secret"]
        self._tokens.append(name)
        client = self.new_client(self.server.port, secret)
        return Project(identifier, graph, client)

    async def _await_text_index(self, identifier: str) -> float:
        """A search waits for it. Its work would otherwise fall on the next row."""
        (reply := await self.api.graphql(_SEARCH, id=identifier)).field()
        return reply.seconds

    async def _administer(self, name: str, selection: str = "", /, **fields: object) -> Any:
        return (await self.api.graphql(mutation(name, selection), input=fields)).payload()

    def _save(self) -> None:
        self._record_file.write_text(json.dumps(self._record))


def _new_identifier() -> str:
    return f"B{secrets.token_hex(4).upper()}"


def _is_listening(process: subprocess.Popen[bytes]) -> bool:
    if process.poll() is not None:
        raise RuntimeError("The floor exited as it started.")
    sockets = psutil.Process(process.pid).net_connections()
    return any(socket.status == psutil.CONN_LISTEN for socket in sockets)
