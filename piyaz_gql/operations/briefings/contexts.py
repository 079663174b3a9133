"""A task's documents."""

from collections.abc import Collection, Sequence

from piyaz_gql.context.citations import Citations
from piyaz_gql.context.document import Context, Document
from piyaz_gql.database.rows import columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import limits
from piyaz_gql.model.checks import check_range
from piyaz_gql.model.enums import ContextDepth
from piyaz_gql.model.names import lookup_key
from piyaz_gql.model.records import Task
from piyaz_gql.operations.briefings.earlier_work import suggest_earlier_work
from piyaz_gql.operations.briefings.neighbourhoods import WITH_CONTEXT as WITH_CONTEXT
from piyaz_gql.operations.briefings.neighbourhoods import read_neighbourhoods
from piyaz_gql.operations.briefings.past import add_missed_changes, add_runs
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

    One round trip serves all. Each later step takes more only if a document needs it.
    """
    check_budget(max_bytes)
    check_earlier_work(earlier_work)
    lookups = [lookup_key(key) for key in keys]
    found = await read_neighbourhoods(call.database, set(lookups), depth, max_bytes)
    found = {key: around for key, around in found.items() if call.caller.sees(around.project.id)}
    await add_missed_changes(call, found.values(), depth)
    await add_runs(call, found.values())

    documents = {key: Document(around, depth) for key, around in found.items()}
    await _look_up(call, [document.citations for document in documents.values()])
    for document in documents.values():
        document.fit(max_bytes - reserved_bytes)

    with_room = [d for d in documents.values() if earlier_work and d.takes_suggestions]
    await suggest_earlier_work(call, with_room, earlier_work)
    await _look_up(call, [one.citations for d in with_room for one in d.suggestions])

    contexts = {key: (found[key].task, document.context()) for key, document in documents.items()}
    return [contexts.get(key) for key in lookups]


async def _look_up(call: Call, citations: Collection[Citations]) -> None:
    if not (asked := [some for some in citations if some.possible_ids]):
        return
    found = await read_whole(
        call.database,
        "find_cited_tasks",
        lambda documents: [_CITED.read_all(rows) for rows in documents],
        documents=[{"project_id": it.project_id, "external_ids": it.possible_ids} for it in asked],
        fields=_CITED.stored,
    )
    for some, tasks in zip(asked, found, strict=True):
        some.tasks = tasks
