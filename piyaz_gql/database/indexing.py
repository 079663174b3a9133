"""Stores the words of changed tasks, in batches. A write only marks a task as `unindexed`."""

import asyncio
import random
from weakref import WeakValueDictionary

from piyaz_gql.database import deadline
from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.rows import columns
from piyaz_gql.database.terms import WORDED, search_properties

_TASK = columns("id", "project_id", *sorted(WORDED))
_BATCH = {"limit": 200, "characters": 500_000, "fields": _TASK.stored}  # writers wait for one


class Indexer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def catch_up(self, identifier: str) -> None:
        """With every write that has returned. After a large import, that outlasts a deadline."""
        with deadline.lifted():
            while await self._index_batch(identifier):
                pass
        deadline.restart()

    async def catch_up_all(self) -> None:
        """So that a search seldom has much to wait for."""
        (identifiers,) = await self._database.run("list_unindexed_projects")
        # In no fixed order, so that one project that keeps failing cannot starve the rest.
        for identifier in random.sample(identifiers, len(identifiers)):
            await self.catch_up(identifier)

    async def _index_batch(self, identifier: str) -> bool:
        """Whether it left any."""

        async def store(tx: Transaction) -> bool:
            found = await tx.run("lock_unindexed", identifier=identifier, **_BATCH)
            rows, has_more = found or ([], False)
            if rows:
                words = [[task.id, search_properties(task)] for task in _TASK.read_all(rows)]
                await tx.run("save_words", words=words)
            return bool(has_more)

        async with self._turns.setdefault(identifier, asyncio.Lock()):
            has_more = await self._database.transact(store)
            if not has_more:
                # Only after the commit, or a search could see this and not yet the words.
                await self._database.transact(
                    lambda tx: tx.run("mark_indexed", identifier=identifier)
                )
        return has_more
