"""Finds a secret in a text, however that has spelt, indented, quoted or cut it.

It is found in any letter case, as search would find it, and where quoting has escaped it. Its
lines are found one after the other, whatever line ends and margins lie between them. What a cut
left of it is found too: two or more of its lines, one line that looks like a key, an opening before
an ellipsis, or the first line at the end of a text.
"""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from piyaz_gql.model.limits import SHORTEST_SECRET

Place = tuple[int, int]

_LINE_END = r"(?>\r*\n|\r|\\+r\\+n|\\+[rn])"
_PUNCTUATION = r"(?:\W|\\[rnt]){1,400}?"
_MOST_LINE_ENDS = 3  # in a gap that has words in its margins
_FEWEST_IN_A_PART = 2 * SHORTEST_SECRET  # characters
_LIKE_A_KEY = re.compile(r"(?=[\w+/-]{0,40}\d)[\w+/-]{20}")
_PLAIN_RUN = re.compile(r"[ !#-&(-\[\]-~]*")  # what no escape or folding of case changes
_LATER_TRACE = 4  # characters of each later line: all of them together must give little away
_MOST_TRACES = 200


class SecretFinder:
    def __init__(self, text: str) -> None:
        lines = [(number, line.strip()) for number, line in enumerate(text.splitlines())]
        lines = [(number, line) for number, line in lines if line]
        if sum(len(line) for _, line in lines) < SHORTEST_SECRET:
            lines = [(0, text)]  # apart, they would match too much
        self._text = text
        self._numbers = [number for number, _ in lines]
        self._lines = [line for _, line in lines]
        self._steps: dict[int, re.Pattern[str]] = {}
        later = (line[:_LATER_TRACE] for line in self._lines[1:])
        traces = {_trace(self._lines[0][:SHORTEST_SECRET]), *map(_trace, later)}
        # In lower case. Every text that holds some of the secret has one, however it is stored.
        self.traces = sorted(traces) if len(traces) <= _MOST_TRACES else [""]

    def places_in(self, text: str) -> list[Place]:
        """In order, and apart."""
        lowered = text.lower()
        if not any(trace in lowered for trace in self.traces):
            return []
        places: list[Place] = []
        for start, end in sorted([*self._stretches_in(text), *self._openings_in(text)]):
            if places and start < places[-1][1]:
                places[-1] = places[-1][0], max(end, places[-1][1])
            else:
                places.append((start, end))
        return places

    def _stretches_in(self, text: str) -> Iterator[Place]:
        """Of lines that follow each other as they do in the secret."""
        position = 0
        while found := self._any_line.search(text, position):
            ends = (
                self._end_of_stretch(text, first, line.end())
                for pattern, firsts in self._line_patterns
                if (line := pattern.match(text, found.start()))
                for first in firsts
            )
            if end := next(filter(None, ends), 0):
                yield found.start(), end
            position = end or found.start() + 1

    def _end_of_stretch(self, text: str, first: int, end: int) -> int:
        """Goes on from where the line `first` ends. 0 if too little of the secret is there."""
        last = first
        while last + 1 < len(self._lines) and (found := self._step(last + 1).match(text, end)):
            end, last = found.end(), last + 1
        lines = self._lines[first : last + 1]
        characters = sum(map(len, lines))
        is_enough = (
            len(lines) == len(self._lines)
            or (len(lines) > 1 and characters >= _FEWEST_IN_A_PART)
            or (first == 0 and end == len(text) and characters >= SHORTEST_SECRET)
            or any(map(_LIKE_A_KEY.search, lines))
        )
        return end if is_enough else 0

    def _step(self, index: int) -> re.Pattern[str]:
        """From the end of the line before to the end of this one."""
        if index not in self._steps:
            line_ends = min(self._numbers[index] - self._numbers[index - 1], _MOST_LINE_ENDS)
            margins = rf"[^\r\n]{{0,20}}?(?:{_LINE_END}[^\r\n]{{0,100}}?){{1,{line_ends}}}?"
            line = _any_of(_spellings(self._lines[index]))
            self._steps[index] = re.compile(
                f"(?:{_PUNCTUATION}|{margins})(?:{line})", re.IGNORECASE
            )
        return self._steps[index]

    def _openings_in(self, text: str) -> Iterator[Place]:
        if "…" in text:
            for found in self._opening.finditer(text):
                if any(spelling.startswith(found[1].lower()) for spelling in self._long_spellings):
                    yield found.span(1)

    @cached_property
    def _line_patterns(self) -> list[tuple[re.Pattern[str], list[int]]]:
        """Each distinct line, with its places in the secret."""
        indexes: dict[str, list[int]] = {}
        for index, line in enumerate(self._lines):
            indexes.setdefault(line, []).append(index)
        return [(_pattern(line), found) for line, found in indexes.items()]

    @cached_property
    def _any_line(self) -> re.Pattern[str]:
        return _pattern(*self._lines)

    @cached_property
    def _long_spellings(self) -> set[str]:
        texts = (text for text in (self._text, *self._lines) if len(text) >= SHORTEST_SECRET)
        return {spelling.lower() for text in texts for spelling in _spellings(text)}

    @cached_property
    def _opening(self) -> re.Pattern[str]:
        openings = _any_of({spelling[:SHORTEST_SECRET] for spelling in self._long_spellings})
        return re.compile(rf"(?=((?:{openings})[^…]{{0,{len(self._text)}}})…)", re.IGNORECASE)


def _trace(text: str) -> str:
    longest: str = max(_PLAIN_RUN.findall(text), key=len)
    return longest.lower()


def _spellings(text: str) -> set[str]:
    escaped = (json.dumps(text, ensure_ascii=only) for only in (True, False))
    # Python escapes a single quote only in a text that has a double one too.
    return {text, repr(text)[1:-1], repr(f'{text}"')[1:-2], *(it[1:-1] for it in escaped)}


def _pattern(*texts: str) -> re.Pattern[str]:
    return re.compile(_any_of(set().union(*map(_spellings, texts))), re.IGNORECASE)


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
