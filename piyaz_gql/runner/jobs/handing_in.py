"""Puts a task's saved work, and what its agent said of it, on the server."""

from collections.abc import Collection, Sequence
from functools import partial

from piyaz_gql.client import Json
from piyaz_gql.model import limits
from piyaz_gql.runner.folders.saving import Saved
from piyaz_gql.runner.git.base import Base
from piyaz_gql.runner.git.branches import Branches, branch_of
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.commits import read_work
from piyaz_gql.runner.git.merging import Merger
from piyaz_gql.runner.git.remote import Declined
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.jobs import new_tasks
from piyaz_gql.runner.jobs.claim import Claim
from piyaz_gql.runner.jobs.next_steps import is_splitting_in_vain
from piyaz_gql.runner.journal import Result
from piyaz_gql.runner.landing.gate import Change, Objection
from piyaz_gql.runner.landing.inspection import Inspector
from piyaz_gql.runner.names import printable
from piyaz_gql.runner.report import RefusedReport, Report
from piyaz_gql.runner.setbacks import CannotLand, declined
from piyaz_gql.runner.tasks import Task
from piyaz_gql.runner.tracker import Tracker


class HandingIn:
    def __init__(
        self,
        tracker: Tracker,
        checkout: Checkout,
        store: Store,
        merger: Merger,
        branches: Branches,
        base: Base,
        inspector: Inspector,
        approve_plans: bool,
    ) -> None:
        self._tracker = tracker
        self._checkout = checkout
        self._store = store
        self._merger = merger
        self._branches = branches
        self._base = base
        self._inspector = inspector
        self._approve_plans = approve_plans

    def changed_files(self, saved: Saved) -> list[str]:
        return self._store.changed_files(saved.made_on, saved.commit)

    def objections(self, task: Task, saved: Saved) -> dict[str, Objection]:
        work = read_work(self._store, saved.commit, saved.made_on)
        return self._inspector.objections(work, task.files, self._base.find(), with_history=False)

    def is_as_rejected(self, task: Task, saved: Saved) -> bool:
        (rejected,) = self._store.commits(task.rejected_commit)
        if not rejected:
            return False
        made_on = read_work(self._store, rejected, saved.made_on).made_on
        again = self._merger.apply(made_on, rejected, saved.made_on)
        return again.tree == self._store.tree_of(saved.commit)

    def where_it_is(self, task: Task, saved: Saved, files: Sequence[str] = ()) -> Json:
        """Pushes first: other machines must be able to fetch a commit that the server names."""
        try:
            if not self._branches.push(branch := branch_of(task), saved.commit):
                raise CannotLand("The task's branch has moved on the remote.")
        except Declined as why:
            raise declined(why) from None
        new = [path for path in map(printable, files) if path.strip()]
        room = limits.FILES - len(task.files)
        return {"branch": branch, "commit": saved.commit, "addFiles": new[:room]}

    def record(self, claim: Claim, result: Result, changes: Json, has_changes: bool) -> None:
        """All of a report but its ticks. If the server refuses any of it, nothing is written."""
        task, report = claim.task, result.report or Report()
        standing = {decision.text for decision in task.decisions}  # as after a crash
        replacements = [
            r.model_dump() for r in report.supersede_decisions if r.text not in standing
        ]
        changes = changes | {"addDecisions": report.decisions, "supersedeDecisions": replacements}
        if report.record:
            changes["executionRecord"] = report.record
        why_ask = self._why_ask(task, has_changes) if report.subtasks else None
        guard = partial(self._guarded, task)
        plan = new_tasks.subtasks_of(task, report.subtasks, guard, why_ask)
        plan += self.suggestions(task, report)
        claim.add_tasks(plan, preview=True)
        claim.update(**changes)
        claim.add_tasks(plan)

    def suggestions(self, task: Task, report: Report) -> list[Json]:
        return new_tasks.suggestions_of(task, report.follow_ups, partial(self._guarded, task))

    def _why_ask(self, task: Task, has_changes: bool) -> str | None:
        if self._approve_plans:
            return "This run lets no split start without a person's approval."
        own_splits = task.attempts if task.is_parent else 1
        if not has_changes and is_splitting_in_vain(own_splits, self._tracker.ancestors(task.ref)):
            return "The work has been split three times in a row, and nothing was built."
        return None

    def _guarded(self, task: Task, names: Sequence[str]) -> Collection[str]:
        """Those of the names that would let through what the gate refuses."""
        gate = self._inspector.gate
        paths = {path: name for name in names for path in gate.paths_named_by([name])}
        inside = [p for p in paths if p.isprintable() and p.split("/")[0] not in ("", ".", "..")]
        ignored = self._checkout.ignored(inside)
        changes = [Change(path, is_new=True, is_ignored=path in ignored) for path in paths]
        return {paths[path] for path in gate.objections(changes, task.files)}


def what_it_built(task: Task, result: Result, files: Sequence[str]) -> Json:
    changes: Json = {}
    # Added to a record, not put in its place: "Resolved the conflict" is not the whole story.
    has_a_record = result.report and result.report.record
    if not has_a_record and not (task.execution_record or "").endswith(result.last_words):
        changes["appendExecutionRecord"] = result.last_words
    if files and not task.landed_commits:
        changed = set(map(printable, files))
        changes["removeFiles"] = [path for path in task.files if path not in changed]
    return changes


def ticks(task: Task, report: Report) -> Json:
    """They vouch for one version of the work, so they go only with the write that hands it in."""
    known = {criterion.id for criterion in task.acceptance_criteria}
    checked = dict.fromkeys(name.strip().lower() for name in report.checked_criteria)
    unmet = {name.strip().lower(): why for name, why in report.unmet.items()}
    # A task without criteria can still be left undone.
    if unknown := sorted({*checked, *(unmet if known else ())} - known):
        raise RefusedReport(f"{task.ref} has no criterion {unknown[0]!r}.")
    reasons = [{"id": c, "reason": why[: limits.SHORT_TEXT]} for c, why in unmet.items() if known]
    return {
        "checkCriteria": [name for name in checked if name not in unmet],
        "uncheckCriteria": [reason["id"] for reason in reasons],
        "unmetCriteria": reasons,
    }
