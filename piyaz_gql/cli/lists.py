"""The commands that list projects and tasks."""

from itertools import islice
from typing import Annotated

from typer import Argument, Context, Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, SoleProject, Token, Url
from piyaz_gql.cli.output import show_json, show_table
from piyaz_gql.cli.task_options import Texts, repeated
from piyaz_gql.cli.times import past
from piyaz_gql.cli.writing import present
from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json
from piyaz_gql.model.enums import PathMeasure, Priority, TaskKind, TaskOrder, TaskState, TaskStatus

commands = Typer()

_TASK = "ref title state priority estimate"
_PROJECTS = f"""query($after: String) {{ projects({PAGE}) {{
  nodes {{
    id identifier title status
    progress {{ total done cancelled inProgress inReview ready blocked waiting percent }}
  }}
  {PAGE_INFO}
}} }}"""
_TASKS = f"""query($id: ID!, $filter: TaskFilter, $order: TaskOrder, $after: String) {{
  project(id: $id) {{ tasks(filter: $filter, orderBy: $order, {PAGE}) {{
    nodes {{
      {_TASK} kind status tags externalId stale worker parent {{ ref }}
      updatedAt startedAt finishedAt landedAt shippedAt notBefore
    }}
    {PAGE_INFO}
  }} }}
}}"""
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
    advice = "There are no projects; `piyaz-gql init` or `piyaz-gql import` makes one."
    return show_table(headings, map(_project_row, found), advice)


@commands.command(
    "search",
    help="Find tasks by their words, best match first.\n\nThe start of a word is enough.",
    epilog="Example: piyaz-gql search SHOP pay refund",
)
@commands.command("list", epilog="Example: piyaz-gql list SHOP --state ready --tag backend")
def list_tasks(
    context: Context,
    project: SoleProject,
    words: Annotated[
        Texts, Argument(metavar="WORDS...", help="Words, a ref or an external id to look for.")
    ] = None,
    state: Annotated[
        list[TaskState] | None, Option(case_sensitive=False, help="May be repeated.")
    ] = None,
    status: Annotated[
        list[TaskStatus] | None, Option(case_sensitive=False, help="May be repeated.")
    ] = None,
    priority: Annotated[
        list[Priority] | None, Option(case_sensitive=False, help="May be repeated.")
    ] = None,
    kind: Annotated[TaskKind | None, Option(case_sensitive=False, help="Only this kind.")] = None,
    tags: Annotated[Texts, repeated("--tag", "NAME", "Only those with this tag.")] = None,
    category: Annotated[str | None, Option(metavar="NAME", help="Only this category.")] = None,
    assignee: Annotated[str | None, Option(metavar="NAME", help="Only those assigned so.")] = None,
    worker: Annotated[
        str | None, Option(metavar="NAME", help="Only those that this worker has or last had.")
    ] = None,
    parent: Annotated[str | None, Option(metavar="REF", help="Only this task's children.")] = None,
    top_level: Annotated[bool, Option("--top-level", help="Only those with no parent.")] = False,
    stale: Annotated[bool, Option("--stale", help="Only stale ones.")] = False,
    updated_since: Annotated[
        str | None,
        Option(parser=past, metavar="TIME", help="Only those changed since, such as 12h."),
    ] = None,
    unchecked: Annotated[
        bool, Option("--unchecked", help="Only those with an unchecked criterion.")
    ] = False,
    unshipped: Annotated[
        bool, Option("--unshipped", help="Only those that have landed and are not shipped.")
    ] = False,
    order_by: Annotated[
        TaskOrder | None, Option(case_sensitive=False, help="By a time, the latest is first.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Only the first N.")] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """List a project's tasks, or those that pass filters."""
    text = " ".join(words or ()).strip() or None
    if context.info_name == "search" and not text:
        context.fail("Give the words to look for.")
    wanted = {
        "text": text,
        "prefixes": True,
        "state": state,
        "status": status,
        "priority": priority,
        "kind": kind,
        "tags": tags,
        "category": category,
        "assignee": assignee,
        "worker": worker,
        "parentId": parent,
        "topLevel": top_level or None,
        "stale": stale or None,
        "updatedSince": updated_since,
        "uncheckedCriteria": unchecked or None,
        **({"landed": True, "shipped": False} if unshipped else {}),
    }
    found = Client(url, token).nodes(
        "project.tasks", _TASKS, id=project, filter=present(wanted), order=order_by
    )
    tasks = [
        task | {"parent": task["parent"] and task["parent"]["ref"]} for task in islice(found, limit)
    ]
    if as_json:
        return show_json(tasks)
    rows = (
        (t["ref"], t["state"], t["priority"], t["title"], t["parent"] or "", t["worker"] or "")
        for t in tasks
    )
    headings = "Task", "State", "Priority", "Title", "Parent", "Worker"
    return show_table(headings, rows, "No task matches.")


@commands.command(epilog="Example: piyaz-gql ready SHOP")
def ready(
    project: SoleProject, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """List the tasks that can be started, by priority."""
    tasks = list(Client(url, token).nodes("project.ready", _READY, id=project))
    if as_json:
        return show_json(tasks)
    rows = ((task["ref"], task["priority"], task["title"]) for task in tasks)
    return show_table(("Task", "Priority", "Title"), rows, "No task is ready.")


@commands.command(epilog="Example: piyaz-gql blocked SHOP")
def blocked(
    project: SoleProject, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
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
    project: SoleProject,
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
