"""`piyaz-gql query`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from piyaz_gql.cli.files import read_text
from piyaz_gql.cli.options import DEFAULT_URL, Token, Url, split_pairs
from piyaz_gql.cli.output import show_json
from piyaz_gql.client import Client, Json
from piyaz_gql.client.failures import Failure, refused

commands = Typer()


@commands.command(epilog="Example: piyaz-gql query task.graphql --var id=SHOP-9")
def query(
    file: Annotated[Path, Argument(metavar="FILE", help="The query, or - for standard input.")],
    pairs: Annotated[
        list[str] | None,
        Option("--var", metavar="NAME=TEXT", help="A variable that is text. May be repeated."),
    ] = None,
    variables: Annotated[
        str | None, Option(metavar="JSON", help="Variables of any type, as a JSON object.")
    ] = None,
    operation: Annotated[
        str | None, Option(metavar="NAME", help="Which of the file's operations to run.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, as it always does.")] = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Run any GraphQL query or mutation.

    It prints the response, and fails if that has errors or userErrors.
    """
    given = _json_object(variables or "{}") | dict(split_pairs(pairs, "--var", "NAME=TEXT"))
    if not (text := read_text(file)).strip():
        raise Failure("The query is empty.")
    request = {"query": text, "variables": given, "operationName": operation}
    show_json(response := Client(url, token).graphql(request))
    if errors := response.get("errors") or _user_errors(response.get("data") or {}):
        raise refused(errors)


def _json_object(text: str) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise BadParameter("it must be a JSON object.", param_hint="--variables")
    return value


def _user_errors(data: Json) -> list[Json]:
    """The query chose their fields, so they may lack a message."""
    payloads = (payload for payload in data.values() if isinstance(payload, dict))
    errors = (error for payload in payloads for error in payload.get("userErrors", ()))
    return [{"message": f"Refused: {json.dumps(error)}"} | error for error in errors]
