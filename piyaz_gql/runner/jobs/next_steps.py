"""What follows when an agent says that it has finished. These are decisions only."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from piyaz_gql.runner.tasks import Ancestor

_EMPTY_SPLITS_IN_A_ROW = 3


class Next(Enum):
    LAND = auto()
    REVIEW = auto()
    ASK_THE_AGENT = auto()  # about the criteria that it said nothing of
    ASK_A_PERSON = auto()
    FAIL = auto()  # it changed nothing, and leaves criteria unchecked


@dataclass(frozen=True, kw_only=True)
class Finish:
    has_changes: bool
    unmentioned: Collection[str] = ()  # criteria that are neither checked nor said to be unmet
    unmet: Collection[str] = ()
    is_an_epic: bool = False  # verifying one need change nothing
    was_asked: bool = False
    needs_review: bool = False
    allow_unchecked: bool = False


def next_step(finish: Finish) -> Next:
    built_nothing = not finish.has_changes and not finish.is_an_epic
    if finish.unmet and built_nothing:
        return Next.ASK_A_PERSON
    is_unvouched = finish.unmentioned and not finish.allow_unchecked
    if is_unvouched and not finish.was_asked:
        return Next.ASK_THE_AGENT
    if finish.unmentioned and built_nothing:
        return Next.FAIL
    return Next.REVIEW if finish.unmet or is_unvouched or finish.needs_review else Next.LAND


def is_splitting_in_vain(own_splits: int, ancestors: Sequence[Ancestor]) -> bool:
    """For a split that built nothing. A parent that had a worker and has no commit did the same."""
    above = list(takewhile(lambda one: one.worker and not one.commit, ancestors))
    return own_splits + len(above) >= _EMPTY_SPLITS_IN_A_ROW
