"""The long texts of many tasks or events, which are measured before they are fetched."""

from collections.abc import Sequence
from typing import Any

from piyaz_gql.model.records import Event, Task
from piyaz_gql.operations.services import Call

KEYS: dict[type, tuple[str, ...]] = {Task: ("id",), Event: ("project_id", "revision")}
_STATEMENTS = {Task: "read_task_texts", Event: "read_event_texts"}


async def add_if_within(
    call: Call, records: Sequence[Any], texts: Sequence[str], at_most: int
) -> int | None:
    """Sets `texts` on records of one type that were read without them. Returns their length.

    If that would be more than `at_most` characters, it fetches nothing and returns None.
    """
    kind = type(records[0])
    keys = [tuple(getattr(record, name) for name in KEYS[kind]) for record in records]
    args = {"keys": list(set(keys)), "texts": texts, "at_most": at_most}
    characters, rows = await call.database.run(_STATEMENTS[kind], **args)
    if rows is None:
        return None
    found = {tuple(key): stored for key, stored in rows}
    for record, key in zip(records, keys, strict=True):
        stored = found.get(key) or [None] * len(texts)  # it may have been deleted since
        for name, text in zip(texts, stored, strict=True):
            setattr(record, name, kind.__dataclass_fields__[name].default if text is None else text)
    return int(characters)
