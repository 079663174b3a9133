"""Applies an update to a task, and says what changed. The input has passed `checks`."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from piyaz_gql.model import limits
from piyaz_gql.model.enums import AttentionReason, ErrorCode, LinkKind, TaskStatus
from piyaz_gql.model.errors import Path, camel, quoted, refusal
from piyaz_gql.model.fields import settable
from piyaz_gql.model.links import link_to
from piyaz_gql.model.names import listed
from piyaz_gql.model.records import Criterion, Decision, Link, Task
from piyaz_gql.model.times import iso

Update = Mapping[str, Any]
Item = TypeVar("Item", Criterion, Decision)


class Change(NamedTuple):
    field: str  # as the input names it
    before: str | None
    after: str | None


CRITERIA_TEXT_FIELDS = frozenset({"addCriteria", "editCriteria", "removeCriteria"})
SPEC_FIELDS = CRITERIA_TEXT_FIELDS | {"title", "description", "implementationPlan"}
RECORD_FIELDS = frozenset({"executionRecord", "appendExecutionRecord"})
DECISION_FIELDS = frozenset({"addDecisions", "removeDecisions", "supersedeDecisions"})
# What the briefings of its descendants show of a task.
INHERITED_FIELDS = DECISION_FIELDS | {"description", "implementationPlan"}

_PLAIN_FIELDS = tuple(settable(Task, creating=False))
_SET_WHOLE = (*_PLAIN_FIELDS, "pr_url", "parent_id")
_FIRST_FIELDS = ("title", *settable(Task, creating=True))


class _List(NamedTuple):
    name: str
    text: Callable[[Any], str]  # what makes two items the same
    make: Callable[[Task, str, int], Any]
    by_id: bool = False
    limit: int = limits.LIST_ITEMS


def _new_criterion(task: Task, text: str, now: int) -> Criterion:
    task.last_criterion_number += 1
    return Criterion(f"c{task.last_criterion_number}", text)


def _new_decision(task: Task, text: str, now: int) -> Decision:
    task.last_decision_number += 1
    return Decision(f"d{task.last_decision_number}", text, now)


_LISTS = (
    _List("criteria", lambda item: item.text, _new_criterion, by_id=True),
    _List("decisions", lambda item: item.text, _new_decision, by_id=True),
    _List("tags", str, lambda task, text, now: text),
    _List("files", str, lambda task, text, now: text, limit=limits.FILES),
    _List("assignees", str, lambda task, text, now: text),
    _List("links", lambda item: item.url, lambda task, url, now: link_to(url)),
)


def edit_task(task: Task, update: Update, now: int) -> list[Change]:
    """Sets first, then removals, edits, additions, checks and the append."""
    if update.get("status") == TaskStatus.DONE and task.status != TaskStatus.DONE:
        update = {**update, "handover_note": None}
    changes = [*set_fields(task, update, _PLAIN_FIELDS), *_set_pull_request(task, update)]
    if any(change.field == "notBefore" for change in changes):
        _settle_due(task, now)
    changes += _land(task, update.get("landed_commit"), now)
    for kind in _LISTS:
        changes += _remove(task, kind, update.get(f"remove_{kind.name}"))
    changes += _edit_criteria(task, update)
    changes += _supersede_decisions(task, update, now)
    for kind in _LISTS:
        changes += _add(task, kind, update.get(f"add_{kind.name}"), now)
    changes += _check_criteria(task, update, "check_criteria", checked=True)
    changes += _check_criteria(task, update, "uncheck_criteria", checked=False)
    changes += _mark_unmet(task, update)
    changes += _append_to_record(task, update.get("append_execution_record"))
    if update.get("reset_attempts") and (spent := task.attempts + task.review_attempts):
        task.attempts = task.review_attempts = 0
        changes.append(Change("resetAttempts", str(spent), "0"))
    return changes


def fill_task(task: Task, given: Update, now: int) -> None:
    """Gives a new task what a TaskInput says."""
    for name in _FIRST_FIELDS:
        if given.get(name) is not None:
            setattr(task, name, given[name])
    _settle_due(task, now)
    update = {f"add_{kind.name}": given.get(kind.name) for kind in _LISTS}
    update["add_criteria"] = given.get("acceptance_criteria")
    edit_task(task, update, now)
    if given.get("pr_url"):  # after the other links, so that it is the newest
        edit_task(task, {"pr_url": given["pr_url"]}, now)
    if given.get("suggested"):
        task.status, task.flag, task.flagged_at = TaskStatus.DRAFT, AttentionReason.SUGGESTED, now


def idle_parts(owner: str, update: Update, set_whole: Container[str] = _SET_WHOLE) -> Iterator[str]:
    """For an update that changed nothing: why, part by part."""
    for name, value in update.items():
        verb = name.partition("_")[0]
        if name in set_whole:
            yield f"{camel(name)} is that already"
        elif verb == "remove" and value:
            items = listed([quoted(item) for item in value])
            yield f"{camel(name)} named nothing that {owner} has: {items}"
        elif verb in ("add", "check", "uncheck") and value:
            yield f"{camel(name)} named only what is so already"
        elif (
            verb in ("edit", "append", "reset", "supersede", "unmet", "landed")
            and value is not None
        ):
            yield f"{camel(name)} made no difference"


def set_fields(record: object, update: Update, names: tuple[str, ...]) -> Iterator[Change]:
    for name in names:
        if name in update and update[name] != (before := getattr(record, name)):
            setattr(record, name, update[name])
            yield Change(camel(name), _plain(name, before), _plain(name, update[name]))


def _plain(name: str, value: object) -> str | None:
    if name == "not_before" and isinstance(value, int):
        return iso(value)
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return None if value is None else str(value)


def _set_pull_request(task: Task, update: Update) -> Iterator[Change]:
    if "pr_url" not in update or (url := update["pr_url"]) == (before := task.pr_url):
        return
    if url is None:
        task.links = [link for link in task.links if link.kind != LinkKind.PULL_REQUEST]
    else:
        others = [link for link in task.links if link.url != url]
        task.links = [*others, Link(LinkKind.PULL_REQUEST, url)]
        _refuse_past(len(task.links), limits.LIST_ITEMS, "links", "pr_url")
    yield Change("prUrl", before, url)


def _settle_due(task: Task, now: int) -> None:
    task.is_due = task.not_before is not None and task.not_before <= now


def _land(task: Task, commit: str | None, now: int) -> Iterator[Change]:
    if commit is None or (commit == task.commit and commit in task.landed_commits):
        return
    if commit not in task.landed_commits:
        _refuse_past(len(task.landed_commits) + 1, limits.LIST_ITEMS, "commits", "landed_commit")
        task.landed_commits = [*task.landed_commits, commit]
        task.landed_at, task.shipped_at = now, None
    yield Change("landedCommit", task.commit, commit)
    task.commit, task.rejected_commit = commit, None


def _remove(task: Task, kind: _List, names: list[str] | None) -> Iterator[Change]:
    if not names:
        return
    unwanted = set(map(short_id, names) if kind.by_id else names)
    kept = []
    for item in getattr(task, kind.name):
        if (item.id if kind.by_id else kind.text(item)) in unwanted:
            yield Change(camel(f"remove_{kind.name}"), kind.text(item), None)
        else:
            kept.append(item)
    setattr(task, kind.name, kept)


def _add(task: Task, kind: _List, texts: list[str] | None, now: int) -> Iterator[Change]:
    if not texts:
        return
    items = getattr(task, kind.name)
    present = set(map(kind.text, items))
    new = [text for text in dict.fromkeys(texts) if text not in present]
    _refuse_past(len(items) + len(new), kind.limit, kind.name, f"add_{kind.name}")
    setattr(task, kind.name, items + [kind.make(task, text, now) for text in new])
    yield from (Change(camel(f"add_{kind.name}"), None, text) for text in new)


def _edit_criteria(task: Task, update: Update) -> Iterator[Change]:
    for index, edit in enumerate(update.get("edit_criteria") or ()):
        at = ("edit_criteria", index)
        old = _by_id(task, task.criteria, "criterion", edit["id"], (*at, "id"))
        if old.text == edit["text"]:
            continue
        if twin := next((item for item in task.criteria if item.text == edit["text"]), None):
            message = f"Criterion {twin.id} already says that; remove {old.id} instead."
            raise refusal(ErrorCode.INVALID_INPUT, message, (*at, "text"))
        _swap_criterion(task, old, replace(old, text=edit["text"], unmet_reason=None))
        yield Change("editCriteria", old.text, edit["text"])


def _supersede_decisions(task: Task, update: Update, now: int) -> Iterator[Change]:
    for index, given in enumerate(update.get("supersede_decisions") or ()):
        at = ("supersede_decisions", index)
        old = _by_id(task, task.decisions, "decision", given["id"], (*at, "id"))
        if twin := next((item for item in task.decisions if item.text == given["text"]), None):
            message = f"Decision {twin.id} already says that."
            raise refusal(ErrorCode.INVALID_INPUT, message, (*at, "text"))
        new = replace(
            _new_decision(task, given["text"], now), replaces=old.text, reason=given["reason"]
        )
        task.decisions = [new if item is old else item for item in task.decisions]
        yield Change("supersedeDecisions", old.text, new.text)


def _check_criteria(task: Task, update: Update, name: str, checked: bool) -> Iterator[Change]:
    for index, criterion_id in enumerate(update.get(name) or ()):
        old = _by_id(task, task.criteria, "criterion", criterion_id, (name, index))
        if old.checked != checked:
            _swap_criterion(task, old, replace(old, checked=checked, unmet_reason=None))
            yield Change(camel(name), None, old.text)


def _mark_unmet(task: Task, update: Update) -> Iterator[Change]:
    for index, given in enumerate(update.get("unmet_criteria") or ()):
        old = _by_id(task, task.criteria, "criterion", given["id"], ("unmet_criteria", index, "id"))
        if old != (new := replace(old, checked=False, unmet_reason=given["reason"])):
            _swap_criterion(task, old, new)
            yield Change("unmetCriteria", old.text, given["reason"])


def _by_id(task: Task, items: list[Item], noun: str, item_id: str, at: Path) -> Item:
    if found := next((item for item in items if item.id == short_id(item_id)), None):
        return found
    raise refusal(ErrorCode.NOT_FOUND, f"{task.ref} has no {noun} {quoted(item_id)}.", at)


def _swap_criterion(task: Task, old: Criterion, new: Criterion) -> None:
    task.criteria = [new if item is old else item for item in task.criteria]


def short_id(text: str) -> str:
    return text.strip().lower()


def _append_to_record(task: Task, text: str | None) -> Iterator[Change]:
    if text and text.strip():
        record = f"{task.execution_record}\n\n{text}" if task.execution_record else text
        _refuse_past(len(record), limits.LONG_TEXT, "characters", "append_execution_record")
        task.execution_record = record
        yield Change("appendExecutionRecord", None, text)


def _refuse_past(size: int, limit: int, unit: str, field: str) -> None:
    if size > limit:
        message = f"With this, the task would have {size:,} {unit} there; the limit is {limit:,}."
        raise refusal(ErrorCode.LIMIT_EXCEEDED, message, [field])
