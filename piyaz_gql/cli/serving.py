"""Running the server, and the two ways in that are not commands: a browser, and MCP."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from typer import Argument, Option, Typer

from piyaz_gql.cli import background
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Token, Url
from piyaz_gql.cli.output import show_json, show_text, tell
from piyaz_gql.client import Client
from piyaz_gql.client.address import base_url
from piyaz_gql.client.failures import ExitCode, Failure

commands = Typer()

DataDir = Annotated[
    Path | None, Option(metavar="FOLDER", help="Where the embedded Neo4j keeps its data.")
]


@commands.command(epilog="Example: piyaz-gql serve --port 8080 --example")
def serve(
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help="Where to listen; by default, 127.0.0.1.")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", help="The port to listen on; by default, 8000.")
    ] = None,
    data_dir: DataDir = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="How many processes answer requests; by default, 1.")
    ] = None,
    example: Annotated[
        bool, Option("--example", help="Load the example project, SHOP, if it is not there.")
    ] = False,
    detach: Annotated[
        bool, Option("--detach", help="Run in the background, and return once it is ready.")
    ] = False,
    no_auth: Annotated[
        bool,
        Option("--no-auth", help="Let every user of this machine in, until a token is created."),
    ] = False,
) -> None:
    """Serve GraphQL, MCP and the graph page.

    It runs a Neo4j of its own, unless NEO4J_URI names one. Your commands find its token by
    themselves, and the links that it prints sign a browser in.
    """
    flags = {"host": host, "port": port, "data_dir": data_dir, "workers": workers}
    given: dict[str, object] = {**flags, "no_auth": no_auth or None}
    if detach:
        return show_text(background.start(given, example))
    from piyaz_gql.model.errors import StartupError
    from piyaz_gql.serve import serve

    try:
        return serve(given, example)
    except StartupError as error:
        raise Failure(str(error)) from None


@commands.command(epilog="Example: piyaz-gql status")
def status(data_dir: DataDir = None, as_json: AsJson = False) -> None:
    """Say whether your server is running, and where.

    The exit status is 3 unless it is ready.
    """
    servers = background.running_on(data_dir)
    if not servers:
        raise Failure(background.none_running(data_dir), ExitCode.UNAVAILABLE)
    facts = [background.describe(server) for server in servers]
    if as_json:
        show_json(facts)
    else:
        rows = (row for server in facts for row in server.items())
        show_text("".join(f"{name:<8} {value}\n" for name, value in rows if value))
    if any(server["state"] != "ready" for server in facts):
        raise Failure("It cannot serve requests yet.", ExitCode.UNAVAILABLE)


@commands.command(epilog="Example: piyaz-gql stop")
def stop(data_dir: DataDir = None) -> None:
    """Stop your server, once the requests under way have finished."""
    servers = background.running_on(data_dir)
    if not servers:
        tell(background.none_running(data_dir))
    for server in servers:
        background.stop(server)
        tell(f"Stopped the server at {server.url}.")


@commands.command("open", epilog="Example: piyaz-gql open SHOP-9")
def open_page(
    target: Annotated[
        str | None, Argument(metavar="[PROJECT|REF]", help="The project or task to show.")
    ] = None,
    graphiql: Annotated[bool, Option("--graphiql", help="Open GraphiQL instead.")] = False,
    only_print: Annotated[bool, Option("--print", help="Only print the link.")] = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Open the graph page in a browser, signed in.

    The link works once, within 15 minutes.
    """
    client = Client(url, token)
    link = f"{client.url}/graphql" if graphiql else f"{client.url}/"
    if target and not graphiql:
        link += "?" + urlencode({"task" if "-" in target else "project": target})
    if client.token is None:
        client.query("{ __typename }")  # fails unless the server asks for none
    else:
        with client.request("POST", "/signin/code") as response:
            link += f"#signin={client.read_json(response, 'code')['code']}"
    show_text(f"{link}\n")
    if not only_print:
        _open_in_browser(link)


def _open_in_browser(link: str) -> None:
    """By way of a private file, since every user can read a browser's command line."""
    import html
    import webbrowser

    from piyaz_gql.folders import state_folder, write_private

    page = state_folder() / "pages" / "open.html"
    write_private(page, f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">\n')
    webbrowser.open(page.as_uri())
    tell("If no browser shows the page, open that link in one.")


@commands.command(epilog="Example: piyaz-gql mcp --url https://tasks.example.com")
def mcp(url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Offer a server's MCP tools on standard input and output."""
    from piyaz_gql.cli.mcp_bridge import run_bridge

    run_bridge(base_url(url), token)
