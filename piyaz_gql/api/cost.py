"""Works out a query's depth and cost from its text and variables, before anything runs."""

from collections.abc import Callable, Mapping
from typing import Any

from graphql import (
    GRAPHQL_MAX_INT,
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLInputObjectType,
    GraphQLObjectType,
    GraphQLSchema,
    InlineFragmentNode,
    ObjectValueNode,
    OperationDefinitionNode,
    OperationType,
    SelectionSetNode,
    ValueNode,
    VariableNode,
    get_named_type,
    value_from_ast_untyped,
)

from piyaz_gql.api.common import declaration_of, needs_of
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal

_MUTATION = 200
_BYTES_PER_POINT = 4_000
_SCHEMA = 200
# Introspection is not ours to declare: how many items its lists are taken to have.
_INTROSPECTION_ITEMS = {"types": 100, "fields": 6, "inputFields": 3, "enumValues": 3}


def check_size(document: DocumentNode) -> None:
    """Validation takes time that grows with the square of this."""
    pending = [getattr(definition, "selection_set", None) for definition in document.definitions]
    for selections in pending:
        if selections:
            pending += [getattr(node, "selection_set", None) for node in selections.selections]
        if len(pending) > limits.QUERY_FIELDS:
            raise _too(f"A query may hold {limits.QUERY_FIELDS:,} fields and fragments.")


def check_cost(
    schema: GraphQLSchema,
    document: DocumentNode,
    operation: OperationDefinitionNode,
    variables: Mapping[str, Any],
) -> bool:
    """Returns whether it would pass with any variables."""
    meter = _Meter(schema, document, operation, variables)
    try:
        cost, depth = meter.measure(
            operation.selection_set, schema.get_root_type(operation.operation), 0
        )
    except RecursionError:
        raise too_deep() from None
    if depth > limits.QUERY_DEPTH:
        raise too_deep()
    if cost > limits.QUERY_COST:
        raise _too(
            f"This query's cost is {cost:,}; the limit is {limits.QUERY_COST:,}. "
            "Ask for fewer items with `first`, or for fewer fields."
        )
    return not meter.has_read_variables


def too_deep() -> Refusal:
    return _too(f"This query is nested too deeply; the limit is a depth of {limits.QUERY_DEPTH}.")


def _too(message: str) -> Refusal:
    return refusal(ErrorCode.LIMIT_EXCEEDED, message)


class _Meter:
    """Runs before validation, so it trusts nothing about the document or the variables.

    `parent` is None within introspection and within a field that the schema lacks. `asked` is the
    nearest size above: a page's `first`, a document's `maxBytes` or the tasks of a plan.
    """

    def __init__(
        self,
        schema: GraphQLSchema,
        document: DocumentNode,
        operation: OperationDefinitionNode,
        variables: Mapping[str, Any],
    ) -> None:
        self.has_read_variables = False
        self._mutations = schema.mutation_type
        self._fragments = {
            node.name.value: node.selection_set
            for node in document.definitions
            if isinstance(node, FragmentDefinitionNode)
        }
        self._variables = {
            node.variable.name.value: value_from_ast_untyped(node.default_value)
            for node in operation.variable_definitions or ()
            if node.default_value
        } | dict(variables)
        self._writes = operation.operation == OperationType.MUTATION
        self._measured: dict[tuple[str, GraphQLObjectType | None, int], tuple[int, int]] = {}

    def measure(
        self, selections: SelectionSetNode | None, parent: GraphQLObjectType | None, asked: int
    ) -> tuple[int, int]:
        """Cost and depth."""
        cost = depth = 0
        for node in selections.selections if selections else ():
            if isinstance(node, FieldNode):
                more, deep = self._field(node, parent, asked)
            elif isinstance(node, InlineFragmentNode):
                more, deep = self.measure(node.selection_set, parent, asked)
            elif isinstance(node, FragmentSpreadNode):
                more, deep = self._fragment(node.name.value, parent, asked)
            cost, depth = cost + more, max(depth, deep)
        return cost, depth

    def _fragment(self, name: str, parent: GraphQLObjectType | None, asked: int) -> tuple[int, int]:
        key = (name, parent, asked)
        if key not in self._measured:
            self._measured[key] = (0, 0)  # a fragment that spreads itself fails validation
            self._measured[key] = self.measure(self._fragments.get(name), parent, asked)
        return self._measured[key]

    def _field(
        self, node: FieldNode, parent: GraphQLObjectType | None, asked: int
    ) -> tuple[int, int]:
        name = node.name.value
        if parent is None or (field := parent.fields.get(name)) is None:
            cost, depth = self.measure(node.selection_set, None, 0)
            own = _SCHEMA if name == "__schema" else 1
            cost = own + _INTROSPECTION_ITEMS.get(name, 1) * cost
            # Introspection has its own rule for depth.
            return cost, 1 if name in ("__schema", "__type") else depth + 1
        needs, asked = needs_of(field), self._size(node, field, asked)
        own = _MUTATION if parent is self._mutations else needs.get("cost", 1)
        if needs.get("is_document"):
            own += asked // _BYTES_PER_POINT
        if (items := needs.get("items", 1)) == "asked":
            items, asked = asked, 0
        below = get_named_type(field.type)
        cost, depth = self.measure(
            node.selection_set, below if isinstance(below, GraphQLObjectType) else None, asked
        )
        return own + items * cost, depth + 1

    def _size(self, node: FieldNode, field: GraphQLField, asked: int) -> int:
        given = {argument.name.value: argument.value for argument in node.arguments or ()}
        for name, argument in field.args.items():
            rules, kind = declaration_of(argument).metadata, get_named_type(argument.type)
            if "check" in rules:
                value = self._number(given.get(name), argument.default_value, rules["check"])
                asked = value if rules["is_size"] else asked
            elif isinstance(kind, GraphQLInputObjectType) and "tasks" in kind.fields:
                plan = self._value(given.get(name))
                tasks = plan.get("tasks") if isinstance(plan, dict) else None
                asked = min(len(tasks), limits.PLAN_TASKS) if isinstance(tasks, list) else 1
        return asked

    def _number(self, node: ValueNode | None, default: Any, check: Callable[[int], object]) -> int:
        value = self._value(node)
        if not isinstance(value, int | float) or not abs(value) <= GRAPHQL_MAX_INT:
            return default or 0  # it is absent, or is refused as no Int
        try:
            check(int(value))
        except Refusal:
            if self._writes:  # its field would refuse it only after the write
                raise
            return 0
        return int(value)

    def _value(self, node: ValueNode | None) -> Any:
        self.has_read_variables |= isinstance(node, VariableNode | ObjectValueNode)
        return node and value_from_ast_untyped(node, self._variables)
