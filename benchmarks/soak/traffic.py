"""What the clients and the subscriber do."""

import asyncio
from contextlib import suppress
from random import Random
from typing import Any

import orjson
from websockets import ConnectionClosed, InvalidMessage
from websockets.asyncio.client import ClientConnection, connect

from benchmarks import generator
from benchmarks.client import HOST, WrongAnswer
from benchmarks.reads import BRIEFING, task_query
from benchmarks.soak.caller import PAUSE_SECONDS, Caller
from benchmarks.soak.ledger import Ledger
from benchmarks.text import prose
from tests.support.servers import Server

PROJECT = "SOAK"
_PLAN_TASKS = 5
_EPIC_CHILDREN = 3
_IMPORT_TASKS = 200
_FORCED = {"force": True}  # other agents make any task stale or blocked at any moment
_EVENTS = """subscription($id: ID!, $after: Int) {
  events(projectId: $id, afterRevision: $after) { revision }
}"""


class Agent:
    def __init__(self, caller: Caller, refs: list[str], seed: int) -> None:
        self._caller = caller
        self._refs = refs  # shared, so that agents work on each other's tasks
        self._random = Random(seed)
        self._ledger = caller.ledger
        self._new_mark = caller.ledger.new_mark

    async def work_until(self, stop: asyncio.Event) -> None:
        weights = {
            self._context: 30,
            self._ready: 10,
            self._search: 8,
            self._create_task: 12,
            self._create_edge: 10,
            self._append: 12,
            self._claim_and_finish: 10,
            self._claim_and_submit: 4,
            self._review: 4,
            self._claim_and_ask: 2,
            self._answer: 2,
            self._attention: 2,
            self._plan: 3,
            self._epic: 1,
            self._import: 0.3,
        }
        while not stop.is_set():
            (action,) = self._random.choices(list(weights), list(weights.values()))
            await action()

    def _some_ref(self) -> str:
        return self._random.choice(self._refs)

    def _text(self, mark: str, characters: int = 90) -> str:
        return f"{prose(self._random, characters)} {mark}"

    def _task(self, mark: str) -> dict[str, str]:
        description = prose(self._random, 800)
        return {"title": self._text(mark, 30), "description": description, "status": "PLANNED"}

    def _edge(self, source: str, target: str, mark: str) -> dict[str, str]:
        ends = {"sourceTaskId": source, "targetTaskId": target}
        return ends | {"edgeType": "DEPENDS_ON", "note": self._text(mark)}

    async def _context(self) -> None:
        await self._caller.read(task_query(BRIEFING), id=self._some_ref())

    async def _ready(self) -> None:
        query = "query($id: ID!) { project(id: $id) { ready { nodes { ref title } } } }"
        await self._caller.read(query, id=PROJECT)

    async def _search(self) -> None:
        word = self._random.choice(generator.RARE_WORDS)
        if (found := await self._count(word)) != generator.TASKS_WITH_A_RARE_WORD:
            raise WrongAnswer(f"A search for {word} gave {found}.")

    async def _count(self, word: str) -> int:
        query = """query($id: ID!, $text: String!) {
          project(id: $id) { tasks(filter: {text: $text}) { totalCount } }
        }"""
        return (await self._caller.read(query, id=PROJECT, text=word))["tasks"]["totalCount"]

    async def _create_task(self) -> None:
        mark = self._new_mark()
        fields = {"projectId": PROJECT, "task": self._task(mark)}
        if created := await self._caller.write("taskCreate", "task { ref }", [mark], **fields):
            self._refs.append(created["task"]["ref"])
            found = await self._count(mark)
            self._ledger.missed_by_search += found != 1

    async def _create_edge(self) -> None:
        mark = self._new_mark()
        edge = self._edge(self._some_ref(), self._some_ref(), mark)
        await self._caller.write("edgeCreate", "", [mark], **edge)

    async def _append(self) -> None:
        mark = self._new_mark()
        fields = {"taskId": self._some_ref(), "appendExecutionRecord": self._text(mark)}
        await self._caller.write("taskUpdate", "", [mark], **fields)

    async def _claim(self, kind: str = "IMPLEMENT") -> dict[str, str] | None:
        """The fields by which its holder names the claim."""
        worker, depth = self._new_mark(), "REVIEW" if kind == "REVIEW" else "AGENT"
        selection = f"claimToken task {{ ref context(depth: {depth}) {{ markdown }} }}"
        fields = {"projectId": PROJECT, "worker": worker, "kind": kind}
        claimed = await self._caller.write("claimAcquire", selection, [worker], **fields)
        return claimed and {"taskId": claimed["task"]["ref"], "claimToken": claimed["claimToken"]}

    async def _must(self, name: str, selection: str, text_field: str, **fields: object) -> Any:
        """A write that nobody else can get in the way of."""
        fields[text_field] = self._text(mark := self._new_mark())
        if not (payload := await self._caller.write(name, selection, [mark], **fields)):
            raise WrongAnswer(f"{name} was refused: {fields}")
        return payload

    async def _claim_and_finish(self) -> None:
        if held := await self._claim():
            selection = "nowReady { ref }"
            await self._must(
                "taskUpdate", selection, "appendExecutionRecord", **held, **_FORCED, status="DONE"
            )
            self._ledger.finished_refs.append(held["taskId"])

    async def _claim_and_submit(self) -> None:
        if held := await self._claim():
            await self._must(
                "taskUpdate", "", "appendExecutionRecord", **held, **_FORCED, status="IN_REVIEW"
            )

    async def _review(self) -> None:
        if held := await self._claim("REVIEW"):
            verdict = self._random.choice(["APPROVE", "APPROVE", "REQUEST_CHANGES"])
            await self._must("reviewSubmit", "", "note", **held, **_FORCED, verdict=verdict)
            if verdict == "APPROVE":
                self._ledger.finished_refs.append(held["taskId"])

    async def _claim_and_ask(self) -> None:
        if held := await self._claim():
            asked = await self._must("questionAsk", "question { ref }", "text", **held)
            self._ledger.open_questions[asked["question"]["ref"]] = held["taskId"]

    async def _answer(self) -> None:
        if self._ledger.open_questions:
            ref, _ = self._ledger.open_questions.popitem()
            await self._must("questionAnswer", "nowReady { ref }", "answer", questionId=ref)
            self._ledger.finished_refs.append(ref)

    async def _attention(self) -> None:
        query = (
            "query($id: ID!) { project(id: $id) { attention { nodes { reason task { ref } } } } }"
        )
        await self._caller.read(query, id=PROJECT)

    async def _epic(self) -> None:
        """Its children are urgent, so that they are worked off and it finishes itself."""
        epic, *children = keys = [self._new_mark() for _ in range(1 + _EPIC_CHILDREN)]
        tasks = {epic: self._task(epic)}
        tasks |= {it: self._task(it) | {"parentId": epic, "priority": "URGENT"} for it in children}
        fields = {"projectId": PROJECT, "tasks": [{"key": k, "task": t} for k, t in tasks.items()]}
        applied = await self._caller.write("planApply", "created { task { ref } }", keys, **fields)
        epic_ref, *child_refs = (created["task"]["ref"] for created in applied["created"])
        self._ledger.epics[epic_ref] = child_refs
        self._refs += child_refs

    async def _plan(self) -> None:
        keys = [self._new_mark() for _ in range(_PLAN_TASKS)]
        notes = [self._new_mark() for _ in keys]
        fields = {
            "projectId": PROJECT,
            "tasks": [{"key": key, "task": self._task(key)} for key in keys],
            "edges": list(map(self._edge, keys, [self._some_ref(), *keys], notes)),
        }
        selection = "created { task { ref } }"
        if applied := await self._caller.write("planApply", selection, keys + notes, **fields):
            self._refs += [created["task"]["ref"] for created in applied["created"]]

    async def _import(self) -> None:
        graph = generator.streams(_IMPORT_TASKS)
        marks = [self._new_mark() for _ in graph.tasks]
        for task, mark in zip(graph.tasks.values(), marks, strict=True):
            task.title += f" {mark}"
        file = b"".join(generator.beads_lines(graph))
        await self._caller.import_file(marks[0].replace("mark", "I"), file, marks)


