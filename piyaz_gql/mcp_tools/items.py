"""Each thing that a result lists, as a line and as data.

Users' text is kept to its line, so that it cannot forge another.
"""

from typing import Any, NamedTuple

from piyaz_gql.context.markdown import inline
from piyaz_gql.model.records import Edge, Event, Hint, Project, Rule, Task
from piyaz_gql.model.times import iso

Json = dict[str, Any]

TASK_FIELDS = ("ref", "title", "state", "priority")
_LONGEST_TEXT = 300
_LONGEST_RULE = 2_000


class Item(NamedTuple):
    line: str
    data: Json

    def plus(self, words: str, **data: Any) -> "Item":
        return Item(f"{self.line} | {words}", self.data | data)


def cut(text: str, longest: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= longest else text[:longest] + "…"


def short(text: str, longest: int = _LONGEST_TEXT) -> str:
    return inline(cut(text, longest))


def task(task: Task) -> Item:
    state, priority = task.state.lower(), task.priority.lower()
    return Item(
        f"{task.ref} [{state}, {priority}] {short(task.title)}",
        {"ref": task.ref, "state": state, "priority": priority, "title": cut(task.title)},
    )


def now_ready(task: Task) -> Item:
    return Item(
        f"Now ready: {task.ref} [{task.state.lower()}] {short(task.title)}",
        {"ref": task.ref, "state": task.state.lower(), "title": cut(task.title)},
    )


def edge(edge: Edge) -> Item:
    return Item(
        f"{edge.statement} (edgeId {edge.id}): {short(edge.note)}",
        {
            "edgeId": edge.id,
            "sourceTaskId": edge.source_ref,
            "edgeType": edge.edge_type.lower(),
            "targetTaskId": edge.target_ref,
            "note": cut(edge.note),
        },
    )


def project(project: Project) -> Item:
    status, total = project.status.lower(), project.total - project.cancelled
    progress = f"{project.done} of {total} done, {project.ready} ready"
    return Item(
        f"{project.identifier} [{status}, {progress}] {short(project.title)}",
        {"identifier": project.identifier, "status": status, "title": cut(project.title)}
        | {"done": project.done, "total": total, "ready": project.ready},
    )


def rule(rule: Rule) -> Item:
    text = cut(rule.text, _LONGEST_RULE)
    item = Item(f"{rule.id}: {inline(text)}", {"id": rule.id, "text": text})
    for name, values in {"paths": rule.paths, "tags": rule.tags}.items():
        if values:
            item = item.plus(f"{name}: {short(', '.join(values))}", **{name: values})
    return item


def event(event: Event) -> Item:
    at, who = iso(event.at), event.worker or event.actor
    item = Item(
        f"{event.revision} {at}{f' by {short(who)}' if who else ''}: {event.summary}",
        {"revision": event.revision, "at": at, "by": who, "summary": event.summary},
    )
    for name, text in {"before": event.before, "after": event.after}.items():
        if text:
            item = item.plus(f"{name}: {short(text)}", **{name: cut(text)})
    return item


def hint(hint: Hint) -> Item:
    return Item(f"Hint {hint.code}: {hint.message}", {"code": hint.code, "message": hint.message})
