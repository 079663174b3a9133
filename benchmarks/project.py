"""A graph that has been loaded into the server. Writes keep the two in step, and can be undone."""

from collections.abc import Awaitable, Callable, Iterable
from random import Random
from typing import Any

from benchmarks.client import Client, mutation
from benchmarks.graph import Graph


class Project:
    def __init__(self, identifier: str, graph: Graph, api: Client) -> None:
        self.identifier = identifier
        self.graph = graph
        self.api = api
        self.random = Random(0)
        self.undo: list[Callable[[], Awaitable[object]]] = []
        # Answers that are slow to work out, for as long as nothing is written.
        self.known: dict[str, Any] = {}

    def ref(self, number: int) -> str:
        return f"{self.identifier}-{number}"

    def refs(self, numbers: Iterable[int]) -> list[dict[str, str]]:
        return [{"ref": self.ref(number)} for number in numbers]

    def some_open_task(self) -> int:
        return self.random.choice(self.graph.planned_at_first)

    async def change(self, name: str, **fields: object) -> None:
        (await self.api.graphql(mutation(name), input=fields)).payload()

    def note_done(self, number: int) -> list[int]:
        """Returns the tasks that should have become ready."""

        async def reopen() -> None:
            task = self.ref(number)
            await self.change("taskUpdate", taskId=task, status="PLANNED", executionRecord=None)
            self.graph.set_status(number, "PLANNED")

        self.undo.append(reopen)
        self.known.clear()
        return self.graph.set_status(number, "DONE")

    def note_edge(self, source: int, target: int, edge_id: str) -> None:
        async def remove() -> None:
            await self.change("edgeRemove", edgeId=edge_id)
            self.graph.remove_edge(source, target)

        self.undo.append(remove)
        self.known.clear()
        self.graph.add_edge(source, target)

    def note_task(self, ref: str) -> None:
        self.undo.append(lambda: self.change("taskDelete", taskId=ref, preview=False))

    async def restore(self) -> None:
        """Every row starts from the generated graph, in this run and on a kept database."""
        while self.undo:
            await self.undo.pop()()
            self.known.clear()
