"""What all the types share. They describe the schema: the objects served are the model's own."""

from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Annotated, Any, Generic, NewType, TypeVar, cast

import strawberry
from strawberry import UNSET

import piyaz_gql.api.enums  # noqa: F401 (must come before any type that uses one)
from piyaz_gql.model import limits
from piyaz_gql.model.pages import Window, window
from piyaz_gql.model.times import iso

Node = TypeVar("Node")
Resolver = TypeVar("Resolver")

DateTime = NewType("DateTime", int)
DATE_TIME = strawberry.scalar(
    name="DateTime", description="An instant in ISO 8601, in UTC.", serialize=iso
)

First = Annotated[
    int, strawberry.argument(description=f"How many to return, at most {limits.PAGE}.")
]
After = Annotated[str | None, strawberry.argument(description="The endCursor of the page before.")]
MaxBytes = Annotated[
    int,
    strawberry.argument(
        description=f"The most bytes of UTF-8 to return, from {limits.MIN_BUDGET_BYTES:,} "
        f"to {limits.MAX_BUDGET_BYTES:,}."
    ),
]
PROJECT_ID = "The project's UUID or identifier, such as API."
TASK_ID = "The task's UUID or ref, such as API-12."


def about(description: str) -> Any:
    """A field that is read straight from the object, which costs far less than a resolver."""
    return strawberry.field(description=description)


def resolves(graphql_type: object, description: str) -> Callable[[Resolver], Resolver]:
    """A field with a resolver, which returns the model's object for the schema's type."""
    field = strawberry.field(graphql_type=graphql_type, description=description)
    return cast("Callable[[Resolver], Resolver]", field)


def given(value: Any) -> Any:
    """An argument as `operations` takes it: an input is a dict that lacks what was left out."""
    if isinstance(value, list):
        return [given(item) for item in value]
    if is_dataclass(value):
        return {name: given(item) for name, item in vars(value).items() if item is not UNSET}
    return None if value is UNSET else value


def page(first: int, after: str | None) -> Window:
    return window(first, given(after))


@strawberry.type(description="Where a page ends.")
class PageInfo:
    has_next_page: bool = about("Whether more items follow.")
    end_cursor: str | None = about("Pass it as `after` for the next page. Null on an empty page.")


@strawberry.type(description="One page of a list.")
class Page(Generic[Node]):
    nodes: list[Node] = about("The items of this page.")
    total_count: int = about("How many items the whole list has.")

    @resolves(PageInfo, "How to get the next page.")
    def page_info(self) -> object:
        return self
