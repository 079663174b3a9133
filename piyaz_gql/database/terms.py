"""The words that are stored beside a task, for the full-text index. No write waits for them."""

from typing import Any

from piyaz_gql.model.records import Task
from piyaz_gql.model.words import index_terms

WORDED = frozenset(
    {"title", "tags", "description", "external_id", "implementation_plan", "execution_record"}
    | {"criteria", "decisions", "files", "links"}
)


def search_properties(task: Task) -> dict[str, Any]:
    return {
        "title_terms": spaced_terms(task.title),
        "terms": project_term(task.project_id) + spaced_terms(_searched(task)),
        "unindexed": None,
    }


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
