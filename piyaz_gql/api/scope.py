"""What resolvers share during one operation: the call, and the way that they read through it."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

import strawberry
from strawberry.dataloader import DataLoader

from piyaz_gql.api.allowance import Allowance
from piyaz_gql.api.read_ahead import ReadAhead
from piyaz_gql.api.selections import Selection, selection_at
from piyaz_gql.model.errors import Refusal
from piyaz_gql.model.records import Task
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import Fields

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")

_READS_AT_ONCE = 4


class Scope:
    def __init__(self, call: Call, oversize: Refusal | None = None) -> None:
        self.call = call
        self.oversize = oversize  # with it, the input's lists were dropped unread
        self.allowance = Allowance()
        self.ahead = ReadAhead()
        self.has_written = False
        self._selections: dict[Hashable, Selection] = {}
        self._loaders: dict[Hashable, DataLoader[Any, Any]] = {}
        self._turns = asyncio.Semaphore(_READS_AT_ONCE)

    def begin_response(self) -> Allowance:
        self.allowance = Allowance()
        return self.allowance

    def selection(self, info: "Info", *path: str) -> Selection:
        """Worked out once for all the rows of a page."""
        key = (*map(id, info._raw_info.field_nodes), path)
        if key not in self._selections:
            self._selections[key] = selection_at(info, *path)
        return self._selections[key]

    async def read(
        self,
        operation: Callable[Concatenate[Call, Arguments], Awaitable[Value]],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Value:
        """Reads take turns, so that those of a response that has grown too large never start."""
        async with self._turns:
            if self.allowance.is_exceeded:
                raise self.allowance.exceeded()
            return await operation(self.call, *arguments, **named)

    def reading(
        self, operation: Callable[..., Awaitable[Value]], *arguments: object, **named: object
    ) -> Callable[[Fields], Awaitable[Value]]:
        """A read that waits to be told its last argument: which fields to fetch."""
        return lambda fields: self.read(operation, *arguments, fields, **named)

    def load(
        self,
        batch: Callable[..., Awaitable[Sequence[Value]]],
        key: object,
        *arguments: Hashable,
        group: Hashable = None,
        at_most: int | None = None,
    ) -> Awaitable[Value]:
        """Gathers the keys of a whole page into one `batch(call, keys, *arguments)`.

        Nothing is cached, so a later mutation of the same request reads what an earlier wrote.
        """
        name = (batch, arguments, group)
        if name not in self._loaders:
            self._loaders[name] = DataLoader(
                lambda keys: self.read(batch, keys, *arguments), at_most, cache=False
            )
        return self._loaders[name].load(key)

    def load_for(
        self, batch: Callable[..., Awaitable[Sequence[Value]]], task: Task, *arguments: Hashable
    ) -> Awaitable[Value]:
        return self.load(batch, task, *arguments, group=task.project_id)


Info = strawberry.Info[Scope, None]


def fields_at(info: Info, *path: str) -> Fields:
    """What to fetch of the records at `path` below this field, so that no unread text travels."""
    return info.context.selection(info, *path).fields
