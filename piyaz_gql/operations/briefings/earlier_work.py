"""Finds the finished tasks that are most like a job, though nobody linked them to it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from piyaz_gql.context.document import Document
from piyaz_gql.context.ranking import Candidate, Likeness
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.database.rows import columns
from piyaz_gql.database.terms import project_term
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import likeness
from piyaz_gql.operations.briefings.neighbourhoods import read_work
from piyaz_gql.operations.services import Call

_CANDIDATES = 20  # the index chooses these, by every project's word counts; we rank them by ours
_OPENING = 1_200  # characters: more than an entry has room for
_CANDIDATE = columns("number", "title", "kind", "status", "status_since", "decisions")


async def suggest_earlier_work(call: Call, documents: Sequence[Document], count: int) -> None:
    """Gives each document up to `count` tasks that it does not name yet."""
    views = {
        document: view for document in documents if (view := await _view(call, document.sheet))
    }
    if not views:
        return
    found = await read_whole(
        call.database,
        "find_earlier_work",
        lambda searches: [[_candidate(**row) for row in rows] for rows in searches],
        searches=[_search(document.sheet, view) for document, view in views.items()],
        limit=_CANDIDATES,
        fields=_CANDIDATE.stored,
        cap=_OPENING,
        opening=_OPENING,
        files=likeness.FILES_COMPARED,
    )
    for (document, view), candidates in zip(views.items(), found, strict=True):
        document.suggest(view.best(candidates, count))


async def _view(call: Call, sheet: Sheet) -> Likeness | None:
    """None when there is nothing to look for, or nothing to find."""
    project = sheet.around.project
    if not (project.done or project.cancelled) or not (job := likeness.of_job(sheet.task)):
        return None
    view = Likeness(job, await call.services.vocabularies.of(project))
    return view if view.terms_to_seek() else None


def _search(sheet: Sheet, view: Likeness) -> dict[str, Any]:
    terms = " ".join([f"{term}^{stress:.2f}" for term, stress in view.terms_to_seek().items()])
    return {
        "query": f"+{project_term(sheet.task.project_id)} +({terms})",
        "named": list(sheet.named),
    }


def _candidate(task: list[Any], work: dict[str, Any], terms: str) -> Candidate:
    return Candidate(_CANDIDATE.read(task), read_work(work), Counter(terms.split()))
