"""What goes to an agent's standard input: why it runs, the briefing, and how to report."""

from collections.abc import Sequence

from piyaz_gql.model.names import listed
from piyaz_gql.runner.folders.folders import OWN_FOLDER
from piyaz_gql.runner.names import file_list, one_line
from piyaz_gql.runner.tasks import Criterion, Event

DIFF_FILE = "changes.diff"
CHECK_FILE = "failed-check.log"
EARLIER_REPORT_FILE = "earlier-report.json"
_CHANGE_CHARACTERS = 1_000

_NEW_TASKS = """\
A task in a list is {"key", "title", "description", "acceptanceCriteria": [texts], \
"files": [paths], "dependsOn": [{"key", "note"}], "tags", "priority", "kind"}. Only "title" is \
needed. A note says what the task gets from the one that it depends on. A task of the kind \
"question" is for a person to answer."""

_TO_THE_AGENT = f"""\
## How to work and report

Do this task in the current folder, a git clone of its own that holds the work that has landed. \
What you leave here is committed and merged for you, so you need not use git. Nobody is watching, \
and you need not call the task server.{{check}}

Then write a JSON object to `{OWN_FOLDER}/report.json` ($PIYAZ_GQL_REPORT), with any of these keys:

- "record": for those who build on this task, what exists now, in which files, and what would \
surprise them. It replaces any earlier record, so cover all of the task's work.
- "checkedCriteria": a list of the ids of the criteria that you have met, such as "c1".
- "unmet": for each of the other criteria, why it is not met, as in {{"c2": "why"}}. A person or a \
reviewer then looks at the work before it is merged.
- "decisions": a list of the choices that you made and others must keep to, each with its reason.
- "supersedeDecisions": a list of {{"id", "text", "reason"}}, to replace this task's earlier \
decisions.
- "question": what a person must answer before you can go on. Your work is kept until then.
- "subtasks": a list of tasks to split this one into, if it is too large to do at once. They \
start without your changes here, which are merged after them.
- "followUps": a list of tasks to suggest, for other work that you came across.

{_NEW_TASKS}
"""

_TO_THE_REVIEWER = f"""\
## How to review and report

The current folder is a git clone with the work to review. Its changes are \
`git diff {{range}}`, which is also in `{OWN_FOLDER}/{DIFF_FILE}`. Your edits are dropped.

Then write a JSON object to `{OWN_FOLDER}/report.json` ($PIYAZ_GQL_REPORT), with these keys:

- "verdict": "approve" or "request_changes". No verdict is no approval.
- "note": why. For "request_changes", all that the implementer must change.
- "followUps", if any: a list of tasks to suggest, for other work that you came across.

{_NEW_TASKS}
"""

SPLIT_IF_YOU_MUST = 'If the task is too large for one run, split it with "subtasks".'
FAILED_CHECK = f"The whole output of the check that failed is in `{OWN_FOLDER}/{CHECK_FILE}`."


def for_agent(briefing: str, news: Sequence[str], check: str | None) -> str:
    must_pass = f" The merge must pass `{check}`." if check else ""
    return _prompt(briefing, news, _TO_THE_AGENT.replace("{check}", must_pass))


def for_reviewer(briefing: str, news: Sequence[str], diff_range: str) -> str:
    return _prompt(briefing, news, _TO_THE_REVIEWER.replace("{range}", diff_range))


def _prompt(briefing: str, news: Sequence[str], how_to_report: str) -> str:
    """The news goes before the briefing's first section, since it is why the agent is here now."""
    header, opens, sections = briefing.rstrip().partition("\n\n## ")
    to_know = ["## Before you start", *news] if news else []
    rest = [f"## {sections}"] if opens else []
    return "\n\n".join([header, *to_know, *rest, how_to_report])


def earlier_work(made_on: str) -> str:
    return (
        f"Earlier work on this task is already here: see `git diff {made_on[:12]}`. Go on from it."
    )


def landed_work(commit: str) -> str:
    return f"What was built for this task has landed: see `git show {commit[:12]}`."


def conflicts(paths: Sequence[str]) -> str:
    return (
        "Bringing this branch up to date left conflicts. Resolve them by editing these files, "
        f"keeping what both sides meant:\n\n{file_list(paths)}"
    )


def conflicts_without_markers(paths: Sequence[str], made_on: str) -> str:
    return (
        "Bringing this branch up to date left conflicts that have no markers, because the file is "
        f"binary or one side deleted it:\n\n{file_list(paths)}\n\n"
        f"The target's side is in commit {made_on[:12]}. Edit or delete each file, or say in the "
        'report which side it keeps, as in "keep": {"PATH": "target"} or "keep": {"PATH": "task"}.'
    )


def not_here(refs: Sequence[str]) -> str:
    return (
        f"The work of {listed(refs)} is in a pull request, and may not be in this folder. Look "
        "before you build on it, and ask a question if it is missing."
    )


def about_criteria(criteria: Sequence[Criterion]) -> str:
    lines = "\n".join(f"- {c.id}: {one_line(c.text, _CHANGE_CHARACTERS)}" for c in criteria)
    return (
        f"You have worked on this task, but said nothing of these criteria:\n\n{lines}\n\n"
        "Look at each, and finish what is missing. Then report each one under "
        '"checkedCriteria", or under "unmet" with the reason.'
    )


def mend_report(refusal: str) -> str:
    return (
        f"You have worked on this task. {refusal}\n\nWrite the whole report again. What you wrote "
        f"is in `{OWN_FOLDER}/{EARLIER_REPORT_FILE}`."
    )


def changes(events: Sequence[Event]) -> str:
    opening = (
        "This changed while the task was being worked on, and the briefing below is the new one. "
        "Check the work against it, and adjust it:"
    )
    lines = [
        f"- {one_line(event.summary, _CHANGE_CHARACTERS)}"
        + "".join(
            f"\n  - {side}: {one_line(text, _CHANGE_CHARACTERS)}"
            for side, text in (("before", event.before), ("after", event.after))
            if text
        )
        for event in events
    ]
    return "\n".join([opening, "", *lines])
