"""A field is declared once, as `Annotated[type, About(...)]`.

Its checks, its GraphQL input field and its MCP parameter all follow from that.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from types import NoneType
from typing import (
    Annotated,
    Any,
    NamedTuple,
    NotRequired,
    Required,
    get_args,
    get_origin,
    get_type_hints,
)

from piyaz_gql.model.errors import Path

# Takes the `Problems` to add to, a value that is not null, and its place in the input.
Check = Callable[[Any, Any, Path], object]

Id = Annotated[str, "ID"]  # it names something, so any text is either found or not
Instant = Annotated[int, "DateTime"]  # milliseconds since 1970, which callers write in ISO 8601


@dataclass(frozen=True)
class About:
    text: str
    check: Check | None = None  # texts and lists must have one
    default: object = None
    never_null: bool = False  # though it may be left out


@dataclass(frozen=True)
class Settable(About):
    """On a field of a record: callers set it whole, by its own name."""

    at_creation: bool = True
    on_update: bool = True


class Declared(NamedTuple):
    type: Any
    about: About


@cache
def declared(shape: type) -> dict[str, Declared]:
    """The fields of a record or TypedDict that have an About."""
    found = {}
    for name, hint in get_type_hints(shape, include_extras=True).items():
        hint = get_args(hint)[0] if get_origin(hint) in (Required, NotRequired) else hint
        if get_origin(hint) is Annotated and isinstance(about := hint.__metadata__[-1], About):
            kind = Id if len(hint.__metadata__) > 1 else hint.__origin__
            if about.check is None and _has_a_size(kind):
                raise TypeError(f"{shape.__name__}.{name} needs a check that limits its size")
            found[name] = Declared(kind, about)
    return found


def _has_a_size(kind: Any) -> bool:
    options = get_args(kind) if NoneType in get_args(kind) else (kind,)
    return any(option is str or get_origin(option) is list for option in options)


def settable(record: type, *, creating: bool) -> dict[str, Any]:
    """The annotations of an input that creates such a record, or of one that updates it."""
    found = {}
    for name, (kind, about) in declared(record).items():
        if isinstance(about, Settable) and (about.at_creation if creating else about.on_update):
            never_null = not creating and NoneType not in get_args(kind)
            found[name] = Annotated[kind | None, replace(about, never_null=never_null)]
    return found
