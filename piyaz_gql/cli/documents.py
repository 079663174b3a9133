"""The commands that print a briefing, or what has happened."""

from typing import Annotated

from typer import Option, Typer

from piyaz_gql.cli import shown
from piyaz_gql.cli.options import (
    DEFAULT_URL,
    AsJson,
    MaxBytes,
    Ref,
    SoleProject,
    Token,
    Url,
)
from piyaz_gql.cli.output import show_json, show_text
from piyaz_gql.cli.times import past
from piyaz_gql.client import Client
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ContextDepth

commands = Typer()

_OVERVIEW = "query($id: ID!, $bytes: Int!) { project(id: $id) { overview(maxBytes: $bytes) } }"
_DIGEST = """query($id: ID!, $since: DateTime!, $bytes: Int!) { project(id: $id) {
  digest(since: $since, maxBytes: $bytes)
} }"""
_CONTEXT = f"""query($id: ID!, $depth: ContextDepth!, $bytes: Int!, $earlier: Int!) {{
  task(id: $id) {{
    {shown.FIELDS}
    context(depth: $depth, maxBytes: $bytes, earlierWork: $earlier) {{
      depth revision markdown omissions {{ section taskRef what count }}
    }}
  }}
}}"""


@commands.command(epilog="Example: piyaz-gql overview SHOP")
def overview(
    project: SoleProject,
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
    ref: Ref,
    depth: Annotated[
        ContextDepth, Option(case_sensitive=False, help="Whom to write it for.")
    ] = ContextDepth.AGENT,
    max_bytes: MaxBytes = limits.DEFAULT_BUDGET_BYTES,
    earlier_work: Annotated[
        int, Option(metavar="N", help="How many similar finished tasks to suggest, 0 to 10.")
    ] = limits.DEFAULT_EARLIER_WORK,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print the briefing on a task, to pipe into an agent."""
    sizes = {"bytes": max_bytes, "earlier": earlier_work}
    task = Client(url, token).get("task", _CONTEXT, id=ref, depth=depth, **sizes)
    if as_json:
        show_json(task["context"])
    else:
        show_text(task["context"]["markdown"])
    shown.remember(task)


@commands.command(epilog="Example: piyaz-gql log SHOP --since 12h")
def log(
    project: SoleProject,
    since: Annotated[
        str,
        Option(
            parser=past,
            metavar="TIME",
            help="How far back, such as 12h or 2d, or from 2026-03-01T18:00.",
        ),
    ] = "24h",
    max_bytes: MaxBytes = limits.DEFAULT_BUDGET_BYTES,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print what needs a person, and what happened lately."""
    markdown = Client(url, token).get(
        "project.digest", _DIGEST, id=project, since=since, bytes=max_bytes
    )
    if as_json:
        show_json({"since": since, "markdown": markdown})
    else:
        show_text(markdown)
