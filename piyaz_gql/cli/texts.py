"""A long text is given in place, as "-" for standard input, or as a file by a second option."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from piyaz_gql.cli.files import STANDARD_STREAM, read_text
from piyaz_gql.cli.output import tell
from piyaz_gql.client import ExitCode, Failure


def _file_option(name: str) -> Any:
    return Option(name, metavar="FILE", help="The same, from a file.")


Description = Annotated[str | None, Option(metavar="TEXT", help="What is wanted, and why.")]
DescriptionFile = Annotated[Path | None, _file_option("--description-file")]
Plan = Annotated[str | None, Option(metavar="TEXT", help="How to build it.")]
PlanFile = Annotated[Path | None, _file_option("--plan-file")]
Record = Annotated[
    str | None, Option(metavar="TEXT", help="What was built and where, for those who build on it.")
]
RecordFile = Annotated[Path | None, _file_option("--record-file")]
Note = Annotated[str | None, Option(metavar="TEXT", help="A note for whoever takes the task next.")]
NoteFile = Annotated[Path | None, _file_option("--note-file")]
ReasonFile = Annotated[Path | None, _file_option("--reason-file")]
FromFile = Annotated[
    Path | None, Option("--from-file", metavar="FILE", help="Take the text from a file.")
]


def text_of(name: str, text: str | None, file: Path | None) -> str | None:
    if text is not None and file is not None:
        raise Failure(f"Give the {name} as text or as a file, not both.", ExitCode.USAGE)
    if text == str(STANDARD_STREAM):
        file = STANDARD_STREAM
    if file is None:
        return text
    # A command that failed earlier in a pipe must not wipe out what is stored.
    if not (read := read_text(file)).strip():
        source = (
            "Standard input is empty or used up" if file == STANDARD_STREAM else f"{file} is empty"
        )
        raise Failure(f"{source}, so there is no {name}. Nothing was changed.")
    return read.replace("\r\n", "\n").rstrip("\n")


def needed_text(name: str, text: str | None, file: Path | None) -> str:
    """A person at a terminal is asked for a text that was left out."""
    if text is None and file is None and sys.stdin.isatty():
        # A prompt for one line would lose the other lines of what is pasted.
        tell(f"Type or paste the {name}, then press Ctrl-D on a line of its own.")
        file = STANDARD_STREAM
    if (given := text_of(name, text, file)) is None:
        raise Failure(f"The {name} is missing; see --help.", ExitCode.USAGE)
    return given
