"""The critical path and the execution order, as pages of tasks."""

from typing import NamedTuple

from piyaz_gql.model.enums import PathMeasure
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Project, Task
from piyaz_gql.model.schedule import CriticalPath, wave_of
from piyaz_gql.network.services import Call
from piyaz_gql.network.task_lists import Fields, tasks_behind, tasks_by_number


class Step(NamedTuple):
    wave: int
    task: Task


async def critical_path(call: Call, project: Project, by: PathMeasure) -> CriticalPath:
    return (await call.services.schedules.of(project)).critical_path(by)


async def tasks_on_path(
    call: Call, project: Project, path: CriticalPath, window: Window, fields: Fields
) -> Page[Task]:
    places = window.page_of_keys("path", range(len(path.numbers)))
    numbers = [path.numbers[place] for place in places.nodes]
    tasks = await tasks_by_number(call, project.id, numbers, fields)
    return places.holding([tasks[number] for number in numbers if number in tasks])


async def execution_order(
    call: Call, project: Project, window: Window, fields: Fields
) -> Page[Step]:
    keys = window.page_of_keys("steps", (await call.services.schedules.of(project)).steps)
    (page,) = await tasks_behind(call, project.id, [keys], fields)
    return page.holding([Step(wave_of(key), task) for key, task in page.nodes])
