"""Results as compact text. Users' text is kept to its line, so that it cannot forge another."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from piyaz_gql.context.markdown import inline
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal
from piyaz_gql.model.pages import Page, Window
from piyaz_gql.model.records import Edge, Event, Project, Rule, Task
from piyaz_gql.model.results import IN_BRIEF, DuplicateEdge, Result, Unblocking
from piyaz_gql.model.times import iso
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import find_tasks
from piyaz_gql.reporting import report

Item = TypeVar("Item")

TASK_FIELDS = ("ref", "title", "state", "priority")
GONE = "It has since been deleted."
_SEE_READY = "Use piyaz_analyze ready."
_LONGEST_TEXT = 300
_LONGEST_RULE = 2_000
_ROOM_FOR_A_LAST_LINE = 300

_NEXT_STEPS: dict[str, str] = {
    ErrorCode.NOT_FOUND: "Find it with piyaz_query search or piyaz_project list.",
    ErrorCode.INVALID_INPUT: "Correct that and call again.",
    ErrorCode.LIMIT_EXCEEDED: "Send less.",
    ErrorCode.IDENTIFIER_TAKEN: "Choose another, or leave it out.",
    ErrorCode.EXTERNAL_ID_TAKEN: "Update that task instead.",
    ErrorCode.PROJECT_ARCHIVED: "Ask its owner before unarchiving it.",
    ErrorCode.SELF_EDGE: "Check both ids.",
    ErrorCode.DUPLICATE_EDGE: "Treat it as done, or update that edge.",
    ErrorCode.CYCLE: "Check the direction: a source needs its target, a parent its children.",
    ErrorCode.CROSS_PROJECT_EDGE: "Mention it in the description instead.",
    ErrorCode.PLACEHOLDER_NOTE: "Write a real note and call again.",
    ErrorCode.VERSION_CONFLICT: "Use piyaz_query meta for the version.",
    ErrorCode.IDEMPOTENCY_KEY_REUSED: "A key is for retries of one call only.",
    ErrorCode.TASK_NOT_READY: "Acquire with projectId to get a ready task.",
    ErrorCode.TASK_CLAIMED: "Leave it to its holder.",
    ErrorCode.CLAIM_LOST: "Do not write to it again.",
    ErrorCode.FORBIDDEN: "Ask for a token that allows it.",
    ErrorCode.REVIEW_REQUIRED: "Send status in_review instead.",
}


def short(text: str, longest: int = _LONGEST_TEXT) -> str:
    return inline(text if len(text) <= longest else text[:longest] + "…")


def task_line(task: Task) -> str:
    return f"{task.ref} [{task.state.lower()}, {task.priority.lower()}] {short(task.title)}"


def edge_line(edge: Edge) -> str:
    return f"{edge.statement} (edgeId {edge.id}): {short(edge.note)}"


def project_line(project: Project) -> str:
    progress = f"{project.done} of {project.total - project.cancelled} done, {project.ready} ready"
    return f"{project.identifier} [{project.status.lower()}, {progress}] {short(project.title)}"


def rule_line(rule: Rule) -> str:
    lists = {"paths": rule.paths, "tags": rule.tags}
    scope = [f"{name}: {short(', '.join(items))}" for name, items in lists.items() if items]
    return " | ".join([f"{rule.id}: {short(rule.text, _LONGEST_RULE)}", *scope])


def event_line(event: Event) -> str:
    who = event.worker or event.actor
    line = f"{event.revision} {iso(event.at)}{f' by {short(who)}' if who else ''}: {event.summary}"
    values = {"before": event.before, "after": event.after}
    return " | ".join([line, *(f"{name}: {short(text)}" for name, text in values.items() if text)])


def within_budget(lines: Iterable[str], how_to_get_more: str) -> str:
    kept: list[str] = []
    room = limits.DEFAULT_BUDGET_BYTES - _ROOM_FOR_A_LAST_LINE
    remaining = list(lines)
    for line in remaining:
        room -= len(line.encode()) + 1
        if room < 0:
            kept.append(f"… {len(remaining) - len(kept)} more lines. {how_to_get_more}")
            break
        kept.append(line)
    return "\n".join(kept)


async def listing(
    what: str,
    fetch: Callable[[Window], Awaitable[Page[Item]]],
    line: Callable[[Item], str],
    after: str | None,
) -> str:
    """One page, made smaller until it fits, so that its cursor skips nothing."""
    first = limits.DEFAULT_PAGE
    while True:
        page = await fetch(Window(first, after))
        lines = [f"{page.total_count} {what}", *map(line, page.nodes)]
        if page.has_next_page:
            lines.append(f'For more, call again with after: "{page.end_cursor}"')
        if len((text := "\n".join(lines)).encode()) <= limits.DEFAULT_BUDGET_BYTES:
            return text
        first //= 2


async def sole(pages: Awaitable[list[Page[Item]]]) -> Page[Item]:
    return (await pages)[0]


def hint_lines(result: Result) -> list[str]:
    return [f"Hint {hint.code}: {hint.message}" for hint in result.hints]


async def after_writing(reading: Awaitable[str], instead: str) -> str:
    """The write is done, so what follows it must not fail the call."""
    try:
        return await reading
    except Exception as error:
        code, _ = report(error)
        return f"The write is done, but the rest could not be read ({code}). {instead}"


async def of_task(call: Call, verb: str, task: Task | None, written: Result, *more: str) -> str:
    line = f"{task_line(task)} (version {task.version})" if task else GONE
    return await result(call, written, f"{verb}: {line}", *more)


async def result(call: Call, written: Result, *lines: str) -> str:
    now_ready = ""
    if isinstance(written, Unblocking) and written.now_ready:
        now_ready = await after_writing(_now_ready(call, written), _SEE_READY)
    return within_budget([*lines, *hint_lines(written), *now_ready.splitlines()], _SEE_READY)


async def _now_ready(call: Call, written: Unblocking) -> str:
    tasks = written.now_ready_in_brief or await find_tasks(call, written.now_ready, IN_BRIEF)
    lines = (f"{t.ref} [{t.state.lower()}] {short(t.title)}" for t in tasks if t)
    return "\n".join(f"Now ready: {line}" for line in lines)


def refusal_text(refusal: Refusal) -> str:
    lines = []
    for error in refusal.errors:
        place = f" at {'.'.join(error.field)}" if error.field else ""
        lines.append(f"{error.code}{place}: {error.message} {_NEXT_STEPS[error.code]}")
    if isinstance(refusal, DuplicateEdge):
        lines.append(edge_line(refusal.edge))
    return within_budget(lines, "Correct these and call again.")
