"""Reading, creating, changing and deleting projects."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from piyaz_gql.database import deadline
from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Runner, Transaction
from piyaz_gql.database.hidden_projects import HiddenProject
from piyaz_gql.database.receipts import Receipt
from piyaz_gql.database.rows import PROJECT_FIELDS, properties_of
from piyaz_gql.database.writer import Anchor, archived
from piyaz_gql.model import names
from piyaz_gql.model.checks import check
from piyaz_gql.model.edits import set_fields
from piyaz_gql.model.enums import ErrorCode, EventType, ProjectStatus, Role
from piyaz_gql.model.errors import ExpectedError, not_found, refusal
from piyaz_gql.model.inputs import ProjectCreate, ProjectDelete, ProjectFields, ProjectUpdate
from piyaz_gql.model.outcomes import Outcome
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Project
from piyaz_gql.operations.services import Call

_EDITABLE = ("title", "description", "status", "categories")
_NO_PROJECT_YET = ""


async def find_projects(call: Call, keys: Sequence[str]) -> list[Project | None]:
    wanted = [names.lookup_key(key) for key in keys]
    (rows,) = await call.database.run("find_projects", keys=wanted, fields=PROJECT_FIELDS)
    found = {key: visible_project(call, row) for key, row in rows}
    return [found.get(key) for key in wanted]


def visible_project(call: Call, row: Sequence[Any]) -> Project | None:
    # A project that is being deleted at this moment has lost all but its id.
    return Project(*row) if None not in row and call.caller.sees(row[0]) else None


async def get_project(call: Call, key: str) -> Project:
    (project,) = await find_projects(call, [key])
    if project is None:
        raise not_found("project", key, ["project_id"])
    return project


async def list_projects(call: Call, window: Window) -> Page[Project]:
    visible = call.caller.project_ids
    total, rows = await call.database.run(
        "list_projects",
        visible=None if visible is None else list(visible),
        after=window.start("projects"),
        limit=window.fetch,
        fields=PROJECT_FIELDS,
    )
    projects = [Project(*row) for row in rows if None not in row]
    return window.page("projects", projects, lambda project: project.position, total)


async def create_project(call: Call, request: ProjectCreate) -> Outcome:
    call.caller.require_everywhere(Role.WRITE)
    title = request.get("title") or ""
    check({**request, "title": title})
    receipt = Receipt.of(call.caller, "projectCreate", request)

    async def work(tx: Transaction) -> Outcome:
        _, projects_made, now = await tx.run("lock_store")
        if receipt and (
            row := await tx.run("find_receipt", key=receipt.key, scope=_NO_PROJECT_YET)
        ):
            return await receipt.replay(tx, *row[0])
        identifier = await choose_identifier(tx, request.get("identifier"), title)
        project = Project(names.new_id(), identifier, title, now, now)
        given = {name: value for name, value in _edits(request).items() if value is not None}
        list(set_fields(project, given, _EDITABLE))
        await publish(tx, project, projects_made)
        write = Write(tx, call.caller, project, {}, now)
        write.record(EventType.PROJECT_CREATED, f"Created project {identifier}", after=title)
        await write.save()
        outcome = Outcome(project=project)
        if receipt:
            await receipt.spend(tx, _NO_PROJECT_YET, outcome, now)
        return outcome

    return await call.database.transact(work)


async def choose_identifier(runner: Runner, wanted: str | None, title: str) -> str:
    if wanted is not None and not names.is_identifier(wanted.strip()):
        raise refusal(ErrorCode.INVALID_INPUT, names.IDENTIFIER_RULE, ["identifier"])
    stem = names.identifier_stem(title) if wanted is None else names.lookup_key(wanted)
    (taken,) = await runner.run("find_identifiers", stem=stem)
    if wanted is not None and stem in taken:
        message = f"A project with the identifier {stem} already exists."
        raise refusal(ErrorCode.IDENTIFIER_TAKEN, message, ["identifier"])
    return names.free_identifier(stem, set(taken))


async def publish(tx: Transaction, project: Project, projects_made: int | None) -> None:
    """Only under the store's lock, which is also where `projects_made` comes from."""
    project.position = (projects_made or 0) + 1
    await tx.run("publish_project", project=properties_of(project))
    await tx.run("update_store", changes={"projects_made": project.position})


async def update_project(call: Call, request: ProjectUpdate) -> Outcome:
    async def operation(write: Write) -> Outcome:
        check(request, not_null=_EDITABLE)
        project = write.project
        if project.status == request.get("status", project.status) == ProjectStatus.ARCHIVED:
            raise archived(project)
        for change in set_fields(project, _edits(request), _EDITABLE):
            summary = f"Changed the {change.field} of project {project.identifier}"
            write.record(EventType.PROJECT_UPDATED, summary, **change._asdict())
        return Outcome(project=project)

    anchor = Anchor("project", request["project_id"], "project_id")
    return await call.writer.write(
        call.caller, "projectUpdate", request, anchor, operation, even_if_archived=True
    )


def _edits(request: ProjectFields) -> dict[str, object]:
    categories = request.get("categories")
    return {**request, "categories": list(dict.fromkeys(categories))} if categories else {**request}


async def delete_project(call: Call, request: ProjectDelete) -> Outcome:
    preview = request["preview"]

    async def operation(write: Write) -> Outcome:
        project = write.project
        if not preview:
            await write.tx.run("hide_project", id=project.id)
        edge_count = project.depends_on + project.relates_to
        return Outcome(
            project, deleted=not preview, task_count=project.total, edge_count=edge_count
        )

    anchor = Anchor("project", request["project_id"], "project_id")
    outcome = await call.writer.write(
        call.caller, "projectDelete", {}, anchor, operation, role=Role.ADMIN, even_if_archived=True
    )
    if outcome.deleted and outcome.project:
        # It is gone already; if the purge is cut short, the next sweep finishes it.
        with deadline.lifted(), suppress(ExpectedError):
            space = HiddenProject(call.database, outcome.project.id)
            if await space.take(idle_since=0):
                await space.discard()
        deadline.restart()
    return outcome
