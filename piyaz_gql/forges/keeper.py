"""Keeps one pull request in step with a project, and the project in step with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from piyaz_gql.client import Client, Failure, Json, Refused
from piyaz_gql.forges import description, feedback
from piyaz_gql.forges.forge import Comment, Forge, PullRequest
from piyaz_gql.forges.inert_text import inline
from piyaz_gql.forges.project import FINISHED, Project, ProjectReader, Task
from piyaz_gql.forges.remote_branches import RemoteBranches
from piyaz_gql.forges.summary import MAX_BYTES, summary
from piyaz_gql.model import limits
from piyaz_gql.model.names import counted

_CLOCK_SLACK = timedelta(hours=1)  # between the forge and the server
_SHORTEST_SUMMARY_BYTES = 2_000
_TITLE = 200


@dataclass
class News:
    url: str | None = None  # of the pull request, while it is open
    lines: list[str] = field(default_factory=list)  # to show; a standing fact comes only once
    new_tasks: list[str] = field(default_factory=list)
    shipped: list[str] = field(default_factory=list)
    failure: Failure | None = None  # what cut the look short; the next one tries again


class PullRequestKeeper:
    """For one thread at a time. Several may keep the same pull request: each thing is done once."""

    def __init__(
        self,
        client: Client,
        project_id: str,
        forge: Forge,
        branches: RemoteBranches,
        tags: Sequence[str] = (),
    ) -> None:
        """New tasks get `tags`, so that a runner which was limited to those takes them."""
        self._client, self._forge, self._branches, self._tags = client, forge, branches, tags
        self._reader = ProjectReader(client, project_id)
        self._settled: set[int] = set()  # merged pull requests whose tasks are shipped
        self._said: set[str] = set()
        self._news = News()

    def sync(self, patience: float = 0) -> News:
        """One look, for a runner. It waits up to `patience` seconds for a forge that is away."""
        self._news, self._forge.rest.patience = News(), patience
        try:
            closed = self._ship_what_was_merged()
            if pull := self._find() or self._create_unless_declined(closed):
                self._news.url, handled = pull.url, self._handled(pull)
                try:
                    self._turn_checks_into_tasks(pull, handled)
                    self._turn_comments_into_tasks(pull, handled)
                finally:
                    self._describe(handled)
        except Failure as failure:
            self._news.failure = failure
            self._say_once(f"The pull request is not up to date. {failure}")
        return self._news

    def publish(self, push: Callable[[], None], patience: float = 0) -> News:
        """For a person who asks: it makes no tasks, and raises what goes wrong."""
        self._news, self._forge.rest.patience = News(), patience
        self._ship_what_was_merged()
        if self._reader.read().landed:  # or the push would bring back a branch that was deleted
            push()
        if pull := self._find() or self._create():
            self._news.url = pull.url
            self._describe(self._handled(pull))
        return self._news

    def _ship_what_was_merged(self) -> list[PullRequest]:
        """Returns those that were closed without a merge."""
        times = [task.landed_at for task in self._reader.read().landed if task.landed_at]
        if not times:
            return []
        names = self._branches.target, self._branches.base
        closed = self._forge.closed_pull_requests(*names, min(times) - _CLOCK_SLACK)
        for pull in closed:
            if pull.is_merged and pull.number not in self._settled:
                if not (head := self._branches.merged_head(pull.number)):
                    raise Failure(
                        f"The remote does not say what {pull.url} held when it was merged."
                    )
                self._ship([task.ref for task in self._held_by(head)], pull)
                self._settled.add(pull.number)
        return [pull for pull in closed if not pull.is_merged]

    def _ship(self, refs: list[str], pull: PullRequest) -> None:
        project_id = self._reader.read().id
        for start in range(0, len(refs), limits.NAMED_TASKS):
            some = refs[start : start + limits.NAMED_TASKS]
            self._client.mutate("taskShip", projectId=project_id, taskIds=some)
        if refs:
            self._news.shipped += refs
            self._say_once(f"{pull.url} was merged: {counted(len(refs), 'task')} shipped.")

    def _held_by(self, head: str | None) -> list[Task]:
        landed = self._reader.read().landed
        commits = [task.landed_commits[-1] for task in landed]
        held = self._branches.held(head, commits) if head else set()
        return [task for task in landed if task.landed_commits[-1] in held]

    def _find(self) -> PullRequest | None:
        return self._forge.open_pull_request(self._branches.target, self._branches.base)

    def _create_unless_declined(self, closed: Sequence[PullRequest]) -> PullRequest | None:
        """A person who closes it does not want it back in a minute, unless more has landed."""
        times = [task.landed_at for task in self._reader.read().landed if task.landed_at]
        for pull in closed:
            if times and pull.closed_at and pull.closed_at >= max(times).replace(microsecond=0):
                self._say_once(f"{pull.url} was closed. `piyaz-gql pr` opens another.")
                return None
        return self._create()

    def _create(self) -> PullRequest | None:
        project, branches = self._reader.read(), self._branches
        if not project.landed or not (held := self._held_by(branches.pushed_target())):
            return None
        title = inline(f"{project.identifier}: {project.title}", _TITLE)
        body = self._body("", project, held, set())
        pull = self._forge.create(branches.target, branches.base, title, body)
        self._say_once(f"Opened {pull.url}")
        return pull

    def _describe(self, handled: set[str]) -> None:
        held, project = self._held_by(self._branches.pushed_target()), self._reader.read()
        self._reader.details(held)
        # Read last of all, so that a person's edit has the least time to be overwritten.
        if pull := self._find():
            body = self._body(pull.body, project, held, handled)
            if body.splitlines() != pull.body.splitlines():
                self._forge.set_body(pull.number, body)

    def _body(self, before: str, project: Project, held: Sequence[Task], handled: set[str]) -> str:
        issues = description.closed_issues(project, held, self._forge.repository)
        footer = description.footer(issues, handled)
        room = min(MAX_BYTES, max(description.room_in(before, footer), _SHORTEST_SUMMARY_BYTES))
        text = summary(project, held, self._reader.details(held), room)
        return description.with_ours(before, text + footer)

    def _handled(self, pull: PullRequest) -> set[str]:
        return description.handled_in(pull.body).union(self._tasks_of(pull))

    def _tasks_of(self, pull: PullRequest) -> dict[str, Task]:
        """Those that were made of its checks and comments, by key."""
        prefix, tasks = self._external_id(pull, ""), self._reader.read().tasks.values()
        named = ((task.external_id or "", task) for task in tasks)
        return {name.removeprefix(prefix): task for name, task in named if name.startswith(prefix)}

    def _turn_checks_into_tasks(self, pull: PullRequest, handled: set[str]) -> None:
        if not (failed := self._forge.failed_checks(pull.head)):
            return
        if pull.head != self._branches.pushed_target():  # the forge has yet to notice a push
            return
        held = self._held_by(pull.head)
        # A check fails on every new head until its fix is there.
        under_way = [
            key
            for key, task in self._tasks_of(pull).items()
            if task.status not in FINISHED
            or task.is_waiting_to_land
            or (task.is_waiting_to_ship and task not in held)
        ]
        for check in failed:
            key = feedback.check_key(pull.head, check.name)
            if key in handled or any(feedback.are_the_same_check(key, it) for it in under_way):
                continue
            if feedback.has_rounds_left(handled, pull.head):
                self._add_task(pull, key, feedback.check_task(check, pull), handled)
            else:
                rounds = f"after {feedback.ROUNDS} rounds of fixes"
                self._say_once(f"{check.name} fails on {pull.url} {rounds}, and needs a person.")

    def _turn_comments_into_tasks(self, pull: PullRequest, handled: set[str]) -> None:
        comments = [it for it in self._forge.comments(pull.number) if it.text.strip()]
        trusted = [it for it in comments if it.key in handled or self._forge.can_write(it.author)]
        for place, comment in enumerate(trusted):
            if comment.key not in handled:
                earlier = [
                    it for it in trusted[:place] if it.thread and it.thread == comment.thread
                ]
                task = feedback.comment_task(comment, earlier, self._writer(comment, pull), pull)
                self._add_task(pull, comment.key, task, handled)
        if others := len(comments) - len(trusted):
            left = f"{counted(others, 'comment')} by people without write access"
            self._say_once(f"Left for you to read on {pull.url}: {left}.")

    def _writer(self, comment: Comment, pull: PullRequest) -> str | None:
        if not comment.path:
            return None
        line = None if comment.is_of_a_removed_line else comment.line
        ref = self._branches.task_that_wrote(comment.commit or pull.head, comment.path, line)
        return ref if ref in self._reader.read().tasks else None

    def _add_task(self, pull: PullRequest, key: str, task: Json, handled: set[str]) -> None:
        task |= {
            "externalId": self._external_id(pull, key),
            "status": "PLANNED",
            "tags": self._tags,
        }
        project_id = self._reader.read().id
        try:
            made = self._client.mutate(
                "taskCreate", "task { ref }", projectId=project_id, task=task
            )
        except Refused as refusal:
            if refusal.code != "EXTERNAL_ID_TAKEN":  # by another runner
                self._say_once(f"No task could be made of {key} on {pull.url}. {refusal}")
                return
        else:
            self._news.new_tasks.append(ref := made["task"]["ref"])
            self._say_once(f"Added {ref} from the pull request. {task['title']}")
        handled.add(key)

    def _external_id(self, pull: PullRequest, key: str) -> str:
        return f"{self._forge.repository.lower()}!{pull.number}/{key}"

    def _say_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            self._news.lines.append(line)
