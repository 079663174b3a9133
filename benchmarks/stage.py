"""What the rows run on: the server, the floor, and projects that are loaded when first needed."""

import asyncio
import gc
import json
import re
import secrets
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from benchmarks import generator
from benchmarks.client import HOST, Client, expect, mutation
from benchmarks.graph import Graph
from benchmarks.project import Project
from benchmarks.scales import Scale
from piyaz_gql.settings import Settings
from tests.support.servers import Server, environment, eventually, free_port

ROOT = Path(__file__).parents[1]
HUBS = 4  # tasks that have the many prerequisites, so that the task can vary
_FIND = "query($id: ID!) { project(id: $id) { progress { total } } }"
_SEARCH = 'query($id: ID!) { project(id: $id) { tasks(filter: {text: "1"}) { totalCount } } }'


def say(message: str) -> None:
    print(f"{time.strftime('%X')} {message}", file=sys.stderr, flush=True)


class Stage:
    def __init__(self, server: Server, scale: Scale) -> None:
        self.server = server
        self.scale = scale
        self.is_embedded = "NEO4J_URI" not in server.settings
        self.floor_port = free_port()
        self._clients: list[Client] = []
        self.api = self.new_client(server.port)
        self.floor = self.new_client(self.floor_port)
        self.graph: Callable[[str], Graph] = cache(self._generate)
        self._projects: dict[str, Project] = {}
        self._record_file = server.folder / "projects.json"
        self._record = {"identifiers": {}, "dirty": []}
        with suppress(FileNotFoundError):
            self._record = json.loads(self._record_file.read_text())

    def new_client(self, port: int) -> Client:
        self._clients.append(Client(port, self.server.token))
        return self._clients[-1]

    def close_clients(self) -> None:
        for client in self._clients:
            client.close()

    def login(self) -> dict[str, str]:
        if not self.is_embedded:
            return {k: v for k, v in self.server.settings.items() if k.startswith("NEO4J_")}
        home = self.server.data_dir / "neo4j"
        config = (home / "conf" / "neo4j.conf").read_text()
        (port,) = re.findall(r"^server\.bolt\.listen_address=.*:(\d+)$", config, re.MULTILINE)
        password = (home / "password").read_text().strip()
        return {"NEO4J_URI": f"bolt://{HOST}:{port}", "NEO4J_PASSWORD": password}

    async def project(self, name: str) -> Project:
        if name not in self._projects:
            identifier = self._record["identifiers"].get(self._key(name))
            if identifier and identifier not in self._record["dirty"]:
                found = (await self.api.graphql(_FIND, id=identifier)).field()
                expect("The kept project", found, {"progress": {"total": self.size(name)}})
                self._projects[name] = Project(identifier, self.graph(name), self.api)
            else:
                await self.load(name)
        return self._projects[name]

    async def load(self, name: str) -> float:
        """Imports a graph in place of any earlier copy. Returns how long the import took."""
        graph = self.graph(name)
        say(f"importing {self._key(name)}")
        await self._delete(self._key(name))
        identifier = f"B{secrets.token_hex(4).upper()}"
        file = b"".join(generator.beads_lines(graph))
        reply = await self.api.request("POST", f"/import?identifier={identifier}", file)
        self._record["identifiers"][self._key(name)] = identifier
        self._save()
        report = reply.json()
        expect("Imported statuses", report["statuses"], dict(+graph.statuses))
        expect("Imported edges", report["edges"]["DEPENDS_ON"], graph.edge_count)
        # A search waits for the text index, whose work would otherwise fall on the next row.
        (await self.api.graphql(_SEARCH, id=identifier)).field()
        self._projects[name] = Project(identifier, graph, self.api)
        return reply.seconds

    def size(self, name: str) -> int:
        return len(self.graph(name).tasks)

    @asynccontextmanager
    async def using(self, *names: str) -> AsyncIterator[list[Project]]:
        """Undoes the writes made inside. If that is cut short, the next run loads afresh."""
        projects = [await self.project(name) for name in names]
        self._record["dirty"] += [project.identifier for project in projects]
        self._save()
        yield projects
        for project in projects:
            await project.restore()
            self._record["dirty"].remove(project.identifier)
        self._save()

    async def delete_projects(self) -> None:
        for key in list(self._record["identifiers"]):
            await self._delete(key)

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
            fields = {"projectId": identifier, "preview": False}
            (await self.api.graphql(mutation("projectDelete"), input=fields)).payload()

    def _save(self) -> None:
        self._record_file.write_text(json.dumps(self._record))


def _is_listening(process: subprocess.Popen[bytes]) -> bool:
    if process.poll() is not None:
        raise RuntimeError("The floor exited as it started.")
    sockets = psutil.Process(process.pid).net_connections()
    return any(socket.status == psutil.CONN_LISTEN for socket in sockets)
