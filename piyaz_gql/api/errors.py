"""Gives every error a code, and masks those that were not expected."""

from graphql import GraphQLError

from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Unavailable, refusal
from piyaz_gql.reporting import report

_AFTER_A_WRITE = (
    "A mutation of this request has run, but its answer is not whole: {} "
    "Read the rest with a query, or repeat the call with the same idempotencyKey."
)


def unlocated(error: Exception) -> GraphQLError:
    return error if isinstance(error, GraphQLError) else GraphQLError("", original_error=error)


def explained(errors: list[GraphQLError], has_written: bool = False) -> list[GraphQLError]:
    """After a write, any code but UNAVAILABLE would tell the caller that nothing was written."""
    reported: dict[int, tuple[str, str]] = {}  # one failed batch is an error on every row
    for error in errors:
        cause, key = error.original_error, id(error.original_error or error)
        if cause is None or isinstance(cause, GraphQLError):
            cause = refusal(ErrorCode.INVALID_INPUT, error.message)
        if key not in reported:
            reported[key] = report(cause)
        code, error.message = reported[key]
        if has_written and code != Unavailable.code:
            code, error.message = Unavailable.code, _AFTER_A_WRITE.format(error.message)
        error.extensions = {"code": str(code)}
    return errors
