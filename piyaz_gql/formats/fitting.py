"""Brings a task that was read from a file within the limits of the model, or refuses it."""

from collections.abc import Collection, Iterable

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.plan import ImportedTask
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import refusal


def fit(task: ImportedTask, source: Entry) -> ImportedTask:
    _fit_title(task, source)
    task.tags = _distinct(task.tags)
    task.files = _distinct(task.files)
    task.assignees = _distinct(task.assignees)
    ticked = {text for text, checked in task.criteria if checked}
    task.criteria = [(text, text in ticked) for text in dict(task.criteria)]
    for what, size, limit in _sizes(task):
        check_size(source, what, size, limit)
    return task


def paragraphs(*texts: str) -> str | None:
    """The texts that say something, as one."""
    return "\n\n".join(filter(str.strip, texts)) or None


def check_size(source: Entry, what: str, size: int, limit: int) -> None:
    if size > limit:
        cause = f"{what} is {size:,}, past the limit of {limit:,}"
        raise source.refuse(cause, ErrorCode.LIMIT_EXCEEDED)


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        message = f"The file is past the limit of {limit:,} {what}."
        raise refusal(ErrorCode.LIMIT_EXCEEDED, message)


def _fit_title(task: ImportedTask, source: Entry) -> None:
    task.title = task.title.strip()
    if not task.title:
        source.changed("A task with no title took its id as one")
        task.title = task.external_id
    if len(task.title) > limits.TITLE:
        source.changed(
            f"A title past {limits.TITLE:,} characters was cut, and kept whole in the description"
        )
        task.description = paragraphs(task.title, task.description) or ""
        task.title = task.title[: limits.TITLE - 1] + "…"


def _distinct(labels: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, labels))))


def _sizes(task: ImportedTask) -> Iterable[tuple[str, int, int]]:
    return (
        ("the length of the id", len(task.external_id), limits.EXTERNAL_ID),
        ("the length of the description", len(task.description), limits.LONG_TEXT),
        ("the length of the plan", len(task.implementation_plan or ""), limits.LONG_TEXT),
        ("the length of the record", len(task.execution_record or ""), limits.LONG_TEXT),
        ("the length of the category", len(task.category or ""), limits.LABEL),
        ("the length of a criterion", _longest(dict(task.criteria)), limits.SHORT_TEXT),
        ("the length of a tag", _longest(task.tags), limits.LABEL),
        ("the length of an assignee", _longest(task.assignees), limits.LABEL),
        ("the length of a link", _longest(task.links), limits.LOCATOR),
        ("the length of a path", _longest(task.files), limits.LOCATOR),
        ("the number of files", len(task.files), limits.FILES),
        ("the number of criteria", len(task.criteria), limits.LIST_ITEMS),
        ("the number of tags", len(task.tags), limits.LIST_ITEMS),
        ("the number of assignees", len(task.assignees), limits.LIST_ITEMS),
    )


def _longest(texts: Collection[str]) -> int:
    return max(map(len, texts)) if texts else 0
