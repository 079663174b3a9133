"""The two commands that run until they are stopped."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, Token, Url
from piyaz_gql.client.address import authorization, base_url
from piyaz_gql.client.failures import Failure

commands = Typer()


@commands.command(epilog="Example: piyaz-gql serve --port 8080 --example")
def serve(
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help="Where to listen; by default, 127.0.0.1.")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", help="The port to listen on; by default, 8000.")
    ] = None,
    data_dir: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the embedded Neo4j keeps its data.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="How many processes answer requests; by default, 1.")
    ] = None,
    example: Annotated[
        bool, Option("--example", help="Load the example project, SHOP, if it is not there.")
    ] = False,
) -> None:
    """Serve GraphQL, MCP and the graph page.

    It runs a Neo4j of its own, unless NEO4J_URI names one.
    """
    from piyaz_gql.model.errors import StartupError
    from piyaz_gql.serve import serve

    try:
        serve({"host": host, "port": port, "data_dir": data_dir, "workers": workers}, example)
    except StartupError as error:
        raise Failure(str(error)) from None


@commands.command(epilog="Example: piyaz-gql mcp --url https://tasks.example.com")
def mcp(url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Offer a server's MCP tools on standard input and output."""
    from piyaz_gql.cli.mcp_bridge import run_bridge

    run_bridge(base_url(url), authorization(token))
