"""The long texts of many tasks, which are measured before they are fetched."""

from collections.abc import Sequence
from dataclasses import fields

from piyaz_gql.model.records import Task
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import Fields

_WHEN_ABSENT = {field.name: field.default for field in fields(Task)}


async def add_if_within(
    call: Call, tasks: Sequence[Task], texts: Fields, at_most: int
) -> int | None:
    """Sets `texts` on tasks that were read without them, and returns their characters in all.

    If those would be more than `at_most`, it fetches nothing and returns None.
    """
    ids = list({task.id for task in tasks})
    characters, rows = await call.database.run(
        "read_long_texts", ids=ids, texts=texts, at_most=at_most
    )
    if rows is None:
        return None
    found = dict(rows)
    for task in tasks:
        stored = found.get(task.id) or [None] * len(texts)  # it may have been deleted since
        for name, text in zip(texts, stored, strict=True):
            setattr(task, name, _WHEN_ABSENT[name] if text is None else text)
    return int(characters)
