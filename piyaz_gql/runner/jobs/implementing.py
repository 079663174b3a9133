"""One attempt at a task: run the agent until its work can be handed in, and then land that."""

from collections.abc import Callable
from contextlib import suppress

from piyaz_gql.client import Failure, Json, Refused
from piyaz_gql.model.names import listed
from piyaz_gql.runner import prompts
from piyaz_gql.runner.folders.saving import Saved
from piyaz_gql.runner.jobs.agent_runs import AgentRuns
from piyaz_gql.runner.jobs.building import Builder
from piyaz_gql.runner.jobs.handing_in import HandingIn, ticks, what_it_built
from piyaz_gql.runner.jobs.job import Assignment, Job
from piyaz_gql.runner.jobs.next_steps import Finish, Next, next_step
from piyaz_gql.runner.jobs.prerequisites import Prerequisites
from piyaz_gql.runner.journal import Result
from piyaz_gql.runner.landing import gate
from piyaz_gql.runner.landing.finished import ReviewRules, landing_changes
from piyaz_gql.runner.landing.queue import Queue
from piyaz_gql.runner.landing.submissions import Submission
from piyaz_gql.runner.processes import showing_output
from piyaz_gql.runner.report import RefusedReport, Report
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import (
    AgentBroke,
    CannotLand,
    FailedAttempt,
    Interrupted,
    NeedsPerson,
    NoAgentNow,
    TurnedStale,
)
from piyaz_gql.runner.tasks import TaskFacts
from piyaz_gql.runner.tracker import Tracker

_NOTES = "query($id: ID!) { task(id: $id) { handoverNote pastAttempts { note } } }"


