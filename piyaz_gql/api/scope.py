"""What resolvers share during one operation: the call, its loaders and what it selects."""

from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

import strawberry
from graphql import (
    FieldNode,
    FragmentSpreadNode,
    InlineFragmentNode,
    SelectionSetNode,
    get_argument_values,
    get_named_type,
)
from graphql.execution.values import VariableValues
from strawberry.dataloader import DataLoader

from piyaz_gql.model.records import Task
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import Fields

Value = TypeVar("Value")

_HANDLE = ("id", "project_id", "number", "ref")
# The fields of the model that each field of the schema reads, where that is not just the handle.
_TASK_NEEDS: dict[str, Fields] = {
    **{name: (name,) for name in "id ref title description status state priority".split()},
    **{name: (name,) for name in "estimate category tags files assignees decisions".split()},
    **{name: (name,) for name in "links version attempts".split()},
    "externalId": ("external_id",),
    "acceptanceCriteria": ("criteria",),
    "prUrl": ("links",),
    "implementationPlan": ("implementation_plan",),
    "executionRecord": ("execution_record",),
    "handoverNote": ("handover_note",),
    "createdAt": ("created_at",),
    "updatedAt": ("updated_at",),
    "claim": ("claim_worker", "claim_expires_at"),
    "stale": ("status", "baseline", "disturbed"),
    "contextChanges": (*_HANDLE, "baseline"),
    "__typename": (),
}


class Scope:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.read_ahead: dict[Hashable, object] = {}  # by the parent's id and the arguments
        self._loaders: dict[Hashable, DataLoader[Any, Any]] = {}
        self._fields: dict[Hashable, Fields] = {}

    def load(
        self,
        batch: Callable[..., Awaitable[Sequence[Value]]],
        key: object,
        *arguments: Hashable,
        group: Hashable = None,
    ) -> Awaitable[Value]:
        """Gathers the keys of a whole page into one `batch(call, keys, *arguments)`.

        Nothing is cached, so a later mutation of the same request reads what an earlier wrote.
        """
        name = (batch, arguments, group)
        if name not in self._loaders:
            self._loaders[name] = DataLoader(
                lambda keys: batch(self.call, keys, *arguments), cache=False
            )
        return self._loaders[name].load(key)

    def load_for(
        self, batch: Callable[..., Awaitable[Sequence[Value]]], task: Task, *arguments: Hashable
    ) -> Awaitable[Value]:
        return self.load(batch, task, *arguments, group=task.project_id)


Info = strawberry.Info[Scope, None]


def task_fields(info: Info, *path: str) -> Fields:
    """What to fetch of the tasks at `path` below this field, so that no unread text travels."""
    key = (*map(id, info._raw_info.field_nodes), path)
    known = info.context._fields
    if key not in known:
        needs = (_TASK_NEEDS.get(node.name.value, _HANDLE) for node in selected(info, *path))
        known[key] = tuple(sorted({name for names in needs for name in names}))
    return known[key]


def selected(info: Info, *path: str) -> list[FieldNode]:
    """The fields selected at `path` below this field, through fragments and under any alias."""
    fragments = info._raw_info.fragments

    def fields_in(selections: SelectionSetNode | None, seen: set[str]) -> Iterator[FieldNode]:
        for node in selections.selections if selections else ():
            if isinstance(node, FieldNode):
                yield node
            elif isinstance(node, InlineFragmentNode):
                yield from fields_in(node.selection_set, seen)
            elif isinstance(node, FragmentSpreadNode) and node.name.value not in seen:
                seen.add(node.name.value)
                yield from fields_in(fragments[node.name.value].selection_set, seen)

    def below(nodes: Sequence[FieldNode]) -> list[FieldNode]:
        seen: set[str] = set()
        return [child for node in nodes for child in fields_in(node.selection_set, seen)]

    nodes = below(info._raw_info.field_nodes)
    for name in path:
        nodes = below([node for node in nodes if node.name.value == name])
    return nodes


def arguments_of(info: Info, name: str) -> dict[str, Any] | None:
    """Those of a field just below this one, if it is sure to be resolved: to read ahead for it."""
    parent: Any = get_named_type(info._raw_info.return_type)
    for node in selected(info):
        if node.name.value == name and not node.directives:
            variables = VariableValues({}, info.variable_values)
            return get_argument_values(parent.fields[name], node, variables)
    return None
