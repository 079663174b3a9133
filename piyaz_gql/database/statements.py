"""Reads the files in cypher/. A statement goes by its file's name, whichever folder that is in.

`{{name}}` includes the file of that name in a `fragments` folder, and `{{name of=t}}` includes it
with `t` wherever it says `{{of}}`.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

_FOLDER = Path(str(files("piyaz_gql.cypher")))
_LANGUAGE = "CYPHER 5 "  # a database's default may be another
_COMMENT = re.compile(r"^ *//.*\n", re.MULTILINE)
_INCLUDE = re.compile(r"\{\{(\w+)((?: \w+=[^ }]+)*)\}\}")
_FILES = sorted(_FOLDER.rglob("*.cypher"))
_PATHS = {path.stem: path for path in _FILES}


@cache
def statement(name: str) -> str:
    """Whole, and without its comments, which would otherwise be sent with every call."""
    return _LANGUAGE + _expanded(_text(name), {})


def statements(name: str) -> list[str]:
    """Of a file that holds several, as a migration does."""
    return [_LANGUAGE + text for text in _expanded(_text(name), {}).split(";\n") if text.strip()]


def _text(name: str) -> str:
    return _COMMENT.sub("", _PATHS[name].read_text(encoding="utf-8"))


def _expanded(text: str, values: Mapping[str, str]) -> str:
    def included(match: re.Match[str]) -> str:
        name, given = match[1], dict(pair.split("=") for pair in match[2].split())
        if name in values:
            return values[name]
        # A fragment hands on one of its own values by naming it.
        return _expanded(_text(name), {k: values.get(v, v) for k, v in given.items()}).strip()

    return _INCLUDE.sub(included, text)


def statement_names() -> Iterator[str]:
    """Those that serve requests."""
    return (p.stem for p in _FILES if {"fragments", "migrations"}.isdisjoint(p.parts[-3:]))


def migration_names() -> Iterator[str]:
    return (p.stem for p in _FILES if p.parent.name == "migrations" and p.stem[0].isdigit())