class Implementing(Job):
    who = "agent"

    def __init__(
        self,
        given: Assignment,
        *,
        runs: AgentRuns,
        queue: Queue,
        screen: Screen,
        tracker: Tracker,
        prerequisites: Prerequisites,
        builder: Builder,
        handing_in: HandingIn,
        rules: ReviewRules,
        after_landing: Callable[[TaskFacts, str], None],
    ) -> None:
        super().__init__(given, runs, queue, screen)
        self._tracker = tracker
        self._prerequisites = prerequisites
        self._builder = builder
        self._handing_in = handing_in
        self._rules = rules
        self._after_landing = after_landing

    def work(self) -> str:
        # An agent that has finished is heard first: it may have asked, or split the task.
        is_stale = self.claim.task.stale and not self.entry.result
        while True:
            if is_stale and not self._take_in_changes():
                self._record_unfinished_work()
                self.claim.release(refund=True)
                return "waits for a prerequisite, with its work kept"
            try:
                is_stale = False
                if outcome := self._round():
                    return outcome
            except TurnedStale:
                is_stale = True
            except NeedsPerson as question:
                return self._ask(str(question))
            except CannotLand as setback:
                self.agent_works = True
                self.claim.release(str(setback))
                return f"sent back: {setback}"

    def _round(self) -> str | None:
        """None if the agent is to run again."""
        entry = self.entry
        try:
            if not entry.result:
                self._build()
            if not (entry.result and entry.saved):
                raise FailedAttempt("The agent's work could not be found again.")
            try:
                return self._hand_in(self._whole(entry.result), entry.saved)
            except RefusedReport as refused:
                self.send_report_back(str(refused))
                return None
        except Interrupted:
            self._record_unfinished_work()
            if self.claim.cancel.is_set() or not self.claim.stop_agent.is_set():
                raise
            raise TurnedStale from None  # a person has a message for the agent
        except (FailedAttempt, NoAgentNow):
            self._record_unfinished_work()
            if entry.saved and entry.saved.question:
                raise NeedsPerson(entry.saved.question) from None
            raise

    def _take_in_changes(self) -> bool:
        """False if the task is blocked now."""
        claim, entry = self.claim, self.entry
        claim.read_again()
        if (events := self._tracker.changes_under(self.ref)) is None:
            return False
        entry.news += [prompts.changes(events)] if events else []
        if entry.submitted:
            entry.saved = entry.submitted = None
        entry.result = entry.earlier = entry.follow_up = None
        entry.was_asked_about_criteria = False
        claim.save()
        claim.update(acknowledgeRevision=claim.task.context.revision)
        claim.read_again()  # for a briefing without the warning
        return not claim.task.stale or self._take_in_changes()

    def _build(self) -> None:
        claim, entry = self.claim, self.entry
        if entry.saved and entry.saved.question:  # left by a runner that was killed
            raise NeedsPerson(entry.saved.question)
        self.step("working")
        tip, elsewhere = self._prerequisites.wait_for(claim)
        start = self._builder.start_for(claim, tip)
        if self._builder.undo_without_an_agent(claim, start):
            return
        news = [*filter(None, [entry.follow_up]), *entry.news]
        news += [prompts.not_here(elsewhere)] if elsewhere else []
        with self.agent_run() as run:
            self._builder.build(claim, start, run, self.log, news, self.earlier_report)
            if entry.result and entry.saved:
                self._refuse_if_unfit(self._whole(entry.result), entry.saved)

    def _whole(self, result: Result) -> Result:
        """With what the agent said earlier in this attempt."""
        if not (earlier := self.entry.earlier):
            return result
        report = result.report.after(earlier.report) if result.report else earlier.report
        last_words = earlier.last_words or result.last_words
        return result.model_copy(update={"report": report, "last_words": last_words})

    def _refuse_if_unfit(self, result: Result, saved: Saved) -> None:
        task, report = self.claim.task, result.report
        if saved.question:
            return
        if saved.refusal:
            raise FailedAttempt(saved.refusal)
        if result.refusal or (report and (report.question or report.subtasks)):
            return
        # After an interruption the work may well be whole. After a setback, it was not.
        had_to_change = task.attempts > 1 and self.entry.rounds == 1
        is_idle = not self._handing_in.changed_files(saved) or (had_to_change and not saved.is_new)
        if is_idle and not report and not (task.is_parent and self._rules.allow_unchecked):
            said = showing_output(result.last_words)
            raise AgentBroke(f"The agent changed nothing and wrote no report.{said}")
        if objections := self._handing_in.objections(task, saved):
            raise FailedAttempt(gate.explain(objections))

    def _hand_in(self, result: Result, saved: Saved) -> str | None:
        claim = self.claim
        if result.refusal and not saved.question:
            self.send_report_back(result.refusal)
            return None
        task, report = claim.task, result.report or Report()
        criteria = ticks(task, report)
        if self.entry.submitted and task.has_landed and task.commit != saved.commit:
            self._finish(task.commit, criteria)  # the runner was killed as it landed
            return "done"
        files = self._handing_in.changed_files(saved)
        if saved.question or report.question or report.subtasks:
            return self._pause(result, saved, files, criteria)

        self._refuse_if_unfit(result, saved)
        said = {*criteria["checkCriteria"], *criteria["uncheckCriteria"]}
        unmentioned = [criterion for criterion in task.unchecked if criterion.id not in said]
        finish = Finish(
            has_changes=bool(files or task.base_to_merge),
            unmentioned=[criterion.id for criterion in unmentioned],
            unmet=report.unmet,
            is_an_epic=task.is_parent,
            was_asked=self.entry.was_asked_about_criteria,
            needs_review=self._rules.are_on(task) or self._handing_in.is_as_rejected(task, saved),
            allow_unchecked=self._rules.allow_unchecked,
        )
        step = next_step(finish)
        self.agent_works = True
        if step is Next.ASK_THE_AGENT:
            self.entry.was_asked_about_criteria = True
            self.run_again(prompts.about_criteria(unmentioned), result)
            return None
        if step is Next.FAIL:
            unchecked = listed(list(finish.unmentioned))
            said_last = showing_output(report.record or result.last_words)
            raise FailedAttempt(
                f"The agent changed nothing, and left {unchecked} unchecked.{said_last}"
            )
        if step is Next.ASK_A_PERSON:
            with self.blaming_the_report():
                self._handing_in.record(claim, result, criteria, has_changes=False)
            return self._ask(_why_nothing_was_built(task.ref, report))
        changes = self._handing_in.where_it_is(task, saved, files)
        with self.blaming_the_report():
            self._handing_in.record(
                claim, result, changes | what_it_built(task, result, files), True
            )
        return self._submit(saved.commit, task.files, criteria, report, step)

    def _pause(self, result: Result, saved: Saved, files: list[str], criteria: Json) -> str:
        """For a question or a split. The work stays on its branch."""
        claim, report = self.claim, result.report or Report()
        refused = self._handing_in.objections(claim.task, saved)
        allowed = [path for path in files if path not in refused]
        changes = self._handing_in.where_it_is(claim.task, saved, allowed) if files else {}
        ticked = {} if saved.question else criteria  # its work is not all there
        with self.blaming_the_report():
            self._handing_in.record(claim, result, changes | ticked, bool(files))
            self.agent_works = True
            if question := "\n\n".join(filter(None, [saved.question, report.question])):
                return self._ask(question, report.note)
        claim.release("It was split into subtasks.")
        return f"was split into {len(report.subtasks)}"

    def _ask(self, question: str, note: str | None = None) -> str:
        self.claim.write("questionAsk", text=question, handoverNote=note)
        return f"asks: {question}"

    def _submit(
        self, commit: str, named: list[str], criteria: Json, report: Report, step: Next
    ) -> str:
        claim = self.claim
        if claim.task.stale:
            raise TurnedStale
        self.entry.submitted = commit
        claim.save()
        self.step("checking" if step is Next.REVIEW else "landing")
        submission = Submission(
            task=claim.task,
            commit=commit,
            named=named,
            cancel=claim.cancel,
            is_a_rehearsal=step is Next.REVIEW,
            confirm=self._confirm_fresh,
            on_landed=lambda landed: self._finish(landed, criteria),
        )
        self.through_the_queue(submission)
        if step is Next.LAND:
            return "done"
        self.runs.flush()  # a review shows the changes and the check from the stored runs
        self._set_status("IN_REVIEW", criteria | self._note_for_the_reviewer(report, criteria))
        return "waits for review" + (
            f", with {listed(list(report.unmet))} unmet" if report.unmet else ""
        )

    def _finish(self, landed: str | None, criteria: Json) -> None:
        task = self.claim.task
        changes = landing_changes(task, landed)
        try:
            self._set_status("DONE", criteria | changes)
        except (Refused, TurnedStale):
            # It changed in the moment of landing. The commit is in the target all the same.
            with suppress(Refused):
                is_ours = self.claim.lease.held if not self.claim.lease.lost else {}
                self._tracker.update(self.ref, **changes, claimToken=is_ours.get("claimToken"))
            raise
        self._after_landing(task, self.entry.submitted or "")

    def _set_status(self, status: str, changes: Json) -> None:
        try:
            self.claim.write("taskUpdate", status=status, **changes)
        except Refused as refusal:
            if refusal.code == "STALE_CONTEXT":
                raise TurnedStale from None
            self.claim.check_lease()
            raise

    def _note_for_the_reviewer(self, report: Report, criteria: Json) -> Json:
        """An old setback would be taken for news. A person's note is in no attempt, and stays."""
        if report.unmet and not criteria["unmetCriteria"]:
            return {"handoverNote": _reasons(report)}
        task = self._tracker.client.get("task", _NOTES, id=self.ref)
        is_old = task["handoverNote"] in [attempt["note"] for attempt in task["pastAttempts"]]
        return {"handoverNote": None} if is_old else {}

    def _confirm_fresh(self) -> None:
        self.claim.confirm()
        if self.claim.lease.stale:
            raise TurnedStale

    def _record_unfinished_work(self) -> None:
        """The reason for stopping matters more than a failure here."""
        saved, claim = self.entry.saved, self.claim
        if not saved or claim.lease.lost or saved.commit == self.entry.submitted:
            return
        with suppress(Failure, CannotLand, NeedsPerson):
            if self._handing_in.changed_files(saved):
                claim.update(**self._handing_in.where_it_is(claim.task, saved))


def _why_nothing_was_built(ref: str, report: Report) -> str:
    return f"Nothing was built for {ref}. How should it go on?\n\n{_reasons(report)}"


def _reasons(report: Report) -> str:
    return "\n".join(f"- {name} is not met: {why}" for name, why in report.unmet.items())
