"""Works out a query's depth and cost from its text and variables, before anything runs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    InlineFragmentNode,
    OperationDefinitionNode,
    OperationType,
    SelectionSetNode,
    value_from_ast_untyped,
)

from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal

_MUTATION = 200
_BYTES_PER_POINT = 4_000
# Any other field costs 1.
_COSTS = {
    name: cost
    for names, cost in {
        "criticalPath executionOrder overview": 500,
        "tasks __schema": 200,
        "context upstream downstream contextChanges": 100,
        "description implementationPlan executionRecord": 25,
        "projects ready blocked edges blockers history before after": 5,
    }.items()
    for name in names.split()
}
# How many items a list without `first` is taken to have. Introspection has its own rule for depth.
_LIST_SIZES = {"nowReady": limits.PAGE, "acceptanceCriteria": 3, "decisions": 3, "links": 3}
_INTROSPECTION_LIST_SIZES = {"types": 100, "fields": 6, "inputFields": 3, "enumValues": 3}


class _Sizes(NamedTuple):
    """What the arguments of the fields above say about the fields below."""

    page: int = limits.DEFAULT_PAGE
    budget: int = limits.DEFAULT_BUDGET_BYTES
    plan: int = 0
    is_introspection: bool = False


def check_size(document: DocumentNode) -> None:
    """Validation takes time that grows with the square of this."""
    pending = [getattr(definition, "selection_set", None) for definition in document.definitions]
    for selections in pending:
        if selections:
            pending += [getattr(node, "selection_set", None) for node in selections.selections]
        if len(pending) > limits.QUERY_FIELDS:
            raise _too(f"A query may hold {limits.QUERY_FIELDS:,} fields and fragments.")


def check_cost(
    document: DocumentNode, operation: OperationDefinitionNode, variables: Mapping[str, Any]
) -> None:
    try:
        cost, depth = _Meter(document, operation, variables).measure(operation.selection_set)
    except RecursionError:
        raise too_deep() from None
    if depth > limits.QUERY_DEPTH:
        raise too_deep()
    if cost > limits.QUERY_COST:
        raise _too(
            f"This query's cost is {cost:,}; the limit is {limits.QUERY_COST:,}. "
            "Ask for fewer items with `first`, or for fewer fields."
        )


def too_deep() -> Refusal:
    return _too(f"This query is nested too deeply; the limit is a depth of {limits.QUERY_DEPTH}.")


def _too(message: str) -> Refusal:
    return refusal(ErrorCode.LIMIT_EXCEEDED, message)


class _Meter:
    """Runs before validation, so it trusts nothing about the document or the variables."""

    def __init__(
        self,
        document: DocumentNode,
        operation: OperationDefinitionNode,
        variables: Mapping[str, Any],
    ) -> None:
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
        self._is_mutation = operation.operation == OperationType.MUTATION
        self._measured: dict[tuple[str, _Sizes], tuple[int, int]] = {}

    def measure(
        self, selections: SelectionSetNode | None, sizes: _Sizes | None = None
    ) -> tuple[int, int]:
        """Cost and depth. `sizes` is None at the root."""
        cost = depth = 0
        for node in selections.selections if selections else ():
            if isinstance(node, FieldNode):
                more, deep = self._field(node, sizes)
            elif isinstance(node, InlineFragmentNode):
                more, deep = self.measure(node.selection_set, sizes)
            elif isinstance(node, FragmentSpreadNode):
                more, deep = self._fragment(node.name.value, sizes)
            cost, depth = cost + more, max(depth, deep)
        return cost, depth

    def _fragment(self, name: str, sizes: _Sizes | None) -> tuple[int, int]:
        key = (name, sizes or _Sizes(page=-1))
        if key not in self._measured:
            self._measured[key] = (0, 0)  # a fragment that spreads itself fails validation
            self._measured[key] = self.measure(self._fragments.get(name), sizes)
        return self._measured[key]

    def _field(self, node: FieldNode, above: _Sizes | None) -> tuple[int, int]:
        name, sizes = node.name.value, above or _Sizes()
        own = _MUTATION if self._is_mutation and not above else _COSTS.get(name, 1)
        if sizes.is_introspection:
            own = 1
        if name == "markdown":
            own += sizes.budget // _BYTES_PER_POINT
        below = self._sizes_below(node, sizes)
        if name == "overview":
            own += below.budget // _BYTES_PER_POINT
        if not node.selection_set:
            return own, 1
        cost, depth = self.measure(node.selection_set, below)
        if below.is_introspection:
            return own + _INTROSPECTION_LIST_SIZES.get(name, 1) * cost, 1
        items = {"nodes": sizes.page, "created": sizes.plan}.get(name, _LIST_SIZES.get(name, 1))
        return own + items * cost, depth + 1

    def _sizes_below(self, node: FieldNode, sizes: _Sizes) -> _Sizes:
        name = node.name.value
        if sizes.is_introspection or name in ("__schema", "__type"):
            return _Sizes(is_introspection=True)
        if name == "sections":
            return sizes
        below = _Sizes()
        for argument in node.arguments or ():
            if argument.name.value not in ("first", "maxBytes") and name != "planApply":
                continue
            value = value_from_ast_untyped(argument.value, self._variables)
            if isinstance(value, dict):
                tasks = value.get("tasks")
                count = len(tasks) if isinstance(tasks, list) else 1
                below = below._replace(plan=min(count, limits.PLAN_TASKS))
            elif isinstance(value, int | float):
                # A value out of range is refused by its field, with a better message than ours.
                if argument.name.value == "first":
                    below = below._replace(page=int(value) if 0 <= value <= limits.PAGE else 0)
                elif 0 <= value <= limits.MAX_BUDGET_BYTES:
                    below = below._replace(budget=int(value))
        return below
