"""How a failure reaches a caller, whatever the front end: with its code, or logged and masked."""

import logging
from contextvars import ContextVar

from piyaz_gql import metrics
from piyaz_gql.model.errors import ExpectedError, Refusal

logger = logging.getLogger(__name__)

request_id: ContextVar[str] = ContextVar("request_id", default="-")


def report(error: BaseException) -> tuple[str, str]:
    """The code and message to show. Call it once for each failure, since it also counts them."""
    if isinstance(error, ExpectedError):
        code, message = error.code, str(error)
    else:
        logger.error("Request %s failed", request_id.get(), exc_info=error)
        code = "INTERNAL"
        message = f"Something went wrong on the server; its log has request {request_id.get()}."
    for counted in {e.code for e in error.errors} if isinstance(error, Refusal) else {code}:
        metrics.REFUSALS.labels(counted).inc()
    return code, message
