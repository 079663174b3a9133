"""Importing and exporting whole projects."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import quoted, refusal
from piyaz_gql.operations.transfer import exports, imports, reimports

_PARAMETERS = {"identifier", "title", "defaultTitle", "dryRun", "into"}
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


async def import_project(request: Request) -> Response:
    call, given = request.state.call, request.query_params
    # A misspelt dryRun must not become a real import.
    if unknown := given.keys() - _PARAMETERS:
        message = f"{quoted(min(unknown))} is not one of {', '.join(sorted(_PARAMETERS))}."
        raise refusal(ErrorCode.INVALID_INPUT, message)
    if (dry_run := _TRUTH.get(given.get("dryRun", "false").lower())) is None:
        raise refusal(ErrorCode.INVALID_INPUT, "dryRun must be true or false.")
    names = given.get("identifier"), given.get("title"), given.get("defaultTitle")
    if (into := given.get("into")) is None:
        imports.may_import(call)
    elif names[:2] != (None, None):
        message = "identifier and title are for a new project, so they cannot go with into."
        raise refusal(ErrorCode.INVALID_INPUT, message, ["into"])
    else:
        project = await reimports.project_to_update(call, into)
    with imports.new_upload() as upload:
        with upload.path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        if into is None:
            return JSONResponse(await imports.import_file(call, upload, *names, dry_run))
        return JSONResponse(await reimports.import_into(call, upload, project, dry_run))


class ExportProject:
    """An application and not a function, since the snapshot must stay open while it is sent."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        key = request.path_params["project"]
        async with exports.snapshot(request.state.call, key) as found:
            headers = {
                "Content-Disposition": f'attachment; filename="{found.project.identifier}.jsonl"',
                "X-Line-Count": str(found.line_count),
                "X-Logs": "included" if found.has_logs else "left out",
            }
            response = StreamingResponse(
                found.chunks, headers=headers, media_type="application/jsonl"
            )
            await response(scope, receive, send)
