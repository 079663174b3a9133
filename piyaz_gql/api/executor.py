"""Reads lists of plain rows directly. The general machinery costs about 15 µs for each field of
each row, which was a third of the time for a page of fifty tasks."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from graphql import GraphQLList, GraphQLNonNull, GraphQLObjectType, is_leaf_type
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter

Reader = Callable[[Any], Any]


class _NeedsResolver(Exception):
    pass


class Executor(StrawberryGraphQLCoreExecutionContext):
    def complete_list_value(self, return_type: Any, details: Any, *rest: Any) -> Any:
        _, _, rows, _ = rest
        # Whatever goes wrong here goes wrong again below, where it is reported in its place.
        with suppress(Exception):
            return self._reader(return_type, details)(rows) if rows else []
        return super().complete_list_value(return_type, details, *rest)

    def _reader(self, output_type: Any, details: Any) -> Reader:
        if isinstance(output_type, GraphQLNonNull):
            return self._non_null_reader(output_type.of_type, details)
        read = self._non_null_reader(output_type, details)
        return lambda value: None if value is None else read(value)

    def _non_null_reader(self, output_type: Any, details: Any) -> Reader:
        if is_leaf_type(output_type):
            return output_type.coerce_output_value
        if isinstance(output_type, GraphQLList):
            read_item = self._reader(output_type.of_type, details)
            return lambda items: [read_item(item) for item in items]
        return self._object_reader(output_type, details)

    def _object_reader(self, object_type: GraphQLObjectType, details: Any) -> Reader:
        columns = []
        for alias, field_details in self.collect_subfields(object_type, details)[0].items():
            field = object_type.fields[field_details[0].node.name.value]
            definition = field.extensions[GraphQLCoreConverter.DEFINITION_BACKREF]
            if not definition.is_basic_field:
                raise _NeedsResolver
            columns.append((alias, definition.python_name, self._reader(field.type, field_details)))
        return lambda row: {alias: read(getattr(row, name)) for alias, name, read in columns}
