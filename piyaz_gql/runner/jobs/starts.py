"""What an attempt starts from: the target, with earlier work, a merge or a revert applied."""

from collections.abc import Iterable

from piyaz_gql.runner.folders.saving import Start
from piyaz_gql.runner.git.branches import Branches, branch_of
from piyaz_gql.runner.git.commits import is_an_attempt, landings, read_work
from piyaz_gql.runner.git.merging import TASK_SIDE, Merge, Merger
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.landing.base_merges import BaseMerges
from piyaz_gql.runner.landing.gate import count_markers
from piyaz_gql.runner.tasks import Task, TaskFacts


class Starts:
    def __init__(
        self, store: Store, merger: Merger, branches: Branches, base_merges: BaseMerges
    ) -> None:
        self._store = store
        self._merger = merger
        self._branches = branches
        self._base_merges = base_merges

    def for_task(self, task: Task, tip: str) -> Start:
        start = Start(commit=tip, made_on=tip, parents=[tip])
        if earlier := self._branches.earlier_commits(task):
            self._take_up(start, earlier, branch_of(task))
        elif base := self._base_merges.base_for(task):
            self._add(start, self._base_merges.merge_for_an_agent(tip, base))
            start.parents.append(base)
            start.named = list(start.conflicts)
        elif task.reverts:
            for commit, parent in self._landings_of(task.reverts, tip):
                self._add(start, self._merger.apply(commit, parent, start.commit))
            start.named = self._store.changed_files(tip, start.commit)
        return start

    def _take_up(self, start: Start, earlier: list[str], branch: str) -> None:
        store, start.takes_up = self._store, earlier
        for commit in earlier:
            work = read_work(store, commit, start.made_on)
            start.unresolved |= work.unresolved
            self._add(start, self._merger.apply(work.made_on, commit, start.commit))
        # An attempt that the remote declined must not be in the history of the next.
        unpushed = [c for c in earlier if self._branches.is_unpushed(branch, c)]
        dropped = [commit for commit in unpushed if is_an_attempt(store, commit)]
        before = [parents.split() for (parents,) in store.log("%P", dropped, "--no-walk")]
        kept = [c for c in earlier if c not in dropped] + [c for some in before for c in some]
        start.parents = store.git("merge-base", "--independent", *kept, start.made_on).split()

    def _add(self, start: Start, merge: Merge) -> None:
        store = self._store
        start.commit = store.commit(merge.tree, [start.commit], "The work so far")
        start.conflicts |= merge.conflicts
        for path, sides in merge.conflicts.items():
            left = store.git.run(["cat-file", "blob", f"{merge.tree}:{path}"], allowed=(0, 128))
            if len(sides) < 2 or TASK_SIDE not in sides or not count_markers(left.stdout):
                start.unresolved[path] = sides.get(TASK_SIDE, "")

    def _landings_of(self, task: TaskFacts, tip: str) -> Iterable[tuple[str, str]]:
        """Newest first, each once however often it was copied, with the commit before it."""
        store = self._store
        recorded = list(filter(None, store.commits(*task.landed_commits)))
        found = landings(store, [tip], f"--grep=^Task: {task.ref}$")
        found += landings(store, recorded, "--no-walk")
        # Those from before its first landing belong to another project of the same name.
        first = min((one.written_at for one in found if one.commit in recorded), default=0)
        by_date = {one.written_at: one.commit for one in reversed(found) if one.ref == task.ref}
        commits = [by_date[at] for at in sorted(by_date, reverse=True) if at >= first]
        rows = store.log("%H %P", commits, "--no-walk=unsorted")
        return [(commit, parents.split()[0]) for commit, parents in rows if parents]
