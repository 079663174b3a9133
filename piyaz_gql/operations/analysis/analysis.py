"""The critical path and the execution order, as pages of tasks."""

from typing import NamedTuple

from piyaz_gql.model.enums import PathMeasure
from piyaz_gql.model.pages import Page, Window, minor_of
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.schedule import CriticalPath, Schedule, wave_of
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import Fields, tasks_by_number

# These are short, and cannot change without an event.
_KEPT = frozenset("id project_id number ref title status state priority estimate".split())


class Step(NamedTuple):
    wave: int
    task: Task


async def critical_path(call: Call, project: Project, by: PathMeasure) -> CriticalPath:
    return (await _schedule(call, project)).critical_path(by)


async def tasks_on_path(
    call: Call, project: Project, path: CriticalPath, window: Window, fields: Fields
) -> Page[Task]:
    places = window.page_of_keys("path", range(len(path.numbers)))
    numbers = [path.numbers[place] for place in places.nodes]
    tasks = await _tasks(call, project, numbers, fields)
    return places.holding([tasks[number] for number in numbers if number in tasks])


async def execution_order(
    call: Call, project: Project, window: Window, fields: Fields
) -> Page[Step]:
    keys = window.page_of_keys("steps", (await _schedule(call, project)).steps)
    waves = {minor_of(key): wave_of(key) for key in keys.nodes}
    tasks = await _tasks(call, project, list(waves), fields)
    return keys.holding([Step(wave, tasks[n]) for n, wave in waves.items() if n in tasks])


async def _schedule(call: Call, project: Project) -> Schedule:
    graph = call.services.copies.of(project).graph
    await graph.update(call.database, call.writer, project)
    return graph.schedule


async def _tasks(
    call: Call, project: Project, numbers: list[int], fields: Fields
) -> dict[int, Task]:
    if not _KEPT.issuperset(fields):
        return await tasks_by_number(call, project.id, numbers, fields)
    kept, key = call.services.copies.of(project).graph.pages(project), (*fields, *numbers)
    if (tasks := kept.get(key)) is None:
        tasks = kept[key] = await tasks_by_number(call, project.id, numbers, fields)
    return tasks
