"""The schema, with the checks that come before every operation and the errors that come after."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import lru_cache

import strawberry
from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSyntaxError,
    get_operation_ast,
    parse,
    validate,
)
from strawberry.extensions import SchemaExtension
from strawberry.schema.config import StrawberryConfig
from strawberry.types import ExecutionContext

from piyaz_gql.api import cost
from piyaz_gql.api.common import DATE_TIME, DateTime
from piyaz_gql.api.executor import Executor
from piyaz_gql.api.mutation import Mutation
from piyaz_gql.api.query import Query, Subscription
from piyaz_gql.api.scope import Scope
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import ExpectedError, refusal
from piyaz_gql.operations.services import Call
from piyaz_gql.reporting import report

_LONGEST_CACHED_QUERY = 8_000


@dataclass
class _Parsed:
    document: DocumentNode
    errors: list[GraphQLError] | None = None  # None until it has been validated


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


class _Guard(SchemaExtension):
    """Parses and validates a query once, and weighs it every time, since variables count."""

    async def on_operation(self) -> AsyncIterator[None]:
        execution = self.execution_context
        # A request comes with its call; a socket comes with the means to make one.
        call = (
            execution.context if isinstance(execution.context, Call) else await execution.context()
        )
        call.start_clock()
        execution.context = Scope(call)
        execution.pre_execution_errors = []
        if query := execution.query:
            try:
                await self._prepare(query)
            except (GraphQLError, ExpectedError) as error:
                raise _located(error) from None
        yield

    async def _prepare(self, query: str) -> None:
        execution = self.execution_context
        is_short = len(query) <= _LONGEST_CACHED_QUERY
        parsed = _parse_short(query) if is_short else await asyncio.to_thread(_parse, query)
        execution.graphql_document = document = parsed.document
        if operation := get_operation_ast(document, execution._provided_operation_name):
            cost.check_cost(document, operation, execution.variables or {})
        if parsed.errors is None:
            parsed.errors = await asyncio.to_thread(validate, schema._schema, document)
        execution.pre_execution_errors = [GraphQLError(e.message, e.nodes) for e in parsed.errors]
        if not operation and not parsed.errors:
            raise refusal(ErrorCode.INVALID_INPUT, "operationName must name one of the operations.")


def _located(error: Exception) -> GraphQLError:
    return error if isinstance(error, GraphQLError) else GraphQLError("", original_error=error)


class _Schema(strawberry.Schema):
    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        """Gives every error a code, and masks those that were not expected."""
        reported: dict[int, tuple[str, str]] = {}  # one failed batch is an error on every row
        for error in errors:
            if error.extensions and "code" in error.extensions:
                continue
            cause = error.original_error
            if cause is None or isinstance(cause, GraphQLError):
                cause = refusal(ErrorCode.INVALID_INPUT, error.message)
            if id(error.original_error or error) not in reported:
                reported[id(error.original_error or error)] = report(cause)
            code, error.message = reported[id(error.original_error or error)]
            error.extensions = {"code": str(code)}


schema = _Schema(
    Query,
    Mutation,
    Subscription,
    extensions=[_Guard],
    execution_context_class=Executor,
    config=StrawberryConfig(scalar_map={DateTime: DATE_TIME}),
)
