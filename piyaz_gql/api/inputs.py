"""The input types, derived from their declarations in `model.inputs`."""

import inspect
from dataclasses import MISSING
from functools import cache, reduce
from operator import or_
from types import NoneType
from typing import TYPE_CHECKING, Any, get_args, get_origin

import strawberry
from typing_extensions import is_typeddict

from piyaz_gql.api.common import DateTime
from piyaz_gql.model import inputs
from piyaz_gql.model.errors import camel
from piyaz_gql.model.fields import Id, Instant, declared

# Any other is named for its declaration, with Input at the end.
_NAMES: dict[type, str] = {
    inputs.NewTask: "TaskInput",
    inputs.NewEdge: "PlanEdgeInput",
    inputs.NewRule: "RuleInput",
    inputs.TaskFilter: "TaskFilter",
}
_PYTHON_NAMES: dict[str, str] = {}
SHAPES: dict[str, type] = {}  # the declaration of each input type, by its name


@cache
def input_type(shape: type) -> Any:
    namespace: dict[str, Any] = {"__annotations__": {}}
    for name, (kind, about) in declared(shape).items():
        absent = strawberry.UNSET if NoneType in get_args(kind) else MISSING
        default = absent if about.default is None else about.default
        namespace["__annotations__"][name] = _graphql_type(kind)
        namespace[name] = strawberry.field(description=about.text, default=default)
        _PYTHON_NAMES[camel(name)] = name
    made: Any = type(_NAMES.get(shape, f"{shape.__name__}Input"), (), namespace)
    description = inspect.cleandoc(shape.__doc__ or "").replace("\n", " ")
    SHAPES[made.__name__] = shape
    made = strawberry.input(made, description=description)
    made.__strawberry_definition__.from_input = lambda _, value, __: _as_declared(value)
    return made


def _as_declared(value: Any) -> Any:
    """An input reaches its resolver as `operations` takes it: a dict without what was left out."""
    if isinstance(value, list):
        return [_as_declared(item) for item in value]
    if isinstance(value, dict):
        return {_PYTHON_NAMES[name]: _as_declared(item) for name, item in value.items()}
    return value


def _graphql_type(kind: Any) -> Any:
    if kind == Id:
        return strawberry.ID
    if kind == Instant:
        return DateTime
    if is_typeddict(kind):
        return input_type(kind)
    parts = [_graphql_type(part) for part in get_args(kind)]
    if get_origin(kind) is list:
        return list.__class_getitem__(parts[0])
    return reduce(or_, parts) if parts else kind


if TYPE_CHECKING:
    TaskFilter = inputs.TaskFilter

else:
    TaskFilter = input_type(inputs.TaskFilter)
