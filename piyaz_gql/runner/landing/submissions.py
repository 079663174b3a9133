"""What waits in the queue, and the commit that it would land as."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple

from piyaz_gql.runner.git.base import Base
from piyaz_gql.runner.git.branches import Branches
from piyaz_gql.runner.git.commits import Work, landing_message, read_work, who_changed
from piyaz_gql.runner.git.merging import Merger
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.landing import gate
from piyaz_gql.runner.landing.inspection import Inspector
from piyaz_gql.runner.landing.recognition import Recogniser, Sought
from piyaz_gql.runner.names import file_list
from piyaz_gql.runner.setbacks import CannotLand
from piyaz_gql.runner.tasks import Task, TaskFacts


@dataclass(eq=False, kw_only=True)
class Submission:
    task: Task
    commit: str
    named: Sequence[str]  # the task's files, before the attempt
    cancel: Event
    is_a_rehearsal: bool = False  # it is only checked, for a review
    # Called just before the target moves. It raises if the work is no longer wanted.
    confirm: Callable[[], None] = lambda: None
    # Called just after, with the commit that it landed as. None if it changed nothing.
    on_landed: Callable[[str | None], None] = lambda commit: None
    outcome: Future[None] = field(default_factory=Future)

    @property
    def ref(self) -> str:
        return self.task.ref


class Conflicting(CannotLand):
    pass


class Stacked(NamedTuple):
    top: str  # the target's next commit
    lands_as: str | None


class Stacker:
    """The one way from a task's work to a commit for the target. It passes the gate."""

    def __init__(
        self,
        store: Store,
        merger: Merger,
        inspector: Inspector,
        recogniser: Recogniser,
        branches: Branches,
        base: Base,
    ) -> None:
        self._store = store
        self._merger = merger
        self._inspector = inspector
        self._recogniser = recogniser
        self._branches = branches
        self._base = base

    def stack(self, submission: Submission, tip: str, top: str) -> Stacked:
        """`top` is the target's `tip`, with the work ahead of this in its batch."""
        store, task, commit = self._store, submission.task, submission.commit
        is_own = self._branches.built_here(task, commit)
        work = read_work(store, commit, tip)
        if work.made_on == commit:
            return Stacked(top, None if is_own else commit)
        base = self._base.find()
        merged = base_to_merge(task, store, base)
        if refused := self._inspector.objections(work, submission.named, base, not is_own):
            raise CannotLand(gate.explain(refused))

        apply, merge = self._merger.apply, self._merger.merge
        result = apply(work.made_on, commit, top) if is_own else merge(commit, top)
        is_empty = result.tree == store.tree_of(top) and is_own and not merged
        if result.conflicts or is_empty:
            sought = Sought(task.ref, commit, not_these=tuple(task.landed_commits))
            if there := self._recogniser.by_commit([sought], tip):  # another runner was first
                return Stacked(top, there[task.ref])
        if result.conflicts:
            raise Conflicting(self._explain(work, tip, list(result.conflicts)))
        if is_empty:
            return Stacked(top, None)

        # The work's date marks the landing as this work's, through a crash or a rebase.
        ((written_at,),) = store.log("%aI", [commit], "--no-walk")
        message = landing_message(task.ref, task.title, task.execution_record)
        parents = [top, merged if is_own else commit]
        landing = store.commit(result.tree, parents, message, {"GIT_AUTHOR_DATE": written_at})
        return Stacked(landing, landing if is_own else commit)

    def _explain(self, work: Work, tip: str, paths: list[str]) -> str:
        causes = "\n".join(who_changed(self._store, work, tip, paths))
        since = f"\n\nThey were changed meanwhile by:\n\n{causes}" if causes else ""
        return f"The work conflicts with the target in:\n\n{file_list(paths)}{since}"


def base_to_merge(task: TaskFacts, store: Store, base: str | None) -> str | None:
    """Anyone can write such a task, so it counts only if it names a commit of the base."""
    (commit,) = store.commits(task.base_to_merge)
    return commit if commit and base and store.contains(base, commit) else None
