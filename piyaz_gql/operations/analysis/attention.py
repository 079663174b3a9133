"""What needs a person."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from piyaz_gql.database.rows import columns
from piyaz_gql.database.torn import read_whole, whole
from piyaz_gql.model import limits
from piyaz_gql.model.enums import AttentionReason, ProjectStatus
from piyaz_gql.model.pages import Page, Window, major_of, minor_of, sort_key
from piyaz_gql.model.records import Project, Task
from piyaz_gql.operations.projects.projects import list_projects
from piyaz_gql.operations.runs.summaries import failing_reviews
from piyaz_gql.operations.services import Call

_REASONS = list(AttentionReason)
_ALL = Window(limits.LARGEST_INT - 1)  # a page fetches one more, and Neo4j slices with 32 bits
_TIME_BITS = 48
_KEY_BITS = 4 + _TIME_BITS + 32 + 32


class Attention(NamedTuple):
    reason: AttentionReason
    since: int
    task: Task
    note: str | None = None


async def attention(
    call: Call, project: Project, window: Window, fields: tuple[str, ...]
) -> Page[Attention]:
    return await _of_projects(call, [project], window, fields)


async def everywhere(call: Call, window: Window, fields: tuple[str, ...]) -> Page[Attention]:
    """In all the projects that the caller sees. Nothing can be settled in an archived one."""
    projects = (await list_projects(call, _ALL)).nodes
    in_use = [project for project in projects if project.status != ProjectStatus.ARCHIVED]
    return await _of_projects(call, in_use, window, fields)


async def _of_projects(
    call: Call, projects: Sequence[Project], window: Window, fields: tuple[str, ...]
) -> Page[Attention]:
    wanted = columns("project_id", "ref", "criteria", "flag_note", "review_attempts", *fields)
    after = window.start("attention", 0, _KEY_BITS)

    def decode(total: int, rows: list[Any]) -> Page[Attention]:
        page = window.page("attention", rows, lambda row: _key(*whole(row[0])), total)
        return page.holding(
            [_entry(_REASONS[key[0]], key[1], wanted.read(row)) for key, row in page.nodes]
        )

    page = await read_whole(
        call.database,
        "list_attention",
        decode,
        projects=[[project.id, project.position] for project in projects],
        after=_parts_of(after),
        limit=window.fetch,
        fields=wanted.stored,
    )
    reviews = [entry.task for entry in page.nodes if entry.reason == AttentionReason.REVIEW]
    failing = await failing_reviews(call.database, reviews)
    return page.holding([_adding(entry, failing.get(entry.task.ref)) for entry in page.nodes])


def _adding(entry: Attention, line: str | None) -> Attention:
    return entry._replace(note="\n".join(filter(None, (entry.note, line))) or None)


def _entry(reason: AttentionReason, since: int, task: Task) -> Attention:
    if reason != AttentionReason.REVIEW:
        return Attention(reason, since, task, task.flag_note)
    unmet = [f"{c.id} is not met: {c.unmet_reason}" for c in task.criteria if c.unmet_reason]
    return Attention(reason, since, task, "\n".join(unmet) or None)


def _key(reason: int, since: int, position: int, number: int) -> int:
    return sort_key(sort_key(reason << _TIME_BITS | since, position), number)


def _parts_of(key: int) -> list[int]:
    rest = major_of(key)
    return [*divmod(major_of(rest), 2**_TIME_BITS), minor_of(rest), minor_of(key)]
