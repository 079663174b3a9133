"""The notes of imported edges. Task files give no reason for an edge, so these say nothing.

Stored edges carry these texts, so none may change.
"""

import re
from functools import lru_cache

from piyaz_gql.model.errors import quoted

TASK_MASTER_DEPENDENCY = "Imported from a Task Master dependency."
TASK_MASTER_SUBTASK = "Imported from a Task Master subtask list."
PLAN_DEPENDENCY = "Imported from a dependency that its plan states."
PLAN_ORDER = "Imported from the order of its plan."
_GAVE_WAY = " It does not block, as that would close a ring."
# Only the first release wrote this. It had no parents, and made edges in their place.
_INHERITED = "Inherited on import from a parent task's prerequisites."


@lru_cache(maxsize=32)
def beads_note(link_type: str) -> str:
    return f"Imported from a Beads {quoted(link_type)} link."


def gave_way(note: str) -> str:
    """The note of a dependency that became RELATES_TO."""
    return note + _GAVE_WAY


_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_WHOLE = (TASK_MASTER_DEPENDENCY, TASK_MASTER_SUBTASK, PLAN_DEPENDENCY, PLAN_ORDER, _INHERITED)
_FIXED = "|".join(map(re.escape, _WHOLE))
# A statement matches it too, so it must mean the same in Java.
MADE_UP = re.compile(
    rf"(?:{_FIXED}|Imported from a Beads (?:{_QUOTED}) link\.)(?:{re.escape(_GAVE_WAY)})?"
)


def is_made_up(note: str) -> bool:
    return MADE_UP.fullmatch(note) is not None
