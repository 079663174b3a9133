"""`piyaz-gql redact`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ProjectId, Token, Url
from piyaz_gql.cli.texts import FromFile, needed_text
from piyaz_gql.cli.writing import Writer
from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.model.names import counted, listed

commands = Typer()


@commands.command(epilog="Example: piyaz-gql redact SHOP --from-file leaked.txt --yes")
def redact(
    project: ProjectId,
    text: Annotated[
        str | None,
        Argument(
            metavar="SECRET",
            help="The text, or - for standard input. Leave it out to be asked, "
            "which keeps it out of your shell's history.",
        ),
    ] = None,
    file: FromFile = None,
    yes: Annotated[bool, Option("--yes", help="Do it. It cannot be undone.")] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Remove a pasted secret from a project, its history and its runs.

    Without --yes, it only says where the secret is. It takes an admin.
    """
    writer = Writer(url, token, as_json)
    if sys.platform == "win32" and text is None and file is None and sys.stdin.isatty():
        raise Failure("This console would show the secret; use --from-file.", ExitCode.USAGE)
    with _typing_hidden():
        secret = needed_text("secret", text, file)
    found = writer.send(
        "projectRedact",
        "redacted occurrences taskRefs",
        projectId=project,
        text=secret,
        preview=not yes,
    )
    count, refs = found["occurrences"], found["taskRefs"]
    where = counted(count, "occurrence") + (f", in {listed(refs)}" if refs else "")
    if not count:
        result = f"The text is nowhere in {project}."
    elif yes:
        result = f"Redacted {where}. Change the secret too: backups and readers may still have it."
    else:
        result = f"Found {where}. Nothing was changed; --yes redacts them."
    writer.report(found, result)


@contextmanager
def _typing_hidden() -> Iterator[None]:
    """`getpass` would take only the first line of a key, and leave the rest to the shell."""
    if sys.platform == "win32" or not sys.stdin.isatty():
        yield
    else:
        import termios

        before = termios.tcgetattr(sys.stdin)
        hidden = [*before[:3], before[3] & ~termios.ECHO, *before[4:]]
        termios.tcsetattr(sys.stdin, termios.TCSANOW, hidden)
        try:
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
