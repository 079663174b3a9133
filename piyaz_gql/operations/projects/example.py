"""Loads the example project, through the same operations as any other."""

import tomllib
from importlib.resources import files

from piyaz_gql.model.errors import Refusal
from piyaz_gql.operations.projects import projects
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import plans, tasks


async def load_example(call: Call) -> None:
    """Once: a project of its name, whoever made it, is left alone."""
    example = tomllib.loads(files(__package__).joinpath("example.toml").read_text("utf-8"))
    try:
        await projects.create_project(call, example["project"])
    except Refusal:
        return
    entries = [{"key": task.pop("key"), "task": task} for task in example["tasks"]]
    await plans.apply_plan(call, {"project_id": example["project"]["identifier"], "tasks": entries})  # type: ignore[typeddict-item]
    for update in example["updates"]:
        await tasks.update_task(call, update)
