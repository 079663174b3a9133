"""Reading, creating, changing and deleting projects."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from piyaz_gql.database import deadline
from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Runner, Transaction
from piyaz_gql.database.hidden_projects import HiddenProject
from piyaz_gql.database.receipts import Receipt
from piyaz_gql.database.rows import PROJECT, properties_of
from piyaz_gql.database.torn import read_whole
from piyaz_gql.database.writer import Anchor, archived, save
from piyaz_gql.model import names
from piyaz_gql.model.access import Caller
from piyaz_gql.model.checks import check
from piyaz_gql.model.edits import idle_parts, set_fields
from piyaz_gql.model.enums import ErrorCode, EventType, ProjectStatus, Role
from piyaz_gql.model.errors import ExpectedError, not_found, refusal
from piyaz_gql.model.fields import settable
from piyaz_gql.model.inputs import ProjectCreate, ProjectDelete, ProjectUpdate
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Project
from piyaz_gql.model.results import DeleteResult, ProjectResult
from piyaz_gql.operations import hints
from piyaz_gql.operations.projects.rules import change_rules
from piyaz_gql.operations.services import Call

_EDITABLE = tuple(settable(Project, creating=False))
_NO_PROJECT_YET = ""


async def find_projects(call: Call, keys: Sequence[str]) -> list[Project | None]:
    wanted = [names.lookup_key(key) for key in keys]
    found = await read_whole(
        call.database,
        "find_projects",
        lambda rows: {key: visible_project(call, row) for key, row in rows},
        keys=wanted,
        fields=PROJECT.stored,
    )
    return [found.get(key) for key in wanted]


def visible_project(call: Call, row: Sequence[Any]) -> Project | None:
    return project if call.caller.sees((project := PROJECT.read(row)).id) else None


async def get_project(call: Call, key: str) -> Project:
    (project,) = await find_projects(call, [key])
    if project is None:
        raise not_found("project", key, ["project_id"])
    return project


async def list_projects(call: Call, window: Window) -> Page[Project]:
    visible = call.caller.project_ids
    return await read_whole(
        call.database,
        "list_projects",
        lambda total, rows: window.page("projects", PROJECT.read_all(rows), _position, total),
        visible=None if visible is None else list(visible),
        after=window.start("projects"),
        limit=window.fetch,
        fields=PROJECT.stored,
    )


def _position(project: Project) -> int:
    return project.position


async def create_project(call: Call, request: ProjectCreate) -> ProjectResult:
    call.caller.require_everywhere(Role.WRITE)
    title = request.get("title") or ""
    check(ProjectCreate, {**request, "title": title})
    receipt = Receipt.of(call.caller, "projectCreate", request)

    async def work(tx: Transaction) -> ProjectResult:
        _, projects_made, now = await tx.run("lock_store")
        if receipt and (
            row := await tx.run("find_receipt", key=receipt.key, scope=_NO_PROJECT_YET)
        ):
            return await receipt.replay(tx, ProjectResult, row[0])
        write = await stage_project(tx, call.caller, request, projects_made, now)
        result = ProjectResult(write.project)
        await save(write, result, receipt, _NO_PROJECT_YET)
        return result

    return await call.database.transact(work)


async def stage_project(
    tx: Transaction, caller: Caller, request: ProjectCreate, projects_made: int | None, now: int
) -> Write:
    """Under the store's lock."""
    title = request["title"]
    identifier = await choose_identifier(tx, request.get("identifier"), title)
    project = Project(names.new_id(), identifier, title, now, now)
    given = {name: value for name, value in _edits(request).items() if value is not None}
    list(set_fields(project, given, _EDITABLE))
    await publish(tx, project, projects_made)
    write = Write(tx, caller, project, now)
    write.record(EventType.PROJECT_CREATED, f"Created project {identifier}", after=title)
    await change_rules(write, request.get("rules"))
    return write


async def choose_identifier(
    runner: Runner, wanted: str | None, title: str, avoid: Collection[str] = ()
) -> str:
    """`avoid` holds identifiers that are not to be derived."""
    if wanted is not None and not names.is_identifier(wanted.strip()):
        raise refusal(ErrorCode.INVALID_INPUT, names.IDENTIFIER_RULE, ["identifier"])
    stem = names.identifier_stem(title) if wanted is None else names.lookup_key(wanted)
    (taken,) = await runner.run("find_identifiers", stem=stem)
    if wanted is not None and stem in taken:
        message = f"A project with the identifier {stem} already exists."
        raise refusal(ErrorCode.IDENTIFIER_TAKEN, message, ["identifier"])
    return names.free_identifier(stem, {*taken, *avoid}) if wanted is None else stem


async def publish(tx: Transaction, project: Project, projects_made: int | None) -> None:
    """Only under the store's lock, which is also where `projects_made` comes from."""
    project.position = (projects_made or 0) + 1
    await tx.run("publish_project", project=properties_of(project))
    await tx.run("update_store", changes={"projects_made": project.position})


async def update_project(call: Call, request: ProjectUpdate) -> ProjectResult:
    async def operation(write: Write) -> ProjectResult:
        check(ProjectUpdate, request)
        project = write.project
        if project.status == request.get("status", project.status) == ProjectStatus.ARCHIVED:
            raise archived(project)
        for change in set_fields(project, _edits(request), _EDITABLE):
            what = "review setting" if change.field == "requireReview" else change.field
            summary = f"Changed the {what} of project {project.identifier}"
            write.record(EventType.PROJECT_UPDATED, summary, **change._asdict())
        await change_rules(write, request.get("add_rules"), request.get("remove_rules"))
        idle = [] if write.staged.events else idle_parts(project.identifier, request, _EDITABLE)
        return ProjectResult(project, hints=hints.if_idle(list(idle)))

    anchor = Anchor("project", request["project_id"], "project_id")
    return await call.writer.write(
        call.caller,
        "projectUpdate",
        ProjectResult,
        request,
        anchor,
        operation,
        even_if_archived=True,
    )


def _edits(request: Mapping[str, Any]) -> dict[str, object]:
    categories = request.get("categories")
    return {**request, "categories": list(dict.fromkeys(categories))} if categories else {**request}


async def delete_project(call: Call, request: ProjectDelete) -> DeleteResult:
    preview, project_id = request["preview"], ""

    async def operation(write: Write) -> DeleteResult:
        nonlocal project_id
        project, project_id = write.project, write.project.id
        if not preview:
            await write.tx.run("hide_project", id=project.id)
        return DeleteResult(not preview, project.total, project.depends_on + project.relates_to)

    anchor = Anchor("project", request["project_id"], "project_id")
    result = await call.writer.write(
        call.caller,
        "projectDelete",
        DeleteResult,
        {},
        anchor,
        operation,
        role=Role.ADMIN,
        even_if_archived=True,
    )
    if result.deleted:
        # It is gone already; if the purge is cut short, the next sweep finishes it.
        with deadline.lifted(), suppress(ExpectedError):
            space = HiddenProject(call.database, project_id)
            if await space.take(idle_since=0):
                await space.discard()
        deadline.restart()
    return result
