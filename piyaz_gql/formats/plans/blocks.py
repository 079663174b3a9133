"""Where a Markdown text has its headings, code fences and comments. Lines count from 0."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:[\w-]+:.*\n|[ \t]+\S.*\n|[ \t]*\n){1,100}+---[ \t]*\n")
_ODD_SPACES = str.maketrans(dict.fromkeys("\xa0\u2007\u202f\u3000", " "))


class Heading(NamedTuple):
    level: int
    text: str
    end: int  # the line after it


@dataclass
class Blocks:
    lines: list[str]
    front_matter: int = 0  # how many lines it has
    headings: dict[int, Heading] = field(default_factory=dict)  # by their first line
    fences: list[range] = field(default_factory=list)
    comments: list[range] = field(default_factory=list)


def read_blocks(text: str) -> Blocks:
    text = text.translate(_ODD_SPACES)
    blocks = Blocks([line.expandtabs(4).rstrip() for line in text.split("\n")])
    if front_matter := _FRONT_MATTER.match(text):
        blocks.front_matter = front_matter[0].count("\n")
        text = "\n" * blocks.front_matter + text[front_matter.end() :]
    # People indent freely, and mean no code by it.
    parser = MarkdownIt("commonmark", {"maxNesting": 50}).disable(["code", "inline", "reference"])
    for token, following in pairwise([*parser.parse(text), None]):
        if not token or not token.map:
            continue
        start, end = token.map
        if token.type == "fence":
            blocks.fences.append(range(start, end))
        elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            blocks.comments.append(range(start, end))
        elif token.type == "heading_open" and following and not token.level:
            title = " ".join(following.content.split())
            blocks.headings[start] = Heading(int(token.tag[1]), title, end)
    return blocks
