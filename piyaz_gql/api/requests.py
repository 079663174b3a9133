"""Serves the schema over HTTP. Strawberry's own view answers some malformed bodies with a 500."""

import re
from typing import Any

import orjson
from graphql import GraphQLError, OperationType
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response

from piyaz_gql.api.errors import explained, unlocated
from piyaz_gql.api.executor import Executor
from piyaz_gql.api.schema import schema
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal

_JSON = "application/json"
_GRAPHQL_RESPONSE = "application/graphql-response+json"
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
    media_type = media_type_for(request.headers)
    prepared = await schema.prepare(query, variables, request.state.call, name or None)
    if not isinstance(prepared, Executor):
        if media_type == _JSON:
            return _response({"data": None}, prepared.errors, 200, media_type)
        return _response({}, prepared.errors, 400, media_type)
    if prepared.operation.operation == OperationType.SUBSCRIPTION:
        raise _malformed("A subscription needs a WebSocket.")
    if prepared.operation.operation == OperationType.MUTATION and request.method != "POST":
        errors = explained([unlocated(_malformed("A mutation needs POST."))])
        return _response({}, errors, 405, media_type, {"Allow": "POST"})
    result = await schema.run(prepared)
    return _response({"data": result.data}, result.errors, 200, media_type)


def _response(
    body: dict[str, object],
    errors: list[GraphQLError] | None,
    status: int,
    media_type: str,
    headers: dict[str, str] | None = None,
) -> Response:
    if errors:
        body["errors"] = [error.formatted for error in errors]
    return Response(orjson.dumps(body), status, headers, media_type)


def media_type_for(headers: Headers) -> str:
    """The newer type goes only to a client that names it, and likes it no less than plain JSON."""
    accept = ",".join(headers.getlist("accept")).lower()
    if _GRAPHQL_RESPONSE not in accept:
        return _JSON
    weights = {}
    for entry in accept.split(","):
        weight = re.search(r";\s*q=(\d(\.\d*)?)", entry)
        weights[entry.partition(";")[0].strip()] = float(weight[1]) if weight else 1.0
    newer = weights.get(_GRAPHQL_RESPONSE, 0)
    return (
        f"{_GRAPHQL_RESPONSE}; charset=utf-8" if newer >= weights.get(_JSON, 0) and newer else _JSON
    )


def _json(text: str | bytes) -> Any:
    """Unlike the standard parser, this refuses bad UTF-8, lone surrogates, NaN and deep nests."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise _malformed(f"The request is not valid JSON in UTF-8: {error}.") from None


def _malformed(message: str) -> Refusal:
    return refusal(ErrorCode.INVALID_INPUT, message)
