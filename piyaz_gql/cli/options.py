"""The arguments and options that commands share."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Context, Option

from piyaz_gql.client import PAGE, PAGE_INFO, Client, ExitCode, Failure
from piyaz_gql.client.address import INSECURE_VARIABLE, base_url
from piyaz_gql.config.files import default_project, read_table, read_text_value, user_file
from piyaz_gql.model import limits
from piyaz_gql.model.durations import seconds_in

DEFAULT_URL = "http://127.0.0.1:8000"

_IDENTIFIERS = (
    f"query($after: String) {{ projects({PAGE}) {{ nodes {{ identifier }} {PAGE_INFO} }} }}"
)


def complete_project(context: Context, incomplete: str) -> list[str]:
    with suppress(Failure):
        client = Client(context.params.get("url") or DEFAULT_URL, context.params.get("token"))
        return [project["identifier"] for project in client.nodes("projects", _IDENTIFIERS)]
    return []


def configured_project() -> str:
    if project := default_project(Path.cwd()):
        return project
    raise Failure("Name a PROJECT, or set `project` in piyaz.toml.", ExitCode.USAGE)


def _configured_url() -> str:
    return read_text_value(user_file(), "url") or DEFAULT_URL


def _url_or_configured(context: Context, url: str) -> str:
    source = context.get_parameter_source("url")
    return url if source and source.name != "DEFAULT" else _configured_url()


def _token_or_configured(context: Context, token: str | None) -> str | None:
    """The file's `token` and `insecure` are for the file's server, and for no other."""
    own, url = read_table(user_file()), context.params.get("url")
    if not (own and url and base_url(url) == base_url(_configured_url())):
        return token
    if own.get("insecure") is True:
        os.environ[INSECURE_VARIABLE] = "1"
    return read_text_value(user_file(), "token") if token is None else token


Url = Annotated[
    str,
    Option(
        "--url",
        envvar="PIYAZ_GQL_URL",
        metavar="URL",
        help="The server.",
        callback=_url_or_configured,
        is_eager=True,  # the token depends on it
    ),
]
Token = Annotated[
    str | None,
    Option(
        "--token",
        envvar="PIYAZ_GQL_TOKEN",
        metavar="TOKEN",
        help="An access token.",
        callback=_token_or_configured,
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ProjectId = Annotated[
    str,
    Argument(
        metavar="PROJECT",
        help="The project's identifier, such as SHOP.",
        autocompletion=complete_project,
    ),
]
SoleProject = Annotated[
    str,
    Argument(
        metavar="[PROJECT]",
        help="The project's identifier, such as SHOP; by default, the one in piyaz.toml.",
        autocompletion=complete_project,
        default_factory=configured_project,
        show_default=False,
    ),
]
Ref = Annotated[str, Argument(metavar="REF", help="The task's ref, such as SHOP-9.")]
MaxBytes = Annotated[
    int,
    Option(
        min=limits.MIN_BUDGET_BYTES,
        max=limits.MAX_BUDGET_BYTES,
        metavar="N",
        help="The most bytes of Markdown to print.",
    ),
]

_CLAIM = Option("--claim", metavar="TOKEN", help="The token that `claim` printed.")
Claim = Annotated[str, _CLAIM]
ClaimIfHeld = Annotated[str | None, _CLAIM]
Override = Annotated[bool, Option("--override", help="End another worker's claim on the task.")]


def duration(text: str) -> int:
    if (seconds := seconds_in(str(text))) is None:
        raise BadParameter("it must look like 90s, 30m or 12h.")
    return seconds


def split_pairs(texts: Sequence[str] | None, option: str, shape: str) -> list[tuple[str, str]]:
    parts = [text.partition("=") for text in texts or ()]
    if not all(name and equals for name, equals, _ in parts):
        raise BadParameter(f"it must look like {shape}.", param_hint=option)
    return [(name, value) for name, _, value in parts]


def split_ids(texts: Sequence[str] | None) -> list[str]:
    """Ids, unlike users' texts, may also come several to an option."""
    return " ".join(texts or ()).replace(",", " ").split()


def command_line(url: str, words: str) -> str:
    """A command to suggest, which reaches the same server as this one."""
    is_implied = url == (os.environ.get("PIYAZ_GQL_URL") or _configured_url())
    return f"piyaz-gql {words}" + ("" if is_implied else f" --url {shlex.quote(url)}")
