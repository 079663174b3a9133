"""The commands that print a briefing."""

from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ProjectId, Token, Url
from piyaz_gql.cli.output import show_json, show_text
from piyaz_gql.client import Client
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ContextDepth

commands = Typer()

MaxBytes = Annotated[
    int,
    Option(
        min=limits.MIN_BUDGET_BYTES,
        max=limits.MAX_BUDGET_BYTES,
        metavar="N",
        help="The most bytes of Markdown to print.",
    ),
]

_OVERVIEW = "query($id: ID!, $bytes: Int!) { project(id: $id) { overview(maxBytes: $bytes) } }"
_CONTEXT = """query($id: ID!, $depth: ContextDepth!, $bytes: Int!) { task(id: $id) {
  context(depth: $depth, maxBytes: $bytes) {
    depth revision markdown omissions { section taskRef what count }
  }
} }"""


@commands.command(epilog="Example: piyaz-gql overview SHOP")
def overview(
    project: ProjectId,
    max_bytes: MaxBytes = limits.DEFAULT_BUDGET_BYTES,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print a briefing on a whole project."""
    markdown = Client(url, token).get("project.overview", _OVERVIEW, id=project, bytes=max_bytes)
    if as_json:
        show_json({"markdown": markdown})
    else:
        show_text(markdown)


@commands.command(epilog="Example: piyaz-gql context SHOP-9 --depth review")
def context(
    ref: Annotated[str, Argument(metavar="REF", help="The task's ref, such as SHOP-9.")],
    depth: Annotated[
        ContextDepth, Option(case_sensitive=False, help="Whom to write it for.")
    ] = ContextDepth.AGENT,
    max_bytes: MaxBytes = limits.DEFAULT_BUDGET_BYTES,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print the briefing on a task, to pipe into an agent."""
    found = Client(url, token).get("task.context", _CONTEXT, id=ref, depth=depth, bytes=max_bytes)
    if as_json:
        show_json(found)
    else:
        show_text(found["markdown"])
