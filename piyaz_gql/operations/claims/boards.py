"""Each process's copy of the work that a project can hand out, for when the quick look finds none.

Without it, every idle worker would read every ready task again, under the project's lock.
"""

from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.rows import changed_fields
from piyaz_gql.model.enums import TaskState
from piyaz_gql.model.records import Hint, Project, Task
from piyaz_gql.operations.claims.filters import ClaimFilter
from piyaz_gql.operations.claims.picking import CANDIDATE, Pick, pick

_STATES = [TaskState.READY, TaskState.IN_PROGRESS, TaskState.IN_REVIEW]
_MOST_FILTERS = 1_000
_MOST_SAVES_TO_FOLLOW = 2_000


class Board:
    """Used only under the project's lock, before a write stages anything: so it is exact."""

    def __init__(self) -> None:
        self.tasks: dict[int, Task] = {}
        self.next_expiry: int | None = None
        self.advice: dict[ClaimFilter, list[Hint]] = {}  # for an empty claim, until any change
        self._picks: dict[ClaimFilter, Pick] = {}
        self._named_workers: set[str | None] = set()
        self._stamp: int | None = None

    async def update(self, tx: Transaction, project: Project, now: int) -> None:
        has_changed = self.next_expiry is not None and self.next_expiry <= now
        if project.stamp != self._stamp:
            self.advice = {}
            has_changed |= await self._read(tx, project)
        if has_changed or len(self._picks) > _MOST_FILTERS:
            tasks = self.tasks.values()
            self.advice, self._picks = {}, {}
            self._named_workers = {name for t in tasks for name in (t.worker, *t.assignees)}
            expiries = (t.claim.expires_at for t in tasks if t.claim and t.has_live_claim(now))
            self.next_expiry = min(expiries, default=None)

    def alike(self, wanted: ClaimFilter) -> ClaimFilter:
        """Workers whom no task names all get the same answer."""
        return wanted if wanted.worker in self._named_workers else wanted._replace(worker="")

    def pick(self, wanted: ClaimFilter, now: int) -> Pick:
        if (key := self.alike(wanted)) not in self._picks:
            self._picks[key] = pick(wanted, self.tasks.values(), now)
        return self._picks[key]

    async def _read(self, tx: Transaction, project: Project) -> bool:
        """Whether anything changed that a pick depends on."""

        async def fetch(**which: object) -> list[Task]:
            args = {"project_id": project.id, "fields": CANDIDATE.stored, **which}
            return CANDIDATE.read_all((await tx.run("list_candidates", **args))[0])

        tasks, has_changed = None, False
        if self._stamp is not None and project.stamp - self._stamp <= _MOST_SAVES_TO_FOLLOW:
            tasks = self.tasks
            for task in await fetch(after_stamp=self._stamp):
                old = tasks.pop(task.number, None)
                if task.state in _STATES:
                    tasks[task.number] = task
                has_changed |= bool(changed_fields(old, task)) if old else task.state in _STATES
        # A task that was deleted leaves no stamp, but shows in the count.
        if tasks is None or len(tasks) != project.ready + project.in_progress + project.in_review:
            self._stamp = None
            tasks, has_changed = {task.number: task for task in await fetch(states=_STATES)}, True
        self.tasks, self._stamp = tasks, project.stamp
        return has_changed
