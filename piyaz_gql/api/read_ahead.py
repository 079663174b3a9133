"""For the commonest calls, one statement reads an object and the field that is asked of it."""

from typing import NamedTuple

from piyaz_gql.context.document import Context
from piyaz_gql.model.enums import ContextDepth, TaskState
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Project, Task
from piyaz_gql.operations.briefings import contexts
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import task_lists
from piyaz_gql.operations.tasks.task_lists import Fields


class ContextAsked(NamedTuple):
    depth: ContextDepth
    max_bytes: int
    earlier_work: int


class ReadAhead:
    """Each thing is handed over once, so that nothing is kept that the response does not hold."""

    def __init__(self) -> None:
        self._contexts: dict[tuple[str, ContextAsked], Context] = {}
        self._ready: dict[tuple[str, Window, Fields], Page[Task]] = {}

    async def task_with_context(self, call: Call, key: str, asked: ContextAsked) -> Task | None:
        (found,) = await contexts.read_contexts(call, [key], *asked)
        if found is None:
            return None
        task, context = found
        self._contexts[task.id, asked] = context
        return task

    def take_context(self, task: Task, asked: ContextAsked) -> Context | None:
        return self._contexts.pop((task.id, asked), None)

    async def project_with_ready(
        self, call: Call, key: str, window: Window, fields: Fields
    ) -> Project | None:
        found = await task_lists.project_with_queue(call, key, TaskState.READY, window, fields)
        if found is None:
            return None
        project, ready = found
        self._ready[project.id, window, fields] = ready
        return project

    def take_ready(self, project: Project, window: Window, fields: Fields) -> Page[Task] | None:
        return self._ready.pop((project.id, window, fields), None)
