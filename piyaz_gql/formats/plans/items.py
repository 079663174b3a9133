"""A box or a heading of a Markdown plan, and what its first line says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import dedent

from piyaz_gql.model import limits

TASK_ID = r"T-?\d{1,6}(?:\.\d{1,6}){0,9}(?:-?[a-z]\d?)?(?![a-z0-9])"
NUMBER = r"\d{1,6}(?:\.\d{1,6}){0,9}[a-z]?(?![a-z0-9])"

_LEAD = r" *+(?:> *+)*+"
_BULLET = r"(?:[-*+•–]|\d{1,9}[.)])"
_MARK = r"\[(?P<mark> {0,2}[^\w\s\]]?\ufe0f? {0,2}| ?[xX] ?|[^\W\d_P](?=\] T-?\d))\](?![(\[]\w{3})"
BOX = re.compile(rf"(?P<lead>{_LEAD})(?:{_BULLET} *+|(?=\[[ xX]\] )){_MARK}(?P<star>\\?\*(?= ))?")
BULLET = re.compile(rf"(?P<lead>{_LEAD}){_BULLET} +")

_ID = re.compile(
    rf"""(?P<bold>\*\*|`)?\[?(?:
      (?P<task>{TASK_ID})
    | (?P<key>[A-Z]{{1,10}}-\d{{1,6}})(?=\]|(?:\*\*)?:)
    | (?:Task\ )?(?P<number>(?=\d+\.\d|\d+[a-z]?\\?[.):](?:\s|\*)|(?<=Task\ )){NUMBER})
    )\]?\\?[.):]?(?P<closed>(?P=bold))?(?P<star>\\?\*(?!\*))?[.:]?(?![-.\w]\w)\ *(?:[-—–]\ +)?""",
    re.VERBOSE | re.ASCII,
)
_PHASE = re.compile(r"\bPhase (?:\d+(?:\.\d+)*[A-Za-z]?|[A-Z])\b", re.IGNORECASE)
_LABEL = re.compile(r"(?:\*\*|`)?(?:\[(?P<label>[^\[\]]{1,40})\](?!\()|\((?P<p>P)\))(?:\*\*|`)? *")
_PARALLEL_LAST = re.compile(r" (?:\[P\]|\(P\))$")
_WRAPPED_IN_BOLD = re.compile(r"\*\*([^*]+)\*\*")


@dataclass(eq=False)
class Item:
    line: int  # from 1
    text: str  # its first line, without the box
    mark: str | None = None  # what is in its box, if it has one
    indent: int = 0
    level: int = 0  # of a heading
    parent: "Item | None" = None
    children: list["Item"] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    stated_id: str = ""
    title: str = ""
    labels: list[str] = field(default_factory=list)
    is_optional: bool = False
    is_parallel: bool = False

    def __post_init__(self) -> None:
        rest = self._take_labels(self.text)
        if found := _ID.match(rest):
            self.stated_id = found["task"] or found["key"] or found["number"]
            self.is_optional |= bool(found["star"])
            opener = "" if found["closed"] else found["bold"] or ""
            rest = self._take_labels(rest[found.end() :])
            rest = opener + rest if opener and opener in rest else rest
        elif self.level and (phase := _PHASE.search(rest[:30])):
            self.stated_id = phase[0]
        rest, last = _PARALLEL_LAST.subn("", rest)
        self.is_parallel |= bool(last)
        self.title = bold[1] if (bold := _WRAPPED_IN_BOLD.fullmatch(rest)) else rest

    def _take_labels(self, text: str) -> str:
        start = 0
        while (found := _LABEL.match(text, start)) and not _ID.match(text, start):
            if (label := found["label"] or found["p"]) == "P":
                self.is_parallel = True
            else:
                self.labels += re.split(r" *[,/+] *", label)
            start = found.end()
        return text[start:]

    @property
    def is_box(self) -> bool:
        return self.mark is not None

    @property
    def name(self) -> str:
        """Its id, or else its text."""
        return self.stated_id or self.title[: limits.LABEL].strip() or f"line {self.line}"

    @property
    def description(self) -> str:
        return dedent("\n".join(self.body)).strip("\n")

    def add_paragraphs(self, lines: list[str]) -> None:
        while lines and self.body[-1:] == [""]:
            self.body.pop()
        self.body += ["", *lines] if lines else []

    def walk(self) -> Iterator["Item"]:
        """It and all below it, each before its children."""
        stack = [self]
        while stack:
            yield (item := stack.pop())
            stack += reversed(item.children)
