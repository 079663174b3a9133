"""Holds the workers' copies of a project against a process that has just read it."""

import asyncio
from contextlib import closing
from random import Random

from benchmarks.client import Client
from benchmarks.reads import BRIEFING, task_query
from benchmarks.soak.caller import Caller
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.traffic import PROJECT
from tests.support.servers import Server, login

_TASKS = 40
_CONNECTIONS = 12  # each goes to whichever worker accepts it
_OF_THE_PROJECT = """query($id: ID!) { project(id: $id) {
  criticalPath { length tasks { nodes { ref } } }
  executionOrder { totalCount nodes { task { ref } } }
} }"""


async def disagreements(server: Server, refs: list[str]) -> int:
    """For when nobody writes any more."""
    some = Random(0).sample(refs, _TASKS)
    questions = [(_OF_THE_PROJECT, PROJECT), *((task_query(BRIEFING), ref) for ref in some)]

    async def answers(port: int) -> list[object]:
        with closing(Client(port, server.token)) as client:
            caller = Caller(client, Ledger())
            return [await caller.read(query, id=key) for query, key in questions]

    kept = await asyncio.gather(*(answers(server.port) for _ in range(_CONNECTIONS)))
    fresh = Server(server.folder, **server.settings, **login(server))
    await asyncio.to_thread(fresh.start)
    try:
        right = await answers(fresh.port)
    finally:
        await asyncio.to_thread(fresh.stop)
    return sum(one != wanted for found in kept for one, wanted in zip(found, right, strict=True))
