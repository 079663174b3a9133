"""Counts the response as it grows, and reads plain fields directly.

A field is plain if neither it nor anything selected below it has a resolver. The general machinery
costs about 15 µs for each field of each row, a third of the time for a page of fifty tasks.
"""

import asyncio
import gc
from collections.abc import Callable
from typing import Any

from graphql import (
    ExecutionResult,
    GraphQLLeafType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    OperationType,
)
from graphql.execution.collect_fields import FieldDetailsList, GroupedFieldSet
from graphql.pyutils import Path
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from piyaz_gql.api.common import declaration_of
from piyaz_gql.api.errors import unlocated
from piyaz_gql.api.scope import Scope

Reader = Callable[[Any], Any]


class Executor(StrawberryGraphQLCoreExecutionContext):
    context_value: Scope

    def execute_operation(self, serially: bool | None = None) -> Any:
        """A subscription runs this for each event, and each is a response of its own."""
        self._allowance = self.context_value.begin_response()
        self._field_readers: dict[int, Reader | None] = {}
        self._relevant_sub_fields = {}  # keeps alive what the ids above name
        return super().execute_operation(serially)

    def build_response(self, data: dict[str, Any] | None) -> Any:
        """Part of a query's answer would mislead. Part of a mutation's may be a claim token."""
        if self._allowance.is_exceeded and self.operation.operation != OperationType.MUTATION:
            # Tracebacks hold what was built in cycles, and it is too few objects to start a sweep.
            asyncio.get_running_loop().call_soon(gc.collect)
            return ExecutionResult(None, [unlocated(self._allowance.exceeded())])
        return super().build_response(data)

    def execute_fields(
        self,
        parent_type: GraphQLObjectType,
        source_value: Any,
        path: Path | None,
        grouped_field_set: GroupedFieldSet,
        position_context: Any,
    ) -> Any:
        if self.operation.operation == OperationType.MUTATION:
            self.context_value.has_written = True  # the mutations themselves run serially
        self._allowance.spend(_size_of_keys(grouped_field_set))
        return super().execute_fields(
            parent_type, source_value, path, grouped_field_set, position_context
        )

    def execute_field(
        self,
        parent_type: GraphQLObjectType,
        source: Any,
        field_details_list: FieldDetailsList,
        path: Path,
        position_context: Any,
    ) -> Any:
        if (read := self._field_reader(parent_type, field_details_list)) is None:
            return super().execute_field(
                parent_type, source, field_details_list, path, position_context
            )
        try:
            return read(source)
        except Exception as error:
            field: Any = self.schema.get_field(parent_type, field_details_list[0].node.name.value)
            self.handle_field_error(error, field.type, field_details_list, path)
            return None

    def complete_list_value(self, return_type: Any, details: Any, *rest: Any) -> Any:
        _, _, rows, _ = rest
        if read := self._non_null_reader(return_type, details):
            return read(rows)
        return super().complete_list_value(return_type, details, *rest)

    def complete_leaf_value(self, return_type: GraphQLLeafType, result: Any) -> Any:  # type: ignore[override]
        return self._allowance.counted(super().complete_leaf_value(return_type, result))

    def _field_reader(self, parent: GraphQLObjectType, details: FieldDetailsList) -> Reader | None:
        """From the object to the field's part of the response; None unless the field is plain."""
        if id(details) not in self._field_readers:
            self._field_readers[id(details)] = self._new_field_reader(parent, details)
        return self._field_readers[id(details)]

    def _new_field_reader(
        self, parent: GraphQLObjectType, details: FieldDetailsList
    ) -> Reader | None:
        name = details[0].node.name.value
        if name == "__typename":
            return lambda _: self._allowance.counted(parent.name)
        field = parent.fields.get(name)
        declared = field and declaration_of(field)
        if not (field and declared and declared.is_basic_field):
            return None
        read, attribute = self._reader(field.type, details), declared.python_name
        return read and (lambda row: read(getattr(row, attribute)))

    def _reader(self, kind: Any, details: FieldDetailsList) -> Reader | None:
        is_required = isinstance(kind, GraphQLNonNull)
        if (read := self._non_null_reader(kind.of_type if is_required else kind, details)) is None:
            return None

        def read_unless_null(value: Any) -> Any:
            if value is not None:
                return read(value)
            if is_required:
                raise TypeError(f"{details[0].node.name.value} is null, but is a {kind}.")
            return self._allowance.counted(None)

        return read_unless_null

    def _non_null_reader(self, kind: Any, details: FieldDetailsList) -> Reader | None:
        if isinstance(kind, GraphQLList):
            read_item = self._reader(kind.of_type, details)
            return read_item and (lambda items: [read_item(item) for item in items])
        if isinstance(kind, GraphQLObjectType):
            return self._object_reader(kind, details)
        coerce, counted = kind.coerce_output_value, self._allowance.counted
        return lambda value: counted(coerce(value))

    def _object_reader(self, kind: GraphQLObjectType, details: FieldDetailsList) -> Reader | None:
        fields = self.collect_subfields(kind, details).grouped_field_set
        readers = []
        for alias, field_details in fields.items():
            if (read := self._field_reader(kind, field_details)) is None:
                return None
            readers.append((alias, read))
        size = _size_of_keys(fields)

        def read_object(row: Any) -> dict[str, Any]:
            self._allowance.spend(size)
            return {alias: read(row) for alias, read in readers}

        return read_object


def _size_of_keys(fields: GroupedFieldSet) -> int:
    return len("{}") + sum(map(len, fields)) + len('"":') * len(fields)
