"""Keeps every DONE task's commit in the target, whoever set it DONE.

An agent starts only after this has caught up with the revision at which its task was claimed.
"""

from collections.abc import Callable, Iterator
from threading import Lock

from piyaz_gql.client import PAGE, PAGE_INFO, Failure, Json, Refused
from piyaz_gql.model import limits
from piyaz_gql.model.names import listed
from piyaz_gql.runner.landing import Errand
from piyaz_gql.runner.repository import as_commit
from piyaz_gql.runner.setbacks import CannotLand
from piyaz_gql.runner.workshop import Workshop, is_a_runners

SPLIT_NOTE = "It was split into subtasks."

_TASK = "ref title status version branch commit"
_DONE = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  tasks(filter: {{status: [DONE]}}, {PAGE}) {{ nodes {{ {_TASK} }} {PAGE_INFO} }}
}} }}"""
_ONE = f"""query($id: ID!) {{ task(id: $id) {{
  {_TASK} pastAttempts {{ note }} project {{ requireReview }}
}} }}"""
_EVENTS = f"""query($id: ID!, $first: Int!, $after: String) {{ project(id: $id) {{
  history(first: $first, after: $after) {{
    nodes {{ revision type taskRef worker field before after }} {PAGE_INFO}
  }}
}} }}"""


class _Changed(Exception):
    """Someone has changed the task since it was read."""


class Approvals:
    def __init__(self, shop: Workshop, on_claim_ended: Callable[[str], None]) -> None:
        self._shop = shop
        self._on_claim_ended = on_claim_ended
        self._lock = Lock()
        self._seen: int = shop.project["revision"]
        self._to_look_at: set[str] = set()
        self.landed_here: set[str] = set()  # the tasks that this run is about to set DONE
        self.last_reopening = 0  # its revision

    def open_target(self) -> None:
        """Makes the target if there is none, and lands what was approved while no runner ran."""
        shop = self._shop
        shop.target.refuse_if_checked_out()
        done = list(shop.client.nodes("project.tasks", _DONE, id=shop.project["id"]))
        if not shop.target.find():
            start = self._first_commit()
            # Merged by squashing, say. Landing them all again would reopen most of them.
            if lost := [t["ref"] for t in self._outside(start, done) if is_a_runners(t["branch"])]:
                raise Failure(
                    f"An earlier run landed {listed(lost)}, but HEAD lacks that work and there is "
                    f"no branch {shop.target.name}. Name the branch that has it with --into or "
                    f"--remote, or run `git branch {shop.target.name}` to have it landed again."
                )
            shop.target.create(start)
        self._to_look_at = {task["ref"] for task in self._outside(shop.target.tip(), done)}

    def catch_up(self, revision: int) -> None:
        with self._lock:
            self._read_events(revision)
            while self._to_look_at:
                ref = min(self._to_look_at, key=lambda ref: (len(ref), ref))
                self._land_if_done(ref)
                self._to_look_at.remove(ref)

    def _first_commit(self) -> str:
        repository = self._shop.repository
        (head,) = repository.resolve("HEAD")
        return head or repository.commit(repository.git("mktree"), [], "Start")

    def _outside(self, tip: str, tasks: list[Json]) -> list[Json]:
        repository = self._shop.repository
        tasks = [task for task in tasks if task["commit"]]
        commits = repository.resolve(*(as_commit(task["commit"]) for task in tasks))
        lacking = {None, *repository.lacking(tip, set(filter(None, commits)))}
        return [task for task, commit in zip(tasks, commits, strict=True) if commit in lacking]

    def _read_events(self, revision: int) -> None:
        if revision <= self._seen:
            return
        for event in reversed(list(self._events_since(revision))):
            self._seen, ref = event["revision"], event["taskRef"]
            if event["type"] == "CLAIM_ENDED":
                self._on_claim_ended(ref)
            elif event["field"] == "commit" and not event["worker"]:
                self._to_look_at.add(ref)
            elif event["field"] == "status":
                if event["before"] == "DONE":
                    self.last_reopening = self._seen
                if event["after"] == "DONE" and ref not in self.landed_here:
                    self._to_look_at.add(ref)
                self.landed_here.discard(ref)

    def _events_since(self, revision: int) -> Iterator[Json]:
        """Newest first. Those past `revision` wait, since their writes may show only in part."""
        first = min(revision - self._seen + 20, limits.PAGE)
        variables = {"id": self._shop.project["id"], "first": first}
        for event in self._shop.client.nodes("project.history", _EVENTS, **variables):
            if self._seen < event["revision"] <= revision:
                yield event
            if event["revision"] <= self._seen + 1:
                return

    def _land_if_done(self, ref: str) -> None:
        shop = self._shop
        while (task := self._read(ref)) and task["status"] == "DONE" and task["commit"]:
            try:
                if self._outside(shop.target.tip(), [task]):
                    self._land_or_reopen(task)
                return
            except _Changed:
                shop.screen.ended(ref, "changed while it was being landed")

    def _land_or_reopen(self, task: Json) -> None:
        shop, ref = self._shop, task["ref"]

        def confirm() -> None:
            if (self._read(ref) or {}).get("version") != task["version"]:
                raise _Changed

        shop.screen.step(ref, task["title"], "landing")
        with shop.new_log(ref, "landing") as log:
            try:
                errand = Errand(ref, task["title"], log, shop.stopping)
                shop.landing.land(self._commit_of(task), errand, confirm)
                shop.screen.ended(ref, "was finished elsewhere, and has landed")
            except CannotLand as setback:
                self._reopen(task, f"It was DONE, but could not be landed. {setback}")
                shop.screen.ended(ref, f"reopened: {setback}")

    def _commit_of(self, task: Json) -> str:
        shop = self._shop
        (commit,) = shop.repository.resolve(as_commit(task["commit"]))
        if not commit and as_commit(task["commit"]) and is_a_runners(task["branch"]):
            # Two runners that share no remote would reopen each other's tasks for ever.
            raise Failure(
                f"{task['ref']} was built by a runner in another repository, and its commit is "
                "not in this one. Give all runners the same --remote."
            )
        if not commit:
            raise CannotLand(f"Its commit, {task['commit']!r}, is not in the repository.")
        # A parent finishes itself, so what was done before the split has been seen by nobody.
        was_split = any(last["note"] == SPLIT_NOTE for last in task["pastAttempts"][-1:])
        if was_split and (shop.options.reviewer or task["project"]["requireReview"]):
            raise CannotLand("The work on its own branch has not been reviewed.")
        return commit

    def _reopen(self, task: Json, note: str) -> None:
        change = {"status": "PLANNED", "handoverNote": note[: limits.SHORT_TEXT]}
        which = {"taskId": task["ref"], "expectedVersion": task["version"]}
        try:
            select = "task { project { revision } }"
            reopened = self._shop.client.mutate("taskUpdate", select, **which, **change)
        except Refused as refusal:
            if refusal.code in ("VERSION_CONFLICT", "NOT_FOUND"):
                raise _Changed from None
            raise
        self._read_events(reopened["task"]["project"]["revision"])

    def _read(self, ref: str) -> Json | None:
        task: Json | None = self._shop.client.query(_ONE, id=ref)["task"]
        return task
