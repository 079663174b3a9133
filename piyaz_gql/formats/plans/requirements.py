"""The stories and requirements that a task cites, from the files beside its plan."""

import re
from collections.abc import Iterator
from textwrap import dedent

from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count
from piyaz_gql.formats.plans.blocks import Blocks, read_blocks
from piyaz_gql.formats.plans.items import Item
from piyaz_gql.model.plan_places import REQUIREMENTS, STORIES

_MOST_IN_A_TASK = 20_000  # characters
_MOST_IN_A_PLAN = 200_000_000

_STORY_LABEL = re.compile(r"US-?0*(\d+)", re.IGNORECASE)
_STORY_HEADING = re.compile(r"\W*(?:User Story |US-?|用户故事 ?)0*(\d+)\b", re.IGNORECASE)
_KEY = re.compile(r"\b(?:N?FR|SC)-\d{1,4}[a-z]?\b")
_KEYED_LINE = re.compile(rf" *[-*+] +\W*({_KEY.pattern})")
_CITATION = re.compile(r"(?:Requirements?|要件|需求)[*_]*[:：]?[*_]* *(\d[\d., \-–]*)")
_NUMBERS = re.compile(r"(\d+(?:\.\d+)?)(?: ?[-–] ?(\d+(?:\.\d+)?))?")
_REQUIREMENT_HEADING = re.compile(r"(?:(?P<word>[^\W\d]+)[ -]?)?(?P<number>\d+)(?!\.?\d)")
_CRITERION = re.compile(r"(?:[-*] )?\**(?:\d+\.)??(\d+)[.)]?\** +")


class Requirements:
    def __init__(self, beside: dict[str, str], findings: Findings) -> None:
        self._findings = findings
        self._texts = {
            name: dict(read(read_blocks(beside[name])))
            for name, read in ((STORIES, _stories), (REQUIREMENTS, _requirements))
            if name in beside
        }
        self._total = 0

    def cited_by(self, item: Item) -> list[str]:
        """A paragraph for each file that it cites."""
        paragraphs = []
        for name, texts in self._texts.items():
            keys = dict.fromkeys(_cited_stories(item) if name == STORIES else _cited_numbers(item))
            for key in (key for key in keys if key not in texts):
                reason = f"A citation of something that {name} does not have"
                self._findings.skipped(reason, f"{item.name}: {key}")
            # A whole requirement holds its parts.
            wanted = [k for k in keys if "." not in k or k.partition(".")[0] not in keys]
            if found := [texts[key][: _MOST_IN_A_TASK + 1] for key in wanted if key in texts]:
                paragraphs.append(f"From {name}:\n\n{self._joined(found, item, name)}")
        return paragraphs

    def _joined(self, texts: list[str], item: Item, name: str) -> str:
        text = "\n\n".join(texts)
        self._total += len(text)
        check_count(self._total, _MOST_IN_A_PLAN, "characters of requirements that its tasks cite")
        if len(text) <= _MOST_IN_A_TASK:
            return text
        reason = f"Cited requirements were cut at {_MOST_IN_A_TASK:,} characters"
        self._findings.changed(reason, item.name)
        return f"{text[:_MOST_IN_A_TASK]}… The rest is in {name}."


def _cited_stories(item: Item) -> Iterator[str]:
    for label in item.labels:
        if story := _STORY_LABEL.fullmatch(label):
            yield f"US{story[1]}"
    if item.is_box:
        yield from _KEY.findall(f"{item.text}\n{item.description}")


def _cited_numbers(item: Item) -> Iterator[str]:
    for listed in _CITATION.findall(f"{item.text}\n{item.description}") if item.is_box else ():
        for first, last in _NUMBERS.findall(listed[:1_000]):
            head, dot, start = first.rpartition(".")
            other_head, _, end = (last or first).rpartition(".")
            if other_head in (head, "") and 0 <= int(end) - int(start) < 100:
                yield from (f"{head}{dot}{n}" for n in range(int(start), int(end) + 1))
            else:
                yield from (first, last)


def _sections(
    blocks: Blocks, pattern: re.Pattern[str]
) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each heading that matches, with the lines down to the next of its rank, or that matches."""
    found, start, level = None, 0, 0
    for line, heading in blocks.headings.items():
        match = pattern.match(heading.text)
        if found and (heading.level <= level or (match and _is_named(match) > _is_named(found))):
            yield found, blocks.lines[start:line]
            found = None
        if match and not found:
            found, start, level = match, line, heading.level
    if found:
        yield found, blocks.lines[start:]


def _is_named(heading: re.Match[str]) -> bool:
    """ "Requirement 2" says more than "2. Requirements" does."""
    return not heading[0][0].isdigit()


def _text_of(lines: list[str]) -> str:
    return "\n".join(lines).strip().removesuffix("---").strip()


def _stories(blocks: Blocks) -> Iterator[tuple[str, str]]:
    for heading, lines in _sections(blocks, _STORY_HEADING):
        yield f"US{heading[1]}", _text_of(lines)
    yield from reversed(list(_list_items(blocks.lines, _KEYED_LINE)))  # so that the first wins


def _requirements(blocks: Blocks) -> Iterator[tuple[str, str]]:
    for heading, lines in sorted(
        _sections(blocks, _REQUIREMENT_HEADING), key=lambda section: _is_named(section[0])
    ):
        number = heading["number"].lstrip("0")
        yield number, _text_of(lines)
        for part, text in _list_items(lines, _CRITERION):
            start = _CRITERION.match(text)
            yield (
                f"{number}.{part}",
                f"Requirement {number}.{part}: {text[start.end() if start else 0 :]}",
            )


def _list_items(lines: list[str], start: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each with the lines that are indented below it."""
    items: list[tuple[str, list[str]]] = []
    is_open = False
    for line in lines:
        if found := start.match(line):
            items.append((found[1], [line]))
        elif is_open and line.startswith(" "):
            items[-1][1].append(line)
            continue
        is_open = bool(found)
    return ((key, dedent("\n".join(some))) for key, some in items)
