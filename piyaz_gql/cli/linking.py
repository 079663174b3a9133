"""The commands that make and remove edges."""

from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Ref, Token, Url
from piyaz_gql.cli.texts import NoteFile, needed_text
from piyaz_gql.cli.writing import NOW_READY, Writer
from piyaz_gql.client import Json, Refused

commands = Typer()

Target = Annotated[str, Argument(metavar="PREREQUISITE", help="The task that REF depends on.")]
Related = Annotated[
    bool, Option("--related", help="The two only bear on each other, and neither waits.")
]

_EDGE = f"edge {{ id edgeType note sourceTask {{ ref }} targetTask {{ ref }} }} {NOW_READY}"
_VERBS = {"DEPENDS_ON": "depends on", "RELATES_TO": "relates to"}


@commands.command(epilog='Example: piyaz-gql link SHOP-12 SHOP-9 --note "Reads the paid order"')
def link(
    ref: Ref,
    target: Target,
    note: Annotated[
        str | None, Option(metavar="TEXT", help="What REF gets from the other task.")
    ] = None,
    note_file: NoteFile = None,
    related: Related = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Make a task depend on another.

    If it does already, the note replaces the old one.
    """
    writer, note = Writer(url, token, as_json), needed_text("note", note, note_file)
    try:
        linked = writer.mutate("edgeCreate", _EDGE, **_ends(ref, target, related), note=note)
    except Refused as refusal:
        if refusal.code != "DUPLICATE_EDGE":
            raise writer.explained(refusal) from None
        linked = writer.send("edgeUpdate", _EDGE, edgeId=refusal.payload["edge"]["id"], note=note)
        return writer.report(linked, f"{_sentence(linked['edge'])} already; the note is replaced.")
    return writer.report(linked, f"{_sentence(linked['edge'])}.")


@commands.command(epilog="Example: piyaz-gql unlink SHOP-12 SHOP-9")
def unlink(
    ref: Ref,
    target: Target,
    related: Related = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Remove the edge between two tasks."""
    writer, ends = Writer(url, token, as_json), _ends(ref, target, related)
    removed = writer.send("edgeRemove", NOW_READY, **ends)
    writer.report(removed, f"{ref} no longer {_VERBS[ends['edgeType']]} {target}.")


def _ends(ref: str, target: str, related: bool) -> Json:
    edge_type = "RELATES_TO" if related else "DEPENDS_ON"
    return {"sourceTaskId": ref, "targetTaskId": target, "edgeType": edge_type}


def _sentence(edge: Json) -> str:
    return f"{edge['sourceTask']['ref']} {_VERBS[edge['edgeType']]} {edge['targetTask']['ref']}"
