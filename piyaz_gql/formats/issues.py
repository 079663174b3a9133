"""Reads a repository's issues, as `import --issues` sends them: a heading, then one a line."""

from pathlib import Path

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count, fit
from piyaz_gql.formats.lines import json_lines, parse_as_spelt
from piyaz_gql.formats.plan import ImportedTask, ImportPlan
from piyaz_gql.formats.spool import Spool
from piyaz_gql.model import limits
from piyaz_gql.model.enums import TaskStatus
from piyaz_gql.model.links import is_link

ISSUES = "piyaz-gql-issues"


def read_issues(path: Path, spool: Spool, findings: Findings) -> ImportPlan:
    lines = json_lines(path, parse_as_spelt)
    repository = Entry(next(lines)[1], "Line 1", "", findings).label("repository")
    statuses: dict[str, TaskStatus] = {}
    for line, values in lines:
        issue = Entry(values, f"Line {line}", "", findings)
        issue.name = issue.label("id")
        if not issue.name or issue.name in statuses:
            raise issue.refuse("each issue needs an id of its own")
        spool.add(task := _task_of(issue))
        statuses[issue.name] = task.status
        check_count(len(statuses), limits.PROJECT_TASKS, "tasks")
    title = repository.rpartition("/")[2] or None
    return ImportPlan("issues", title, list(statuses), list(statuses.values()), spool.read, [], {})


def _task_of(issue: Entry) -> ImportedTask:
    if not (is_trusted := issue.flag("trusted")):
        issue.changed("An issue whose author has no write access is a DRAFT", issue.label("author"))
    task = ImportedTask(
        external_id=issue.name,
        title=issue.text("title"),
        status=TaskStatus.PLANNED if is_trusted else TaskStatus.DRAFT,
        description=issue.text("description"),
        tags=issue.texts("labels"),
        links=list(filter(is_link, issue.texts("url"))),
        created_at=issue.time("created_at"),
    )
    return fit(task, issue)
