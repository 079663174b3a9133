"""Holds the lists in a request's variables to their limits, before the variables are coerced.

Coercing takes seconds for a body of the largest size, and nobody else is served meanwhile.
"""

from typing import Any

from graphql import (
    SKIP,
    ArgumentNode,
    DocumentNode,
    GraphQLSchema,
    OperationDefinitionNode,
    TypeInfo,
    TypeInfoVisitor,
    Visitor,
    get_named_type,
    value_from_ast_untyped,
    visit,
)

from piyaz_gql.api.inputs import SHAPES
from piyaz_gql.model import limits
from piyaz_gql.model.errors import Refusal
from piyaz_gql.model.list_sizes import check_list_sizes


def oversize_in(
    schema: GraphQLSchema, document: DocumentNode, name: str | None, variables: dict[str, Any]
) -> Refusal | None:
    if _is_small(variables):
        return None
    types = TypeInfo(schema)

    class Arguments(Visitor):
        def enter_operation_definition(self, node: OperationDefinitionNode, *_: object) -> object:
            return SKIP if name and node.name and node.name.value != name else None

        def enter_argument(self, node: ArgumentNode, *_: object) -> object:
            kind = get_named_type(types.get_input_type())
            if kind and (shape := SHAPES.get(kind.name)):
                check_list_sizes(shape, value_from_ast_untyped(node.value, variables))
            return SKIP

    try:
        visit(document, TypeInfoVisitor(types, Arguments()))
    except Refusal as refusal:
        return refusal.with_traceback(None)
    return None


def without_lists(value: Any) -> Any:
    """Variables that still fit their types, for a mutation that is only run to be refused."""
    if isinstance(value, dict):
        return {name: without_lists(part) for name, part in value.items()}
    return [] if isinstance(value, list) else value


def _is_small(variables: dict[str, Any]) -> bool:
    """So small that an operation's own checks come soon enough."""
    pending: list[Any] = [variables]
    for value in pending:
        if isinstance(value, dict | list):
            if len(pending) + len(value) > 2 * limits.LIST_ITEMS:
                return False
            pending += value.values() if isinstance(value, dict) else value
    return True
