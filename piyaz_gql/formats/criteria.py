"""Free text to acceptance criteria: one for each list item, and each paragraph outside a list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from piyaz_gql.model import limits

_ITEM = re.compile(
    r"\s*(?:(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)|(?=\[[ xX]\]\s))(?:\[([ xX])\](?:\s+|$))?"
)
_FENCES = ("```", "~~~")
_SAYS_NOTHING = {"acceptance criteria", "acceptance", "criteria", "test strategy"}


@dataclass
class _Block:
    lines: list[str]
    listed: bool = False
    checked: bool = False


def split_criteria(text: str) -> Iterator[tuple[str, bool]]:
    """Each criterion's text, and whether its box is ticked."""
    blocks = _blocks(text)
    lead_in = ""
    for position, block in enumerate(blocks, 1):
        body = "\n".join(block.lines).strip()
        if block.listed:
            if body:
                yield lead_in + body, block.checked
        elif position < len(blocks) and blocks[position].listed and _is_lead_in(body):
            # "Must never:" is no criterion, yet the items below it mean something else without it.
            words = body.strip("#*: ")
            lead_in = "" if words.casefold() in _SAYS_NOTHING else f"{words}: "
        else:
            lead_in = ""
            yield body, False


def _is_lead_in(text: str) -> bool:
    short = len(text) <= limits.LABEL and "\n" not in text
    return short and (text.startswith("#") or text.rstrip("*").endswith(":"))


def _blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    fenced, after_gap = False, True
    for line in text.replace("\r\n", "\n").split("\n"):
        fence = line.lstrip().startswith(_FENCES) and line.count("```") < 2
        if fenced or (fence and blocks):
            blocks[-1].lines.append(line)
        elif item := _ITEM.match(line):
            blocks.append(_Block([line[item.end() :]], True, item[1] in ("x", "X")))
        elif line.strip():
            indented = line[0].isspace()
            if blocks and (indented or not (after_gap or _is_lead_in(line))):
                blocks[-1].lines.append(line.strip())
            else:
                blocks.append(_Block([line]))
        fenced ^= fence
        after_gap = not line.strip()
    return blocks
