"""Reads the files in cypher/."""

import re
from functools import cache
from importlib.resources import files

_FOLDER = files("piyaz_gql.cypher")
_COMMENT = re.compile(r"^ *//.*\n", re.MULTILINE)


@cache
def statement(name: str) -> str:
    """Without its comments, which would otherwise be sent with every call."""
    return _COMMENT.sub("", _FOLDER.joinpath(f"{name}.cypher").read_text(encoding="utf-8"))


def statement_names(folder: str = "") -> list[str]:
    paths = _FOLDER.joinpath(folder).iterdir()
    return sorted(p.name.removesuffix(".cypher") for p in paths if p.name.endswith(".cypher"))
