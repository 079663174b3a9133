"""Loads the example project, through the same operations as any other."""

import tomllib
from contextlib import suppress
from importlib.resources import files
from typing import Any

from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.saving import Saver
from piyaz_gql.model.errors import Refusal
from piyaz_gql.operations.claims import claims
from piyaz_gql.operations.projects import projects
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import plans, updates


async def load_example(call: Call) -> None:
    """Once: a project of its name, whoever made it, is left alone.

    It is one transaction, so a start that is interrupted leaves nothing and the next loads it all.
    """
    example = tomllib.loads(files(__package__).joinpath("example.toml").read_text("utf-8"))
    wanted = [plans.Wanted(task.pop("key"), task, ()) for task in example["tasks"]]

    async def work(tx: Transaction) -> None:
        _, projects_made, now = await tx.run("lock_store")
        write = await projects.stage_project(
            tx, call.caller, example["project"], projects_made, now
        )
        await plans.stage_plan(write, wanted, list(plans.edges_within(wanted)))
        await Saver(write).save()
        for step in example["steps"]:
            write = Write(tx, call.caller, write.project, now)
            await _stage_step(write, step)
            await Saver(write).save()

    with suppress(Refusal):
        await call.database.transact(work)


async def _stage_step(write: Write, step: Any) -> None:
    """With a worker, it claims the task first and sends the update with that claim's token."""
    (task,) = await write.load([step["task_id"]])
    if "worker" in step:
        step = step | {"claim_token": claims.take(write, task, step).claim_token}
    await updates.stage_update(write, task, step)
