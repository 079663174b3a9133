"""Reads YAML into a plan's tree, and refuses what YAML would drop or join in silence."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import yaml

from piyaz_gql.model.errors import quoted
from piyaz_gql.model.plan_tree import DEEPEST, QUOTE_IT, TOO_DEEP, Node, Pairs, Unreadable

_MOST_VALUES = 2_000_000  # aliases can make a small file stand for any number
_TOO_MANY = f"It holds more than {_MOST_VALUES:,} values."
_NULLS = ("", "~", "null")
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
# Set off by two spaces, unlike the "#" of "Show the # of items".
_MEANT_AS_COMMENT = re.compile(r"^(?:\s\s+|\t)#\s.*")

# Text from a web page or a word processor has these where YAML knows only the ordinary space.
_ODD_SPACES = "\xa0\u2000-\u200a\u202f\u205f\u3000"
_LINE_START = re.compile(rf"(?<![^\r\n])[- {_ODD_SPACES}]*(?:[\w-]+:[ {_ODD_SPACES}]+)?")
_ODD_SPACE = re.compile(f"[{_ODD_SPACES}]")


def read_yaml(text: str) -> Node:
    if _ODD_SPACE.search(text):
        text = _LINE_START.sub(lambda start: _ODD_SPACE.sub(" ", start[0]), text)
    lines = [*_LINE_BREAK.split(text), "", ""]

    @cache  # an alias is the same node once more
    def convert(node: yaml.Node) -> Node:
        line = node.start_mark.line + 1
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node, line, lines)
        is_list = isinstance(node, yaml.SequenceNode)
        items = [convert(it) for item in node.value for it in ([item] if is_list else item)]
        if (size := 1 + sum(item.size for item in items)) > _MOST_VALUES:
            raise Unreadable(_TOO_MANY, line)
        if isinstance(node, yaml.SequenceNode):
            return Node(items, line, is_in_brackets=bool(node.flow_style), size=size)
        return Node(Pairs(list(zip(items[::2], items[1::2], strict=True))), line, size=size)

    try:
        _check_events(text)
        roots = map(convert, yaml.compose_all(text, _LOADER))
        first, *others = [root for root in roots if root.value is not None] or [Node(None)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        problem = ", ".join(filter(None, (error.context, error.problem)))
        where = f", at {quoted(lines[line - 1])}" if line else ""
        advice = "Indent with spaces, and quote a text that holds `: ` or starts with a symbol."
        raise Unreadable(f"This is not valid YAML: {problem}{where}. {advice}", line) from None
    except yaml.reader.ReaderError as error:
        message = f"It holds the character U+{error.character:04X}, which YAML does not allow."
        raise Unreadable(message) from None
    except RecursionError:  # an alias inside its own anchor
        raise Unreadable(TOO_DEEP) from None
    if others:
        raise Unreadable("A second document starts here; remove the `---`.", others[0].line)
    return first


def _check_events(text: str) -> None:
    """Composing forgets anchors, and crashes on nesting that is deep enough."""
    depth, unused_anchors = 0, {}
    events: Iterator[Any] = yaml.parse(text, _LOADER)
    for count, event in enumerate(events):
        line = event.start_mark.line + 1
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST:
            raise Unreadable(TOO_DEEP, line)
        if count > _MOST_VALUES:
            raise Unreadable(_TOO_MANY, line)
        if tag := getattr(event, "tag", None):
            raise Unreadable(f"YAML would drop `{tag}` as a tag. {QUOTE_IT}", line)
        if isinstance(event, yaml.ScalarEvent) and event.anchor:
            unused_anchors[event.anchor] = line
        elif isinstance(event, yaml.AliasEvent) and event.anchor:
            unused_anchors.pop(event.anchor, None)
    for name, line in unused_anchors.items():
        raise Unreadable(f"YAML would drop `&{name}` as an anchor. {QUOTE_IT}", line)


def _scalar(node: yaml.ScalarNode, line: int, lines: list[str]) -> Node:
    if node.style:
        return Node(node.value.rstrip("\n") if node.style in "|>" else node.value, line)
    end = node.end_mark
    for index in range(line, end.line + 1):
        if lines[index].lstrip().startswith("- "):
            message = "YAML would join this item to the text above. Line its `-` up with the rest."
            raise Unreadable(message, index + 1)
    rest = _MEANT_AS_COMMENT.sub("", lines[end.line][end.column :]).strip()
    if not rest and (wrapped := re.match(r" +(#[0-9].*)", lines[end.line + 1])):
        rest = wrapped[1]
    value = node.value.strip()
    comment = rest if rest.startswith("#") else ""
    return Node(None if value in _NULLS else value, line, comment, is_unquoted=True)
