"""Finding and listing tasks. `fields` names the fields of Task that the caller will read."""

from collections.abc import Mapping, Sequence
from typing import Any

from piyaz_gql.database.rows import PROJECT, TASK_FIELDS, columns
from piyaz_gql.database.terms import project_term
from piyaz_gql.database.torn import rereads
from piyaz_gql.model import limits
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.enums import TaskState
from piyaz_gql.model.errors import not_found
from piyaz_gql.model.inputs import TaskFilter
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.pages import Page, Window, minor_of
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.words import query_terms
from piyaz_gql.operations.projects.projects import visible_project
from piyaz_gql.operations.services import Call

Fields = tuple[str, ...]

_FEW = {TaskState.IN_PROGRESS, TaskState.IN_REVIEW}  # states that stay small as a project grows
_LISTS = ("status", "state", "priority", "tags")


@rereads
async def find_tasks(call: Call, keys: Sequence[str], fields: Fields) -> list[Task | None]:
    wanted = columns("project_id", *fields)
    lookups = [lookup_key(key) for key in keys]
    (rows,) = await call.database.run("find_tasks", keys=list(set(lookups)), fields=wanted.stored)
    found = {key: wanted.read(row) for key, row in rows if call.caller.sees(row[0])}
    return [found.get(key) for key in lookups]


async def get_task(call: Call, key: str, fields: Fields = TASK_FIELDS) -> Task:
    (task,) = await find_tasks(call, [key], fields)
    if task is None:
        raise not_found("task", key, ["task_id"])
    return task


@rereads
async def tasks_by_number(
    call: Call, project_id: str, numbers: Sequence[int], fields: Fields
) -> dict[int, Task]:
    if not numbers:
        return {}
    wanted = columns("number", *fields)
    (rows,) = await call.database.run(
        "find_tasks_by_number", project_id=project_id, numbers=numbers, fields=wanted.stored
    )
    return {row[0]: wanted.read(row) for row in rows}


async def tasks_behind(
    call: Call, project_id: str, pages: Sequence[Page[int]], fields: Fields
) -> list[Page[tuple[int, Task]]]:
    """Pairs each sort key, which ends in a task's number, with that task."""
    numbers = list({minor_of(key) for page in pages for key in page.nodes})
    tasks = await tasks_by_number(call, project_id, numbers, fields)
    return [
        page.holding([(key, task) for key in page.nodes if (task := tasks.get(minor_of(key)))])
        for page in pages
    ]


async def queue(
    call: Call, project: Project, state: TaskState, window: Window, fields: Fields
) -> Page[Task]:
    """The tasks in a state that the project counts, by priority and then number."""
    found = await project_with_queue(call, project.id, state, window, fields)
    return found[1] if found else Page([], 0, False, None)


@rereads
async def project_with_queue(
    call: Call, key: str, state: TaskState, window: Window, fields: Fields
) -> tuple[Project, Page[Task]] | None:
    wanted = columns(*fields)
    found = await call.database.run(
        "list_queue",
        key=lookup_key(key),
        project_fields=PROJECT.stored,
        state=state,
        after=window.start("queue"),
        limit=window.fetch,
        fields=wanted.stored,
    )
    if not found or not (project := visible_project(call, found[0])):
        return None
    page = window.page("queue", found[1], lambda row: row[0], getattr(project, state.lower()))
    return project, page.holding([wanted.read(row[1:]) for row in page.nodes])


@rereads
async def list_tasks(
    call: Call, project: Project, by: TaskFilter, window: Window, fields: Fields, counted: bool
) -> Page[Task]:
    """Unless `counted`, the page's total may be wrong: counting can mean reading every task."""
    problems = Problems()
    text = (by.get("text") or "").strip()
    problems.within(len(text), limits.SEARCH_TEXT, "characters", ["filter", "text"])
    for name in _LISTS:
        problems.within(len(by.get(name) or ()), limits.LIST_ITEMS, "items", ["filter", name])  # type: ignore[arg-type]
    problems.refuse_if_any()

    # An empty list asks for nothing in particular.
    conditions = {name: value for name, value in by.items() if value not in (None, [])}
    conditions.pop("text", None)
    wanted = columns(*fields)
    source = _narrow_source(project, text, conditions)
    order = "search" if source else "tasks"
    after = window.start(order)
    if not source:
        scans_all = counted and conditions
        source = {
            "start": 0 if scans_all else after,
            "scan": limits.PROJECT_TASKS if scans_all else window.fetch,
        }
    total, rows = await call.database.run(
        "search_tasks" if order == "search" else "list_tasks",
        project_id=project.id,
        after=after,
        limit=window.fetch,
        fields=wanted.stored,
        **conditions,
        **source,
    )
    total = total if text or conditions else project.total
    page = window.page(order, rows, lambda row: row[0], total)
    return page.holding([wanted.read(row) for _, row in page.nodes])


def _narrow_source(project: Project, text: str, conditions: Mapping[str, Any]) -> dict[str, Any]:
    """How an index can name the few tasks that might match; nothing if none can."""
    if text:
        terms = query_terms(text)
        query = " ".join(f"+{term}" for term in (project_term(project.id), *terms))
        return {
            "terms_query": query if terms else None,
            "terms": [f" {term} " for term in terms],
            "ref": lookup_key(text),
        }
    if "external_id" in conditions:
        return {"by_external_id": conditions["external_id"], "terms": []}
    states = set(conditions.get("state") or conditions.get("status") or ())
    return {"by_states": list(states), "terms": []} if states and states <= _FEW else {}
