"""The schema, and the one way that its operations run."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from inspect import isawaitable
from typing import Any

import strawberry
from graphql import OperationType, create_source_event_stream, get_operation_ast
from strawberry.execution import optimized_is_awaitable
from strawberry.schema.config import StrawberryConfig
from strawberry.types.execution import ExecutionResult, PreExecutionError

from piyaz_gql.api.common import DATE_TIME, DateTime
from piyaz_gql.api.documents import checked
from piyaz_gql.api.errors import explained, unlocated
from piyaz_gql.api.executor import Executor
from piyaz_gql.api.list_limits import oversize_in, without_lists
from piyaz_gql.api.mutation import Mutation
from piyaz_gql.api.query import Query, Subscription
from piyaz_gql.api.scope import Scope
from piyaz_gql.operations.services import Call

Variables = dict[str, Any] | None


class _Schema(strawberry.Schema):
    """Strawberry's own ways to run an operation spend more on their hooks than we do on a task."""

    async def prepare(
        self, query: str, variables: Variables, call: Call, name: str | None = None
    ) -> Executor | PreExecutionError:
        """An operation that is ready to run, or why it may not."""
        call.start_clock()
        document = await checked(self._schema, query, name, variables)
        if isinstance(document, list):
            return PreExecutionError(None, explained(document))
        if oversize := oversize_in(self._schema, document, name, variables or {}):
            operation = get_operation_ast(document, name)
            if not (operation and operation.operation == OperationType.MUTATION):
                return PreExecutionError(None, explained([unlocated(oversize)]))
            variables = without_lists(variables)  # each mutation answers with the refusal
        built: Any = Executor.build(
            self._schema,
            document,
            context_value=Scope(call, oversize),
            raw_variable_values=variables,
            operation_name=name,
            is_awaitable=optimized_is_awaitable,  # type: ignore[arg-type]
        )
        return built if isinstance(built, Executor) else PreExecutionError(None, explained(built))

    async def run(self, executor: Executor) -> ExecutionResult:
        result = executor.execute_operation()
        result = await result if isawaitable(result) else result
        errors = result.errors and explained(result.errors, executor.context_value.has_written)
        return ExecutionResult(result.data, errors)

    async def execute(self, query: str, variables: Variables, call: Call) -> ExecutionResult:  # type: ignore[override]
        prepared = await self.prepare(query, variables, call)
        return await self.run(prepared) if isinstance(prepared, Executor) else prepared

    async def stream(  # type: ignore[override]
        self,
        query: str,
        variable_values: Variables,
        context_value: Callable[[], Awaitable[Call]],
        root_value: None,
        operation_name: str | None,
    ) -> AsyncGenerator[ExecutionResult]:
        """What Strawberry calls for each operation of a socket."""
        return self._results(query, variable_values, context_value, operation_name)

    async def _results(
        self,
        query: str,
        variables: Variables,
        new_call: Callable[[], Awaitable[Call]],
        name: str | None,
    ) -> AsyncGenerator[ExecutionResult]:
        try:
            prepared = await self.prepare(query, variables, await new_call(), name)
            if not isinstance(prepared, Executor):
                yield prepared
            elif prepared.operation.operation != OperationType.SUBSCRIPTION:
                yield await self.run(prepared)
            else:
                events: Any = create_source_event_stream(prepared)
                events = await events if isawaitable(events) else events
                if errors := getattr(events, "errors", None):
                    raise errors[0]
                async with aclosing(events):
                    async for event in events:
                        yield await self.run(prepared.build_per_event_executor(event))  # type: ignore[arg-type]
        except Exception as error:
            yield PreExecutionError(None, explained([unlocated(error)]))


schema = _Schema(
    Query, Mutation, Subscription, config=StrawberryConfig(scalar_map={DateTime: DATE_TIME})
)
