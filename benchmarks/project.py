"""A graph that has been loaded into the server. Writes keep the two in step, and can be undone."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from random import Random
from typing import Any

from benchmarks.client import Client, Reply, keyed, mutation
from benchmarks.graph import Graph


class Project:
    def __init__(self, identifier: str, graph: Graph, api: Client) -> None:
        self.identifier = identifier
        self.graph = graph
        self.api = api  # with the project's own token
        self.random = Random(0)
        self.undo: list[Callable[[], Awaitable[object]]] = []
        # Answers that are slow to work out, for as long as nothing is written.
        self.known: dict[str, Any] = {}
        # What a row has added beside the graph, until it is undone.
        self.nested: list[tuple[str, list[str]]] = []  # ref, and texts that its briefing has
        self.questions: list[str] = []
        self.reviews: list[tuple[int, str]] = []  # number and record, oldest first

    def ref(self, number: int) -> str:
        return f"{self.identifier}-{number}"

    def refs(self, numbers: Iterable[int]) -> list[dict[str, str]]:
        return [{"ref": self.ref(number)} for number in numbers]

    def some_open_task(self) -> int:
        return self.random.choice(self.graph.planned_at_first)

    async def write(self, document: str, /, **fields: object) -> Reply:
        return await self.api.graphql(document, input=keyed(**fields))

    async def change(self, name: str, selection: str = "", /, **fields: object) -> Any:
        """For a write that is not timed."""
        return (await self.api.graphql(mutation(name, selection), input=fields)).payload()

    async def plan(self, tasks: Mapping[str, object]) -> dict[str, str]:
        """Returns the new tasks' refs, by key."""
        entries = [{"key": key, "task": task} for key, task in tasks.items()]
        fields = {"projectId": self.identifier, "tasks": entries}
        applied = await self.change("planApply", "created { key task { ref } }", **fields)
        return {created["key"]: created["task"]["ref"] for created in applied["created"]}

    def note_status(self, number: int, status: str) -> list[int]:
        """Returns the tasks that should have become ready."""

        async def reopen() -> None:
            task = self.ref(number)
            await self.change("taskUpdate", taskId=task, status="PLANNED", executionRecord=None)
            self.graph.set_status(number, "PLANNED")

        self.undo.append(reopen)
        self.known.clear()
        return self.graph.set_status(number, status)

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
            for added in (self.known, self.nested, self.questions, self.reviews):
                added.clear()
