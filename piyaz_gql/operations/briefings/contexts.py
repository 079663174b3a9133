"""A task's documents."""

from collections.abc import Iterable, Sequence
from operator import add

from piyaz_gql.context import earlier_section
from piyaz_gql.context.citations import possible_ids
from piyaz_gql.context.document import Context, Document
from piyaz_gql.context.handover_section import CHANGE_BYTES
from piyaz_gql.context.layouts import layout_for
from piyaz_gql.context.neighbourhood import Neighbourhood
from piyaz_gql.context.parts import LEADING_ENTRIES
from piyaz_gql.context.sheet import Sheet
from piyaz_gql.database.rows import columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check_range
from piyaz_gql.model.enums import ContextDepth, SectionKind
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Task
from piyaz_gql.operations.briefings import earlier_work as earlier
from piyaz_gql.operations.briefings.neighbourhoods import WITH_CONTEXT as WITH_CONTEXT
from piyaz_gql.operations.briefings.neighbourhoods import read_neighbourhoods
from piyaz_gql.operations.projects import history
from piyaz_gql.operations.services import Call

_CITED = columns("number", "ref", "external_id", "title", "kind", "status")


def check_budget(max_bytes: int) -> None:
    check_range("max_bytes", max_bytes, limits.MIN_BUDGET_BYTES, limits.MAX_BUDGET_BYTES)


def check_earlier_work(count: int) -> None:
    check_range("earlier_work", count, 0, limits.EARLIER_WORK)


async def read_contexts(
    call: Call,
    keys: Sequence[str],
    depth: ContextDepth,
    max_bytes: int,
    earlier_work: int = limits.DEFAULT_EARLIER_WORK,
    reserved_bytes: int = 0,
) -> list[tuple[Task, Context] | None]:
    """Each task with the fields in WITH_CONTEXT, and its document.

    One round trip serves all, but for earlier work, cited ids and what a stale attempt missed.
    """
    check_budget(max_bytes)
    check_earlier_work(earlier_work)
    lookups = [lookup_key(key) for key in keys]
    found = await read_neighbourhoods(call.database, set(lookups), depth, max_bytes)
    found = {key: around for key, around in found.items() if call.caller.sees(around.project.id)}
    await _add_missed_changes(call, found.values(), depth)
    by_key = {key: Document(around, depth) for key, around in found.items()}
    documents = list(by_key.values())
    cited = await _cited(call, [(document.sheet, document.texts()) for document in documents])
    for document, tasks in zip(documents, cited, strict=True):
        document.fit(max_bytes - reserved_bytes, tasks)
    if earlier_work:
        await _suggest(call, [d for d in documents if d.takes_suggestions], earlier_work)
    contexts = {key: (found[key].task, document.context()) for key, document in by_key.items()}
    return [contexts.get(key) for key in lookups]


async def _add_missed_changes(
    call: Call, found: Iterable[Neighbourhood], depth: ContextDepth
) -> None:
    stale = [
        (around, since)
        for around in found
        for attempt in around.task.past_attempts[-1:]
        if (since := attempt.stale_since) is not None
        and any(slot.kind == SectionKind.HANDOVER for slot in layout_for(around.task, depth))
    ]
    if stale:
        asked = [(around.task, since) for around, since in stale]
        window = Window(LEADING_ENTRIES)
        fields = ("type", "summary", "task_ref", "worker", "field", "before", "after")
        pages = await history.changes_since(call, asked, window, fields, cap=2 * CHANGE_BYTES)
        for (around, _), page in zip(stale, pages, strict=True):
            around.missed, around.missed_total = page.nodes, page.total_count


async def _cited(call: Call, texts: Sequence[tuple[Sheet, Iterable[str]]]) -> list[list[Task]]:
    """For each run of texts, the tasks whose external ids it cites."""
    documents = [
        {"project_id": sheet.task.project_id, "external_ids": possible_ids(sheet, some)}
        for sheet, some in texts
    ]
    if not any(document["external_ids"] for document in documents):
        return [[] for _ in documents]
    return await read_whole(
        call.database,
        "find_cited_tasks",
        lambda found: [_CITED.read_all(rows) for rows in found],
        documents=documents,
        fields=_CITED.stored,
    )


async def _suggest(call: Call, documents: Sequence[Document], count: int) -> None:
    sheets = [document.sheet for document in documents]
    found = await earlier.find(call, sheets, count)
    entries = list(map(earlier_section.entries, sheets, found))
    texts = [(s, [entry]) for s, some in zip(sheets, entries, strict=True) for entry in some]
    cited = iter(await _cited(call, texts))
    for document, matches, some in zip(documents, found, entries, strict=True):
        cites = [earlier_section.citation_line(match, next(cited)) for match in matches]
        document.suggest(list(map(add, some, cites)))
