"""One attempt at a task: run the agent on the task's branch, record its work, and land it."""

from contextlib import suppress

from piyaz_gql.client import Failure, Json
from piyaz_gql.model import limits
from piyaz_gql.runner import prompts
from piyaz_gql.runner.approvals import SPLIT_NOTE
from piyaz_gql.runner.git import GitFailure
from piyaz_gql.runner.job import Job
from piyaz_gql.runner.journal import Draft, Result
from piyaz_gql.runner.processes import showing_output
from piyaz_gql.runner.report import Report, plan_of
from piyaz_gql.runner.repository import as_commit, file_list, printable
from piyaz_gql.runner.setbacks import CannotLand, FailedAttempt, Interrupted, TurnedStale
from piyaz_gql.runner.workshop import branch_of
from piyaz_gql.runner.worktrees import Worktree

_CHANGES = """query($id: ID!) { task(id: $id) {
  blockers(first: 1) { totalCount } contextChanges(first: 50) { nodes { summary before after } }
} }"""
_NOTES = "query($id: ID!) { task(id: $id) { handoverNote pastAttempts { note } } }"


class Implementing(Job):
    kind, who, depth = "IMPLEMENT", "agent", "AGENT"

    @property
    def branch(self) -> str:
        return branch_of(self.task)

    def work(self) -> str:
        # An agent that has finished is heard first: it may have asked, or split the task.
        is_stale = self.task["stale"] and not self.entry.result
        while True:
            if is_stale and not self._take_in_changes():
                self.release("A prerequisite is no longer done. The work is kept.", refund=True)
                return "waits for a prerequisite"
            try:
                return self._hand_in(self.entry.result or self._build())
            except TurnedStale:
                is_stale = True
            except CannotLand as setback:
                self.release(str(setback))
                return f"sent back: {setback}"
            except (FailedAttempt, Interrupted):
                with suppress(Failure):  # the reason for stopping matters more
                    self._record_unfinished_work()
                raise

    def _take_in_changes(self) -> bool:
        """False if the task is blocked now."""
        self.read_again()
        revision = self.task["context"]["revision"]
        found = self.shop.client.get("task", _CHANGES, id=self.ref)
        if found["blockers"]["totalCount"]:
            return False
        self.entry.news.append(prompts.changes(found["contextChanges"]["nodes"]))
        self.entry.result = None
        self.shop.journal.save(self.entry)
        self.write("taskUpdate", acknowledgeRevision=revision)
        self.read_again()  # for a briefing without the warning
        self.catch_up()
        return not self.task["stale"] or self._take_in_changes()

    def _build(self) -> Result:
        shop, entry = self.shop, self.entry
        self.step("working")
        worktree, news = self._open_worktree()
        try:
            if problem := self.set_up(worktree):
                if not news:
                    raise FailedAttempt(problem)
                news.append(problem)  # earlier work may be the cause, and only an agent can mend it
            entry.rounds += 1
            entry.draft = Draft(
                worktree=worktree.path.name,
                branch=self.branch,
                base=entry.base,
                start=entry.start,
                message=f"{self.ref}: {self.task['title']}",
                setup_files=worktree.untracked_files() if shop.options.setup else {},
            )
            shop.journal.save(entry)
            worktree.make_own_folder()
            briefing = self.task["context"]["markdown"]
            prompt = prompts.for_agent(briefing, [*entry.news, *news], shop.options.check)
            entry.result = result = self.run_agent(shop.options.agent, worktree, prompt, {})
            shop.journal.save(entry)
            return result
        finally:
            if entry.draft:
                shop.keep_work(entry)
            else:
                worktree.remove()

    def _open_worktree(self) -> tuple[Worktree, list[str]]:
        """With what the agent must be told of earlier work, if there is any."""
        shop, entry, repository = self.shop, self.entry, self.shop.repository
        entry.base = entry.start = shop.target.tip()
        own, earlier = self._earlier_commits()
        worktree = None
        try:
            what = [self.branch] if own else ["-b", self.branch, entry.base]
            worktree = shop.worktrees.new(self.ref, *what)
            if not own and not earlier:
                return worktree, []
            worktree.bring_up_to_date([*earlier, entry.base])
            entry.start = repository.branch(self.branch) or entry.base
            marked = repository.unresolved_files(entry.base, entry.start)
            conflicts = list(dict.fromkeys([*worktree.conflicts(), *marked]))
        except GitFailure as failure:
            if worktree:
                worktree.remove()
            raise FailedAttempt(f"The worktree could not be made. {failure}") from None
        news = [prompts.earlier_work(entry.base)] if entry.start != entry.base else []
        return worktree, news + ([prompts.conflicts(conflicts)] if conflicts else [])

    def _earlier_commits(self) -> tuple[str | None, list[str]]:
        """The branch's own, and those of other machines and workers."""
        remote, branches = self.shop.remote, [self.branch, *filter(None, [self.task["branch"]])]
        names = [f"refs/heads/{branch}" for branch in branches]
        names += [remote.copy_of(branch) for branch in branches] if remote else []
        own, *others = self.shop.repository.resolve(*names, as_commit(self.task["commit"]))
        return own, [commit for commit in dict.fromkeys(others) if commit and commit != own]

    def _hand_in(self, result: Result) -> str:
        report = result.report or Report()
        is_finished = not (report.question or report.subtasks)
        commit, files = self._work_so_far()
        if is_finished:
            self._refuse_if_unfit(result, commit, files)
        changes = self._where_it_is(commit, files) if files or is_finished else {}
        if is_finished:
            changes |= self._what_it_built(result, files)
        if report.record:
            changes["executionRecord"] = report.record
        changes |= {"addDecisions": report.decisions, "checkCriteria": report.checked_criteria}

        plan = plan_of(self.task, report.subtasks, report.follow_ups)
        with self.blaming_the_report():
            self.add_tasks(plan, preview=True)
            select = "task { stale executionRecord project { requireReview } }"
            self.task |= self.write("taskUpdate", select, **changes)["task"]
            self.add_tasks(plan)
            if report.question:
                self.write("questionAsk", text=report.question, handoverNote=report.note)
        self.agent_works = True
        if report.question:
            return f"asks: {report.question}"
        if report.subtasks:
            self.release(SPLIT_NOTE)
            return f"was split into {len(report.subtasks)}"
        return self._land(commit)

    def _work_so_far(self) -> tuple[str, list[str]]:
        repository = self.shop.repository
        commit = repository.branch(self.branch) or self.entry.base
        return commit, repository.changed_files(self.entry.base, commit)

    def _refuse_if_unfit(self, result: Result, commit: str, files: list[str]) -> None:
        entry = self.entry
        # After an interruption the work may well be whole. After a setback, it was not.
        had_to_change = self.task["attempts"] > 1 and entry.rounds == 1
        if not result.report and (not files or (had_to_change and commit == entry.start)):
            said = showing_output(result.stdout)
            raise FailedAttempt(f"The agent changed nothing and wrote no report.{said}")
        if unresolved := self.shop.repository.unresolved_files(entry.base, commit):
            raise FailedAttempt(f"Conflict markers are left in:\n\n{file_list(unresolved)}")

    def _where_it_is(self, commit: str, files: list[str]) -> Json:
        """Pushes first: other machines must be able to fetch a commit that the server names."""
        if (remote := self.shop.remote) and not remote.push(commit, self.branch):
            raise CannotLand(f"The task's branch has moved on {remote.name}.")
        room = limits.FILES - len(self.task["files"])
        new = [path for path in map(printable, files) if path.strip()]
        return {"branch": self.branch, "commit": commit, "addFiles": new[:room]}

    def _what_it_built(self, result: Result, files: list[str]) -> Json:
        changes: Json = {}
        # Added to a record, not put in its place: "Resolved the conflict" is not the whole story.
        record = self.task["executionRecord"] or ""
        if not (result.report and result.report.record) and not record.endswith(result.stdout):
            changes["appendExecutionRecord"] = result.stdout
        if files and not self._has_landed_before():
            changed = set(map(printable, files))
            changes["removeFiles"] = [path for path in self.task["files"] if path not in changed]
        return changes

    def _has_landed_before(self) -> bool:
        (earlier,) = self.shop.repository.resolve(as_commit(self.task["commit"]))
        return bool(earlier and self.shop.repository.contains(self.entry.base, earlier))

    def _record_unfinished_work(self) -> None:
        if self.entry.rounds and not self.lease.lost:
            commit, files = self._work_so_far()
            if files:
                with suppress(CannotLand):
                    self.write("taskUpdate", **self._where_it_is(commit, []))

    def _land(self, commit: str) -> str:
        if self.task["stale"]:
            raise TurnedStale
        if self.shop.options.reviewer or self.task["project"]["requireReview"]:
            self.step("checking")
            self.shop.landing.rehearse(commit, self.errand)
            self._confirm_fresh()
            self.write("taskUpdate", status="IN_REVIEW", **self._without_old_setback())
            return "waits for review"
        self.step("landing")
        self.shop.landing.land(commit, self.errand, self._confirm_fresh)
        self.approvals.landed_here.add(self.ref)
        self.write("taskUpdate", status="DONE")
        return "done"

    def _without_old_setback(self) -> Json:
        """A reviewer would take it for news. A person's note is in no attempt, and stays."""
        task = self.shop.client.get("task", _NOTES, id=self.ref)
        is_old = task["handoverNote"] in [attempt["note"] for attempt in task["pastAttempts"]]
        return {"handoverNote": None} if is_old else {}

    def _confirm_fresh(self) -> None:
        self.confirm()
        if self.lease.stale:
            raise TurnedStale
