"""The commands that list projects and tasks."""

from typing import Annotated

from typer import Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ProjectId, Token, Url
from piyaz_gql.cli.output import show_json, show_table
from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json
from piyaz_gql.model.enums import PathMeasure

commands = Typer()

_TASK = "ref title state priority estimate"
_PROJECTS = f"""query($after: String) {{ projects({PAGE}) {{
  nodes {{
    id identifier title status
    progress {{ total done cancelled inProgress inReview ready blocked percent }}
  }}
  {PAGE_INFO}
}} }}"""
_READY = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  ready({PAGE}) {{ nodes {{ {_TASK} }} {PAGE_INFO} }}
}} }}"""
_BLOCKED = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  blocked({PAGE}) {{ nodes {{ {_TASK} blockers {{ nodes {{ ref }} {PAGE_INFO} }} }} {PAGE_INFO} }}
}} }}"""
_BLOCKERS = f"""query($id: ID!, $after: String) {{ task(id: $id) {{
  blockers({PAGE}) {{ nodes {{ ref }} {PAGE_INFO} }}
}} }}"""
_PATH = f"""query($id: ID!, $by: PathMeasure!, $after: String) {{ project(id: $id) {{
  criticalPath(by: $by) {{ tasks({PAGE}) {{ nodes {{ {_TASK} }} {PAGE_INFO} }} }}
}} }}"""


@commands.command(epilog="Example: piyaz-gql projects --json")
def projects(as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """List the projects and their progress."""
    found = list(Client(url, token).nodes("projects", _PROJECTS))
    if as_json:
        return show_json(found)
    headings = "Project", "Status", "Tasks", "Done", "Ready", "Blocked", "Title"
    advice = "There are no projects; `piyaz-gql import FILE` makes one."
    return show_table(headings, map(_project_row, found), advice)


@commands.command(epilog="Example: piyaz-gql ready SHOP")
def ready(
    project: ProjectId, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """List the tasks that can be started, by priority."""
    tasks = list(Client(url, token).nodes("project.ready", _READY, id=project))
    if as_json:
        return show_json(tasks)
    rows = ((task["ref"], task["priority"], task["title"]) for task in tasks)
    return show_table(("Task", "Priority", "Title"), rows, "No task is ready.")


@commands.command(epilog="Example: piyaz-gql blocked SHOP")
def blocked(
    project: ProjectId, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """List the blocked tasks, and what blocks each."""
    client = Client(url, token)
    tasks = [
        task | {"blockers": _blocker_refs(client, task)}
        for task in client.nodes("project.blocked", _BLOCKED, id=project)
    ]
    if as_json:
        return show_json(tasks)
    rows = ((t["ref"], t["priority"], t["title"], " ".join(t["blockers"])) for t in tasks)
    return show_table(("Task", "Priority", "Title", "Blocked by"), rows, "No task is blocked.")


@commands.command(epilog="Example: piyaz-gql path SHOP --by estimate")
def path(
    project: ProjectId,
    by: Annotated[
        PathMeasure, Option(case_sensitive=False, help="What a task weighs.")
    ] = PathMeasure.TASKS,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """List the critical path, prerequisite first."""
    tasks = list(Client(url, token).nodes("project.criticalPath.tasks", _PATH, id=project, by=by))
    if as_json:
        return show_json(tasks)
    rows = ((task["ref"], task["state"], task["title"]) for task in tasks)
    return show_table(("Task", "State", "Title"), rows, "No task is unfinished.")


def _project_row(project: Json) -> tuple[object, ...]:
    progress = project["progress"]
    counts = progress["total"], f"{progress['percent']}%", progress["ready"], progress["blocked"]
    return project["identifier"], project["status"], *counts, project["title"]


def _blocker_refs(client: Client, task: Json) -> list[str]:
    blockers = task["blockers"]["nodes"]
    if task["blockers"]["pageInfo"]["hasNextPage"]:
        blockers = client.nodes("task.blockers", _BLOCKERS, id=task["ref"])
    return [blocker["ref"] for blocker in blockers]
