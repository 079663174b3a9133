"""The `piyaz-gql` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from piyaz_gql.model.errors import StartupError

app = typer.Typer()


@app.callback()
def root() -> None:
    """A task graph that briefs coding agents."""


@app.command()
def serve(
    host: Annotated[str | None, typer.Option()] = None,
    port: Annotated[int | None, typer.Option()] = None,
    data_dir: Annotated[Path | None, typer.Option()] = None,
    workers: Annotated[int | None, typer.Option()] = None,
    example: Annotated[bool, typer.Option("--example")] = False,
) -> None:
    from piyaz_gql.serve import serve

    try:
        serve({"host": host, "port": port, "data_dir": data_dir, "workers": workers}, example)
    except StartupError as error:
        sys.exit(str(error))


def main() -> None:
    app()
