"""The briefing on a whole project."""

from dataclasses import dataclass

from piyaz_gql.context.markdown import quote
from piyaz_gql.context.parts import Text, Worth
from piyaz_gql.context.report import NeedsPerson, Report, task_entry
from piyaz_gql.context.sheet import heading, is_blank
from piyaz_gql.model.names import listed
from piyaz_gql.model.records import Project, Task


@dataclass(frozen=True)
class Overview:
    """Each list may stop short of its total once it is longer than the budget."""

    project: Project
    needs_person: NeedsPerson
    under_way: list[Task]
    ready: list[Task]
    blocked: list[tuple[Task, list[str]]]  # with the refs of its blockers
    critical_path: list[Task]
    critical_path_length: int


def render_overview(overview: Overview, max_bytes: int) -> str:
    project, stuck = overview.project, overview.needs_person
    report = Report(project, "overview", f"Status: {project.status}", stuck)
    if not is_blank(project.description):
        about = Text(
            quote(project.description), Worth.BACKGROUND, "description", None, report.rest, 240
        )
        report.parts += [heading("Description"), "> ", about, "\n"]
    report.parts += [heading("Progress"), _progress(project, stuck.ready)]

    def add(name: str, total: int, tasks: list[tuple[Task, str]]) -> None:
        """A task that needs a person is listed as that, and as nothing else."""
        entries = [task_entry(t, remark) for t, remark in tasks if t.number not in stuck.reasons]
        report.add(name, total - len(tasks) + len(entries), entries)

    under_way = project.in_progress + project.in_review
    add("Under way", under_way, [(task, _holder(task)) for task in overview.under_way])
    add("Ready", project.ready, [(task, task.priority) for task in overview.ready])
    waiting = [(task, f"waits for {listed(refs)}") for task, refs in overview.blocked]
    add("Blocked", project.blocked, waiting)
    on_path = [task_entry(task, stuck.standing(task)) for task in overview.critical_path]
    report.add("Critical path", overview.critical_path_length, on_path)
    return report.written(max_bytes)


def _progress(project: Project, out_of_attempts: int) -> str:
    open_or_begun = project.in_progress + project.in_review + project.ready + project.blocked
    drafts = project.total - project.done - project.cancelled - project.waiting - open_or_begun
    stuck = {"waiting for an answer": project.waiting, "out of attempts": out_of_attempts}
    return (
        f"- {project.percent}% done: {project.done} of {project.total - project.cancelled}, "
        f"with {project.cancelled} more cancelled\n"
        f"- {project.in_progress} in progress, {project.in_review} in review, "
        f"{project.ready - out_of_attempts} ready, {project.blocked} blocked, {drafts} in draft"
        f"{''.join(f', {count} {what}' for what, count in stuck.items() if count)}\n"
    )


def _holder(task: Task) -> str:
    holder = f"claimed by {task.claim.worker}" if task.claim else "for the next worker"
    return f"{task.status}, {holder}{', stale' if task.stale else ''}"
