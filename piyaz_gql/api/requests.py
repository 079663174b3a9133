"""Serves the schema over HTTP. Strawberry's own view answers some malformed bodies with a 500."""

from typing import Any

import orjson
from starlette.requests import Request
from starlette.responses import Response
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from piyaz_gql.api.schema import schema
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal

_ALLOWED = {"POST": (OperationType.QUERY, OperationType.MUTATION)}
_SHAPE = 'A request is a JSON object: {"query": "…", "variables": {…}, "operationName": "…"}.'


async def answer(request: Request) -> Response:
    if request.method == "POST":
        given = _json(await request.body())
    else:
        given = {**request.query_params}
        given["variables"] = _json(given.get("variables") or "null")
    if not isinstance(given, dict):
        raise _malformed(_SHAPE)
    query, variables, name = given.get("query"), given.get("variables"), given.get("operationName")
    if not (query and isinstance(query, str)):
        raise _malformed(_SHAPE)
    if not isinstance(variables, dict | None) or not isinstance(name, str | None):
        raise _malformed(_SHAPE)
    allowed = _ALLOWED.get(request.method, (OperationType.QUERY,))
    try:
        result = await schema.execute(
            query, variables, request.state.call, None, name or None, allowed
        )
    except InvalidOperationTypeError:
        raise _malformed("A mutation needs POST, and a subscription needs a WebSocket.") from None
    body: dict[str, object] = {"data": result.data}
    if result.errors:
        body["errors"] = [error.formatted for error in result.errors]
    return Response(orjson.dumps(body), media_type="application/json")


def _json(text: str | bytes) -> Any:
    """Unlike the standard parser, this refuses bad UTF-8, lone surrogates, NaN and deep nests."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise _malformed(f"The request is not valid JSON in UTF-8: {error}.") from None


def _malformed(message: str) -> Refusal:
    return refusal(ErrorCode.INVALID_INPUT, message)
