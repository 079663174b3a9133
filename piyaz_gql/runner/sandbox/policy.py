"""Which paths a command may read and write, in terms that each mechanism can enforce."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Self


class Mode(IntEnum):
    HIDDEN = 0
    READ = 1
    WRITE = 2


@dataclass
class Policy:
    """The deepest rule above a path decides, and a path with none is hidden."""

    rules: dict[Path, Mode] = field(default_factory=dict)  # by real path
    links: dict[Path, str] = field(default_factory=dict)  # that lead to what is allowed

    def copy(self) -> Self:
        return type(self)(dict(self.rules), dict(self.links))

    def mode(self, path: Path) -> Mode:
        return next((self.rules[p] for p in (path, *path.parents) if p in self.rules), Mode.HIDDEN)

    def hider(self, path: Path) -> Path | None:
        """The folder or file whose rule hides it, if a rule does."""
        place = next((p for p in (path, *path.parents) if p in self.rules), None)
        return place if place and self.rules[place] is Mode.HIDDEN else None

    def allow(self, mode: Mode, paths: Iterable[Path]) -> None:
        """Never narrows what is allowed already."""
        for path in filter(os.path.exists, paths):
            self.links.update(_links_on_the_way(path.absolute()))
            if self.mode(target := real(path)) < mode:
                self.rules[target] = mode

    def hide(self, paths: Iterable[Path]) -> None:
        """Also what does not exist yet. Deeper rules still hold."""
        self.rules.update((real(path), Mode.HIDDEN) for path in paths)

    def protect(self, paths: Iterable[Path]) -> None:
        """Makes paths read-only, and keeps them from being made or replaced."""
        places = [real(path.parent) / path.name for path in paths]
        for place in places:
            for folder in reversed(place.parents):
                if self.mode(folder) is Mode.WRITE:
                    self.rules[folder] = Mode.READ
                    for entry in entries(folder):
                        self.rules.setdefault(entry, Mode.WRITE)
            self.links.update(_links_on_the_way(place))
            if os.path.exists(place):
                self.rules[real(place)] = Mode.READ

    def in_order(self) -> list[tuple[Path, Mode]]:
        """The rules that change something, each after those that it overrides."""
        return [
            (path, mode)
            for path, mode in sorted(self.rules.items())
            if path == path.parent or mode is not self.mode(path.parent)
        ]


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def entries(folder: Path) -> list[Path]:
    """Without links, which have the rights of what they lead to."""
    with suppress(OSError), os.scandir(folder) as found:
        return [Path(entry.path) for entry in found if not entry.is_symlink()]
    return []


def _links_on_the_way(path: Path, hops: int = 8) -> Iterator[tuple[Path, str]]:
    for step in (path, *path.parents):
        if hops and os.path.islink(step):
            folder, target = real(step.parent), os.readlink(step)
            yield folder / step.name, target
            yield from _links_on_the_way(folder / target, hops - 1)
