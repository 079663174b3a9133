"""What a run would do first. It claims nothing, and makes no branch or folder."""

import shlex
from collections.abc import Iterator

from piyaz_gql.client import PAGE, PAGE_INFO, Json
from piyaz_gql.model import limits
from piyaz_gql.model.enums import Priority
from piyaz_gql.model.files import FileSet
from piyaz_gql.runner import prompts
from piyaz_gql.runner.workshop import Workshop, branch_of

_TASK = "id ref status priority tags assignees attempts files claim { expired }"
_UNDER_WAY = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  tasks(filter: {{status: [IN_PROGRESS, IN_REVIEW]}}, {PAGE}) {{
    nodes {{ {_TASK} blockers(first: 1) {{ totalCount }} }} {PAGE_INFO}
  }}
}} }}"""
_READY = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  ready({PAGE}) {{ nodes {{ {_TASK} }} {PAGE_INFO} }}
}} }}"""
_BRIEFING = "query($id: ID!) { task(id: $id) { context(depth: AGENT) { markdown } } }"


def describe_next(shop: Workshop) -> str:
    options = shop.options
    if not (task := next(_claimable(shop), None)):
        return f"{shop.project['identifier']} has no task that this runner could take now.\n"
    briefing = shop.client.get("task.context.markdown", _BRIEFING, id=task["ref"])
    return (
        f"Task: {task['ref']}\n"
        f"Branch: {branch_of(task)}, into {shop.target.name}\n"
        f"Command: {shlex.join(options.agent)}\n"
        f"Input:\n\n{prompts.for_agent(briefing, [], options.check)}"
    )


def _claimable(shop: Workshop) -> Iterator[Json]:
    """In the order of `claimAcquire`, which has no preview."""
    options, project = shop.options, shop.project["id"]
    abandoned, held = [], []
    for task in shop.client.nodes("project.tasks", _UNDER_WAY, id=project):
        if task["status"] == "IN_REVIEW" or (task["claim"] and not task["claim"]["expired"]):
            held += task["files"]
        elif task["claim"] and not task["blockers"]["totalCount"]:
            abandoned.append(task)
    abandoned.sort(key=lambda task: list(Priority).index(task["priority"]))
    busy = FileSet(held)
    for tasks in (abandoned, shop.client.nodes("project.ready", _READY, id=project)):
        for task in tasks:
            if (
                task["attempts"] < limits.DEFAULT_MAX_ATTEMPTS
                and set(options.tags) <= set(task["tags"])
                and options.worker in (task["assignees"] or [options.worker])
                and not busy.overlaps(task["files"])
            ):
                yield task
