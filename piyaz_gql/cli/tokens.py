"""`piyaz-gql token`."""

from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Token, Url, duration
from piyaz_gql.cli.output import show_json, show_table, show_text, tell
from piyaz_gql.client import Client
from piyaz_gql.client.failures import ExitCode, Failure
from piyaz_gql.model.enums import Role

commands = Typer()
_token = Typer(
    help="Show, create, list and revoke access tokens.",
    epilog="Example: piyaz-gql token show",
    no_args_is_help=True,
)
commands.add_typer(_token, name="token")

Name = Annotated[
    str, Argument(metavar="NAME", help="The token's name, which events show as their actor.")
]

_FIELDS = "name role projects createdAt expiresAt"
_TOKEN = f"token {{ {_FIELDS} }}"
_CLOSED = (
    "This is the first token, so from now on every request needs one: "
    "set PIYAZ_GQL_TOKEN, or use --token."
)
_NO_ADMIN = "It cannot manage tokens. Restart the server, which then makes you one that can."


@_token.command(epilog="Example: piyaz-gql token show")
def show(url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Print the token that commands use, for another GraphQL client."""
    client = Client(url, token)
    if client.token is None:
        raise Failure(
            f"You have no token for {client.url}. One is kept only for the user who started the "
            "server, once it is ready, and not under --no-auth or PIYAZ_GQL_ADMIN_TOKEN.",
            ExitCode.DENIED,
        )
    show_text(f"{client.token}\n")


@_token.command(epilog="Example: piyaz-gql token create agents --role write --project SHOP")
def create(
    name: Name,
    role: Annotated[Role, Option(case_sensitive=False, help="What it may do.")],
    projects: Annotated[
        list[str] | None,
        Option("--project", metavar="ID", help="Limit it to this project. May be repeated."),
    ] = None,
    expires_in: Annotated[
        int | None, Option(parser=duration, metavar="TIME", help="How long it lasts, such as 30d.")
    ] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Create a token and print its secret, this once."""
    client = Client(url, token)
    limits = {"projectIds": projects or None, "expiresInSeconds": expires_in}
    made = client.mutate("tokenCreate", f"secret {_TOKEN}", name=name, role=role, **limits)
    if as_json:
        show_json({**made["token"], "secret": made["secret"]})
    else:
        show_text(f"{made['secret']}\n")
    if client.token is None and expires_in is None:  # only --no-auth lets that through
        tell(_CLOSED if role is Role.ADMIN and not projects else f"{_CLOSED}\n{_NO_ADMIN}")


@_token.command("list", epilog="Example: piyaz-gql token list")
def list_tokens(as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """List the tokens in force, without their secrets."""
    tokens = Client(url, token).get("tokens", f"{{ tokens {{ {_FIELDS} }} }}")
    if as_json:
        return show_json(tokens)
    rows = (
        (
            t["name"],
            t["role"],
            _projects_seen(t["projects"]),
            t["createdAt"][:10],
            t["expiresAt"] or "never",
        )
        for t in tokens
    )
    headings = ("Name", "Role", "Projects", "Created", "Expires")
    return show_table(headings, rows, "There are no tokens.")


@_token.command(epilog="Example: piyaz-gql token revoke agents")
def revoke(
    name: Name, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """Revoke a token."""
    revoked = Client(url, token).mutate("tokenRevoke", _TOKEN, name=name)["token"]
    if as_json:
        show_json(revoked)
    else:
        tell(f"Revoked {revoked['name']!r}.")


def _projects_seen(identifiers: list[str] | None) -> str:
    return "all" if identifiers is None else ",".join(identifiers)
