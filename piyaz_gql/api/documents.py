"""What is checked before an operation runs. A short query is parsed and validated only once."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSchema,
    GraphQLSyntaxError,
    get_operation_ast,
    parse,
    validate,
)

from piyaz_gql.api import cost
from piyaz_gql.api.errors import unlocated
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal

_LONGEST_CACHED_QUERY = 8_000


@dataclass
class _Parsed:
    document: DocumentNode
    errors: list[GraphQLError] | None = None  # None until it has been validated
    affordable: set[str | None] = field(default_factory=set)  # operations, with any variables


async def checked(
    schema: GraphQLSchema, query: str, name: str | None, variables: Mapping[str, Any] | None
) -> DocumentNode | list[GraphQLError]:
    """The document, or why it may not run."""
    try:
        is_short = len(query) <= _LONGEST_CACHED_QUERY
        parsed = _parse_short(query) if is_short else await asyncio.to_thread(_parse, query)
        document, operation = parsed.document, get_operation_ast(parsed.document, name)
        if operation and name not in parsed.affordable:
            is_fixed = cost.check_cost(schema, document, operation, variables or {})
            if is_fixed:
                parsed.affordable.add(name)
        if parsed.errors is None:
            parsed.errors = await asyncio.to_thread(validate, schema, document)
        if not operation and not parsed.errors:
            raise refusal(ErrorCode.INVALID_INPUT, "operationName must name one of the operations.")
    except (GraphQLError, Refusal) as error:
        return [unlocated(error)]
    return [GraphQLError(error.message, error.nodes) for error in parsed.errors] or document


def _parse(query: str) -> _Parsed:
    try:
        document = parse(query, max_tokens=limits.QUERY_TOKENS)
    except GraphQLSyntaxError as error:
        if error.description.startswith("Document is nested too deeply"):
            raise cost.too_deep() from None
        if not error.description.startswith("Document contains more than"):
            raise
        message = f"A query may hold {limits.QUERY_TOKENS:,} tokens; send large input as variables."
        raise refusal(ErrorCode.LIMIT_EXCEEDED, message) from None
    cost.check_size(document)
    return _Parsed(document)


_parse_short = lru_cache(maxsize=256)(_parse)
