"""Whether two pieces of work touch the same files."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterable


def _as_folder(path: str) -> str:
    """With a closing slash, "the same path, or a folder above it" is just "a prefix"."""
    normal = posixpath.normpath(path.strip().replace("\\", "/")).strip("/")
    return "" if normal in (".", "") else normal + "/"


class FileSet:
    def __init__(self, paths: Iterable[str]) -> None:
        # Only the topmost paths are kept, so a path's one possible ancestor sorts just before it.
        self._roots: list[str] = []
        for path in sorted(map(_as_folder, paths)):
            if not self._roots or not path.startswith(self._roots[-1]):
                self._roots.append(path)

    def overlaps(self, paths: Iterable[str]) -> bool:
        for path in map(_as_folder, paths):
            place = bisect_left(self._roots, path)
            if place < len(self._roots) and self._roots[place].startswith(path):
                return True
            if place and path.startswith(self._roots[place - 1]):
                return True
        return False
