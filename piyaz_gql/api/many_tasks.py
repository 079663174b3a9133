"""Fetches many tasks without ever holding more text than a response may."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from piyaz_gql.api.allowance import Allowance
from piyaz_gql.api.scope import Info
from piyaz_gql.model.records import Task
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import long_texts
from piyaz_gql.operations.tasks.task_lists import Fields

Found = TypeVar("Found")


async def with_tasks(info: Info, fetch: Callable[[Fields], Awaitable[Found]], *path: str) -> Found:
    """Fetches something that holds tasks at `path`. Their long texts follow, if they fit."""
    selection = info.context.selection(info, *path)
    found = await fetch(selection.without_long_texts)
    if selection.long_texts and (tasks := _tasks_in(found, path)):
        await info.context.load(_add_texts, tasks, selection.long_texts, info.context.allowance)
    return found


def _tasks_in(found: Any, path: Sequence[str]) -> list[Task]:
    if isinstance(found, list):
        return [task for item in found for task in _tasks_in(item, path)]
    if found is None:
        return []
    return _tasks_in(getattr(found, path[0]), path[1:]) if path else [found]


async def _add_texts(
    call: Call, lists: Sequence[Sequence[Task]], texts: Fields, allowance: Allowance
) -> list[None]:
    tasks = [task for tasks in lists for task in tasks]
    async with allowance.fetching_texts:
        fetched = await long_texts.add_if_within(call, tasks, texts, allowance.texts_left)
        if fetched is None:
            raise allowance.exceeded()
        allowance.texts_left -= fetched
    return [None] * len(lists)
