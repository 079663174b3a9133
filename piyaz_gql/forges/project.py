"""Reads from the server what a summary and a pull request are made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json

_HEADING = "query($id: ID!) { project(id: $id) { id identifier title revision } }"
_OUTLINE = f"""query($id: ID!, $after: String) {{ project(id: $id) {{ tasks({PAGE}) {{
  nodes {{ ref title status externalId commit landedCommits landedAt shippedAt
    parent {{ ref }} reverts {{ ref }} }}
  {PAGE_INFO} }} }} }}"""
_ATTENTION = f"""query($id: ID!, $after: String) {{ project(id: $id) {{ attention({PAGE}) {{
  nodes {{ note task {{ ref status }} }} {PAGE_INFO} }} }} }}"""
_DETAILS = """fragment details on Task {
  ref executionRecord attempts decisions { text }
  acceptanceCriteria { text checked unmetReason }
  runSummary { flakyChecks lastChange { linesAdded linesRemoved changes { path isDeleted } } }
}"""
_DETAILED_AT_ONCE = 20
FINISHED = "DONE", "CANCELLED"


@dataclass(frozen=True)
class Task:
    ref: str
    title: str
    status: str
    parent: str | None = None
    external_id: str | None = None
    commit: str | None = None
    landed_commits: Sequence[str] = ()
    landed_at: datetime | None = None
    is_shipped: bool = False
    reverts: str | None = None

    @property
    def is_waiting_to_ship(self) -> bool:
        return bool(self.landed_commits) and not self.is_shipped

    @property
    def is_waiting_to_land(self) -> bool:
        is_landed = self.commit in self.landed_commits or self.is_shipped
        return self.status == "DONE" and bool(self.commit) and not is_landed


@dataclass(frozen=True)
class Project:
    id: str
    identifier: str
    title: str
    revision: int
    tasks: dict[str, Task]  # all of them, by ref
    doubts: dict[str, str] = field(default_factory=dict)  # why DONE tasks are in the inbox

    @cached_property
    def reverted_by(self) -> dict[str, str]:
        """For each task whose last landing has been undone."""
        return {
            undone.ref: task.ref
            for task in self.tasks.values()
            if (undone := self.tasks.get(task.reverts or "")) and undone.status != "DONE"
            if task.landed_at and undone.landed_at and task.landed_at > undone.landed_at
        }

    @property
    def landed(self) -> list[Task]:
        """And not shipped."""
        return [task for task in self.tasks.values() if task.is_waiting_to_ship]

    def ancestors(self, task: Task) -> Iterator[Task]:
        """The nearest first. Tasks that move between two pages of a read can seem a ring."""
        seen = {task.ref}
        while (parent := self.tasks.get(task.parent or "")) and parent.ref not in seen:
            seen.add(parent.ref)
            yield (task := parent)


class ProjectReader:
    """Reads again only once the project has changed."""

    def __init__(self, client: Client, project_id: str) -> None:
        self._client, self._project_id = client, project_id
        self._project: Project | None = None
        self._details: dict[str, Json] = {}

    def read(self) -> Project:
        heading = self._client.get("project", _HEADING, id=self._project_id)
        if not self._project or self._project.revision != heading["revision"]:
            nodes = self._client.nodes("project.tasks", _OUTLINE, id=self._project_id)
            tasks = {node["ref"]: _task(node) for node in nodes}
            inbox = self._client.nodes("project.attention", _ATTENTION, id=self._project_id)
            done = (entry for entry in inbox if entry["task"]["status"] == "DONE" and entry["note"])
            doubts = {entry["task"]["ref"]: entry["note"] for entry in done}
            self._project = Project(**heading, tasks=tasks, doubts=doubts)
            self._details = {}
        return self._project

    def details(self, tasks: Sequence[Task]) -> dict[str, Json]:
        missing = [task.ref for task in tasks if task.ref not in self._details]
        for start in range(0, len(missing), _DETAILED_AT_ONCE):
            refs = {f"t{n}": ref for n, ref in enumerate(missing[start:][:_DETAILED_AT_ONCE])}
            parameters = ", ".join(f"${name}: ID!" for name in refs)
            fields = " ".join(f"{name}: task(id: ${name}) {{ ...details }}" for name in refs)
            found = self._client.query(f"query({parameters}) {{ {fields} }} {_DETAILS}", **refs)
            self._details |= {task["ref"]: task for task in found.values() if task}
        return self._details


def _task(node: Json) -> Task:
    return Task(
        ref=node["ref"],
        title=node["title"],
        status=node["status"],
        parent=node["parent"] and node["parent"]["ref"],
        external_id=node["externalId"],
        commit=node["commit"],
        landed_commits=node["landedCommits"],
        landed_at=node["landedAt"] and datetime.fromisoformat(node["landedAt"]),
        is_shipped=bool(node["shippedAt"]),
        reverts=node["reverts"] and node["reverts"]["ref"],
    )
