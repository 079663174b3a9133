"""What needs a person."""

from typing import Any, NamedTuple

from piyaz_gql.database.rows import columns
from piyaz_gql.database.torn import read_whole, whole
from piyaz_gql.model.enums import AttentionReason
from piyaz_gql.model.pages import Page, Window, major_of, minor_of, sort_key
from piyaz_gql.model.records import Project, Task
from piyaz_gql.operations.services import Call

_REASONS = list(AttentionReason)
_TIME_BITS = 48
_KEY_BITS = 4 + _TIME_BITS + 32


class Attention(NamedTuple):
    reason: AttentionReason
    since: int
    task: Task
    note: str | None = None


async def attention(
    call: Call, project: Project, window: Window, fields: tuple[str, ...]
) -> Page[Attention]:
    wanted, after = (
        columns("criteria", "flag_note", *fields),
        window.start("attention", 0, _KEY_BITS),
    )

    def decode(total: int, rows: list[Any]) -> Page[Attention]:
        page = window.page("attention", rows, lambda row: _key(*whole(row[0])), total)
        return page.holding(
            [_entry(_REASONS[key[0]], key[1], wanted.read(row)) for key, row in page.nodes]
        )

    return await read_whole(
        call.database,
        "list_attention",
        decode,
        project_id=project.id,
        after=[*divmod(major_of(after), 2**_TIME_BITS), minor_of(after)],
        limit=window.fetch,
        fields=wanted.stored,
    )


def _entry(reason: AttentionReason, since: int, task: Task) -> Attention:
    if reason != AttentionReason.REVIEW:
        return Attention(reason, since, task, task.flag_note)
    unmet = [f"{c.id} is not met: {c.unmet_reason}" for c in task.criteria if c.unmet_reason]
    return Attention(reason, since, task, "\n".join(unmet) or None)


def _key(reason: int, since: int, number: int) -> int:
    return sort_key(reason << _TIME_BITS | since, number)
