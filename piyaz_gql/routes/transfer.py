"""Importing and exporting whole projects."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import quoted, refusal
from piyaz_gql.operations.transfer import exports, imports

_PARAMETERS = {"identifier", "title", "defaultTitle", "dryRun"}
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


async def import_project(request: Request) -> Response:
    call, given = request.state.call, request.query_params
    imports.may_import(call)
    # A misspelt dryRun must not become a real import.
    if unknown := given.keys() - _PARAMETERS:
        message = f"{quoted(min(unknown))} is not one of {', '.join(sorted(_PARAMETERS))}."
        raise refusal(ErrorCode.INVALID_INPUT, message)
    if (dry_run := _TRUTH.get(given.get("dryRun", "false").lower())) is None:
        raise refusal(ErrorCode.INVALID_INPUT, "dryRun must be true or false.")
    with NamedTemporaryFile(prefix="piyaz-gql-import-") as file:
        async for chunk in request.stream():
            file.write(chunk)
        file.flush()
        names = given.get("identifier"), given.get("title"), given.get("defaultTitle")
        return JSONResponse(await imports.import_file(call, Path(file.name), *names, dry_run))


class ExportProject:
    """An application and not a function, since the snapshot must stay open while it is sent."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        key = request.path_params["project"]
        async with exports.snapshot(request.state.call, key) as (project, lines):
            edges = project.depends_on + project.relates_to
            headers = {
                "Content-Disposition": f'attachment; filename="{project.identifier}.jsonl"',
                "X-Line-Count": str(3 + project.total + edges + project.revision),
            }
            response = StreamingResponse(lines, headers=headers, media_type="application/jsonl")
            await response(scope, receive, send)
