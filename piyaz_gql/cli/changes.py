"""`piyaz-gql changes`, and what it lists, which a refused `done` shows too."""

from typing import Annotated

from typer import Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ClaimIfHeld, Ref, Token, Url
from piyaz_gql.cli.output import show_json, show_table, tell
from piyaz_gql.cli.writing import Writer
from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json

commands = Typer()

_STALENESS = """query($id: ID!) {
  task(id: $id) { ref stale claim { worker } project { revision } }
}"""
_CHANGES = f"""query($id: ID!, $after: String) {{ task(id: $id) {{ contextChanges({PAGE}) {{
  nodes {{ revision at taskRef summary field before after }} {PAGE_INFO}
}} }} }}"""


@commands.command(epilog="Example: piyaz-gql changes SHOP-13")
def changes(
    ref: Ref,
    acknowledge: Annotated[
        bool, Option("--acknowledge", help="Also take them as read, so that it is stale no more.")
    ] = False,
    claim: ClaimIfHeld = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """List what changed under a task since work on it began.

    Only its worker, with --claim, can acknowledge changes under a claimed task.
    """
    task, events = changes_under(Client(url, token), ref)
    writer, revision = Writer(url, token, as_json=False), task["project"]["revision"]
    if as_json:
        show_json({"stale": task["stale"], "revision": revision, "changes": events})
    else:
        rows = ((e["revision"], e["summary"], e["before"] or "", e["after"] or "") for e in events)
        show_table(("Revision", "Change", "Before", "After"), rows, "Nothing has changed.")
    if acknowledge:
        writer.send("taskUpdate", "", taskId=ref, claimToken=claim, acknowledgeRevision=revision)
        tell(f"Acknowledged up to revision {revision}.")
    elif task["stale"]:
        held = f" --claim {claim or 'TOKEN'}" if task["claim"] else ""
        step = writer.suggest(f"edit {task['ref']} --acknowledge {revision}{held}")
        tell(f"{task['ref']} is stale. Once the work takes this into account: {step}")


def changes_under(client: Client, ref: str) -> tuple[Json, list[Json]]:
    task = client.get("task", _STALENESS, id=ref)  # first, so that no unread change is covered
    return task, list(client.nodes("task.contextChanges", _CHANGES, id=ref))
