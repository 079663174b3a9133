"""What a lead does during a night, in their own checkout and on the server."""

import subprocess
from contextlib import suppress

_IN_REVIEW = "tasks(filter: {status: [IN_REVIEW]}) { nodes { ref version commit } }"


class Person:
    def __init__(self, bench, project, random):
        self._bench, self._api, self._project, self._random = bench, bench.api, project, random
        self._target = f"piyaz/{project}"
        self.approved, self.rejected = set(), set()  # versions of a task's file
        self.newly_approved, self.told, self.edited = set(), set(), set()  # refs
        self.to_confirm = []  # the tasks of a squash with an edit
        self.meddlings = 0
        bench.git("branch", "keepsake")
        bench.commit({"mine.txt": "committed\n"})
        (bench.checkout / "mine.txt").write_text("stashed\n")
        bench.git("stash", "--quiet")
        (bench.checkout / "mine.txt").write_text("unsaved\n")
        self.left = self.belongings()

    def belongings(self):
        git, checkout = self._bench.git, self._bench.checkout
        refs = git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        inside = [checkout / ".git" / name for name in ("HEAD", "config", "index")]
        files = [path for path in checkout.rglob("*") if ".git" not in path.parts]
        files += [*inside, *(checkout / ".git" / "hooks").iterdir()]
        return {
            "refs": [r for r in refs if not r.startswith(("refs/heads/piyaz/", "refs/piyaz-gql/"))],
            "stash": git("stash", "list"),
            **{str(path): path.read_bytes() for path in files if path.is_file()},
        }

    def meddle(self):
        """Returns what of theirs had been touched since they last looked."""
        touched = self.touched()
        in_git = [self._commit, self._commit, self._merge, self._squash, self._rebase, self._replay]
        action = self._random.choice([self.review] * 6 + [self._tell] + in_git)
        with suppress(subprocess.CalledProcessError):  # as a conflict, or a branch that has moved
            action()
        if action in in_git:
            self._bench.git("reset", "--quiet", "--merge")
        self.meddlings += 1
        self.left = self.belongings()
        return touched

    def touched(self):
        now = self.belongings()
        return [name for name in {*now, *self.left} if now.get(name) != self.left.get(name)]

    def review(self, approve=None):
        for task in self._api.project(self._project, _IN_REVIEW)["tasks"]["nodes"]:
            ref, version = task["ref"], self._version_in(task)
            is_good = self._random.random() < 0.6 if approve is None else approve
            verdict = {"verdict": "APPROVE"} if is_good else {"verdict": "REQUEST_CHANGES"}
            given = {"taskId": ref, "expectedVersion": task["version"], "note": "Read it"}
            if not self._api.attempt("reviewSubmit", **given, **verdict)["userErrors"]:
                (self.approved if is_good else self.rejected).add(version)
                self.newly_approved.add(ref)

    def clear_the_inbox(self):
        self.review(approve=True)
        entries = self._api.every(self._project, "attention", "reason task { ref }")
        for reason, ref in ((entry["reason"], entry["task"]["ref"]) for entry in entries):
            if reason == "QUESTION":
                self._api.attempt("questionAnswer", questionId=ref, answer="Go on")
            elif reason == "OUT_OF_ATTEMPTS":
                self._api.attempt("taskUpdate", taskId=ref, resetAttempts=True)
            elif reason == "REVIEW":  # it is stale, so it could not be approved
                self._api.attempt("reviewSubmit", taskId=ref, verdict="REQUEST_CHANGES", note="Old")

    def confirm_shipping(self):
        """As the runner asks after a squash with an edit."""
        refs, self.to_confirm = self.to_confirm, []
        self._api.do("taskShip", "taskRefs", projectId=self._project, taskIds=refs)

    def _version_in(self, task):
        with suppress(subprocess.CalledProcessError):
            return self._git("show", f"{task['commit']}:work/{task['ref']}")
        return None

    def _tell(self):
        tasks = self._api.every(self._project, "tasks", "ref", "filter: {status: [IN_PROGRESS]}")
        if tasks:
            self.told.add(ref := self._random.choice(tasks)["ref"])
            self._api.attempt("taskTell", "task { ref }", taskId=ref, text="Mind the tests")

    def _commit(self):
        name = self._random.choice(["shared.txt", f"team-{self.meddlings}.txt"])
        with (self._bench.checkout / name).open("a") as file:
            file.write(f"the team's line {self.meddlings}\n")
        self._git("add", name)
        self._git("commit", "--quiet", "-m", "The team's own")

    def _merge(self):
        if not self.to_confirm:
            self._git("merge", "--quiet", "--no-edit", self._target)

    def _squash(self):
        if self.to_confirm:
            return
        tip = self._git("rev-parse", "--verify", self._target)
        self._git("merge", "--quiet", "--squash", tip)
        files = self._git("diff", "--cached", "--name-only", "--diff-filter=A", "work").split()
        refs = [name.removeprefix("work/") for name in files]
        is_edited = len(files) > 1 and self._random.random() < 0.3
        if is_edited:
            (self._bench.checkout / files[-1]).write_text("edited in review\n")
            self._git("add", files[-1])
        self._git("commit", "--quiet", "-m", "The night's work")
        if is_edited:
            self.edited.add(refs[-1])
            self.to_confirm = refs
        if refs and self._random.random() < 0.5:
            self._git("update-ref", "-d", f"refs/heads/{self._target}", tip)

    def _rebase(self):
        tip = self._git("rev-parse", "--verify", self._target)
        if rebased := self._on_main(tip):
            self._git("update-ref", "-m", "by hand", f"refs/heads/{self._target}", rebased, tip)

    def _replay(self):
        """As a forge's "rebase and merge" does."""
        if rebased := self._on_main(self._git("rev-parse", "--verify", self._target)):
            self._git("merge", "--quiet", "--ff-only", rebased)

    def _on_main(self, tip):
        if self.to_confirm:
            return None
        place = str(self._bench.folder / "rebasing")
        self._git("worktree", "add", "--quiet", "--detach", place, tip)
        try:
            self._git("-C", place, "rebase", "--quiet", "--force-rebase", "main")
            return self._git("-C", place, "rev-parse", "HEAD")
        finally:
            self._git("worktree", "remove", "--force", place)

    def _git(self, *arguments):
        return self._bench.git(*arguments, stderr=subprocess.DEVNULL)
