"""The summary and the description, which need no server."""

import re
from dataclasses import replace
from datetime import datetime

import pytest
from markdown_it import MarkdownIt

from piyaz_gql.forges import description
from piyaz_gql.forges.inert_text import inert
from piyaz_gql.forges.project import Project, Task
from piyaz_gql.forges.summary import summary


def landed(number, **fields):
    fields = {"title": f"Task {number}", "status": "DONE", "landed_commits": ["abc"], **fields}
    return Task(f"A-{number}", **fields)


def project_of(*tasks):
    return Project("id", "A", "Shop", 1, {task.ref: task for task in tasks})


def details(record="", criteria=(), decisions=(), attempts=1):
    return {
        "executionRecord": record,
        "attempts": attempts,
        "decisions": [{"text": text} for text in decisions],
        "acceptanceCriteria": [{"text": t, "checked": c, "unmetReason": None} for t, c in criteria],
        "runSummary": {"flakyChecks": 0, "lastChange": None},
    }


def headings(text):
    tokens = MarkdownIt().parse(text)
    opened = [n for n, it in enumerate(tokens) if it.type == "heading_open" and not it.level]
    return [tokens[n + 1].content for n in opened]


def test_it_goes_by_epic_and_leads_with_what_needs_a_look():
    epic = Task("A-1", "Checkout", "PLANNED")
    project = project_of(epic, landed(2), landed(3, parent="A-1"))
    known = {
        "A-2": details("```\n# Not a heading", attempts=4),
        "A-3": details("Built", [("Is fast", False)], ["Use cents"]),
    }
    text = summary(project, project.landed, known)
    expected = ["Look at these first", "A-1: Checkout", "A-3: Task 3", "Other tasks", "A-2: Task 2"]
    assert headings(text) == expected
    assert "“Is fast”.\n- **A-2** Task 2: took 4 attempts." in text
    assert "> Built\n\n- Decided: Use cents\n\n- [ ] Is fast" in text


@pytest.mark.parametrize("count", [1, 30, 300, 3000])
def test_it_keeps_within_its_size_and_accounts_for_every_task(count):
    project = project_of(*(landed(n, title="語" * 20) for n in range(count)))
    long = details("@語" * 15_000, [("語" * 300, False)] * 3, ["語" * 300])
    text = summary(project, project.landed, dict.fromkeys(project.tasks, long))
    left_out = re.search(r"And ([\d,]+) more, for which", text)
    named = len(re.findall(r"(?m)^(###|-) A-\d+:", text))
    assert len(text.encode()) <= 60_000
    assert named + (int(left_out[1].replace(",", "")) if left_out else 0) == count
    assert bool(left_out) == (count == 3000)


@pytest.mark.parametrize(
    "text",
    [
        *("@ada", "\\@ada", "&#64;ada", "&commat;ada", "fixes #1", "fixes &num;1", "fixes GH-1"),
        *("Closes: a/b#1", "fixes !1", "Resolves https://github.com/a/b/issues/1"),
        *("![](https://example.com/a.png)", "<img src=a>", "<!-- hidden"),
    ],
)
def test_users_text_does_nothing_on_a_forge(text):
    acts = re.compile(r"@ada|[#!]1|GH-1|resolves http|<img|<!--", re.IGNORECASE)
    assert acts.search(MarkdownIt().render(text))
    assert not acts.search(MarkdownIt().render(inert(text)))
    assert inert(text).replace("\u200b", "") == text


def test_reverted_work_is_marked_and_what_built_on_it_comes_first():
    undone = landed(1, status="CANCELLED", landed_at=datetime(2027, 1, 1))
    revert = landed(3, reverts="A-1", landed_at=datetime(2027, 1, 2))
    project = replace(project_of(undone, landed(2), revert), doubts={"A-2": "It built on A-1."})
    known = {"A-1": details(decisions=["Use tabs"]), "A-2": details(), "A-3": details()}

    text = summary(project, project.landed, known)

    assert "first\n\n- **A-2** Task 2: It built on A-1.\n- **A-3** Task 3: reverts A-1.\n" in text
    assert "A-1: Task 1 (reverted by A-3)" in text
    assert "Use tabs" not in text and "its code is here" not in text


def test_an_issue_is_closed_only_with_all_of_its_work():
    def closed(*children, status="DONE"):
        project = project_of(Task("A-1", "Issue", status, external_id="ada/shop#7"), *children)
        held = [task for task in project.landed if task.title != "Not pushed"]
        return description.closed_issues(project, held, "Ada/Shop")

    here = landed(2, parent="A-1")
    assert closed(here) == closed(here, landed(3, parent="A-1", is_shipped=True)) == [7]
    assert closed() == closed(here, status="CANCELLED") == closed(here, status="PLANNED") == []
    assert closed(here, landed(3, parent="A-2", title="Not pushed")) == []
    assert closed(here, Task("A-3", "Not landed", "DONE", "A-1", commit="def")) == []


def test_a_deleted_mark_costs_a_person_no_text():
    damaged = description.with_ours("", "old").rpartition("\n")[0] + "\nMine"
    body = description.with_ours(description.with_ours(damaged, "new"), "newer")
    assert body.startswith(damaged) and "newer" in body and "new\n" not in body
