"""One review: run the reviewer on the submitted commit, and land that commit if it approves."""

from piyaz_gql.model import limits
from piyaz_gql.runner import prompts
from piyaz_gql.runner.job import Job
from piyaz_gql.runner.journal import Result
from piyaz_gql.runner.report import plan_of
from piyaz_gql.runner.repository import as_commit
from piyaz_gql.runner.setbacks import CannotLand, FailedAttempt, Interrupted


class Reviewing(Job):
    kind, who, depth = "REVIEW", "reviewer", "REVIEW"

    def work(self) -> str:
        report = (self.entry.result or self._review()).report
        if not report or not report.verdict:
            raise FailedAttempt("The reviewer gave no verdict.")
        with self.blaming_the_report():
            self.add_tasks(plan_of(self.task, [], report.follow_ups))
        self.agent_works = True
        if report.verdict == "request_changes":
            return self._send_back(report.note or "")
        try:
            self.step("landing")
            self.shop.landing.land(self.entry.start, self.errand, self.confirm)
        except CannotLand as setback:
            return self._send_back(f"It was approved, but could not be landed. {setback}")
        self.approvals.landed_here.add(self.ref)
        self._submit("APPROVE", report.note)
        return "approved and done"

    def _review(self) -> Result:
        shop, entry = self.shop, self.entry
        if not (command := shop.options.reviewer):
            raise Interrupted  # the run that claimed it had one
        self.step("reviewing")
        base, entry.start = self._range()
        diff_range = f"{base}..{entry.start}"
        with shop.worktrees.scratch(self.ref, entry.start) as worktree:
            if problem := self.set_up(worktree):
                raise FailedAttempt(problem)
            worktree.make_own_folder()
            diff_file = worktree.own_folder / prompts.DIFF_FILE
            shop.repository.git("diff-tree", "-p", "-M", f"--output={diff_file}", base, entry.start)
            prompt = prompts.for_reviewer(self.task["context"]["markdown"], diff_range)
            result = self.run_agent(command, worktree, prompt, {"PIYAZ_GQL_RANGE": diff_range})
        entry.result = result
        shop.journal.save(entry)
        return result

    def _range(self) -> tuple[str, str]:
        repository, tip = self.shop.repository, self.shop.target.tip()
        (commit,) = repository.resolve(as_commit(self.task["commit"]))
        base = commit and repository.git.ask("merge-base", tip, commit).output
        if not commit or not base:
            self.agent_works = True  # at least, this is no sign that it does not
            raise FailedAttempt("The task names no commit of this repository to review.")
        return base, commit

    def _send_back(self, note: str) -> str:
        self._submit("REQUEST_CHANGES", note)
        return f"sent back: {note}"

    def _submit(self, verdict: str, note: str | None) -> None:
        note = (note or "").strip()[: limits.SHORT_TEXT] or None
        self.write("reviewSubmit", verdict=verdict, note=note)
