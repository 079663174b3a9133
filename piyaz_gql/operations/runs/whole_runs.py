"""Reads runs with all their texts, a few at a time, for exports and redaction."""

from collections.abc import AsyncIterator, Sequence

from piyaz_gql.database.connection import Runner as Statements
from piyaz_gql.model import limits
from piyaz_gql.model.pages import Window
from piyaz_gql.model.runs import Run, RunTexts, WholeRun
from piyaz_gql.operations.runs import reading, stored

_TEXTS_AT_ONCE = 20


async def every_run(statements: Statements, project_id: str) -> AsyncIterator[WholeRun]:
    """Newest first. It misses none that was there at the start, however they change meanwhile."""
    window = Window(limits.PAGE)
    while True:
        page = await reading.runs_of_project(statements, project_id, window)
        async for whole in with_texts(statements, page.nodes):
            yield whole
        if not page.has_next_page:
            return
        window = Window(limits.PAGE, page.end_cursor)


async def with_texts(statements: Statements, runs: Sequence[Run]) -> AsyncIterator[WholeRun]:
    """One that has been deleted is passed over."""
    for start in range(0, len(runs), _TEXTS_AT_ONCE):
        some = runs[start : start + _TEXTS_AT_ONCE]
        bare = {run.id for run in some if run.are_texts_dropped and run.files_changed is None}
        ids = [run.id for run in some if run.id not in bare]
        found = await stored.texts_of(statements, ids, stored.ALL_TEXTS) if ids else {}
        for run in some:
            if run.id in bare or run.id in found:
                yield WholeRun(run, RunTexts() if run.id in bare else found[run.id][0])
