"""The Markdown that tells a reviewer what is landed and not shipped. No I/O."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from piyaz_gql.client import Json
from piyaz_gql.forges.inert_text import inert, inline, quoted, shortened
from piyaz_gql.forges.project import Project, Task
from piyaz_gql.model.names import counted

MAX_BYTES = 60_000
_TITLE = 200
_LAST_LINE_BYTES = 60
_CONCERNS_SHOWN = 30
_MANY_ATTEMPTS = 3
_MANY_LINES = 500


class _Room(NamedTuple):
    record: int  # characters
    items: int  # of a task's decisions, and of its criteria
    item: int  # characters


# Every task gets the same room: the first of these at which the whole fits.
_ROOMS = [_Room(20_000, 100, 2_000), _Room(4_000, 30, 500), _Room(1_000, 10, 250)]
_ROOMS += [_Room(400, 5, 150), _Room(200, 2, 100), _Room(120, 0, 0), _Room(0, 0, 0)]


def summary(
    project: Project, tasks: Sequence[Task], details: Mapping[str, Json], max_bytes: int = MAX_BYTES
) -> str:
    if not tasks:
        return f"Nothing of {project.identifier} is landed and not shipped.\n"
    opening = f"{counted(len(tasks), 'task')} of **{inline(project.title, _TITLE)}**."
    start = [opening, *_look_first(project, tasks, details, max_bytes // 4)]
    more = f"`piyaz-gql context {tasks[0].ref}` shows a task in full."
    for room in _ROOMS:
        ending = [] if room is _ROOMS[0] else [f"Texts are shortened to fit. {more}"]
        left = max_bytes - _size("\n\n".join([*start, *ending])) - _LAST_LINE_BYTES
        shown = _fitting(_by_epic(project, tasks, details, room), left)
        if len(shown) == len(tasks):
            break
    else:
        shown.append(f"And {len(tasks) - len(shown):,} more, for which there is no room.")
    return "\n\n".join([*start, *shown, *ending]) + "\n"


def _look_first(
    project: Project, tasks: Sequence[Task], details: Mapping[str, Json], max_bytes: int
) -> list[str]:
    found = [(task, list(_concerns(project, task, details.get(task.ref)))) for task in tasks]
    found = sorted(((task, about) for task, about in found if about), key=lambda it: it[1][0][0])
    lines = [
        f"- **{task.ref}** {inline(task.title, 80)}: {'; '.join(text for _, text in about)}."
        for task, about in found
    ]
    shown = _fitting(lines[:_CONCERNS_SHOWN], max_bytes)
    if len(shown) < len(lines):
        shown.append(f"- And {len(lines) - len(shown):,} more.")
    return ["## Look at these first", "\n".join(shown)] if lines else []


def _concerns(project: Project, task: Task, details: Json | None) -> Iterator[tuple[int, str]]:
    """Each with its rank, the gravest first."""
    if task.ref in project.reverted_by:
        return  # the task that reverts it is listed
    if task.status != "DONE":
        yield 0, f"its code is here, but the task is now {task.status}"
    if doubt := project.doubts.get(task.ref):
        yield 0, inline(doubt, 300).rstrip(".")
    if not details:
        return
    if unmet := [it for it in details["acceptanceCriteria"] if not it["checked"]]:
        others = f" and {len(unmet) - 1:,} more" if len(unmet) > 1 else ""
        yield 1, f"not checked: “{inline(unmet[0]['text'], 150)}”{others}"
    change = details["runSummary"]["lastChange"] or {}
    if deleted := [it["path"] for it in change.get("changes") or () if it["isDeleted"]]:
        yield 2, f"deletes {counted(len(deleted), 'file')} ({inline(', '.join(deleted), 150)})"
    if task.reverts:
        yield 3, f"reverts {task.reverts}"
    if details["runSummary"]["flakyChecks"]:
        yield 4, "its check passed only when repeated"
    if details["attempts"] >= _MANY_ATTEMPTS:
        yield 5, f"took {details['attempts']} attempts"
    if (lines := (change.get("linesAdded") or 0) + (change.get("linesRemoved") or 0)) > _MANY_LINES:
        yield 6, f"changes {lines:,} lines"


def _by_epic(
    project: Project, tasks: Sequence[Task], details: Mapping[str, Json], room: _Room
) -> Iterator[str]:
    """One block for each task. The first of an epic's has the epic's heading."""
    parents = {task.parent for task in project.tasks.values()}
    epics: dict[str | None, list[Task]] = {}
    for task in tasks:
        top = [task, *project.ancestors(task)][-1].ref
        epics.setdefault(top if top in parents else None, []).append(task)
    for ref, members in sorted(epics.items(), key=lambda epic: epic[0] is None):
        loose = "Other tasks" if len(epics) > 1 else "Tasks"
        heading = f"## {_name(project.tasks[ref]) if ref else loose}\n\n"
        for task in members:
            revert = project.reverted_by.get(task.ref)
            parts = list(_task(task, None if revert else details.get(task.ref), room))
            yield heading + "\n\n".join(parts) + (f" (reverted by {revert})" if revert else "")
            heading = ""


def _task(task: Task, details: Json | None, room: _Room) -> Iterator[str]:
    yield f"{'###' if room.record else '-'} {_name(task)}"
    if not details or not room.record:
        return
    if record := (details["executionRecord"] or "").strip():
        yield quoted(inert(shortened(record, room.record)))
    if not room.items:
        return
    decisions = [f"- Decided: {inline(it['text'], room.item)}" for it in details["decisions"]]
    unmet_first = sorted(details["acceptanceCriteria"], key=lambda it: bool(it["checked"]))
    for lines in (decisions, [_criterion(it, room.item) for it in unmet_first]):
        if lines:
            more = [f"- And {len(lines) - room.items:,} more."] if len(lines) > room.items else []
            yield "\n".join([*lines[: room.items], *more])


def _criterion(criterion: Json, length: int) -> str:
    why = f" ({inline(criterion['unmetReason'], length)})" if criterion["unmetReason"] else ""
    return f"- [{'x' if criterion['checked'] else ' '}] {inline(criterion['text'], length)}{why}"


def _name(task: Task) -> str:
    return f"{task.ref}: {inline(task.title, _TITLE)}"


def _fitting(blocks: Iterable[str], max_bytes: int) -> list[str]:
    shown = []
    for block in blocks:
        if (max_bytes := max_bytes - _size(block) - 2) < 0:
            break
        shown.append(block)
    return shown


def _size(text: str) -> int:
    return len(text.encode())
