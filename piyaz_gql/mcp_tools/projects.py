"""piyaz_project."""

from functools import partial

from typing_extensions import TypedDict

from piyaz_gql.mcp_tools import answers, items
from piyaz_gql.mcp_tools.answers import Answer
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import inputs
from piyaz_gql.model.names import listed
from piyaz_gql.model.results import ProjectResult
from piyaz_gql.operations.projects import projects, redaction
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import shipping


class _List(TypedDict, total=False):
    after: str


async def _list(call: Call, request: _List) -> Answer:
    page = partial(projects.list_projects, call)
    return await answers.listing("project{s}", page, items.project, request.get("after"))


async def _create(call: Call, request: inputs.ProjectCreate) -> Answer:
    return await _of_project(call, await projects.create_project(call, request))


async def _update(call: Call, request: inputs.ProjectUpdate) -> Answer:
    return await _of_project(call, await projects.update_project(call, request))


async def _of_project(call: Call, result: ProjectResult) -> Answer:
    if (project := result.project) is None:
        return await answers.of_write(call, result, answers.GONE, project=None)
    line, data = items.project(project)
    line = f"{line} (id {project.id})"
    return await answers.of_write(call, result, line, project=data | {"id": project.id})


async def _redact(call: Call, request: inputs.ProjectRedact) -> Answer:
    result = await redaction.redact(call, request)
    what = f"{result.occurrences} occurrences"
    what += f", in {listed(result.task_refs)}" if result.task_refs else ""
    message = f"Preview: {what}. Send preview: false to redact."
    if result.redacted:
        message = f"Redacted {what}. Backups may still hold the secret, so have it changed."
    return await answers.of_write(
        call, result, message, redacted=result.redacted, occurrences=result.occurrences
    )


async def _shipped(call: Call, request: inputs.TaskShip) -> Answer:
    result = await shipping.ship(call, request)
    message = f"Shipped {listed(result.task_refs) or 'nothing'}."
    return await answers.of_write(call, result, message, shipped=len(result.task_refs))


PROJECT = Tool(
    "piyaz_project",
    "list, create (title) or update (projectId). Rules bind every task, or those with their paths"
    " or tags. redact erases a secret (text) everywhere; it previews unless preview is false. "
    "shipped says that taskIds, or all landed tasks, are in the team's branch.",
    {"list": _list, "create": _create, "update": _update, "redact": _redact, "shipped": _shipped},
    {"identifier": "Prefix of refs: 2 to 12 letters and digits.", "removeRules": "Ids such as r1."},
    destructive=True,
)
