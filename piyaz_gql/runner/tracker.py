"""The runner's questions to the server about its project."""

from collections.abc import Iterator, Sequence

from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json
from piyaz_gql.model import limits
from piyaz_gql.runner.tasks import FACTS, TASK, Ancestor, Event, Project, Task, TaskFacts

_EVENT = "revision type taskRef worker summary field before after"
_PROJECT = "query($id: ID!) { project(id: $id) { id identifier revision updatedAt } }"
_TASK = f"query($id: ID!) {{ task(id: $id) {{ {TASK} }} }}"
_TASKS = f"""query($id: ID!, $filter: TaskFilter, $after: String) {{ project(id: $id) {{
  tasks(filter: $filter, {PAGE}) {{ nodes {{ {FACTS} }} {PAGE_INFO} }}
}} }}"""
_UPSTREAM = f"""query($id: ID!, $after: String) {{ task(id: $id) {{
  upstream({PAGE}) {{ nodes {{ task {{ {FACTS} }} }} {PAGE_INFO} }}
}} }}"""
_LEVELS = limits.LEVELS - 1
_ANCESTORS = f"""query($id: ID!) {{ task(id: $id) {{
  {"parent { tags commit worker " * _LEVELS}{"}" * _LEVELS}
}} }}"""
_LAST_ATTEMPT = """query($id: ID!) { task(id: $id) {
  pastAttempts { outcome } runs(first: 1) { totalCount }
} }"""
_HISTORY = f"""query($id: ID!, $first: Int!, $after: String) {{ project(id: $id) {{
  history(first: $first, after: $after) {{ nodes {{ {_EVENT} }} {PAGE_INFO} }}
}} }}"""
_CHANGES = f"""query($id: ID!) {{ task(id: $id) {{
  blockers(first: 1) {{ totalCount }} contextChanges(first: 50) {{ nodes {{ {_EVENT} }} }}
}} }}"""


class Tracker:
    def __init__(self, client: Client, project: str) -> None:
        self.client = client
        self.project = Project.model_validate(client.get("project", _PROJECT, id=project))

    def task(self, ref: str) -> Task | None:
        found = self.client.query(_TASK, id=ref)["task"]
        return Task.model_validate(found) if found else None

    def tasks(self, **wanted: object) -> list[TaskFacts]:
        nodes = self.client.nodes("project.tasks", _TASKS, id=self.project.id, filter=wanted)
        return [TaskFacts.model_validate(node) for node in nodes]

    def upstream(self, ref: str) -> list[TaskFacts]:
        nodes = self.client.nodes("task.upstream", _UPSTREAM, id=ref)
        return [TaskFacts.model_validate(node["task"]) for node in nodes]

    def ancestors(self, ref: str) -> list[Ancestor]:
        """Nearest first."""
        found, node = [], self.client.get("task", _ANCESTORS, id=ref)
        while node := node.get("parent"):
            found.append(Ancestor.model_validate(node))
        return found

    def was_handed_in_unrecorded(self, ref: str) -> bool:
        """Whether a worker that reports no runs ended its last attempt by finishing it."""
        task = self.client.get("task", _LAST_ATTEMPT, id=ref)
        outcomes = [attempt["outcome"] for attempt in task["pastAttempts"]]
        return outcomes[-1:] == ["SUBMITTED"] and not task["runs"]["totalCount"]

    def changes_under(self, ref: str) -> list[Event] | None:
        """What made a task stale. None if it is blocked now."""
        found = self.client.get("task", _CHANGES, id=ref)
        if found["blockers"]["totalCount"]:
            return None
        return [Event.model_validate(node) for node in found["contextChanges"]["nodes"]]

    def events(self, after: int, up_to: int) -> Iterator[Event]:
        """Newest first. Later ones are left out, since their writes may show only in part."""
        variables = {"id": self.project.id, "first": min(up_to - after + 20, limits.PAGE)}
        for node in self.client.nodes("project.history", _HISTORY, **variables):
            if after < node["revision"] <= up_to:
                yield Event.model_validate(node)
            if node["revision"] <= after + 1:
                return

    def update(self, ref: str, **changes: object) -> int:
        """Returns the project's revision."""
        select = "task { project { revision } }"
        payload = self.client.mutate("taskUpdate", select, taskId=ref, **changes)
        return int(payload["task"]["project"]["revision"])

    def ship(self, refs: Sequence[str]) -> None:
        for start in range(0, len(refs), limits.NAMED_TASKS):
            some = list(refs[start : start + limits.NAMED_TASKS])
            self.client.mutate("taskShip", projectId=self.project.id, taskIds=some)

    def add(self, task: Json) -> str:
        given = {"projectId": self.project.id, "task": task}
        return str(self.client.mutate("taskCreate", "task { ref }", **given)["task"]["ref"])
