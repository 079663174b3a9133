"""One Beads issue as a task."""

import re
from contextlib import suppress

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.fitting import fit, paragraphs
from piyaz_gql.formats.keywords import keyword, slug
from piyaz_gql.formats.plan import ImportedTask
from piyaz_gql.model import limits
from piyaz_gql.model.enums import FINISHED, Priority, TaskStatus
from piyaz_gql.model.links import is_link

_NOT_WORK = {"agent", "message", "role", "rig", "convoy"}
_STATUSES = {
    "open": TaskStatus.PLANNED,
    "blocked": TaskStatus.PLANNED,
    "inprogress": TaskStatus.IN_PROGRESS,
    "hooked": TaskStatus.IN_PROGRESS,
    "closed": TaskStatus.DONE,
}
_LEVELS = (Priority.URGENT, Priority.CORE, Priority.NORMAL, Priority.BACKLOG, Priority.BACKLOG)
_PRIORITIES = {
    f"{prefix}{level}": priority for level, priority in enumerate(_LEVELS) for prefix in ("", "p")
}
_ABANDONED = re.compile(r"\W*(duplicate|won['’]?t[\s_-]*fix|obsoleted?|superseded)\b", re.I)


def reason_to_skip(issue: Entry) -> str | None:
    if keyword(issue.label("status")) == "tombstone":
        return "A deleted issue (tombstone)"
    if keyword(issue.label("issue_type")) in _NOT_WORK:
        return "An issue of a type that is not work (agent, message, role, rig or convoy)"
    return None


def task_of(issue: Entry) -> ImportedTask:
    close_reason = issue.text("close_reason")
    status = _status(issue, close_reason)
    plan = [issue.text("design")]
    record = [close_reason, *(it.text("text") for it in issue.entries("comments", text_is="text"))]
    (record if status in FINISHED else plan).append(issue.text("notes"))
    task = ImportedTask(
        external_id=issue.label("id"),
        title=issue.text("title"),
        status=status,
        priority=issue.choice("priority", _PRIORITIES, Priority.NORMAL),
        description=issue.text("description"),
        implementation_plan=paragraphs(*plan),
        execution_record=paragraphs(*record),
        estimate=_hours(issue),
        category=slug(issue.label("issue_type")) or None,
        criteria=issue.criteria("acceptance_criteria"),
        tags=issue.texts("labels"),
        assignees=issue.texts("assignee"),
        links=_links(issue),
        created_at=issue.time("created_at"),
        updated_at=issue.time("updated_at"),
    )
    return fit(task, issue)


def _status(issue: Entry, close_reason: str) -> TaskStatus:
    if "review" in keyword(issue.label("status")):
        return TaskStatus.IN_REVIEW
    status = issue.status(_STATUSES)
    if status is TaskStatus.DONE and _ABANDONED.match(close_reason):
        issue.changed("An issue closed without being done became CANCELLED", close_reason)
        return TaskStatus.CANCELLED
    return status


def _hours(issue: Entry) -> float | None:
    minutes = issue.label("estimated_minutes")
    with suppress(ValueError):
        hours = float(minutes or 0) / 60
        if 0 <= hours <= limits.ESTIMATE_HOURS:
            return hours or None
    reason = f"An estimate that is not a number of minutes, up to {limits.ESTIMATE_HOURS:,} hours"
    issue.skipped(reason, minutes)
    return None


def _links(issue: Entry) -> list[str]:
    reference = issue.label("external_ref")
    if reference and is_link(reference):
        return [reference]
    if reference:
        issue.skipped("An external_ref that is not an http(s) URL", reference)
    return []
