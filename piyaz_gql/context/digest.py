"""What has happened in a project since some time, for a person who was away."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from piyaz_gql.context.markdown import opening, size_of
from piyaz_gql.context.parts import Entry
from piyaz_gql.context.report import (
    OPENING_BYTES,
    SMALLEST_ENTRY_BYTES,
    NeedsPerson,
    Report,
    task_entry,
)
from piyaz_gql.model.enums import EventType, TaskKind
from piyaz_gql.model.names import counted
from piyaz_gql.model.records import Event, Project, Task
from piyaz_gql.model.run_wording import describe_cost, describe_runner
from piyaz_gql.model.runs import Runner, RunnerState
from piyaz_gql.model.times import to_the_minute
from piyaz_gql.model.usage import Totals

# By the names that list_news.cypher gives: a heading, and the label of the task's text.
_TASK_GROUPS = {
    "finished": ("Finished", "Built"),
    "sent_back": ("Sent back", "Why"),
    "cancelled": ("Cancelled", "Why"),
    "added": ("Added", ""),
    "started": ("Started", ""),
}
_MOST_RUNNERS = 3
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


class RunNews(NamedTuple):
    runners: list[Runner]  # the last seen first
    lately: Totals
    in_all: Totals


@dataclass(frozen=True)
class Digest:
    """Each group has its total, and as many entries as the budget could show."""

    project: Project
    since: int
    needs_person: NeedsPerson
    tasks: Mapping[str, tuple[int, list[TaskNews]]]
    events: Mapping[str, tuple[int, list[Event]]]
    runs: RunNews
    track_records: dict[int, list[str]] = field(default_factory=dict)  # of finished tasks


def showable(news: Iterable[TaskNews], max_bytes: int) -> Iterator[TaskNews]:
    """Up to the first that could not fit, even in a digest that had nothing else."""
    for item in news:
        yield item
        max_bytes -= SMALLEST_ENTRY_BYTES + size_of(opening(item.text or "", OPENING_BYTES))
        if max_bytes < 0:
            return


def render_digest(digest: Digest, max_bytes: int) -> str:
    project, stuck = digest.project, digest.needs_person
    progress = f"{project.done} of {project.total - project.cancelled} tasks are done"
    facts = [*_run_facts(digest), f"Since {to_the_minute(digest.since)}; {progress}"]
    report = Report(project, "digest", "\n- ".join(facts), stuck)
    for group, (name, label) in _TASK_GROUPS.items():
        total, news = digest.tasks.get(group, (0, []))
        report.add(name, total, [_task(item, label, digest) for item in news])
    for group, name in _EVENT_GROUPS.items():
        total, events = digest.events.get(group, (0, []))
        report.add(name, total, [_event(event) for event in events])
    if not digest.tasks and not digest.events:
        report.parts.append("\nNothing has been finished, started, added or decided since.\n")
    return report.written(max_bytes)


def _run_facts(digest: Digest) -> Iterator[str]:
    runners, lately, in_all = digest.runs
    at_work = (RunnerState.WORKING, RunnerState.PAUSED)
    current = [it for it in runners if it.state in at_work or it.last_seen_at >= digest.since]
    for runner in (current or runners[:1])[:_MOST_RUNNERS]:
        name, reason = opening(runner.name, 80), opening(runner.reason or "", OPENING_BYTES)
        yield describe_runner(name, runner.state, reason, runner.paused_until, runner.last_seen_at)
    if more := current[_MOST_RUNNERS:]:
        yield f"… and {counted(len(more), 'more runner')}"
    if in_all.paid_runs:
        new, whole = (
            describe_cost(it.usage.cost_usd, it.usage.is_complete) for it in (lately, in_all)
        )
        yield f"Cost: {new}" + ("" if lately == in_all else f" in this time; {whole} in all")


def _task(news: TaskNews, label: str, digest: Digest) -> Entry:
    task, stuck = news.task, digest.needs_person
    entry = task_entry(
        task, stuck.standing(task) + (f", worker {task.worker}" if task.worker else "")
    )
    if text := opening(news.text or "", OPENING_BYTES):
        is_answer = task.kind == TaskKind.QUESTION and label == "Built"
        entry.parts.append(f"  - {'Answered' if is_answer else label}: {text}\n")
    if remark := opening(news.approval or "", OPENING_BYTES):
        entry.parts.append(f"  - Its reviewer adds: {remark}\n")
    entry.parts += [f"  - {line}\n" for line in digest.track_records.get(task.number, ())]
    return entry


def _event(event: Event) -> Entry:
    before, after = (opening(text or "", OPENING_BYTES) for text in (event.before, event.after))
    verb = _DECISION_VERBS.get(event.field or "")
    what = f"**{event.task_ref}** {verb}" if verb else opening(event.summary, OPENING_BYTES)
    if event.type == EventType.TASK_DELETED:
        after = ""  # its title is in `before`
    line = ": ".join(filter(None, (what, after or before)))
    return Entry([f"- {line}\n", f"  - That replaces: {before}\n" if before and after else ""])
