"""Finds a list that is past its limit in input as it arrived, before its items cost anything."""

from collections import Counter
from functools import cache
from typing import Any, NamedTuple, get_args

from typing_extensions import is_typeddict

from piyaz_gql.model import inputs, limits
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.errors import Path, camel
from piyaz_gql.model.fields import Check, declared

# These are limited over a whole request, whichever lists they come in.
_COUNTED_AS = {inputs.PlanTask: "tasks", inputs.NewEdge: "edges", inputs.TaskEdge: "edges"}
_TOTALS = {"tasks": limits.PLAN_TASKS, "edges": limits.PLAN_EDGES}


class _Field(NamedTuple):
    check: Check | None  # of a list
    shape: type | None  # of the value, or of its items


class _Lengths(Problems):
    def within(self, size: int, limit: int, unit: str, at: Path) -> bool:
        """Always false, so that a list's check never goes on to the items."""
        super().within(size, limit, unit, at)
        return False


def check_list_sizes(shape: type, given: object) -> None:
    """`given` has callers' spelling, and may be malformed in any way."""
    problems, totals = _Lengths(), Counter[str]()

    def visit(shape: type, value: object, at: Path) -> None:
        fields = _fields_of(shape)
        for name, part in value.items() if isinstance(value, dict) else ():
            if not (field := fields.get(name)):
                continue
            if isinstance(part, list) and field.check:
                field.check(problems, part, (*at, name))
                if unit := _COUNTED_AS.get(field.shape):  # type: ignore[arg-type]
                    totals[unit] += len(part)
                    problems.within(totals[unit], _TOTALS[unit], unit, [unit])
                problems.refuse_if_any()
                for index, item in enumerate(part if field.shape else ()):
                    visit(field.shape or shape, item, (*at, name, index))
            elif field.shape:
                visit(field.shape, part, (*at, name))

    visit(shape, given, ())


@cache
def _fields_of(shape: type) -> dict[str, _Field]:
    fields = {}
    for name, (kind, about) in declared(shape).items():
        parts = _parts_of(kind)
        is_list = any(getattr(part, "__origin__", None) is list for part in parts)
        inner = next(filter(is_typeddict, parts), None)
        if is_list or inner:
            fields[camel(name)] = _Field(about.check if is_list else None, inner)
    return fields


def _parts_of(kind: Any) -> list[Any]:
    return [kind, *(part for argument in get_args(kind) for part in _parts_of(argument))]
