"""The words that are stored beside a task, for the full-text indexes."""

from collections.abc import Collection
from typing import Any

from piyaz_gql.model import likeness
from piyaz_gql.model.enums import FINISHED
from piyaz_gql.model.records import Task
from piyaz_gql.model.words import index_terms

_WORDED = frozenset(
    {"title", "tags", "description", "external_id", "implementation_plan", "execution_record"}
    | {"criteria", "decisions", "files", "links"}
)
SEARCHED = _WORDED | {"status"}


def search_properties(task: Task, changed: Collection[str] = SEARCHED) -> dict[str, Any]:
    """Those that a change to these fields outdates."""
    stored: dict[str, Any] = {}
    if SEARCHED.isdisjoint(changed):
        return stored  # such a task may have been read only in part
    project = project_term(task.project_id)
    if "title" in changed:
        stored["title_terms"] = spaced_terms(task.title)
    if not _WORDED.isdisjoint(changed):
        stored["terms"] = project + spaced_terms(_searched(task))
    if task.status in FINISHED:
        stored["likeness"] = " ".join([project, *likeness.of_finished(task)])
    elif "status" in changed:
        stored["likeness"] = None
    return stored


def _searched(task: Task) -> str:
    texts = [task.title, task.description, task.external_id, task.implementation_plan]
    texts += [task.execution_record, *task.tags, *task.files]
    texts += [criterion.text for criterion in task.criteria]
    texts += [decision.text for decision in task.decisions]
    texts += [link.url for link in task.links]
    return "\n".join(filter(None, texts))


def spaced_terms(text: str) -> str:
    """With a space on each side of every term, so that CONTAINS can ask for a whole one."""
    return " ".join(["", *index_terms(text), ""])


def project_term(project_id: str) -> str:
    """Keeps a search inside its project. No word of a user's can hold an underscore."""
    return "p_" + project_id.replace("-", "")
