"""Has an agent write a plan file from requirements, and mend it until it is accepted."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event
from typing import TypeVar

from piyaz_gql.client import Failure
from piyaz_gql.config.profiles import Profile
from piyaz_gql.model import limits
from piyaz_gql.runner.agents import Budget, Stop, run_agent
from piyaz_gql.runner.folders.folders import OWN_FOLDER, Folder

PLAN_FILE = "plan.yaml"
MENDINGS = 2

Checked = TypeVar("Checked")

ADVICE = f"""\
# Plan the work

Turn the requirements at the end of this text into a plan for coding agents. First read the \
repository in the current folder, so that the plan fits what is there and leaves out what is \
built. Build nothing: your edits are dropped. Nobody is watching.

Several agents will work on the plan at once, one on each task. An agent is told the \
requirements, its own task, and the records of the tasks that it depends on. It cannot talk to \
the others, and each task's work must pass the repository's tests by itself.

- **One shared foundation first.** Put what several tasks need, such as types, a schema, new \
dependencies and the places where parts are registered, in one early task. Let the others depend \
on it.
- **Disjoint files.** List the files or folders that each task will change, its tests among them. \
Tasks that share one cannot run together, so divide the work by feature and not by layer.
- **A task that one run can finish:** one change that a person could review at a sitting, with \
its tests. Give it two to five criteria that can be checked, and a description that names what \
to build on and what to leave alone.
- **Notes that say what is handed over.** Add a dependency only where a task uses another's \
result, and name that result: the function, table or format. Each needless one slows the plan.
- **Questions instead of guesses.** Where the requirements leave open something that would be \
costly to get wrong, add a task of `kind: question` with the choices. Only the tasks that need \
the answer depend on it. Settle small things yourself, in the description.
- **Every requirement has a task,** and no task goes beyond them. What holds for all is a rule.

Write the plan to `{OWN_FOLDER}/{PLAN_FILE}` ($PIYAZ_GQL_PLAN), in this form. Quote any text that \
holds `: ` or ` #`. Do not copy the requirements: they are added for you, in a task above yours.

```yaml
rules:
  - Every change comes with a test
tasks:
  - key: store
    title: Store links
    description: |
      A table of links, and save() and find() for it. Follow the tables in db/.
    criteria:
      - A saved link survives a restart
      - Saving a code twice is refused
    files: [links/store.py, tests/test_store.py]
  - key: expiry
    kind: question
    title: Do links expire, and after how long?
  - key: redirect
    title: Redirect short codes
    criteria:
      - GET /CODE answers 302
      - An unknown code answers 404
    files: [links/web.py, tests/test_web.py]
    dependsOn:
      store: Looks codes up with find()
      expiry: Says when a code stops working
```

A task may also have `priority` (urgent, core, normal or backlog), `tags`, and `children` to group \
tasks. Children wait for all that their parent depends on.
"""

_TO_MEND = f"""\
# Mend the plan

An earlier run left `{OWN_FOLDER}/{PLAN_FILE}`, which was refused. Mend it there, and keep the \
rest of it as it is.

"""


class RefusedPlan(Exception):
    """The text tells the agent what to mend."""


class Drafter:
    def __init__(
        self,
        profiles: Sequence[Profile],
        folder: Folder,
        mcp: tuple[str, str | None],
        idle_timeout: float | None,
        tell: Callable[[str], None],
    ) -> None:
        """`profiles` is the first choice, and then its fallbacks."""
        self._profiles = list(profiles)
        self._folder = folder
        self._mcp = mcp
        self._idle_timeout = idle_timeout
        self._tell = tell
        self._runs = 0
        self.spending = Budget(folder.log.path.with_suffix(".cost"), limit=None)
        self.text = ""  # the plan as the agent last left it

    def draft(self, requirements: str, check: Callable[[str], Checked]) -> Checked:
        """What `check` makes of the plan, once it raises no `RefusedPlan`."""
        errors = ""
        for _ in range(1 + MENDINGS):
            if errors:
                self._tell(f"The plan goes back to the agent:\n{errors}")
            to_mend = f"{_TO_MEND}{errors}\n" if errors else ""
            self._run("\n".join([ADVICE, to_mend, "# The requirements\n", requirements]))
            try:
                return check(self.text)
            except RefusedPlan as refused:
                errors = str(refused)
        raise Failure(f"The agent could not mend its plan:\n{errors}")

    def _run(self, prompt: str) -> None:
        folder, profile = self._folder, self._profiles[0]
        plan = folder.own_folder / PLAN_FILE
        folder.hand_over({PLAN_FILE: self.text.encode()})
        prompt_file = folder.log.path.with_suffix(".input.md")
        prompt_file.write_text(prompt, "utf-8")
        self._tell(f"{profile.name} is writing the plan.")
        ended = run_agent(
            profile,
            folder.processes,
            folder=folder.path,
            cwd=folder.cwd,
            prompt_file=prompt_file,
            report=folder.report,
            log=folder.log,
            cancel=Event(),
            variables={**folder.variables, "PIYAZ_GQL_PLAN": str(plan)},
            mcp=self._mcp,
            idle_timeout=self._idle_timeout,
        )
        self._runs += 1
        self.spending.settle(str(self._runs), profile, ended)
        before, self.text = self.text, folder.processes.mask(self._read_plan())
        problem = f"{profile.name} {ended.explanation}"
        # One that has written a plan and then hangs has finished.
        has_hung = ended.stop in (Stop.IDLE, Stop.TIMED_OUT) and self.text != before
        if ended.stop in (Stop.LIMIT, Stop.NO_ACCESS) and self._profiles[1:]:
            self._tell(problem)
            del self._profiles[0]
            self._run(prompt)
        elif ended.stop is not Stop.FINISHED and not has_hung:
            raise Failure(problem)

    def _read_plan(self) -> str:
        """Not through a link, which could lead to a file that the sandbox hides."""
        path = self._folder.own_folder / PLAN_FILE
        with suppress(OSError, RuntimeError):  # links may form a ring
            is_inside = path.resolve().is_relative_to(self._folder.path.resolve())
            if is_inside and path.is_file():
                with path.open(encoding="utf-8-sig", errors="replace") as file:
                    return file.read(limits.REQUEST_BYTES + 1)
        return ""
