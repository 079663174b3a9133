"""One review: run the reviewer on the submitted commit, and land that commit if it approves."""

from collections.abc import Callable

from piyaz_gql.client import Refused
from piyaz_gql.model import limits
from piyaz_gql.runner import prompts
from piyaz_gql.runner.folders.folders import Folders
from piyaz_gql.runner.git import diffs
from piyaz_gql.runner.git.commits import read_work
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.jobs.agent_runs import AgentRuns
from piyaz_gql.runner.jobs.handing_in import HandingIn
from piyaz_gql.runner.jobs.job import Assignment, Job
from piyaz_gql.runner.landing.finished import landing_changes
from piyaz_gql.runner.landing.ledger import Ledger
from piyaz_gql.runner.landing.queue import Queue
from piyaz_gql.runner.landing.submissions import Submission
from piyaz_gql.runner.report import RefusedReport, Report
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import AgentBroke, CannotLand, NeedsPerson, Obstacle, TurnedStale
from piyaz_gql.runner.tasks import TaskFacts
from piyaz_gql.runner.tracker import Tracker

_CHANGED_SINCE = ("STALE_CONTEXT", "TASK_NOT_READY", "VERSION_CONFLICT")


class Reviewing(Job):
    who = "reviewer"

    def __init__(
        self,
        given: Assignment,
        *,
        runs: AgentRuns,
        queue: Queue,
        screen: Screen,
        tracker: Tracker,
        ledger: Ledger,
        store: Store,
        folders: Folders,
        handing_in: HandingIn,
        after_landing: Callable[[TaskFacts, str], None],
    ) -> None:
        super().__init__(given, runs, queue, screen)
        self._tracker = tracker
        self._ledger = ledger
        self._store = store
        self._folders = folders
        self._handing_in = handing_in
        self._after_landing = after_landing

    def work(self) -> str:
        try:
            if self.claim.task.stale:
                raise TurnedStale
            report = self._verdict()
            self.agent_works = True
            if report.verdict == "request_changes":
                return self._send_back(report.note or "")
            return self._land(report.note)
        except TurnedStale:
            return self._after_a_change()

    def _verdict(self) -> Report:
        while True:
            if not self.entry.result:
                self._review()
            result = self.entry.result
            if result and result.refusal:
                self.send_report_back(result.refusal)
            elif result and (report := result.report):
                try:
                    with self.blaming_the_report():
                        self.claim.add_tasks(self._handing_in.suggestions(self.claim.task, report))
                    return report
                except RefusedReport as refused:
                    self.send_report_back(str(refused))

    def _review(self) -> None:
        claim, entry, tip = self.claim, self.entry, self._ledger.tip()
        (commit,) = self._store.commits(claim.task.commit)
        if not commit:
            raise Obstacle("It names no commit of this repository, so a person must review it.")
        self.step("reviewing")
        made_on = read_work(self._store, commit, tip).made_on
        diff_range, news = f"{made_on}..{commit}", list(filter(None, [entry.follow_up]))
        with self.agent_run() as run, self._folders.scratch(self.ref, commit, self.log) as folder:
            if failed := folder.set_up(claim.cancel):
                raise Obstacle(failed.explain(f"The setup `{folder.setup}`"))
            patch = diffs.patch(self._store, made_on, commit)
            folder.hand_over({prompts.DIFF_FILE: patch, **self.earlier_report})
            prompt = prompts.for_reviewer(claim.task.context.markdown, news, diff_range)
            entry.rounds += 1
            result = self.runs.run(claim, run, folder, prompt, {"PIYAZ_GQL_RANGE": diff_range})
            if not result.refusal and not (result.report and result.report.verdict):
                raise AgentBroke("The reviewer gave no verdict.")
            entry.result, entry.submitted = result, commit
            claim.save()

    def _land(self, note: str | None) -> str:
        task, commit = self.claim.task, self.entry.submitted or ""

        def approve() -> None:
            """Before the target moves, so that a person's rejection can never come too late."""
            if self.claim.is_over:
                return
            self.claim.confirm()
            self.claim.is_over = True
            try:
                self._submit("APPROVE", note)
            except Refused as refusal:
                self.claim.is_over = False
                if refusal.code in _CHANGED_SINCE:
                    raise TurnedStale from None
                raise

        def on_landed(landed: str | None) -> None:
            self._tracker.update(self.ref, **landing_changes(task, landed))
            self._after_landing(task, commit)

        self.step("landing")
        submission = Submission(
            task=task,
            commit=commit,
            named=task.files,
            cancel=self.claim.cancel,
            confirm=approve,
            on_landed=on_landed,
        )
        try:
            self.through_the_queue(submission)
        except (CannotLand, NeedsPerson, Obstacle) as setback:
            if self.claim.is_over:
                return "approved"  # it is landed or reopened as any finished work is
            if isinstance(setback, Obstacle):
                raise
            return self._send_back(f"It was approved, but could not be landed. {setback}")
        return "approved and done"

    def _after_a_change(self) -> str:
        self.claim.read_again()
        if not self.claim.task.stale:
            self.claim.release(refund=True)
            return "changed while it was being reviewed"
        return self._send_back(
            "What it builds on, or what it asks for, changed after it was built."
        )

    def _send_back(self, note: str) -> str:
        self._submit("REQUEST_CHANGES", note)
        return f"sent back: {note}"

    def _submit(self, verdict: str, note: str | None) -> None:
        note = (note or "").strip()[: limits.SHORT_TEXT] or None
        self.claim.write("reviewSubmit", verdict=verdict, note=note)
