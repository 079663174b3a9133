"""Pages, and the cursors that walk them: a cursor holds the sort key of the last item seen."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from piyaz_gql.model import limits
from piyaz_gql.model.checks import check_range
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import refusal

Item = TypeVar("Item")
Other = TypeVar("Other")

_NUMBER_BITS = 32


def sort_key(major: int, minor: int) -> int:
    return major << _NUMBER_BITS | minor


def major_of(key: int) -> int:
    return key >> _NUMBER_BITS


def minor_of(key: int) -> int:
    return key & ((1 << _NUMBER_BITS) - 1)


@dataclass(slots=True)
class Page(Generic[Item]):
    nodes: list[Item]
    total_count: int
    has_next_page: bool
    end_cursor: str | None

    def holding(self, nodes: list[Other]) -> "Page[Other]":
        return Page(nodes, self.total_count, self.has_next_page, self.end_cursor)


@dataclass(frozen=True)
class Window:
    """The part of a list that a caller asked for."""

    first: int = limits.DEFAULT_PAGE
    after: str | None = None

    @property
    def fetch(self) -> int:
        """One more than is shown, to learn whether there is a next page."""
        return self.first + 1

    def start(self, order: str, default: int = -1, bits: int = 62) -> int:
        """The sort key to go on from. `order` keeps one list's cursors out of another."""
        if self.after is None:
            return default
        try:
            name, key = urlsafe_b64decode(self.after).decode().split(":")
            if name == order and 0 <= int(key) < 2**bits and _cursor(order, int(key)) == self.after:
                return int(key)
        except ValueError:
            pass
        message = "after is not a cursor of this list; pass an endCursor that it returned."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["after"])

    def page(
        self, order: str, fetched: Sequence[Item], key: Callable[[Item], int], total: int
    ) -> Page[Item]:
        nodes = list(fetched[: self.first])
        end = _cursor(order, key(nodes[-1])) if nodes else None
        return Page(nodes, total, len(fetched) > self.first, end)

    def page_of_keys(self, order: str, keys: Sequence[int]) -> Page[int]:
        """A page of a whole list of sort keys, in rising order."""
        start = bisect_right(keys, self.start(order))
        return self.page(order, keys[start : start + self.fetch], int, len(keys))


def window(first: int, after: str | None = None) -> Window:
    check_range("first", first, 0, limits.PAGE)
    return Window(first, after)


def _cursor(order: str, key: int) -> str:
    return urlsafe_b64encode(f"{order}:{key}".encode()).decode()
