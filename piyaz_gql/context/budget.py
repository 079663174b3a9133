"""Shortens a document until it fits, least valuable parts first, and writes it out."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from sys import maxsize

from piyaz_gql.context.markdown import size_of
from piyaz_gql.context.parts import Aside, Entries, Entry, Omission, Part, Section, Text, Worth
from piyaz_gql.model.enums import SectionKind

Draft = Sequence[tuple[SectionKind, Sequence[Part]]]

_OPENING_BYTES = 240  # enough to tell what a task or a rule is about
_UNFINISHED_MARGIN = re.compile(r"\n *>? ?\Z")


def fit(draft: Draft, max_bytes: int) -> tuple[list[Section], list[Omission]]:
    sections = _write(draft)
    excess = sum(size_of(section.markdown) for section in sections) - max_bytes
    if excess <= 0:  # a list or text that was fetched short is longer than the budget by itself
        return sections, []
    _Shortener([part for _, parts in draft for part in parts], excess, max_bytes).shorten()
    return _write(draft), _omissions(draft)


class _Shortener:
    """Works on sizes alone: nothing is written until the document fits."""

    def __init__(self, parts: list[Part], excess: int, max_bytes: int) -> None:
        self._parts = parts
        self._lists = [part for part in parts if isinstance(part, Entries)]
        self._excess = excess
        self._max_bytes = max_bytes

    def shorten(self) -> None:
        self._cut(self._texts(Worth.BACKGROUND))
        reserved = [self._reserve(entries) for entries in self._lists]
        self._drop_down_to(list(map(max, reserved, [entries.leading for entries in self._lists])))
        self._cut(self._texts(Worth.NEAR))
        self._cut(self._texts(Worth.OWN), lowest=_OPENING_BYTES)
        self._drop_down_to(reserved)
        self._drop_asides()
        self._cut(self._texts(Worth.OWN))
        self._cut(self._texts(Worth.ESSENTIAL))
        self._drop_down_to([min(count, 1) for count in reserved])
        self._cut_through_floors(texts_in(self._parts))
        self._drop_down_to([0] * len(self._lists))

    def _reserve(self, entries: Entries) -> int:
        """How many of its entries go last of all. Long ones are cut to let more into its share."""
        if entries.reserved_share in (0, 1):
            return len(entries.shown) if entries.reserved_share else 0
        share = int(entries.reserved_share * self._max_bytes)
        past_share = sum(map(_entry_size, entries.shown)) - share
        self._cut(texts_in([entries]), lowest=_OPENING_BYTES, at_most=past_share)
        sizes = list(accumulate(map(_entry_size, entries.shown)))
        return max(entries.leading, bisect_right(sizes, share))

    def _texts(self, worth: Worth) -> Iterator[Text]:
        return (text for text in texts_in(self._parts) if text.worth is worth)

    def _drop_asides(self) -> None:
        for part in reversed(self._parts):
            if isinstance(part, Aside) and self._excess > 0:
                self._excess -= size_of(part.body)
                part.body = ""

    def _cut_through_floors(self, candidates: Iterable[Text]) -> None:
        texts = list(candidates)
        for text in texts:
            text.floor = 0
        self._cut(texts)

    def _cut(self, candidates: Iterable[Text], lowest: int = 0, at_most: int = maxsize) -> None:
        """Cuts the longest texts down to one level, the highest at which the document fits."""
        if (wanted := min(self._excess, at_most)) <= 0:
            return
        texts = list(candidates)
        sizes = [(_text_size(text), text.floor, size_of(_mark(text))) for text in texts]
        now = sum(size for size, _, _ in sizes)

        def total_at(level: int) -> int:
            return sum([min(size, max(level, floor) + mark) for size, floor, mark in sizes])

        level = lowest
        if total_at(lowest) < now - wanted:
            levels = range(lowest, self._max_bytes)
            level = levels[bisect_right(levels, now - wanted, key=total_at) - 1]
        for text, (size, floor, mark) in zip(texts, sizes, strict=True):
            if max(level, floor) + mark < size:
                text.kept = max(level, floor)
        self._excess -= now - total_at(level)

    def _drop_down_to(self, counts: list[int]) -> None:
        """Drops the farthest entries, taking from each list in turn."""
        if self._excess <= 0:
            return
        places = [
            (entries.shown[index].hop, index, which)
            for which, (entries, count) in enumerate(zip(self._lists, counts, strict=True))
            for index in range(count, len(entries.shown))
        ]
        for _, _, which in sorted(places, reverse=True):
            entries = self._lists[which]
            entry = self._pop(entries)
            if self._excess <= 0:
                self._refill(entries, entry)
                return

    def _pop(self, entries: Entries) -> Entry:
        self._excess -= size_of(_more_line(entries))
        entry = entries.shown.pop()
        self._excess += size_of(_more_line(entries)) - _entry_size(entry)
        return entry

    def _refill(self, entries: Entries, entry: Entry) -> None:
        """If the last entry dropped was large, part of it is worth more than the empty room."""
        if -self._excess > self._max_bytes // 10:
            self._excess -= size_of(_more_line(entries))
            entries.shown.append(entry)
            self._excess += size_of(_more_line(entries)) + _entry_size(entry)
            self._cut_through_floors(texts_in(entry.parts))
            if self._excess > 0:
                self._pop(entries)


def _mark(text: Text) -> str:
    return f"… [cut: read {text.rest}]"


def _more_line(entries: Entries) -> str:
    missing = entries.total - len(entries.shown)
    return f"{entries.indent}- … {missing} more: read {entries.rest}\n" if missing else ""


def _text_size(text: Text) -> int:
    return size_of(text.body) if text.kept is None else text.kept + size_of(_mark(text))


def _entry_size(entry: Entry) -> int:
    return sum([size_of(p) if isinstance(p, str) else _text_size(p) for p in entry.parts])


def texts_in(parts: Iterable[Part]) -> Iterator[Text]:
    for part in parts:
        if isinstance(part, Text):
            yield part
        elif isinstance(part, Entries):
            yield from (p for entry in part.shown for p in entry.parts if isinstance(p, Text))


def _write(draft: Draft) -> list[Section]:
    return [Section(kind, _written(parts)) for kind, parts in draft]


def _written(parts: Iterable[Part]) -> str:
    pieces = []
    for part in parts:
        if isinstance(part, str):
            pieces.append(part)
        elif isinstance(part, Entries):
            pieces += [_written(entry.parts) for entry in part.shown]
            pieces.append(_more_line(part))
        elif isinstance(part, Aside) or part.kept is None:
            pieces.append(part.body)
        else:
            # "ignore" drops the character that the cut went through.
            start = part.body.encode()[: part.kept].decode(errors="ignore")
            pieces.append(_UNFINISHED_MARGIN.sub("", start) + _mark(part))
    return "".join(pieces)


def _omissions(draft: Draft) -> list[Omission]:
    found = []
    for kind, parts in draft:
        cut = (text for text in texts_in(parts) if text.kept is not None)
        found += [Omission(kind, text.task_ref, text.what, 1) for text in cut]
        for part in parts:
            if isinstance(part, Entries) and (missing := part.total - len(part.shown)):
                found.append(Omission(kind, part.task_ref, part.what, missing))
    return found
