"""What goes to an agent's standard input: the briefing, and how to report."""

from collections.abc import Sequence

from piyaz_gql.client import Json
from piyaz_gql.runner.repository import file_list

DIFF_FILE = "changes.diff"
_CHANGE_CHARACTERS = 1_000

_NEW_TASKS = """\
A task in a list is {"key", "title", "description", "acceptanceCriteria": [texts], \
"files": [paths], "dependsOn": [{"key", "note"}]}. Only "title" is needed. A note says what \
the task gets from the one that it depends on."""

_TO_THE_AGENT = f"""\
## How to work and report

Do this task in the current folder, a git worktree of its own that holds the finished work it \
builds on. What you leave here is committed and merged for you, so do not push or switch branches. \
Nobody is watching, and you need not call the task server.{{check}}

Then write a JSON object to `.piyaz-gql/report.json` ($PIYAZ_GQL_REPORT), with any of these keys \
and no others:

- "record": for those who build on this task, what exists now, in which files, and what would \
surprise them. It replaces any earlier record, so cover all of the task's work.
- "decisions": a list of the choices that you made and others must keep to, each with its reason.
- "checkedCriteria": a list of the ids of the criteria that you have met, such as "c1".
- "question": what a person must answer before you can go on. Your work is kept until then.
- "subtasks": a list of tasks to split this one into, if it is too large to do at once. They \
start without your changes here, which are merged after them.
- "followUps": a list of tasks for other work that you came across.

{_NEW_TASKS}
"""

_TO_THE_REVIEWER = f"""\
## How to review and report

The current folder is a git worktree with the work to review. Its changes are \
`git diff {{range}}`, which is also in `.piyaz-gql/{DIFF_FILE}`. Your edits are dropped.

Then write a JSON object to `.piyaz-gql/report.json` ($PIYAZ_GQL_REPORT), with these keys and no \
others:

- "verdict": "approve" or "request_changes". No verdict is no approval.
- "note": why. For "request_changes", all that the implementer must change.
- "followUps", if any: a list of tasks for other work that you came across.

{_NEW_TASKS}
"""


def for_agent(briefing: str, news: Sequence[str], check: str | None) -> str:
    to_know = ["## Before you start", *news] if news else []
    must_pass = f" The merge must pass `{check}`." if check else ""
    return "\n\n".join([briefing.rstrip(), *to_know, _TO_THE_AGENT.replace("{check}", must_pass)])


def for_reviewer(briefing: str, diff_range: str) -> str:
    return f"{briefing.rstrip()}\n\n{_TO_THE_REVIEWER.replace('{range}', diff_range)}"


def earlier_work(base: str) -> str:
    return f"Earlier work on this task is already here: see `git diff {base}`. Go on from it."


def conflicts(paths: Sequence[str]) -> str:
    return (
        "Bringing this branch up to date left conflicts. Resolve them by editing these files, "
        f"keeping what both sides meant:\n\n{file_list(paths)}"
    )


def changes(events: Sequence[Json]) -> str:
    lines = [
        f"- {_one_line(event['summary'])}"
        + "".join(f"\n  - {side}: {_one_line(event[side])}" for side in _sides(event))
        for event in events
    ]
    opening = (
        "What this task builds on changed while it was being worked on. The briefing above is the "
        "new one. Check the work against these changes, and adjust it:"
    )
    return "\n".join([opening, "", *lines])


def _sides(event: Json) -> list[str]:
    return [side for side in ("before", "after") if event[side]]


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _CHANGE_CHARACTERS else f"{line[:_CHANGE_CHARACTERS]}…"
