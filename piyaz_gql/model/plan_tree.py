"""A plan before its shape is checked: a tree in which every value is the text that was typed.

A loader would turn `no` into false and `1.10` into 1.1, and keep only the last of two equal keys.
"""

import json
from dataclasses import dataclass

DEEPEST = 64
TOO_DEEP = "It is nested too deeply."
QUOTE_IT = "Put the text in quotes, or under `|` on lines of its own."


@dataclass
class Node:
    value: "str | list[Node] | Pairs | None"
    line: int | None = None  # JSON has none
    comment: str = ""  # what followed an unquoted text on its line, from the "#" on
    is_unquoted: bool = False
    is_in_brackets: bool = False  # a list written as [one, two]
    size: int = 1


@dataclass
class Pairs:
    items: list[tuple[Node, Node]]


class Unreadable(ValueError):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def tree_of(value: object, depth: int = 0) -> Node:
    """Of parsed JSON. Models fill what they do not use with null or "", so both mean nothing."""
    if depth > DEEPEST:
        raise Unreadable(TOO_DEEP)
    if isinstance(value, dict):
        value = tuple(value.items())
    if isinstance(value, tuple):  # an object, which may have a name twice
        return Node(Pairs([(Node(name), tree_of(item, depth + 1)) for name, item in value]))
    if isinstance(value, list):
        return Node([tree_of(item, depth + 1) for item in value])
    return Node(value or None if value is None or isinstance(value, str) else json.dumps(value))


def read_json(text: str) -> Node:
    try:
        return tree_of(
            json.loads(
                text, object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str
            )
        )
    except json.JSONDecodeError as error:
        message = f"This is not valid JSON: {error.msg} (column {error.colno})."
        raise Unreadable(message, error.lineno) from None
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None
