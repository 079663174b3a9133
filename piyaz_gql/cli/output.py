"""Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence

from piyaz_gql.cli.harmless import harmless_json, harmless_line, harmless_text
from piyaz_gql.client.failures import ExitCode, file_failure


def write(data: bytes) -> None:
    """As bytes, so that the output is UTF-8 whatever the locale."""
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
            stdout.write(data)
    except BrokenPipeError:
        sys.exit(ExitCode.CLOSED_PIPE)
    except OSError as error:
        raise file_failure("write to", "standard output", error) from None


def show_text(text: str) -> None:
    write(harmless_text(text).encode())


def show_json(value: object) -> None:
    write(f"{harmless_json(json.dumps(value, indent=2, ensure_ascii=False))}\n".encode())


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]], if_empty: str) -> None:
    """On a terminal, a table. In a pipe, tab-separated rows with no heading."""
    cells = [[harmless_line(str(value)) for value in row] for row in rows]
    if not sys.stdout.isatty():
        show_text("".join("\t".join(row) + "\n" for row in cells))
    elif cells:
        _draw_table(headings, cells)
    else:
        tell(if_empty)


def tell(message: str) -> None:
    print(harmless_text(message), file=sys.stderr)


def _draw_table(headings: Sequence[str], cells: list[list[str]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(heading, overflow="fold") for heading in headings)
    table = Table(*columns, box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in cells:
        table.add_row(*map(Text, row))  # a plain string would be read as markup
    Console().print(table)
