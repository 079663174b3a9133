"""Finding and listing tasks. `fields` names the fields of Task that the caller will read."""

from collections.abc import Mapping, Sequence
from typing import Any

from piyaz_gql.database.rows import PROJECT, TASK_FIELDS, columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import limits
from piyaz_gql.model.checks import Problems
from piyaz_gql.model.enums import TaskOrder, TaskState
from piyaz_gql.model.errors import not_found
from piyaz_gql.model.inputs import TaskFilter
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.pages import Page, Window, minor_of
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.times import LAST_NUMBER, latest_first
from piyaz_gql.operations.projects.projects import visible_project
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.search import by_text

Fields = tuple[str, ...]

# States that stay small as a project grows.
_FEW = {TaskState.IN_PROGRESS, TaskState.IN_REVIEW, TaskState.WAITING}
# The statement that lists tasks in an order, and the stored property that rises in it.
_ORDERS = {
    TaskOrder.NUMBER: ("list_tasks", "number"),
    TaskOrder.PRIORITY: ("list_tasks_by_priority", "rank"),
    TaskOrder.UPDATED: ("list_tasks_by_update", "updated_order"),
    TaskOrder.FINISHED: ("list_tasks_by_finish", "finished_order"),
}
_KEY_BITS = 63
_READ_HERE = ("text", "prefixes", "parent_id")  # the rest of a filter goes to task_filter.cypher


async def find_tasks(call: Call, keys: Sequence[str], fields: Fields) -> list[Task | None]:
    wanted = columns("project_id", *fields)
    lookups = [lookup_key(key) for key in keys]
    found = await read_whole(
        call.database,
        "find_tasks",
        lambda rows: {key: wanted.read(row) for key, row in rows if call.caller.sees(row[0])},
        keys=list(set(lookups)),
        fields=wanted.stored,
    )
    return [found.get(key) for key in lookups]


async def get_task(call: Call, key: str, fields: Fields = TASK_FIELDS) -> Task:
    (task,) = await find_tasks(call, [key], fields)
    if task is None:
        raise not_found("task", key, ["task_id"])
    return task


async def tasks_by_number(
    call: Call, project_id: str, numbers: Sequence[int], fields: Fields
) -> dict[int, Task]:
    if not numbers:
        return {}
    wanted = columns("number", *fields)
    return await read_whole(
        call.database,
        "find_tasks_by_number",
        lambda rows: {task.number: task for task in wanted.read_all(rows)},
        project_id=project_id,
        numbers=numbers,
        fields=wanted.stored,
    )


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


async def project_with_queue(
    call: Call, key: str, state: TaskState, window: Window, fields: Fields
) -> tuple[Project, Page[Task]] | None:
    wanted = columns(*fields)

    def decode(*found: Any) -> tuple[Project, Page[Task]] | None:
        if not found or not (project := visible_project(call, found[0])):
            return None
        page = window.page("queue", found[1], lambda row: row[0], getattr(project, state.lower()))
        return project, page.holding([wanted.read(row[1:]) for row in page.nodes])

    return await read_whole(
        call.database,
        "list_queue",
        decode,
        key=lookup_key(key),
        project_fields=PROJECT.stored,
        state=state,
        after=window.start("queue"),
        limit=window.fetch,
        fields=wanted.stored,
    )


async def list_tasks(
    call: Call,
    project: Project,
    by: TaskFilter,
    window: Window,
    fields: Fields,
    counted: bool,
    order_by: TaskOrder | None = None,
) -> Page[Task]:
    """Unless `counted`, the page's total may be wrong: counting can mean reading every task."""
    text = (by.get("text") or "").strip()
    problems = Problems()
    problems.within(len(text), limits.SEARCH_TEXT, "characters", ["filter", "text"])
    problems.check(TaskFilter, by, ["filter"])
    problems.refuse_if_any()

    # An empty list asks for nothing in particular.
    conditions = {
        n: value for n, value in by.items() if n not in _READ_HERE and value not in (None, [])
    }
    if (parent_id := by.get("parent_id")) is not None:
        conditions["parent_number"] = await _parent_number(call, project, parent_id)
    if text and project.has_unindexed:
        await call.services.indexer.catch_up(project.identifier)
    source = (
        by_text(project, text, bool(by.get("prefixes")))
        if text
        else _narrow_source(conditions, order_by)
    )
    statement, key = _ORDERS[order_by or TaskOrder.NUMBER]
    order = key if order_by else "search" if source else "tasks"
    wanted, after = columns(*fields), window.start(order, bits=_KEY_BITS)
    if source:
        statement = "search_tasks"
        source |= {"order": key if order_by else None, "is_filtered": bool(conditions)}
    else:
        scans_all = counted and conditions
        source = {
            "start": -1 if scans_all else after,
            "end": _last_updated_key(conditions),
            "scan": limits.PROJECT_TASKS if scans_all else window.fetch,
        }

    def decode(total: int, rows: list[Any]) -> Page[Task]:
        page = window.page(
            order, rows, lambda row: row[0], total if text or conditions else project.total
        )
        return page.holding([wanted.read(row) for _, row in page.nodes])

    return await read_whole(
        call.database,
        statement,
        decode,
        project_id=project.id,
        after=after,
        limit=window.fetch,
        fields=wanted.stored,
        **conditions,
        **source,
    )


async def _parent_number(call: Call, project: Project, key: str) -> int:
    (parent,) = await find_tasks(call, [key], ("number",))
    if parent is None or parent.project_id != project.id:
        raise not_found(f"task of project {project.identifier}", key, ["filter", "parent_id"])
    return parent.number


def _narrow_source(conditions: Mapping[str, Any], order_by: TaskOrder | None) -> dict[str, Any]:
    """How an index can name the few tasks that might match; nothing if none can."""
    if "external_id" in conditions:
        return {"by_external_ids": [{"key": conditions["external_id"], "place": 0}]}
    if "parent_number" in conditions:
        return {"by_parent": conditions["parent_number"]}
    states = set(conditions.get("state") or conditions.get("status") or ())
    if states and states <= _FEW:
        return {"by_states": list(states)}
    if conditions.get("out_of_attempts"):
        return {"by_out_of_attempts": True}
    if "updated_since" in conditions:  # in that order, a page is read without the rest
        return {} if order_by == TaskOrder.UPDATED else {"by_update": _last_updated_key(conditions)}
    if conditions.get("unchecked_criteria"):
        return {"by_unchecked_criteria": True}
    return {"by_landing": 0} if conditions.get("landed") else {}


def _last_updated_key(conditions: Mapping[str, Any]) -> int:
    return latest_first(conditions.get("updated_since", 0), LAST_NUMBER)
