"""What is left of a project when the runner finds nothing to claim."""

from dataclasses import dataclass

from piyaz_gql.client import PAGE, PAGE_INFO
from piyaz_gql.model.names import listed
from piyaz_gql.runner.tracker import Tracker

_OPEN = "[DRAFT, PLANNED, IN_PROGRESS, IN_REVIEW]"
_COUNTS = f"""query($id: ID!, $tags: [String!]) {{ project(id: $id) {{
  progress {{ total }}
  tagged: tasks(filter: {{tags: $tags}}, first: 1) {{ totalCount }}
  open: tasks(filter: {{status: {_OPEN}, tags: $tags}}, first: 1) {{ totalCount }}
}} }}"""
_DRAFTS = f"""query($id: ID!, $tags: [String!], $after: String) {{ project(id: $id) {{
  tasks(filter: {{status: [DRAFT], tags: $tags}}, {PAGE}) {{ nodes {{ suggested }} {PAGE_INFO} }}
}} }}"""
_UNDER_WAY = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  tasks(filter: {{status: [IN_PROGRESS, IN_REVIEW]}}, {PAGE}) {{
    nodes {{ claim {{ expired }} }} {PAGE_INFO}
  }}
}} }}"""
_ATTENTION = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  attention({PAGE}) {{ nodes {{ reason note task {{ ref title }} }} {PAGE_INFO} }}
}} }}"""
_BLOCKERS = """query($id: ID!, $tags: [String!]) { project(id: $id) {
  tasks(filter: {state: [BLOCKED], tags: $tags}) {
    nodes { blockers(first: 10) { nodes { ref tags } } }
  }
} }"""


@dataclass(frozen=True)
class Need:
    """An entry of the inbox."""

    reason: str
    ref: str
    title: str
    note: str | None


@dataclass(frozen=True)
class Left:
    total: int
    tagged: int
    unfinished: int  # suggestions are not work that was asked for


class Leftovers:
    def __init__(self, tracker: Tracker, tags: list[str]) -> None:
        self._client = tracker.client
        self._which = {"id": tracker.project.id, "tags": tags}
        self._tags = tags

    def count(self) -> Left:
        found = self._client.get("project", _COUNTS, **self._which)
        drafts = self._client.nodes("project.tasks", _DRAFTS, **self._which)
        unfinished = found["open"]["totalCount"] - sum(draft["suggested"] for draft in drafts)
        return Left(found["progress"]["total"], found["tagged"]["totalCount"], unfinished)

    def others_are_working(self) -> bool:
        tasks = self._client.nodes("project.tasks", _UNDER_WAY, id=self._which["id"])
        return any(task["claim"] and not task["claim"]["expired"] for task in tasks)

    def needs(self) -> list[Need]:
        entries = self._client.nodes("project.attention", _ATTENTION, id=self._which["id"])
        return [Need(e["reason"], e["task"]["ref"], e["task"]["title"], e["note"]) for e in entries]

    def outside_the_tags(self) -> str | None:
        """A sentence on the prerequisites that this runner may not take."""
        if not self._tags:
            return None
        blocked = self._client.get("project.tasks.nodes", _BLOCKERS, **self._which)
        blockers = [blocker for task in blocked for blocker in task["blockers"]["nodes"]]
        refs = dict.fromkeys(b["ref"] for b in blockers if not set(self._tags) <= set(b["tags"]))
        return f"The rest waits for {listed(list(refs))}, outside --tags." if refs else None
