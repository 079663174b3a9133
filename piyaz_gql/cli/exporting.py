"""`piyaz-gql export`."""

import json
import os
import signal
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from piyaz_gql.cli.files import STANDARD_STREAM, creating
from piyaz_gql.cli.harmless import harmless_json
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, SoleProject, Token, Url
from piyaz_gql.cli.output import show_json, tell, write
from piyaz_gql.cli.progress import progress
from piyaz_gql.client import Client
from piyaz_gql.client.failures import ExitCode, Failure, bad_response
from piyaz_gql.model.names import lookup_key

commands = Typer()


@commands.command(epilog="Example: piyaz-gql export SHOP --output shop.jsonl")
def export(
    project: SoleProject,
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="A new file, or - for standard output."),
    ] = STANDARD_STREAM,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Save a whole project, for `import` to restore."""
    client = Client(url, token)
    if output == STANDARD_STREAM:
        on_terminal = sys.stdout.isatty()
        _keep_private(sys.stdout.fileno())
        _download(client, project, _write_harmless if on_terminal else write, not on_terminal)
        return
    # Ending by an exception removes the partial file.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with creating(output) as file:
        _keep_private(file.fileno())
        lines = _download(client, project, file.write, with_progress=True)
    if as_json:
        show_json({"file": str(output), "lines": lines})
    else:
        tell(f"Wrote {lines:,} lines to {output}.")


def _keep_private(descriptor: int) -> None:
    """An export holds logs and claim tokens. Some file systems have no modes to set."""
    with suppress(OSError):
        if sys.platform != "win32" and stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.fchmod(descriptor, 0o600)


def _download(
    client: Client, project: str, save: Callable[[bytes], object], with_progress: bool
) -> int:
    """Returns the number of lines."""
    from urllib3.exceptions import HTTPError

    if not (key := lookup_key(project)):
        raise Failure(f"There is no project {project!r}.")
    cut_off = Failure("The export was cut off before its end; try again.", ExitCode.UNAVAILABLE)
    with client.request("GET", f"/export/{key}") as response:
        if not (announced := response.headers.get("X-Line-Count", "")).isdecimal():
            raise bad_response(client.url, response.status, b"")
        if response.headers.get("X-Logs") == "left out":
            tell("The runs' logs are left out, as they need the write role.")
        count, last_line = 0, b""
        with progress("Exporting", int(announced), with_progress) as advance:
            try:
                for last_line in response:
                    save(last_line)
                    advance(1)
                    count += 1
            except HTTPError:
                raise cut_off from None
    if count != int(announced) or not _is_end(last_line):
        raise cut_off
    return count


def _is_end(line: bytes) -> bool:
    try:
        return bool(json.loads(line)["kind"] == "end")
    except (ValueError, LookupError, TypeError):
        return False


def _write_harmless(line: bytes) -> None:
    write(harmless_json(line.decode(errors="replace")).encode())
