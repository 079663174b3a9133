"""The runs of an export, kept on disk until it is sent."""

import sqlite3
from collections.abc import AsyncIterator, Iterator

from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.connection import Runner as Statements
from piyaz_gql.formats import archive
from piyaz_gql.model import limits
from piyaz_gql.model.names import number_of
from piyaz_gql.model.runs import Runner, WholeRun
from piyaz_gql.operations.runs import reading, whole_runs
from piyaz_gql.operations.runs.ledger import Ledger


class RunCopy:
    def __init__(self, spool: sqlite3.Connection, project_id: str, with_logs: bool) -> None:
        spool.execute("CREATE TABLE runs (number INTEGER PRIMARY KEY, task INTEGER, line BLOB)")
        self.count = 0
        self.runners: list[Runner] = []
        self._spool = spool
        self._project_id = project_id
        self._with_logs = with_logs
        self._sequence = 0

    async def read(self, database: Database) -> None:
        self._sequence = await reading.settled_sequence(database, self._project_id)
        await self._keep(whole_runs.every_run(database, self._project_id))

    async def catch_up(self, statements: Statements, until: int) -> None:
        asked = self._project_id, self._sequence, until, limits.PAGE
        async for changed in reading.changed_runs(statements, *asked):
            await self._keep(whole_runs.with_texts(statements, changed))
        self._sequence = until

    async def finish(self, tx: Transaction, tasks: str) -> None:
        """`tasks` selects the numbers of those in the export. Any other has been deleted."""
        counters = (await Ledger.lock(tx, self._project_id)).counters
        await self.catch_up(tx, counters.sequence)
        self._spool.execute(f"DELETE FROM runs WHERE task > 0 AND task NOT IN ({tasks})")
        (self.count,) = self._spool.execute("SELECT count(*) FROM runs").fetchone()
        self.runners = counters.runners

    def lines(self) -> Iterator[bytes]:
        for (line,) in self._spool.execute("SELECT line FROM runs ORDER BY number"):
            yield line
        yield archive.record_lines(self.runners)

    async def _keep(self, found: AsyncIterator[WholeRun]) -> None:
        async for whole in found:
            task = number_of(whole.run.task_ref) if whole.run.task_ref else 0
            row = whole.run.number, task, archive.run_line(whole, self._with_logs)
            self._spool.execute("REPLACE INTO runs VALUES (?, ?, ?)", row)
