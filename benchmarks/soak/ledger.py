"""What the callers were told, to be held against what the server has at the end."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

_MARK = re.compile(r"\bmark\d+\b")


def marks_in(text: str | None) -> list[str]:
    return _MARK.findall(text or "")


@dataclass
class Write:
    kind: str
    marks: list[str]  # words that no other write has, one in each thing that this one stores
    acknowledged: bool  # else it was refused, and must have stored nothing


@dataclass
class Ledger:
    writes: list[Write] = field(default_factory=list)
    finished_refs: list[str] = field(default_factory=list)
    epics: dict[str, list[str]] = field(default_factory=dict)  # each with its children
    open_questions: dict[str, str] = field(default_factory=dict)  # each with its asker
    revisions_seen: list[int] = field(default_factory=list)
    subscriptions: int = 0
    reads: int = 0
    missed_by_search: int = 0
    lost_connections: int = 0
    unavailable_seconds: list[float] = field(default_factory=list)
    internal_errors: list[str] = field(default_factory=list)
    refusals: Counter[str] = field(default_factory=Counter)
    _serials: count = field(default_factory=count)

    def new_mark(self) -> str:
        return f"mark{next(self._serials)}"
