"""The commands that print a briefing, or what has happened."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from typer import BadParameter, Option, Typer

from piyaz_gql.cli.options import (
    DEFAULT_URL,
    AsJson,
    MaxBytes,
    ProjectId,
    Ref,
    Token,
    Url,
    command_line,
    seconds_in,
)
from piyaz_gql.cli.output import show_json, show_table, show_text, tell
from piyaz_gql.client import PAGE, PAGE_INFO, Client
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ContextDepth

commands = Typer()

_OVERVIEW = "query($id: ID!, $bytes: Int!) { project(id: $id) { overview(maxBytes: $bytes) } }"
_DIGEST = """query($id: ID!, $since: DateTime!, $bytes: Int!) { project(id: $id) {
  digest(since: $since, maxBytes: $bytes)
} }"""
_CONTEXT = "depth revision markdown omissions { section taskRef what count }"
_STALENESS = "query($id: ID!) { task(id: $id) { ref stale project { revision } } }"
_CHANGES = f"""query($id: ID!, $after: String) {{ task(id: $id) {{ contextChanges({PAGE}) {{
  nodes {{ revision at taskRef summary field before after }} {PAGE_INFO}
}} }} }}"""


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
    ref: Ref,
    depth: Annotated[
        ContextDepth, Option(case_sensitive=False, help="Whom to write it for.")
    ] = ContextDepth.AGENT,
    max_bytes: MaxBytes = limits.DEFAULT_BUDGET_BYTES,
    earlier_work: Annotated[
        int | None,
        Option(
            metavar="N", help="How many similar finished tasks to suggest, 0 to 10; by default, 5."
        ),
    ] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print the briefing on a task, to pipe into an agent."""
    arguments = f"depth: {depth}, maxBytes: {max_bytes}"
    if earlier_work is not None:  # so that an older server can answer the rest
        arguments += f", earlierWork: {earlier_work}"
    document = f"query($id: ID!) {{ task(id: $id) {{ context({arguments}) {{ {_CONTEXT} }} }} }}"
    found = Client(url, token).get("task.context", document, id=ref)
    if as_json:
        show_json(found)
    else:
        show_text(found["markdown"])


@commands.command(epilog="Example: piyaz-gql changes SHOP-13")
def changes(
    ref: Ref,
    acknowledge: Annotated[
        bool, Option("--acknowledge", help="Also take them as read, so that it is stale no more.")
    ] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """List what changed under a task since work on it began."""
    client = Client(url, token)
    task = client.get("task", _STALENESS, id=ref)  # first, so that no unread change is covered
    revision = task["project"]["revision"]
    events = list(client.nodes("task.contextChanges", _CHANGES, id=ref))
    if as_json:
        show_json({"stale": task["stale"], "revision": revision, "changes": events})
    else:
        rows = ((e["revision"], e["summary"], e["before"] or "", e["after"] or "") for e in events)
        show_table(("Revision", "Change", "Before", "After"), rows, "Nothing has changed.")
    if acknowledge:
        client.mutate("taskUpdate", taskId=ref, acknowledgeRevision=revision)
        tell(f"Acknowledged up to revision {revision}.")
    elif task["stale"]:
        step = command_line(url, f"edit {task['ref']} --acknowledge {revision}")
        tell(f"{task['ref']} is stale. Once the work takes this into account: {step}")


@commands.command(epilog="Example: piyaz-gql log SHOP --since 12h")
def log(
    project: ProjectId,
    since: Annotated[
        str,
        Option(metavar="TIME", help="How far back, such as 12h or 2d, or from 2026-03-01T18:00."),
    ] = "24h",
    max_bytes: MaxBytes = limits.DEFAULT_BUDGET_BYTES,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print what needs a person, and what happened lately."""
    start = _moment(since).isoformat()
    markdown = Client(url, token).get(
        "project.digest", _DIGEST, id=project, since=start, bytes=max_bytes
    )
    if as_json:
        show_json({"since": start, "markdown": markdown})
    else:
        show_text(markdown)


def _moment(text: str) -> datetime:
    """A time with no zone is local. A bare number has no unit, so it is no length of time."""
    try:
        if not text.isdecimal() and (seconds := seconds_in(text)) is not None:
            return datetime.now(UTC) - timedelta(seconds=seconds)
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        message = "it must look like 30m, 12h, 2d, 2026-03-01 or 2026-03-01T18:00."
        raise BadParameter(message, param_hint="--since") from None
