"""`piyaz-gql token`."""

from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Token, Url
from piyaz_gql.cli.output import show_json, show_table, show_text, tell
from piyaz_gql.client import Client
from piyaz_gql.client.failures import ExitCode, Failure
from piyaz_gql.model.enums import Role

commands = Typer()
_token = Typer(
    help="Create, list and revoke access tokens.",
    epilog="Example: piyaz-gql token create me --role admin",
    no_args_is_help=True,
)
commands.add_typer(_token, name="token")

Name = Annotated[
    str, Argument(metavar="NAME", help="The token's name, which events show as their actor.")
]

_FIELDS = "name role projects createdAt"
_TOKEN = f"token {{ {_FIELDS} }}"
_CLOSED = (
    "This is the first token, so from now on every request needs one: "
    "set PIYAZ_GQL_TOKEN, or use --token."
)
_RECOVERY = (
    "restart the server with PIYAZ_GQL_ADMIN_TOKEN set to a secret of 24 or more characters, "
    "and use that as your token."
)
_NO_ADMIN = (
    "The first token should be an admin one for all projects, since no other can manage tokens. "
    f"To make one, {_RECOVERY}"
)
_OWN_TOKEN = f"That was the token in use. If no other admin token is left, {_RECOVERY}"


@_token.command(epilog="Example: piyaz-gql token create agents --role write --project SHOP")
def create(
    name: Name,
    role: Annotated[Role, Option(case_sensitive=False, help="What it may do.")],
    projects: Annotated[
        list[str] | None,
        Option("--project", metavar="ID", help="Limit it to this project. May be repeated."),
    ] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Create a token and print its secret, this once.

    The first token closes the server to callers without one, so make it an admin one.
    """
    client = Client(url, token)
    made = client.mutate(
        "tokenCreate", f"secret {_TOKEN}", name=name, role=role, projectIds=projects or None
    )
    if as_json:
        show_json({**made["token"], "secret": made["secret"]})
    else:
        show_text(f"{made['secret']}\n")
    if not client.headers:  # only a server with no tokens lets that through
        tell(_CLOSED if role is Role.ADMIN and not projects else f"{_CLOSED}\n{_NO_ADMIN}")


@_token.command("list", epilog="Example: piyaz-gql token list")
def list_tokens(as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """List the tokens in force, without their secrets."""
    tokens = Client(url, token).get("tokens", f"{{ tokens {{ {_FIELDS} }} }}")
    if as_json:
        return show_json(tokens)
    rows = (
        (t["name"], t["role"], _projects_seen(t["projects"]), t["createdAt"][:10]) for t in tokens
    )
    return show_table(("Name", "Role", "Projects", "Created"), rows, "There are no tokens.")


@_token.command(epilog="Example: piyaz-gql token revoke agents")
def revoke(
    name: Name, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """Revoke a token."""
    client = Client(url, token)
    revoked = client.mutate("tokenRevoke", _TOKEN, name=name)["token"]
    if as_json:
        show_json(revoked)
    else:
        tell(f"Revoked {revoked['name']!r}.")
    try:
        client.graphql({"query": "{ __typename }"})
    except Failure as failure:
        if failure.exit_code is ExitCode.DENIED:
            tell(_OWN_TOKEN)


def _projects_seen(identifiers: list[str] | None) -> str:
    return "all" if identifiers is None else ",".join(identifiers)
