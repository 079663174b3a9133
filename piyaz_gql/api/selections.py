"""What a query selects below a field, so that only that is fetched."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import strawberry
from graphql import (
    FieldNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLObjectType,
    InlineFragmentNode,
    SelectionSetNode,
    get_argument_values,
    get_named_type,
)
from graphql.execution.values import VariableValues

from piyaz_gql.api.common import declaration_of, needs_of
from piyaz_gql.operations import long_texts
from piyaz_gql.operations.tasks.task_lists import Fields

AnyInfo = strawberry.Info[Any, None]

HANDLE = ("id", "project_id", "number", "ref")  # what a task's resolvers read, unless they say
_KEYS = {record.__name__: key for record, key in long_texts.KEYS.items()}


class Selection(NamedTuple):
    """The fields of a record that the selected fields of the schema read."""

    fields: Fields
    long_texts: Fields
    without_long_texts: Fields


def selection_at(info: AnyInfo, *path: str) -> Selection:
    kind: Any = get_named_type(info._raw_info.return_type)
    for name in path:
        kind = get_named_type(kind.fields[name].type)
    names = {node.name.value for node in selected(info, *path)} - {"__typename"}
    return _selection(kind, frozenset(names))


@lru_cache(maxsize=1024)
def _selection(kind: GraphQLObjectType, names: frozenset[str]) -> Selection:
    fields = [kind.fields[name] for name in names]
    every = _read_by(fields)
    long = _read_by([field for field in fields if needs_of(field).get("is_long")])
    rest = {*every, *_KEYS[kind.name]} - {*long} if long else every
    return Selection(every, long, tuple(sorted(rest)))


def _read_by(fields: Sequence[GraphQLField]) -> Fields:
    names: set[str] = set()
    for field in fields:
        declared = declaration_of(field)
        usual = (declared.python_name,) if declared.is_basic_field else HANDLE
        names.update(needs_of(field).get("reads", usual))
    return tuple(sorted(names))


def selected(info: AnyInfo, *path: str) -> list[FieldNode]:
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


def arguments_of(info: AnyInfo, name: str) -> dict[str, Any] | None:
    """Those of a field just below this one, if it is sure to be resolved: to read ahead for it."""
    parent: Any = get_named_type(info._raw_info.return_type)
    for node in selected(info):
        if node.name.value == name and not node.directives:
            variables = VariableValues({}, info.variable_values)
            return get_argument_values(parent.fields[name], node, variables)
    return None
