"""Reads YAML or JSON into a tree in which every value is the text that was typed.

A loader would turn `no` into false and `1.10` into 1.1, and keep only the last of two equal keys.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from piyaz_gql.model.errors import quoted

_DEEPEST = 64
_MOST_VALUES = 2_000_000  # aliases can make a small file stand for any number
_NULLS = ("", "~", "null")
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_PARSER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
QUOTE_IT = "Put the text in quotes, or under `|` on lines of its own."


@dataclass
class Node:
    value: "str | list[Node] | Pairs | None"
    line: int | None = None  # JSON has none
    comment: str = ""  # what followed an unquoted text on its line, from the "#" on
    is_unquoted: bool = False
    size: int = 1


@dataclass
class Pairs:
    items: list[tuple[Node, Node]]


class Unreadable(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def read_json(text: str) -> Node:
    def node(value: Any) -> Node:
        if isinstance(value, list):
            return Node([node(item) for item in value])
        return Node(json.dumps(value) if isinstance(value, bool) else value)

    def pairs(items: list[tuple[str, Any]]) -> Pairs:
        return Pairs([(Node(name), node(value)) for name, value in items])

    try:
        as_typed: dict[str, Any] = dict.fromkeys(
            ("parse_int", "parse_float", "parse_constant"), str
        )
        return node(json.loads(text, object_pairs_hook=pairs, **as_typed))
    except json.JSONDecodeError as error:
        message = f"This is not valid JSON: {error.msg} (column {error.colno})."
        raise Unreadable(message, error.lineno) from None
    except RecursionError:
        raise Unreadable("It is nested too deeply.") from None


def read_yaml(text: str) -> Node:
    reader = _Reader(text)
    try:
        return reader.only_document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        problem = ", ".join(filter(None, (error.context, error.problem)))
        where = f", at {quoted(reader.line(line - 1))}" if line else ""
        advice = "Indent with spaces, and quote a text that holds `: ` or starts with a symbol."
        raise Unreadable(f"This is not valid YAML: {problem}{where}. {advice}", line) from None
    except yaml.reader.ReaderError as error:
        message = f"It holds the character U+{error.character:04X}, which YAML does not allow."
        raise Unreadable(message) from None


class _Reader:
    def __init__(self, text: str) -> None:
        self._lines = _LINE_BREAK.split(text)
        self._events: Iterator[Any] = yaml.parse(text, _PARSER)
        self._anchored: dict[str, Node] = {}
        self._unused_anchors: dict[str, Node] = {}

    def line(self, index: int) -> str:
        return self._lines[index] if index < len(self._lines) else ""

    def only_document(self) -> Node:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        roots = (self._node(next(self._events), 0) for _ in starts)
        first, *others = [root for root in roots if root.value is not None] or [Node(None)]
        if others:
            raise Unreadable("A second document starts here; remove the `---`.", others[0].line)
        for name, node in self._unused_anchors.items():
            raise Unreadable(f"YAML would drop `&{name}` as an anchor. {QUOTE_IT}", node.line)
        return first

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchored:
                raise Unreadable(f"YAML takes `*{event.anchor}` for an alias. {QUOTE_IT}", line)
            self._unused_anchors.pop(event.anchor, None)
            return self._anchored[event.anchor]
        if event.tag:
            raise Unreadable(f"YAML would drop `{event.tag}` as a tag. {QUOTE_IT}", line)
        if depth > _DEEPEST:
            raise Unreadable("It is nested too deeply.", line)
        is_scalar = isinstance(event, yaml.ScalarEvent)
        node = self._scalar(event, line) if is_scalar else self._collection(event, line, depth)
        if event.anchor:
            self._anchored[event.anchor] = node
            if is_scalar:
                self._unused_anchors[event.anchor] = node
        return node

    def _scalar(self, event: Any, line: int) -> Node:
        if event.style:
            return Node(event.value.rstrip("\n") if event.style in "|>" else event.value, line)
        end = event.end_mark
        for index in range(line, end.line + 1):
            if self.line(index).lstrip().startswith("- "):
                message = (
                    "YAML would join this item to the text above. Line its `-` up with the others."
                )
                raise Unreadable(message, index + 1)
        rest = self.line(end.line)[end.column :].strip()
        if not rest and (wrapped := re.match(r" +(#[0-9].*)", self.line(end.line + 1))):
            rest = wrapped[1]
        value = None if event.value in _NULLS else event.value
        return Node(value, line, rest if rest.startswith("#") else "", is_unquoted=True)

    def _collection(self, event: Any, line: int, depth: int) -> Node:
        items = []
        while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
            items.append(self._node(inner, depth + 1))
        if (size := 1 + sum(item.size for item in items)) > _MOST_VALUES:
            raise Unreadable(f"It holds more than {_MOST_VALUES:,} values.", line)
        if isinstance(event, yaml.SequenceStartEvent):
            return Node(items, line, size=size)
        return Node(Pairs(list(zip(items[::2], items[1::2], strict=True))), line, size=size)
