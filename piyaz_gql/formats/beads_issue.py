"""One Beads issue as a task."""

import re
from collections.abc import Iterator
from contextlib import suppress

from piyaz_gql.formats.beads_links import links_of, type_of
from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.fitting import fit, paragraphs
from piyaz_gql.formats.holds import Hold, status_holds
from piyaz_gql.formats.keywords import keyword, slug
from piyaz_gql.formats.plan import ImportedTask
from piyaz_gql.model import limits
from piyaz_gql.model.enums import FINISHED, Priority, TaskKind, TaskStatus
from piyaz_gql.model.links import is_link

_NOT_WORK = {"agent", "message", "role", "rig", "convoy"}
_RECORDS = {"molecule", "mergerequest", "decision", "event"}
_HANDLED_TYPES = {
    *("", "task", "bug", "feature", "enhancement", "chore", "docs", "epic", "milestone"),
    *("spike", "story", "gate"),
}
_STATUSES = {
    **dict.fromkeys(("open", "blocked", "deferred", "pinned"), TaskStatus.PLANNED),
    **dict.fromkeys(("inprogress", "hooked"), TaskStatus.IN_PROGRESS),
    **dict.fromkeys(("closed", "completed", "done"), TaskStatus.DONE),
}
_FLAGS = {
    "pinned": Hold.PINNED,
    "ephemeral": Hold.EPHEMERAL,
    "wisp": Hold.EPHEMERAL,
    "is_template": Hold.TEMPLATE,
}
_LEVELS = (Priority.URGENT, Priority.CORE, Priority.NORMAL, Priority.BACKLOG, Priority.BACKLOG)
_PRIORITIES = {
    f"{prefix}{level}": priority for level, priority in enumerate(_LEVELS) for prefix in ("", "p")
}
_KNOWN_FIELDS = frozenset(
    {
        *("_type", "id", "title", "description", "design", "acceptance_criteria", "notes"),
        *("status", "priority", "issue_type", "assignee", "estimated_minutes", "external_ref"),
        *("created_at", "updated_at", "close_reason", "defer_until", "labels", "dependencies"),
        *("comments", "parent", "started_at", "closed_at", *_FLAGS),
        *("content_hash", "dependents"),  # these follow from the rest
    }
)
# The word must be the verdict: "Duplicate of x-1" is one, "Duplicate mails are gone" is not.
_ABANDONED = re.compile(
    r"""\W*(?:(?:closed|closing|marked|resolved|this\s+is)\W+(?:as\s+)?(?:an?\s+)?)?
    (?: (?:won['’]?t|will\s+not)[\s_-]*(?:fix|do|implement)\b
      | (?: duplicate | dupe? | obsoleted? | superseded | cancell?ed | abandoned | aborted | failed
          | rejected | declined | withdrawn | descoped | invalid | out[\s-]of[\s-]scope
          | (?:not|no\s+longer)[\s_](?:planned|needed|required|relevant) )
        (?:\s+(?:issue|task|bead|ticket))?
        (?: [^\S\n]*(?:$|\n|[.,:;!()\[\]*–—]|-+\s|\#\d) | \s+[a-z]+-\w*\d
          | \s+(?:of|by|as|because|since|due\s+to|in\s+favou?r|for\s+now|after|per|see)\b ) )""",
    re.IGNORECASE | re.VERBOSE,
)


def reason_to_skip(issue: Entry) -> str | None:
    if keyword(issue.label("status")) == "tombstone":
        return "A deleted issue (tombstone)"
    if keyword(issue.label("issue_type")) in _NOT_WORK:
        return "An issue of a type that is not work (agent, message, role, rig or convoy)"
    return None


def is_pinned(issue: Entry) -> bool:
    return keyword(issue.label("status")) == "pinned"


def is_over(issue: Entry) -> bool:
    status = keyword(issue.label("status"))
    return status == "tombstone" or _STATUSES.get(status) == TaskStatus.DONE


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
        created_at=issue.time("created_at"),
        updated_at=issue.time("updated_at"),
        started_at=issue.time("started_at"),
        finished_at=issue.time("closed_at"),
        not_before=None if status in FINISHED else issue.time("defer_until"),
    )
    if task.category == "gate":
        issue.changed("A gate became a QUESTION")
        task.kind = TaskKind.QUESTION
        task.status = status if status in FINISHED else TaskStatus.PLANNED
    _keep_reference(task, issue)
    issue.report_ignored(_KNOWN_FIELDS)
    return fit(task, issue)


def holds_of(issue: Entry) -> Iterator[tuple[Hold, str]]:
    status = keyword(issue.label("status"))
    has_date = status == "deferred" and issue.time("defer_until")  # which holds it by itself
    if status == "pinned":
        yield Hold.PINNED, ""
    elif "review" not in status and not has_date:
        yield from status_holds(issue.label("status"), _STATUSES)
    yield from ((hold, "") for name, hold in _FLAGS.items() if issue.flag(name))
    if issue.flag("dependency_count") and not links_of(issue):
        yield Hold.UNLISTED_BLOCKERS, ""
    if (kind := keyword(spelt := issue.label("issue_type"))) not in _HANDLED_TYPES:
        yield Hold.RECORD if kind in _RECORDS else Hold.UNKNOWN_TYPE, spelt


def _status(issue: Entry, close_reason: str) -> TaskStatus:
    spelt = keyword(issue.label("status"))
    if "review" in spelt:
        return TaskStatus.IN_REVIEW
    status = _STATUSES.get(spelt, TaskStatus.DRAFT)
    if status is not TaskStatus.DONE:
        return status
    if verdict := _verdict(issue, close_reason):
        issue.changed("An issue closed without being done became CANCELLED", verdict)
        return TaskStatus.CANCELLED
    if spelt != "closed":
        issue.changed("A status that means closed became DONE", spelt)
    return status


def _verdict(issue: Entry, close_reason: str) -> str | None:
    """What shows that a closed issue was dropped, if anything does."""
    if keyword(close_reason.strip()) not in ("", "closed"):  # bd's word when none is given
        return close_reason if _ABANDONED.match(close_reason) else None
    own = (link for link in links_of(issue) if link.label("issue_id") in ("", issue.name))
    kinds = (keyword(type_of(link)) for link in own)
    return next((kind for kind in kinds if kind in ("duplicates", "supersedes")), None)


def _hours(issue: Entry) -> float | None:
    minutes = issue.label("estimated_minutes")
    with suppress(ValueError):
        hours = float(minutes or 0) / 60
        if 0 <= hours <= limits.ESTIMATE_HOURS:
            return hours or None
    reason = f"An estimate that is not a number of minutes, up to {limits.ESTIMATE_HOURS:,} hours"
    issue.skipped(reason, minutes)
    return None


def _keep_reference(task: ImportedTask, issue: Entry) -> None:
    if not (reference := issue.label("external_ref")):
        return
    if is_link(reference):
        task.links = [reference]
    else:
        issue.changed("An external_ref that is no http(s) URL ends the description", reference)
        task.description = paragraphs(task.description, f"External reference: {reference}") or ""
