"""A task's runs go with it, and leave the project's totals."""

from piyaz_gql.database.changes import Write
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Task
from piyaz_gql.operations.runs import reading
from piyaz_gql.operations.runs.ledger import Ledger


async def delete_runs_of(write: Write, task: Task) -> None:
    """The lock is held until the task is gone, so that no report can add one more."""
    ledger = await Ledger.lock(write.tx, task.project_id)
    everything = Window(ledger.counters.run_count)
    (page,) = await reading.runs_of_tasks(write.tx, task.project_id, [task.ref], everything)
    if page.nodes:
        for run in page.nodes:
            ledger.delete(run)
        await ledger.save()
