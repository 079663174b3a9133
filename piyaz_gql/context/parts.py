"""What a document is built from, before the budget has had its say."""

from dataclasses import dataclass
from enum import Enum, auto

from piyaz_gql.model.enums import SectionKind

LEADING_ENTRIES = 20


class Worth(Enum):
    """The less a part is worth, the sooner it is shortened."""

    BACKGROUND = auto()  # the project's description, dependents' specs, hop-2 texts
    NEAR = auto()  # what is said of hop-1 tasks and of the parent
    OWN = auto()
    ESSENTIAL = auto()  # blockers, rules and criteria


@dataclass(slots=True)
class Text:
    """Users' text, already made safe as Markdown. It can be cut anywhere."""

    body: str
    worth: Worth
    what: str
    task_ref: str | None
    rest: str  # where a reader finds the rest
    floor: int = 0  # bytes that stay while anything else can still go
    kept: int | None = None  # bytes that the budget left it; None is all


@dataclass(slots=True)
class Entry:
    parts: list[str | Text]
    hop: int = 1


@dataclass(slots=True)
class Entries:
    """A list that can lose entries from its end. The budget removes them from `shown`."""

    shown: list[Entry]
    total: int
    what: str
    task_ref: str | None
    rest: str
    indent: str = ""
    # With a share of the budget, the entries that fit in that share go last of all.
    reserved_share: float = 0
    leading: int = LEADING_ENTRIES  # entries that stay until the task's own texts have been cut


@dataclass(slots=True)
class Aside:
    """Our own words on how to read a section, which a very small budget has no room for."""

    body: str


Part = str | Text | Entries | Aside


@dataclass(frozen=True)
class Section:
    kind: SectionKind
    markdown: str


@dataclass(frozen=True)
class Omission:
    section: SectionKind
    task_ref: str | None
    what: str
    count: int
