"""The briefing on a whole project."""

from dataclasses import dataclass

from piyaz_gql.context.budget import fit
from piyaz_gql.context.markdown import inline, quote
from piyaz_gql.context.parts import Entries, Entry, Part, Text, Worth
from piyaz_gql.context.sheet import PROVENANCE, SHORT_TEXT_FLOOR, at_depth, heading, is_blank
from piyaz_gql.model.enums import ContextDepth, SectionKind
from piyaz_gql.model.names import listed
from piyaz_gql.model.records import Project, Task

SMALLEST_ENTRY_BYTES = 20


@dataclass(frozen=True)
class Overview:
    """Each list may stop short of its total once it is longer than the budget."""

    project: Project
    under_way: list[Task]
    ready: list[Task]
    blocked: list[tuple[Task, list[str]]]  # with the refs of its blockers
    critical_path: list[Task]
    critical_path_length: int


def render_overview(overview: Overview, max_bytes: int) -> str:
    project = overview.project
    rest = f"the overview of project {project.identifier} with a larger maxBytes"
    title = Text(inline(project.title), Worth.OWN, "title", None, rest, SHORT_TEXT_FLOOR)
    parts: list[Part] = [f"# {project.identifier}: ", title]
    parts.append(f"\n\n- Status: {project.status}\n\n{PROVENANCE}\n")
    if not is_blank(project.description):
        about = Text(quote(project.description), Worth.BACKGROUND, "description", None, rest, 240)
        parts += [heading("Description"), "> ", about, "\n"]
    parts += [heading("Progress"), _progress(project)]

    def add(name: str, total: int, tasks: list[tuple[Task, str]]) -> None:
        if entries := [_entry(task, remark) for task, remark in tasks]:
            shown = Entries(entries, max(total, len(entries)), name, None, rest)
            parts.extend([heading(name), shown])

    under_way = project.in_progress + project.in_review
    add("Under way", under_way, [(task, _holder(task)) for task in overview.under_way])
    add("Ready", project.ready, [(task, task.priority) for task in overview.ready])
    add(
        "Blocked",
        project.blocked,
        [(t, f"waits for {listed(refs)}") for t, refs in overview.blocked],
    )
    on_path: list[tuple[Task, str]] = [(task, task.state) for task in overview.critical_path]
    add("Critical path", overview.critical_path_length, on_path)
    (section,), _ = fit([(SectionKind.PROJECT, parts)], max_bytes)
    return section.markdown


def _progress(project: Project) -> str:
    unfinished = project.total - project.done - project.cancelled
    drafts = unfinished - project.in_progress - project.in_review - project.ready - project.blocked
    return (
        f"- {project.percent}% done: {project.done} of {project.total - project.cancelled}, "
        f"with {project.cancelled} more cancelled\n"
        f"- {project.in_progress} in progress, {project.in_review} in review, "
        f"{project.ready} ready, {project.blocked} blocked, {drafts} in draft\n"
    )


def _entry(task: Task, remark: str) -> Entry:
    rest = at_depth(task.ref, ContextDepth.SUMMARY)
    title = Text(inline(task.title), Worth.NEAR, "title", task.ref, rest, SHORT_TEXT_FLOOR)
    detail = Text(inline(remark), Worth.NEAR, "detail", task.ref, rest, SHORT_TEXT_FLOOR)
    return Entry([f"- **{task.ref}** ", title, " (", detail, ")\n"])


def _holder(task: Task) -> str:
    claim = f", claimed by {task.claim.worker}" if task.claim else ""
    return f"{task.status}{claim}{', stale' if task.stale else ''}"
