"""What has happened in a project since some time, for a person who was away."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from piyaz_gql.context.markdown import opening
from piyaz_gql.context.parts import Entry
from piyaz_gql.context.report import OPENING_BYTES, NeedsPerson, Report, task_entry
from piyaz_gql.model.enums import EventType, TaskKind
from piyaz_gql.model.records import Event, Project, Task
from piyaz_gql.model.times import to_the_minute

# By the names that list_news.cypher gives: a heading, and the label of the task's text.
_TASK_GROUPS = {
    "finished": ("Finished", "Built"),
    "sent_back": ("Sent back", "Why"),
    "cancelled": ("Cancelled", "Why"),
    "added": ("Added", ""),
    "started": ("Started", ""),
}
_EVENT_GROUPS = {"decisions": "Decisions", "rules": "Rules", "other": "Other changes"}
_DECISION_VERBS = {
    "addDecisions": "decided",
    "supersedeDecisions": "decided",
    "removeDecisions": "withdrew",
}


class TaskNews(NamedTuple):
    task: Task
    text: str | None  # the start of its record, or of the note that sent it back
    approval: str | None  # the start of what its reviewer remarked on approving it


@dataclass(frozen=True)
class Digest:
    """Each group has its total, and as many entries as the budget could show."""

    project: Project
    since: int
    needs_person: NeedsPerson
    tasks: Mapping[str, tuple[int, list[TaskNews]]]
    events: Mapping[str, tuple[int, list[Event]]]


def render_digest(digest: Digest, max_bytes: int) -> str:
    project, stuck = digest.project, digest.needs_person
    progress = f"{project.done} of {project.total - project.cancelled} tasks are done"
    report = Report(project, "digest", f"Since {to_the_minute(digest.since)}; {progress}", stuck)
    for group, (name, label) in _TASK_GROUPS.items():
        total, news = digest.tasks.get(group, (0, []))
        report.add(name, total, [_task(item, label, stuck) for item in news])
    for group, name in _EVENT_GROUPS.items():
        total, events = digest.events.get(group, (0, []))
        report.add(name, total, [_event(event) for event in events])
    if not digest.tasks and not digest.events:
        report.parts.append("\nNothing has been finished, started, added or decided since.\n")
    return report.written(max_bytes)


def _task(news: TaskNews, label: str, stuck: NeedsPerson) -> Entry:
    task = news.task
    entry = task_entry(
        task, stuck.standing(task) + (f", worker {task.worker}" if task.worker else "")
    )
    if text := opening(news.text or "", OPENING_BYTES):
        is_answer = task.kind == TaskKind.QUESTION and label == "Built"
        entry.parts.append(f"  - {'Answered' if is_answer else label}: {text}\n")
    if remark := opening(news.approval or "", OPENING_BYTES):
        entry.parts.append(f"  - Its reviewer adds: {remark}\n")
    return entry


def _event(event: Event) -> Entry:
    before, after = (opening(text or "", OPENING_BYTES) for text in (event.before, event.after))
    verb = _DECISION_VERBS.get(event.field or "")
    what = f"**{event.task_ref}** {verb}" if verb else opening(event.summary, OPENING_BYTES)
    if event.type == EventType.TASK_DELETED:
        after = ""  # its title is in `before`
    line = ": ".join(filter(None, (what, after or before)))
    return Entry([f"- {line}\n", f"  - That replaces: {before}\n" if before and after else ""])
