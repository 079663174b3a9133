"""A pull request's description: our part between two marks, and a person's text around it."""

import re
from collections.abc import Collection, Sequence

from piyaz_gql.forges.project import FINISHED, Project, Task

_START = "<!-- piyaz-gql: from here to the closing mark, edits are overwritten -->"
_END = "<!-- piyaz-gql: closing mark -->"
# From the last opening mark, so that nothing is lost after a person has deleted a closing one.
_OURS = re.compile(f"{_START}(?:(?!{_START}).)*?{_END}", re.DOTALL)
_HANDLED = re.compile(r"<!-- piyaz-gql made tasks of: ([\w -]*) -->")
_LONGEST_BODY = 65_536  # GitHub's, in characters
_ISSUE = re.compile(r"(?P<repository>[^#]+)#(?P<number>[0-9]+)")


def issue_id(repository: str, number: int) -> str:
    """The externalId of an issue's task."""
    return f"{repository.lower()}#{number}"


def closed_issues(project: Project, held: Sequence[Task], repository: str) -> list[int]:
    """Those whose task is DONE, with all of its work and its descendants' here or shipped."""
    here = {task.ref for task in held}
    touched, incomplete = set[str](), set[str]()
    for task in project.tasks.values():
        family = [task.ref, *(ancestor.ref for ancestor in project.ancestors(task))]
        is_elsewhere = task.is_waiting_to_land or (task.is_waiting_to_ship and task.ref not in here)
        if task.status not in FINISHED or is_elsewhere:
            incomplete.update(family)
        elif task.ref in here and task.status == "DONE":
            touched.update(family)
    done = (project.tasks[ref] for ref in touched - incomplete)
    issues = (_ISSUE.fullmatch(task.external_id or "") for task in done if task.status == "DONE")
    return sorted(
        int(it["number"]) for it in issues if it and it["repository"] == repository.lower()
    )


def footer(issues: Sequence[int], handled: Collection[str]) -> str:
    """`handled` is kept here too, so that a task which a person deletes is not made again."""
    closes = "".join(f"\nCloses #{number}" for number in issues)
    memory = f"\n<!-- piyaz-gql made tasks of: {' '.join(sorted(handled))} -->" if handled else ""
    return "".join(f"{part}\n" for part in (closes, memory) if part)


def handled_in(body: str) -> set[str]:
    return {key for keys in _HANDLED.findall(body) for key in keys.split()}


def room_in(body: str, footer: str) -> int:
    return _LONGEST_BODY - len(with_ours(body, footer))


def with_ours(body: str, text: str) -> str:
    ours = f"{_START}\n\n{text}\n{_END}"
    if found := _OURS.search(body):
        return body[: found.start()] + ours + body[found.end() :]
    return f"{body}\n\n{ours}" if body else ours
