"""Applies an update to a task, and says what changed. The input has passed `checks`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode, LinkKind, TaskStatus
from piyaz_gql.model.errors import Path, camel, quoted, refusal
from piyaz_gql.model.links import link_to
from piyaz_gql.model.records import Criterion, Decision, Link, Task

Update = Mapping[str, Any]


class Change(NamedTuple):
    field: str  # as the input names it
    before: str | None
    after: str | None


CRITERIA_TEXT_FIELDS = frozenset({"addCriteria", "editCriteria", "removeCriteria"})
SPEC_FIELDS = CRITERIA_TEXT_FIELDS | {"description", "implementationPlan"}
RECORD_FIELDS = frozenset({"executionRecord", "appendExecutionRecord"})
DECISION_FIELDS = frozenset({"addDecisions", "removeDecisions"})

_PLAIN_FIELDS = (
    "title",
    "description",
    "status",
    "priority",
    "estimate",
    "category",
    "implementation_plan",
    "execution_record",
    "handover_note",
)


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
    for kind in _LISTS:
        changes += _remove(task, kind, update.get(f"remove_{kind.name}"))
    changes += _edit_criteria(task, update)
    for kind in _LISTS:
        changes += _add(task, kind, update.get(f"add_{kind.name}"), now)
    changes += _check_criteria(task, update, "check_criteria", checked=True)
    changes += _check_criteria(task, update, "uncheck_criteria", checked=False)
    changes += _append_to_record(task, update.get("append_execution_record"))
    return changes


def fill_task(task: Task, given: Update, now: int) -> None:
    """Gives a new task what a TaskInput says."""
    update = {name: given[name] for name in _PLAIN_FIELDS if given.get(name) is not None}
    update |= {f"add_{kind.name}": given.get(kind.name) for kind in _LISTS}
    update["add_criteria"] = given.get("acceptance_criteria")
    edit_task(task, update, now)
    if given.get("pr_url"):  # after the other links, so that it is the newest
        edit_task(task, {"pr_url": given["pr_url"]}, now)
    task.external_id = given.get("external_id")


def set_fields(record: object, update: Update, names: tuple[str, ...]) -> Iterator[Change]:
    for name in names:
        if name in update and update[name] != (before := getattr(record, name)):
            setattr(record, name, update[name])
            yield Change(camel(name), _plain(before), _plain(update[name]))


def _plain(value: object) -> str | None:
    if isinstance(value, list):
        return ", ".join(value)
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


def _remove(task: Task, kind: _List, names: list[str] | None) -> Iterator[Change]:
    if not names:
        return
    unwanted = set(map(_short_id, names) if kind.by_id else names)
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
        old = _criterion(task, edit["id"], (*at, "id"))
        if old.text == edit["text"]:
            continue
        if twin := next((item for item in task.criteria if item.text == edit["text"]), None):
            message = f"Criterion {twin.id} already says that; remove {old.id} instead."
            raise refusal(ErrorCode.INVALID_INPUT, message, (*at, "text"))
        _swap_criterion(task, old, replace(old, text=edit["text"]))
        yield Change("editCriteria", old.text, edit["text"])


def _check_criteria(task: Task, update: Update, name: str, checked: bool) -> Iterator[Change]:
    for index, criterion_id in enumerate(update.get(name) or ()):
        old = _criterion(task, criterion_id, (name, index))
        if old.checked != checked:
            _swap_criterion(task, old, replace(old, checked=checked))
            yield Change(camel(name), None, old.text)


def _criterion(task: Task, criterion_id: str, at: Path) -> Criterion:
    wanted = _short_id(criterion_id)
    if found := next((item for item in task.criteria if item.id == wanted), None):
        return found
    raise refusal(ErrorCode.NOT_FOUND, f"{task.ref} has no criterion {quoted(criterion_id)}.", at)


def _swap_criterion(task: Task, old: Criterion, new: Criterion) -> None:
    task.criteria = [new if item is old else item for item in task.criteria]


def _short_id(text: str) -> str:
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
