"""`piyaz-gql import`."""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Annotated, BinaryIO
from urllib.parse import urlencode

from typer import Argument, BadParameter, Option, Typer

from piyaz_gql.cli.files import STANDARD_STREAM, reading
from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Token, Url
from piyaz_gql.cli.output import show_json, show_text
from piyaz_gql.cli.plan_places import wrapped
from piyaz_gql.cli.progress import progress
from piyaz_gql.cli.pull_request_options import ForgeKind, ForgeRemote, ForgeUrl, issues_file
from piyaz_gql.client import Client, Json
from piyaz_gql.model.errors import quoted
from piyaz_gql.model.plan_places import starts_as_json

commands = Typer()

_CHUNK_BYTES = 2**18
_EXAMPLES_SHOWN = 5
_SOURCES = {
    "beads": "a Beads file",
    "taskmaster": "a Task Master file",
    "archive": "an export",
    "speckit": "a Spec Kit plan",
    "kiro": "a Kiro plan",
    "openspec": "an OpenSpec plan",
    "checklist": "a checklist",
    "ralph": "a ralph plan",
    "issues": "the open issues",
}
_HEADINGS = {
    "added": "New",
    "changed": "Fields that follow the file",
    "linked": "New edges and parents",
    "unlinked": "Edges that go",
    "kept": "Kept as it is here",
    "left": "No longer in the file, and kept",
    "deleted": "Deleted here, and not brought back",
}


@commands.command("import", epilog="Example: piyaz-gql import specs/001-orders/tasks.md --into APP")
def import_file(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="The file, or - for standard input.")
    ] = None,
    identifier: Annotated[
        str | None, Option(metavar="ID", help="What refs start with; by default, from the title.")
    ] = None,
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The project's title; by default, from the file.")
    ] = None,
    into: Annotated[
        str | None,
        Option(metavar="PROJECT", help="Add the file to this project, or bring it up to date."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only check and report.")] = False,
    issues: Annotated[
        bool, Option("--issues", help="In place of a file, this repository's open issues.")
    ] = False,
    label: Annotated[
        list[str] | None, Option(metavar="L", help="Only issues with this label; repeatable.")
    ] = None,
    remote: ForgeRemote = None,
    forge: ForgeKind = None,
    forge_url: ForgeUrl = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Import a plan, another tracker's tasks or an export.

    It reads the tasks.md of Spec Kit, Kiro and OpenSpec, a Markdown checklist, ralph's prd.json,
    and the files of Beads and Task Master.

    It makes a new project, whole or not at all, unless --into names one.
    """
    if issues == (file is not None):
        raise BadParameter("give either a FILE or --issues.")
    if not issues and (label or remote or forge or forge_url):
        raise BadParameter("--label, --remote, --forge and --forge-url go with --issues.")
    parameters = {"identifier": identifier, "title": title, "dryRun": str(dry_run).lower()}
    parameters |= {"into": into, "defaultTitle": _name_by_place(file) if file else None}
    given = {name: value for name, value in parameters.items() if value is not None}
    client, query = Client(url, token), urlencode(given, errors="replace")
    if file is None:
        fetched = issues_file(client, into, label or (), remote, forge, forge_url)
        report = _upload(client, BytesIO(fetched), query)
    else:
        with reading(file) as source:
            is_markdown = file != STANDARD_STREAM and file.is_file() and not starts_as_json(source)
            body = BytesIO(wrapped(file)) if is_markdown else source
            report = _upload(client, body, query)
    if as_json:
        show_json(report)
    else:
        show_text("".join(f"{harmless_line(line)}\n" for line in _report_lines(report)))


def _name_by_place(file: Path) -> str | None:
    """For a file that does not name its project: its repository's name, or else its own."""
    folders = (it for it in file.absolute().parents if it.name in (".beads", ".taskmaster"))
    name = next((folder.parent.name for folder in folders), file.stem)
    return name if name.strip("- ") else None


def _upload(client: Client, source: BinaryIO, parameters: str) -> Json:
    size = _bytes_left(source)
    # Told the size, the server refuses a file that is too large before it is sent.
    headers = {} if size is None else {"Content-Length": str(size)}

    with progress("Importing", size) as advance:

        def chunks() -> Iterator[bytes]:
            while chunk := source.read(_CHUNK_BYTES):
                advance(len(chunk))
                yield chunk

        path = f"/import?{parameters}"
        with client.request("POST", path, chunks(), headers, answer_seconds=None) as response:
            return client.read_json(response, "findings")


def _bytes_left(source: BinaryIO) -> int | None:
    if not source.seekable():
        return None
    start, end = source.tell(), source.seek(0, os.SEEK_END)
    source.seek(start)
    return end - start


def _report_lines(report: Json) -> Iterator[str]:
    project, source = report["project"], _SOURCES.get(report["format"], report["format"])
    verb = "Would import" if report["dryRun"] else "Imported"
    difference = report.get("difference")
    where = "into" if difference else "as"
    yield f"{verb} {source} {where} {project['identifier']}: {project['title']}"
    yield f"Tasks    {_breakdown(report['statuses'])}{' in the file' if difference else ''}"
    yield f"Edges    {_breakdown(report['edges'])}"
    if children := report.get("children"):
        yield f"Children {children:,}"
    for finding in report["findings"]:
        count, examples = finding["count"], finding["examples"][:_EXAMPLES_SHOWN]
        yield f"{finding['action'].capitalize():8} {count:,}: {finding['reason']}"
        if examples:
            yield f"{'':11}{', '.join(examples)}{', ...' if count > len(examples) else ''}"
    if difference:
        yield from _difference_lines(difference)
    if report["dryRun"]:
        yield f"This was a dry run: nothing was {'changed' if difference else 'created'}."


def _difference_lines(difference: Json) -> Iterator[str]:
    for action, heading in _HEADINGS.items():
        entries = [entry for entry in difference["entries"] if entry["action"] == action]
        if count := difference["counts"][action]:
            yield f"{heading}: {count:,}"
            yield from (f"  {_entry_line(entry)}" for entry in entries)
        if count > len(entries):
            yield f"  and {count - len(entries):,} more"
    if not any(difference["counts"].values()):
        yield "There is no difference."


def _entry_line(entry: Json) -> str:
    name = entry["externalId"] + (f" ({entry['ref']})" if "ref" in entry else "")
    here, file = (quoted(entry[side]) if side in entry else "none" for side in ("here", "file"))
    match entry["action"]:
        case "added" | "linked":
            return f"{name} {entry['field']}: {file}"
        case "unlinked":
            return f"{name} {entry['field']}: {here}"
        case "changed":
            return f"{name} {entry['field']}: {here} to {file}"
        case "kept":
            return f"{name} {entry['field']}: {here} here, {file} in the file. {entry['reason']}"
    return str(name)


def _breakdown(counts: dict[str, int]) -> str:
    largest_first = sorted(counts.items(), key=lambda item: -item[1])
    parts = ", ".join(f"{count:,} {name}" for name, count in largest_first if count)
    return f"{sum(counts.values()):,} ({parts})" if parts else "0"
