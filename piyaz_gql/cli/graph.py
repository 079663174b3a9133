"""`piyaz-gql graph`: gathers the tasks and edges that `diagrams` draws."""

from collections import deque
from enum import StrEnum
from typing import Annotated

from typer import Option, Typer

from piyaz_gql.cli import diagrams
from piyaz_gql.cli.diagrams import Edge, Graph
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, SoleProject, Token, Url
from piyaz_gql.cli.output import show_json, show_text, tell
from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json
from piyaz_gql.client.failures import Failure

commands = Typer()

_TASK = "ref title state"
_TASKS = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  tasks({PAGE}) {{ nodes {{ {_TASK} }} {PAGE_INFO} }}
}} }}"""
_EDGES = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  edges({PAGE}) {{ nodes {{ edgeType sourceTask {{ ref }} targetTask {{ ref }} }} {PAGE_INFO} }}
}} }}"""
_PROJECT = "query($id: ID!) { project(id: $id) { identifier } }"
_CENTRE = f"query($id: ID!) {{ task(id: $id) {{ {_TASK} }} }}"
_NEIGHBOURS = f"""query($id: ID!, $type: EdgeType, $way: EdgeDirection, $after: String) {{
  task(id: $id) {{ edges(edgeType: $type, direction: $way, {PAGE}) {{
    nodes {{ edgeType sourceTask {{ {_TASK} }} targetTask {{ {_TASK} }} }} {PAGE_INFO}
  }} }}
}}"""
_FAR_ENDS = {"OUTGOING": "targetTask", "INCOMING": "sourceTask"}


class Format(StrEnum):
    MERMAID = "mermaid"
    DOT = "dot"


@commands.command(epilog="Example: piyaz-gql graph SHOP --around SHOP-9")
def graph(
    project: SoleProject,
    around: Annotated[
        str | None, Option(metavar="REF", help="Draw only this task and those near it.")
    ] = None,
    hops: Annotated[
        int, Option(min=1, metavar="N", help="How far upstream and downstream --around goes.")
    ] = 2,
    language: Annotated[
        Format, Option("--format", case_sensitive=False, help="The diagram's language.")
    ] = Format.MERMAID,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print a project as a diagram, for a pull request."""
    client = Client(url, token)
    found = _whole(client, project) if around is None else _around(client, project, around, hops)
    if as_json:
        edges = [edge._asdict() for edge in found.edges]
        show_json({"tasks": list(found.tasks.values()), "edges": edges})
    elif language is Format.DOT:
        show_text(diagrams.dot(found))
    else:
        show_text(text := diagrams.mermaid(found))
        if len(found.edges) > diagrams.MERMAID_EDGES or len(text) > diagrams.MERMAID_CHARACTERS:
            tell("This is more than Mermaid draws by default; try --around or --format dot.")


def _whole(client: Client, project: str) -> Graph:
    tasks = {task["ref"]: task for task in client.nodes("project.tasks", _TASKS, id=project)}
    edges = map(_edge, client.nodes("project.edges", _EDGES, id=project))
    # A task may have been created between the two lists.
    return Graph(tasks, [edge for edge in edges if edge.source in tasks and edge.target in tasks])


def _around(client: Client, project: str, ref: str, hops: int) -> Graph:
    """Walks edge by edge, since `upstream` and `downstream` leave out cancelled tasks."""
    identifier = client.get("project.identifier", _PROJECT, id=project)
    centre = client.get("task", _CENTRE, id=ref)
    if not centre["ref"].startswith(f"{identifier}-"):
        raise Failure(f"{centre['ref']} is not a task of {identifier}.")

    def edges_of(task: Json, edge_type: str, way: str | None) -> list[Json]:
        variables = {"id": task["ref"], "type": edge_type, "way": way}
        return list(client.nodes("task.edges", _NEIGHBOURS, **variables))

    found = edges_of(centre, "RELATES_TO", None)
    for way, far_end in _FAR_ENDS.items():
        seen, pending = {centre["ref"]}, deque([(centre, hops)])
        while pending:
            task, hops_left = pending.popleft()
            for edge in edges_of(task, "DEPENDS_ON", way):
                found.append(edge)
                if (other := edge[far_end])["ref"] in seen:
                    continue
                seen.add(other["ref"])
                if other["state"] == "CANCELLED":  # it does not count as a hop
                    pending.appendleft((other, hops_left))
                elif hops_left > 1:
                    pending.append((other, hops_left - 1))
    ends = (edge[end] for edge in found for end in _FAR_ENDS.values())
    tasks = {task["ref"]: task for task in (centre, *ends)}
    return Graph(tasks, [_edge(edge) for edge in found], centre["ref"])


def _edge(edge: Json) -> Edge:
    return Edge(edge["sourceTask"]["ref"], edge["edgeType"], edge["targetTask"]["ref"])
