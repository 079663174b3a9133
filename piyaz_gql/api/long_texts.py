"""Fetches many tasks or events without ever holding more text than a response may."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from piyaz_gql.api.allowance import Allowance
from piyaz_gql.api.scope import Info
from piyaz_gql.operations import long_texts
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import Fields

Found = TypeVar("Found")


async def with_texts(info: Info, fetch: Callable[[Fields], Awaitable[Found]], *path: str) -> Found:
    """Fetches something that holds records at `path`. Their long texts follow, if they fit."""
    selection = info.context.selection(info, *path)
    found = await fetch(selection.without_long_texts)
    if selection.long_texts and (records := _records_in(found, path)):
        await info.context.load(_add_texts, records, selection.long_texts, info.context.allowance)
    return found


def _records_in(found: Any, path: Sequence[str]) -> list[object]:
    if isinstance(found, list):
        return [record for item in found for record in _records_in(item, path)]
    if found is None:
        return []
    return _records_in(getattr(found, path[0]), path[1:]) if path else [found]


async def _add_texts(
    call: Call, lists: Sequence[Sequence[object]], texts: Fields, allowance: Allowance
) -> list[None]:
    records = [record for records in lists for record in records]
    async with allowance.fetching_texts:
        fetched = await long_texts.add_if_within(call, records, texts, allowance.texts_left)
        if fetched is None:
            raise allowance.exceeded()
        allowance.texts_left -= fetched
    return [None] * len(lists)
