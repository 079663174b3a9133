"""Ends the runs that nobody is left to report on."""

from collections.abc import Callable
from functools import partial

from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.model import run_reports
from piyaz_gql.model.runs import Run
from piyaz_gql.operations.runs import stored
from piyaz_gql.operations.runs.ledger import Ledger


async def end_silent_runs(database: Database) -> None:
    async def work(tx: Transaction, project_id: str) -> None:
        ledger = await Ledger.lock(tx, project_id)
        if ledger.is_visible:
            why = "Its worker fell silent."
            await interrupt(ledger, lambda run: (run.silent_at or 0) < ledger.now, why)
            await ledger.save()

    (project_ids,) = await database.run("find_silent_runs")
    for project_id in project_ids:
        await database.transact(partial(work, project_id=project_id))


async def interrupt(ledger: Ledger, is_meant: Callable[[Run], bool], why: str) -> None:
    running = await stored.list_runs(ledger.tx, "list_running_runs", project_id=ledger.project_id)
    for run in filter(is_meant, running):
        run_reports.presume_ended(ledger.edit(run), why)
