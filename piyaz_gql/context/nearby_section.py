"""Who else is at work near a task, on what, and in which files."""

from posixpath import dirname

from piyaz_gql.context.items import Item
from piyaz_gql.context.neighbourhood import AtWork, Neighbour
from piyaz_gql.context.parts import Part
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.model.enums import TaskStatus
from piyaz_gql.model.files import FileSet

_MOST_SHOWN = 10


def nearby(sheet: Sheet) -> list[Part]:
    """Those with its files come first, then its siblings and neighbours, then its folders'."""
    task = sheet.task
    if not (others := [it for it in sheet.at_work.values() if it.number not in sheet.titled]):
        return []
    files, folders = FileSet(task.files), set(map(dirname, task.files))
    parents = {ancestor.number for ancestor in sheet.around.ancestors}

    def closeness(other: AtWork) -> tuple[bool, ...]:
        is_sibling = other.parent_number is not None and other.parent_number == task.parent_number
        return (
            files.overlaps(other.files),
            is_sibling or other.number in sheet.named,
            not folders.isdisjoint(map(dirname, other.files)),
            other.parent_number in parents,
        )

    near = sorted((it for it in others if any(closeness(it))), key=closeness, reverse=True)
    tasks = [Neighbour(it.number, it.title, TaskStatus.IN_PROGRESS) for it in near[:_MOST_SHOWN]]
    return sheet.entries([Item(sheet, it).entry for it in tasks], "others at work", leading=0)
