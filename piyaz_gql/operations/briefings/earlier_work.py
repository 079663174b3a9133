"""Finds the finished tasks that are most like a job, though nobody linked them to it."""

from piyaz_gql.context.document import Document
from piyaz_gql.context.ranking import closest
from piyaz_gql.model import likeness
from piyaz_gql.operations.services import Call


async def suggest_earlier_work(call: Call, documents: list[Document], count: int) -> None:
    """Gives each document up to `count` tasks that it does not name yet."""
    projects = {it.sheet.around.project.id: it.sheet.around.project for it in documents}
    for project in projects.values():
        if not (project.done or project.cancelled):
            continue
        copy = call.services.copies.of(project).finished
        await copy.update(call.database, project)
        for document in documents:
            if (sheet := document.sheet).task.project_id == project.id:
                job = likeness.of_job(sheet.task)
                document.suggest(closest(job, copy.tasks, sheet.named, count))