def edges_of_an_import() -> int:
    return generator.streams(_IMPORT_TASKS).edge_count


async def subscribe(server: Server, ledger: Ledger) -> None:
    """Runs until it is cancelled, resuming after the last revision that it saw."""
    while True:
        with suppress(ConnectionError, ConnectionClosed, InvalidMessage, TimeoutError):
            async with connect(
                f"ws://{HOST}:{server.port}/graphql",
                subprotocols=["graphql-transport-ws"],
                additional_headers={"Authorization": f"Bearer {server.token}"},
                proxy=None,
            ) as socket:
                await _follow(socket, ledger)
        await asyncio.sleep(PAUSE_SECONDS)


async def _follow(socket: ClientConnection, ledger: Ledger) -> None:
    await socket.send(orjson.dumps({"type": "connection_init"}), text=True)
    await socket.recv()
    after = ledger.revisions_seen[-1] if ledger.revisions_seen else 0
    payload = {"query": _EVENTS, "variables": {"id": PROJECT, "after": after}}
    await socket.send(orjson.dumps({"type": "subscribe", "id": "1", "payload": payload}), text=True)
    ledger.subscriptions += 1
    async for text in socket:
        message = orjson.loads(text)
        if message["type"] != "next" or not message["payload"].get("data"):
            if "INTERNAL" in text:
                ledger.internal_errors.append(text)
            return
        ledger.revisions_seen.append(message["payload"]["data"]["events"]["revision"])
