"""Which tool a Markdown plan is for, and the order that this gives its tasks."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from piyaz_gql.formats.lines import bad_line, not_json, parse_as_spelt
from piyaz_gql.formats.plans.blocks import Blocks
from piyaz_gql.formats.plans.items import Item
from piyaz_gql.formats.plans.source import Source

Dialect = Literal["speckit", "kiro", "openspec", "checklist"]
Groups = list[list[Item]]  # each waits for the one before

_KIRO_MARKS = re.compile(r'_(?:Requirements|Depends|要件|需求)|\(P\)|"waves"|\[.\]\\?\*|\] \d+\. ')
_WAVES = re.compile(r'\s*\{\s*"waves"')
_MOST_INHERITED = 8  # of the tasks that precede a parent, for its first children


def dialect_of(top: Item, source: Source) -> Dialect:
    """By its boxes' ids, and failing those by its folder. Boxes under a box may be anything."""
    boxes = [item for item in top.walk() if item.is_box and item.parent and not item.parent.is_box]
    folders = source.path.parts if source.path else ()

    def have_ids(pattern: str) -> bool:
        count = sum(bool(re.match(pattern, box.stated_id)) for box in boxes)
        return count >= min(len(boxes), max(2, len(boxes) / 3))

    if have_ids(r"T-?\d"):
        return "speckit"
    if "openspec" in folders:
        return "openspec"
    if ".kiro" in folders:
        return "kiro"
    if have_ids(r"\d"):
        return "kiro" if _KIRO_MARKS.search(source.text) else "openspec"
    return "checklist"


def take_waves(blocks: Blocks) -> list[list[str]]:
    """The ids in each of Kiro's waves. Their block is blanked, since it becomes edges."""
    for span in blocks.fences:
        text = "\n".join(blocks.lines[span.start + 1 : span.stop - 1])
        if _WAVES.match(text):
            try:
                waves = _wave_ids(parse_as_spelt(text)["waves"], span.start + 1)
            except json.JSONDecodeError as error:
                raise not_json(error, span.start + 2) from None
            blocks.lines[span.start : span.stop] = [""] * len(span)
            return waves
    return []


def _wave_ids(waves: Any, line: int) -> list[list[str]]:
    listed = waves if isinstance(waves, list) else [None]
    found = [wave.get("tasks") if isinstance(wave, dict) else wave for wave in listed]
    if not all(isinstance(ids, list) and all(isinstance(i, str) for i in ids) for ids in found):
        raise bad_line(line, '"waves" must be a list such as [{"tasks": ["1.1", "1.2"]}]')
    return [[name.strip(" .") for name in ids or ()] for ids in found]


def in_file_order(parents: Iterable[Item]) -> Iterator[Groups]:
    """Siblings follow each other, but neighbours that are marked as parallel run together."""
    for parent in parents:
        runs = groupby(parent.children, key=lambda item: item.is_parallel or item)
        yield [list(items) for _, items in runs]


def in_waves(top: Item, waves: Sequence[Sequence[Item]]) -> Iterator[Groups]:
    """Waves follow each other. A task that is in none waits for what precedes it in the file."""
    yield [list(wave) for wave in waves]
    listed = {item for wave in waves for item in wave}
    holds_listed: set[Item] = set()
    for item in reversed(list(top.walk())):
        if item in listed or not holds_listed.isdisjoint(item.children):
            holds_listed.add(item)
    preceding: dict[Item, list[Item]] = {}
    for parent in top.walk():
        before = preceding.pop(parent, [])
        for child in parent.children:
            if child in holds_listed:
                preceding[child] = before[-_MOST_INHERITED:]
                before.append(child)
            else:
                yield [before, [child]]
                before = [child]


def find_waves(waves: list[list[str]], by_id: Mapping[str, Item]) -> tuple[Groups, list[str]]:
    """Their tasks, each in the first wave that has it, and the ids that name none."""
    first_wave = {name: n for n, wave in reversed(list(enumerate(waves))) for name in wave}
    found = [
        [by_id[name] for name in dict.fromkeys(wave) if name in by_id and first_wave[name] == n]
        for n, wave in enumerate(waves)
    ]
    return [wave for wave in found if wave], [name for name in first_wave if name not in by_id]
