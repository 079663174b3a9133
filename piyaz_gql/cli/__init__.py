"""The `piyaz-gql` command. What is slow to import is imported by the command that needs it."""

import sys
from typing import Annotated

import typer

from piyaz_gql import __version__
from piyaz_gql.cli import documents, exporting, graph, importing, lists, query, serving, tokens
from piyaz_gql.cli.output import tell
from piyaz_gql.client.failures import Failure

app = typer.Typer(
    help="A task graph that briefs coding agents. Every command but `serve` is a client of a "
    "running server.",
    epilog="Example: piyaz-gql serve --example",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Rich's help would double the time to start
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"piyaz-gql {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


for _module in (serving, lists, documents, graph, query, importing, exporting):
    app.add_typer(_module.commands)
app.add_typer(tokens.commands, name="token")


def main() -> None:
    try:
        app(prog_name="piyaz-gql")
    except Failure as failure:
        tell(str(failure))
        sys.exit(failure.exit_code)
