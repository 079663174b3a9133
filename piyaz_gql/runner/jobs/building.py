"""One run of an agent on a task: from the folder that it gets to the commit of what it left."""

from piyaz_gql.model import limits
from piyaz_gql.runner import prompts
from piyaz_gql.runner.folders import changes
from piyaz_gql.runner.folders.clones import show_conflicts
from piyaz_gql.runner.folders.folders import Folder, Folders
from piyaz_gql.runner.folders.saving import Draft, Saved, Saver, Start
from piyaz_gql.runner.git import diffs
from piyaz_gql.runner.git.branches import branch_of
from piyaz_gql.runner.git.command import GitFailure
from piyaz_gql.runner.git.commits import Work
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.home import Home
from piyaz_gql.runner.jobs.agent_runs import AgentRun, AgentRuns
from piyaz_gql.runner.jobs.claim import Claim
from piyaz_gql.runner.jobs.starts import Starts
from piyaz_gql.runner.journal import Entry, Journal, Result
from piyaz_gql.runner.landing.inspection import Inspector
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.names import printable
from piyaz_gql.runner.report import Report
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import FailedAttempt, Obstacle


class Builder:
    def __init__(
        self,
        starts: Starts,
        folders: Folders,
        saver: Saver,
        inspector: Inspector,
        store: Store,
        runs: AgentRuns,
        journal: Journal,
        home: Home,
        screen: Screen,
        target: str,
        check: str | None,
    ) -> None:
        self._starts = starts
        self._folders = folders
        self._saver = saver
        self._inspector = inspector
        self._store = store
        self._runs = runs
        self._journal = journal
        self._home = home
        self._screen = screen
        self._target = target
        self._check = check

    def start_for(self, claim: Claim, tip: str) -> Start:
        try:
            start = self._starts.for_task(claim.task, tip)
        except GitFailure as failure:
            raise Obstacle(f"Its earlier work could not be taken up. {failure}") from None
        if start.named:
            room = limits.FILES - len(claim.task.files)
            claim.update(addFiles=[printable(path) for path in start.named[:room]])
        return start

    def undo_without_an_agent(self, claim: Claim, start: Start) -> bool:
        """For a revert that applies cleanly. False if it needs an agent after all."""
        entry, undone = claim.entry, claim.task.reverts
        if not undone or start.takes_up or start.conflicts or start.commit == start.made_on:
            return False
        commit = self._saver.commit(self._draft(claim, start, ""), f"{start.commit}^{{tree}}", {})
        entry.saved = Saved(commit=commit, made_on=start.made_on, is_new=True)
        entry.result = Result(report=Report(record=f"Undid the commits of {undone.ref}."))
        claim.save()
        return True

    def build(
        self,
        claim: Claim,
        start: Start,
        run: AgentRun,
        log: Log,
        news: list[str],
        files: dict[str, bytes],
    ) -> None:
        """Leaves the outcome in the claim's entry. The work is kept however the agent ends."""
        entry, branch = claim.entry, branch_of(claim.task)
        folder = self._folders.open(
            claim.ref, start.commit, log, branch, {self._target: start.made_on}
        )
        try:
            news = [*news, *self._prepare(claim, start, folder)]
            if (failed_check := self._home.failed_check(claim.ref)).is_file() and start.takes_up:
                files = {**files, prompts.CHECK_FILE: failed_check.read_bytes()}
                news.append(prompts.FAILED_CHECK)
            try:
                folder.hand_over(files)
                before = changes.snapshot(folder.git)
            except (GitFailure, OSError) as error:
                raise Obstacle(f"Its folder could not be prepared. {error}") from None
            entry.rounds += 1
            entry.draft = self._draft(claim, start, folder.path.name)
            entry.draft.before = before
            prompt = prompts.for_agent(claim.task.context.markdown, news, self._check)
            entry.result = self._runs.run(claim, run, folder, prompt, {})
            claim.save()
        finally:
            has_run = entry.draft is not None
            self.keep_work(entry, folder)
            if has_run and (saved := entry.saved):
                sides = self._store, saved.made_on, saved.commit
                diff = folder.processes.mask(diffs.readable_patch(*sides))
                run.record.set_changes(saved.commit, diffs.counts(*sides), diff)

    def keep_work(self, entry: Entry, folder: Folder) -> None:
        """Commits what an agent left, and removes its folder."""
        try:
            if draft := entry.draft:
                report = entry.result and entry.result.report
                entry.saved = self._saver.save(folder, draft, report.keep if report else {})
                if remark := entry.saved.remark:
                    folder.log.note(remark)
                    self._screen.say(f"{entry.ref}: {remark}")
        except FailedAttempt:
            entry.result = None
            raise
        finally:
            # First, or a folder that was half removed would be taken for work that deleted files.
            entry.draft = None
            self._journal.save(entry)
            self._folders.close(folder)

    def keep_left_work(self, entry: Entry) -> None:
        """Of a runner that was killed."""
        if entry.draft:
            with self._home.new_log(entry.ref, "recovery") as log:
                try:
                    self.keep_work(
                        entry, self._folders.at(self._home.folders / entry.draft.folder, log)
                    )
                except FailedAttempt as setback:
                    self._screen.say(f"{entry.ref}: {setback}")

    def _prepare(self, claim: Claim, start: Start, folder: Folder) -> list[str]:
        """Runs the setup. Returns what the agent must know of its folder."""
        news, marked = [], []
        has_work = start.commit != start.made_on and self._store.changes(
            start.made_on, start.commit
        )
        if has_work or start.conflicts:
            show_conflicts(folder.git, start.conflicts)
            marked = list(self._inspector.with_markers(Work(start.commit, start.made_on)))
            if start.takes_up and has_work:
                news.append(prompts.earlier_work(start.made_on))
        landed = self._store.commits(*claim.task.landed_commits[-1:])
        news += [prompts.landed_work(commit) for commit in landed if commit]
        if marked:
            news.append(prompts.conflicts(marked))
        if start.unresolved:
            news.append(prompts.conflicts_without_markers(list(start.unresolved), start.made_on))
        if failed := folder.set_up(claim.cancel):
            problem = failed.explain(f"The setup `{folder.setup}`")
            if not has_work or failed.denial:
                raise Obstacle(problem)
            news.append(problem)  # earlier work may be the cause, and only an agent can mend it
        return news

    def _draft(self, claim: Claim, start: Start, folder: str) -> Draft:
        return Draft(
            folder=folder,
            ref=claim.ref,
            title=claim.task.title,
            branch=branch_of(claim.task),
            start=start,
            named=claim.task.files,
            never=list(self._folders.copied),
        )
