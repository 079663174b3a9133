"""Whether two pieces of work touch the same files."""

import posixpath
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate


@lru_cache(maxsize=65_536)
def _lineage(path: str) -> tuple[int, ...]:
    """The root, each folder on the way, and last the path itself. Hashes keep a deep one small."""
    normal = posixpath.normpath(path.strip().replace("\\", "/")).strip("/")
    parts = [] if normal in (".", "") else normal.split("/")
    return tuple(accumulate(parts, lambda folder, name: hash((folder, name)), initial=0))


class FileSet:
    """Two paths overlap if they are the same, or one is a folder above the other."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._paths: set[int] = set()
        self._with_folders: set[int] = set()
        self.add(paths)

    def add(self, paths: Iterable[str]) -> None:
        for lineage in map(_lineage, paths):
            self._paths.add(lineage[-1])
            self._with_folders.update(lineage)

    def overlaps(self, paths: Iterable[str]) -> bool:
        return any(
            lineage[-1] in self._with_folders or not self._paths.isdisjoint(lineage)
            for lineage in map(_lineage, paths)
        )
