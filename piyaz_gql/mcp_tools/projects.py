"""piyaz_project."""

from functools import partial

from typing_extensions import TypedDict

from piyaz_gql.mcp_tools import text
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import inputs
from piyaz_gql.model.names import listed
from piyaz_gql.model.results import ProjectResult
from piyaz_gql.operations.projects import projects, redaction
from piyaz_gql.operations.services import Call


class _List(TypedDict, total=False):
    after: str


async def _list(call: Call, request: _List) -> str:
    page = partial(projects.list_projects, call)
    return await text.listing("projects", page, text.project_line, request.get("after"))


async def _create(call: Call, request: inputs.ProjectCreate) -> str:
    return await _of_project(call, await projects.create_project(call, request))


async def _update(call: Call, request: inputs.ProjectUpdate) -> str:
    return await _of_project(call, await projects.update_project(call, request))


async def _of_project(call: Call, result: ProjectResult) -> str:
    project = result.project
    line = f"{text.project_line(project)} (id {project.id})" if project else text.GONE
    return await text.result(call, result, line)


async def _redact(call: Call, request: inputs.ProjectRedact) -> str:
    result = await redaction.redact(call, request)
    what = f"{result.occurrences} occurrences"
    what += f", in {listed(result.task_refs)}" if result.task_refs else ""
    if result.redacted:
        return f"Redacted {what}. Backups may still hold the secret, so have it changed."
    return f"Preview: {what}. Send preview: false to redact."


PROJECT = Tool(
    "piyaz_project",
    "list, create (title) or update (projectId). Rules bind every task, or those with their paths"
    " or tags. redact erases a secret (text) everywhere; it previews unless preview is false.",
    {"list": _list, "create": _create, "update": _update, "redact": _redact},
    {"identifier": "Prefix of refs: 2 to 12 letters and digits.", "removeRules": "Ids such as r1."},
    destructive=True,
)
