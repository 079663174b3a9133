"""The arguments and options that commands share."""

from typing import Annotated

from typer import Argument, Option

DEFAULT_URL = "http://127.0.0.1:8000"

Url = Annotated[str, Option("--url", envvar="PIYAZ_GQL_URL", metavar="URL", help="The server.")]
Token = Annotated[
    str | None,
    Option("--token", envvar="PIYAZ_GQL_TOKEN", metavar="TOKEN", help="An access token."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ProjectId = Annotated[
    str, Argument(metavar="PROJECT", help="The project's identifier, such as SHOP.")
]
