"""The arguments and options that commands share."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from typer import Argument, BadParameter, Context, Option

from piyaz_gql.client import PAGE, PAGE_INFO, Client, Failure
from piyaz_gql.model import limits

DEFAULT_URL = "http://127.0.0.1:8000"

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_IDENTIFIERS = (
    f"query($after: String) {{ projects({PAGE}) {{ nodes {{ identifier }} {PAGE_INFO} }} }}"
)


def _complete_project(context: Context, incomplete: str) -> list[str]:
    with suppress(Failure):
        client = Client(context.params.get("url") or DEFAULT_URL, context.params.get("token"))
        return [project["identifier"] for project in client.nodes("projects", _IDENTIFIERS)]
    return []


Url = Annotated[str, Option("--url", envvar="PIYAZ_GQL_URL", metavar="URL", help="The server.")]
Token = Annotated[
    str | None,
    Option("--token", envvar="PIYAZ_GQL_TOKEN", metavar="TOKEN", help="An access token."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ProjectId = Annotated[
    str,
    Argument(
        metavar="PROJECT",
        help="The project's identifier, such as SHOP.",
        autocompletion=_complete_project,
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


def seconds_in(duration: str) -> int | None:
    found = re.fullmatch(r"(\d{1,9}) ?([smhdw]?)", duration.strip())
    return int(found[1]) * _SECONDS_IN[found[2]] if found else None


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
    is_implied = url == os.environ.get("PIYAZ_GQL_URL", DEFAULT_URL)
    return f"piyaz-gql {words}" + ("" if is_implied else f" --url {shlex.quote(url)}")
