"""A failure as an HTTP response, in the shape of a GraphQL error."""

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import Scope

from piyaz_gql.api.requests import media_type_for
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.reporting import report

_STATUSES = {
    "UNAUTHENTICATED": 401,
    ErrorCode.FORBIDDEN: 403,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.IDENTIFIER_TAKEN: 409,
    ErrorCode.LIMIT_EXCEEDED: 413,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}


def failure_response(error: Exception, scope: Scope) -> Response:
    code, message = report(error)
    status = _STATUSES.get(code, 400)
    body = {"errors": [{"message": message, "extensions": {"code": code}}]}
    return JSONResponse(body, status, _HEADERS.get(status), media_type_for(Headers(scope=scope)))
