"""What all the types share. They describe the schema: the objects served are the model's own."""

from collections.abc import Callable
from typing import Annotated, Any, Generic, Literal, NewType, TypedDict, TypeVar, Unpack, cast

import strawberry
from graphql import GraphQLArgument, GraphQLField
from strawberry import UNSET
from strawberry.schema.schema_converter import GraphQLCoreConverter

import piyaz_gql.api.enums  # noqa: F401 (must come before any type that uses one)
from piyaz_gql.model import limits
from piyaz_gql.model.pages import Window, window
from piyaz_gql.model.times import from_iso, iso
from piyaz_gql.operations.briefings.contexts import check_budget

Node = TypeVar("Node")
Resolver = TypeVar("Resolver")
Value = TypeVar("Value")

DateTime = NewType("DateTime", int)
DATE_TIME = strawberry.scalar(
    name="DateTime",
    description="An instant in ISO 8601, in UTC.",
    serialize=iso,
    parse_value=from_iso,
)


def number(description: str, check: Callable[[int], object], *, is_size: bool = False) -> Any:
    """An argument with a range. With `is_size`, the cost of what it selects grows with it."""
    return strawberry.argument(description, metadata={"check": check, "is_size": is_size})


First = Annotated[int, number(f"How many to return, at most {limits.PAGE}.", window, is_size=True)]
After = Annotated[str | None, strawberry.argument(description="The endCursor of the page before.")]
MaxBytes = Annotated[
    int,
    number(
        f"The most bytes of UTF-8 to return, from {limits.MIN_BUDGET_BYTES:,} "
        f"to {limits.MAX_BUDGET_BYTES:,}.",
        check_budget,
        is_size=True,
    ),
]
PROJECT_ID = "The project's UUID or identifier, such as API."
TASK_ID = "The task's UUID or ref, such as API-12."


class Needs(TypedDict, total=False):
    """What a field takes to serve. A text, a list or a field that reads must state its cost."""

    cost: int  # 1 if absent
    items: int | Literal["asked"]  # how many times its selection counts; "asked" is the size above
    is_document: bool  # it also costs by the maxBytes that it was asked for
    is_long: bool  # a text that is measured before it is fetched for many records
    reads: tuple[str, ...]  # the fields of its record, if not the one of its own name


def about(description: str, **needs: Unpack[Needs]) -> Any:
    """A field that is read straight from the object, which costs far less than a resolver."""
    return strawberry.field(description=description, metadata=needs)


def short(description: str, **needs: Unpack[Needs]) -> Any:
    """A text or a list that costs no more than a number."""
    return about(description, **needs | {"cost": 1})


def long(description: str, cost: int = 25) -> Any:
    """A text that may hold as much as limits.LONG_TEXT."""
    return about(description, cost=cost, is_long=True)


def resolves(
    graphql_type: object, description: str, **needs: Unpack[Needs]
) -> Callable[[Resolver], Resolver]:
    """A field with a resolver, which returns the model's object for the schema's type."""
    field = strawberry.field(graphql_type=graphql_type, description=description, metadata=needs)
    return cast("Callable[[Resolver], Resolver]", field)


def declaration_of(part: GraphQLField | GraphQLArgument) -> Any:
    """Strawberry's side of a field or argument; None for those of introspection."""
    return part.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)


def needs_of(field: GraphQLField) -> Needs:
    return cast("Needs", declaration_of(field).metadata)


def given(value: Value | None) -> Value | None:
    """None for an argument that was left out."""
    return None if value is UNSET else value


def page(first: int, after: str | None) -> Window:
    return window(first, given(after))


@strawberry.type(description="Where a page ends.")
class PageInfo:
    has_next_page: bool = about("Whether more items follow.")
    end_cursor: str | None = short("Pass it as `after` for the next page. Null on an empty page.")


@strawberry.type(description="One page of a list.")
class Page(Generic[Node]):
    nodes: list[Node] = about("The items of this page.", cost=1, items="asked")
    total_count: int = about("How many items the whole list has.")

    @resolves(PageInfo, "How to get the next page.")
    def page_info(self) -> object:
        return self
