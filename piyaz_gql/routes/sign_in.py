"""Making a sign-in link's code, and trading it for a token."""

import orjson
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import refusal
from piyaz_gql.operations.access import sign_in
from piyaz_gql.operations.services import Services

_NOT_KEPT = {"Cache-Control": "no-store"}


async def create_code(request: Request) -> Response:
    call = request.state.call
    code = await sign_in.create_code(call.services, call.caller)
    return JSONResponse({"code": code}, headers=_NOT_KEPT)


async def trade_code(services: Services, request: Request) -> Response:
    try:
        code = orjson.loads(await request.body())["code"].strip()
    except (orjson.JSONDecodeError, LookupError, TypeError, AttributeError):
        raise refusal(ErrorCode.INVALID_INPUT, 'Send a JSON object: {"code": "…"}.') from None
    return JSONResponse({"token": await sign_in.trade_code(services, code)}, headers=_NOT_KEPT)
