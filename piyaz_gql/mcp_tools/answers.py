"""What a call returns: compact text, and the same facts as `structuredContent`.

Some clients show a model only the text, and others only the data, so each must be enough alone.
A document has no data beside it, or those others would never show it.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from piyaz_gql.mcp_tools import items
from piyaz_gql.mcp_tools.items import Item, Json
from piyaz_gql.model import limits
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import IN_BRIEF, Result, Unblocking
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import find_tasks
from piyaz_gql.reporting import report

Found = TypeVar("Found")

GONE = "It has since been deleted."
_SEE_READY = "Use piyaz_analyze ready."
_ROOM_FOR_A_LAST_LINE = 300


class Answer(NamedTuple):
    text: str
    data: Json | None = None


def fitting(lines: Sequence[str]) -> int:
    """How many of the first lines are within the budget."""
    room = limits.DEFAULT_BUDGET_BYTES - _ROOM_FOR_A_LAST_LINE
    for count, line in enumerate(lines):
        if (room := room - len(line.encode()) - 1) < 0:
            return count
    return len(lines)


def with_items(
    lines: Sequence[str], data: Json, name: str, found: Sequence[Item], how_to_get_more: str
) -> Answer:
    """Ends with as many of the items as there is room for, under `name` in the data."""
    kept = found[: max(0, fitting([*lines, *(item.line for item in found)]) - len(lines))]
    text, data = [*lines, *(item.line for item in kept)], data | {name: [it.data for it in kept]}
    if len(kept) < len(found):
        data["more"] = f"… {len(found) - len(kept)} more lines. {how_to_get_more}"
        text.append(data["more"])
    return Answer("\n".join(text), data)


async def listing(
    what: str,
    fetch: Callable[[Window], Awaitable[Page[Found]]],
    show: Callable[[Found], Item],
    after: str | None,
) -> Answer:
    """One page, made smaller until it fits, so that its cursor skips nothing.

    `what` has `{s}` where its plural has an s.
    """
    first = limits.DEFAULT_PAGE
    while True:
        page = await fetch(Window(first, after))
        found = [show(node) for node in page.nodes]
        heading = f"{page.total_count} {what.format(s='s' * (page.total_count != 1))}"
        lines = [heading, *(item.line for item in found)]
        if cursor := page.end_cursor if page.has_next_page else None:
            lines.append(f'For more, call again with after: "{cursor}"')
        if len((text := "\n".join(lines)).encode()) <= limits.DEFAULT_BUDGET_BYTES:
            data = {"message": heading, "totalCount": page.total_count, "after": cursor}
            return Answer(text, data | {"items": [item.data for item in found]})
        first //= 2


async def sole(pages: Awaitable[list[Page[Found]]]) -> Page[Found]:
    return (await pages)[0]


async def after_writing(reading: Awaitable[Found], instead: str) -> Found | str:
    """The write is done, so what follows it must not fail the call."""
    try:
        return await reading
    except Exception as error:
        code, _ = report(error)
        return f"The write is done, but the rest could not be read ({code}). {instead}"


async def of_task(call: Call, verb: str, task: Task | None, written: Result, *more: str) -> Answer:
    if task is None:
        return await of_write(call, written, f"{verb}: {GONE}", *more, task=None)
    line, data = items.task(task)
    line = f"{verb}: {line} (version {task.version})"
    return await of_write(call, written, line, *more, task=data | {"version": task.version})


async def of_write(call: Call, written: Result, *lines: str, **data: Any) -> Answer:
    now_ready: list[Item] | str = []
    if isinstance(written, Unblocking) and written.now_ready:
        now_ready = await after_writing(_now_ready(call, written), _SEE_READY)
    if isinstance(now_ready, str):
        lines, now_ready = (*lines, now_ready), []
    hints = [items.hint(hint) for hint in written.hints]
    data = {"message": "\n".join(lines), **data, "hints": [hint.data for hint in hints]}
    lines = (*lines, *(hint.line for hint in hints))
    if not isinstance(written, Unblocking):
        return Answer("\n".join(lines), data)
    return with_items(lines, data, "nowReady", now_ready, _SEE_READY)


async def _now_ready(call: Call, written: Unblocking) -> list[Item]:
    tasks = written.now_ready_in_brief or await find_tasks(call, written.now_ready, IN_BRIEF)
    return [items.now_ready(task) for task in tasks if task]
