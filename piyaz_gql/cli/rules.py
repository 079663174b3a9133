"""`piyaz-gql rule`."""

from typing import Annotated

from typer import Argument, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ProjectId, SoleProject, Token, Url, split_ids
from piyaz_gql.cli.output import show_json, show_table
from piyaz_gql.cli.task_options import Texts, repeated
from piyaz_gql.cli.texts import FromFile, needed_text
from piyaz_gql.cli.writing import Writer, present
from piyaz_gql.client import Client, Failure, Json
from piyaz_gql.model.errors import quoted

commands = Typer()
_rule = Typer(
    help="Add, list and remove the rules that agents must follow.",
    epilog='Example: piyaz-gql rule add SHOP "Prices are whole cents"',
    no_args_is_help=True,
)
commands.add_typer(_rule, name="rule")

_RULES = "rules { id text paths tags createdAt }"


@_rule.command(epilog='Example: piyaz-gql rule add SHOP "Never log a card number" --path payments/')
def add(
    project: ProjectId,
    text: Annotated[
        str | None, Argument(metavar="TEXT", help="The rule, or - for standard input.")
    ] = None,
    file: FromFile = None,
    paths: Annotated[Texts, repeated("--path", "PATH", "For tasks that touch this.")] = None,
    tags: Annotated[Texts, repeated("--tag", "NAME", "For tasks with this tag.")] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Add a rule, and print its id.

    With no path and no tag, it is in every task's briefing.
    """
    writer = Writer(url, token, as_json)
    rule = present({"text": needed_text("rule", text, file), "paths": paths, "tags": tags})
    changed = writer.send(
        "projectUpdate", f"project {{ {_RULES} }}", projectId=project, addRules=[rule]
    )
    added = [it for it in changed["project"]["rules"] if it["text"] == rule["text"]]
    writer.report(changed, added[-1]["id"] if added else "")


@_rule.command("list", epilog="Example: piyaz-gql rule list SHOP")
def list_rules(
    project: SoleProject, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """List a project's rules."""
    rules = rules_of(Client(url, token), project)
    if as_json:
        return show_json(rules)
    rows = ((it["id"], ",".join(it["paths"]), ",".join(it["tags"]), it["text"]) for it in rules)
    return show_table(("Rule", "Paths", "Tags", "Text"), rows, "There are no rules.")


@_rule.command(epilog="Example: piyaz-gql rule remove SHOP r2")
def remove(
    project: ProjectId,
    rules: Annotated[list[str], Argument(metavar="ID...", help="The rules' ids, such as r2.")],
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Remove rules."""
    writer, ids = Writer(url, token, as_json), split_ids(rules)
    if unknown := set(ids) - {rule["id"] for rule in rules_of(writer, project)}:
        raise Failure(f"{project} has no rule {quoted(min(unknown))}.")
    changed = writer.send(
        "projectUpdate", f"project {{ {_RULES} }}", projectId=project, removeRules=ids
    )
    writer.report(changed, f"Removed {', '.join(ids)}.")


def rules_of(client: Client, project: str) -> list[Json]:
    document = f"query($id: ID!) {{ project(id: $id) {{ {_RULES} }} }}"
    return list(client.get("project.rules", document, id=project))
