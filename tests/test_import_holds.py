"""Nothing is ready here that its source holds back."""

import json

import pytest
from test_import_beads import beads, issue
from test_import_files import imported
from test_import_taskmaster import task, untagged

PAST, FUTURE = "2020-06-15T00:00:00Z", "2999-06-15T00:00:00Z"
OTHERS = (
    issue("over", status="closed"),
    issue("erased", status="tombstone"),
    issue("mail", issue_type="message"),
    issue("read", issue_type="message", status="closed"),
)

# The words that say why, then an issue's links and fields.
HELD = {
    "blocked by hand": ("no open blocker", [], {"status": "blocked"}),
    "blocked, by what is done": ("no open blocker", ["blocks over"], {"status": "blocked"}),
    "deferred": ("deferred", [], {"status": "deferred"}),
    "pinned": ("pinned", [], {"pinned": True}),
    "pinned, as a word": ("pinned", [], {"pinned": "Yes"}),
    "pinned by status": ("pinned", [], {"status": "pinned"}),
    "ephemeral": ("ephemeral", [], {"ephemeral": 1}),
    "template": ("template", [], {"is_template": True}),
    "molecule": ("'molecule'", [], {"issue_type": "molecule"}),
    "merge request": ("'merge-request'", [], {"issue_type": "merge-request"}),
    "decision": ("'Decision'", [], {"issue_type": "Decision"}),
    "event": ("'event'", [], {"issue_type": "event"}),
    "unknown type": ("unknown type: 'rfc'", [], {"issue_type": "rfc"}),
    "unknown status": ("'paused'", [], {"status": "paused"}),
    "no status": ("no status", [], {"status": None}),
    "unknown link": ("'needs'", ["needs over"], {}),
    "external blocker": ("'external:pay:api'", ["blocks external:pay:api"], {}),
    "absent blocker": ("'gone'", ["blocks gone"], {}),
    "skipped blocker": ("'mail'", ["blocks mail"], {}),
    "blockers only counted": ("does not list", [], {"dependency_count": 2}),
    "fallback": ("another fails", ["conditional-blocks over"], {}),
}
FREE = {
    "deferral over": ([], {"status": "deferred", "defer_until": PAST}),
    "once deferred": ([], {"defer_until": PAST}),
    "pinned blocker": (["blocks notice"], {}),
    "flags off": ([], {"pinned": False, "ephemeral": "false", "is_template": 0}),
    "no blockers counted": ([], {"dependency_count": 0, "dependent_count": 2}),
    "blockers counted and listed": (["blocks over"], {"dependency_count": 1}),
    "deleted blocker": (["blocks erased"], {}),
    "skipped and closed blocker": (["blocks read"], {}),
    "loose link to nowhere": (["related gone"], {}),
    **{kind: ([], {"issue_type": kind}) for kind in ("bug", "epic", "spike", "story", "chore")},
}


@pytest.mark.parametrize("case", HELD)
def test_a_held_issue_is_a_draft_that_says_why(api, case):
    why, links, fields = HELD[case]
    closed = issue("closed", *links, **fields | {"status": "closed"})
    project = imported(api, beads(issue("held", *links, **fields), closed, *OTHERS))
    assert project.each("state") == ["DRAFT", "DONE", "DONE"]
    note, *others = project.each("handoverNote")
    assert why in note and others == [None, None]
    assert project.finding("became DRAFT")["count"] == 1
    assert api.claim(project.report["project"]["id"])["task"] is None


def test_the_briefing_of_a_task_that_was_let_go_does_not_tell_its_agent_to_stop(api):
    project = imported(api, beads(issue("e", status="deferred"), issue("e.1")))
    identifier = project.report["project"]["identifier"]
    api.update(f"{identifier}-1", status="PLANNED")
    child = api.every(identifier, "tasks", "state context(depth: AGENT) { markdown }")[1]
    assert child["state"] == "READY"
    assert "'e'. Once it is let go, this no longer applies." in child["context"]["markdown"]


def test_what_its_source_hands_out_is_ready(api):
    lines = (issue(name, *links, **fields) for name, (links, fields) in FREE.items())
    tasks = imported(api, beads(*lines, *OTHERS, issue("notice", status="pinned"))).tasks
    seen = {name: (tasks[name]["state"], tasks[name]["handoverNote"]) for name in FREE}
    assert seen == dict.fromkeys(FREE, ("READY", None))


def test_blocked_with_an_open_blocker_is_left_to_the_blocker(api):
    content = beads(
        issue("first"),
        issue("own", "blocks first", status="blocked"),
        issue("epic", "blocks first"),
        issue("inherited", "parent epic", status="blocked"),
        issue("by hand", status="blocked"),
        issue("its child", parent="by hand"),
    )
    project = imported(api, content)
    assert project.each("status") == ["PLANNED"] * 4 + ["DRAFT", "PLANNED"]
    assert project.each("state") == ["READY"] + ["BLOCKED"] * 5


def test_a_gate_is_a_question(api):
    gates = issue("gate", issue_type="gate"), issue("begun", issue_type="gate", status="hooked")
    project = imported(api, beads(*gates, issue("ship", "blocks gate")))
    assert project.each("kind") == ["QUESTION", "QUESTION", "WORK"]
    assert project.each("state") == ["WAITING", "WAITING", "BLOCKED"]
    assert api.claim(project.report["project"]["id"])["task"] is None


def test_waiting_for_an_issue_is_waiting_for_its_children(api):
    content = beads(
        issue("fan", status="closed"),
        issue("fan.1"),
        issue("fan.2", status="closed"),
        issue("gather", "waits-for fan"),
        issue("bare"),
        issue("free", "waits-for bare"),
    )
    project = imported(api, content)
    assert project.edges() == {"gather>fan.1", "gather>fan.2"}
    assert project.edges("RELATES_TO") == {"free>bare"}
    assert project.each("state") == ["DONE", "READY", "DONE", "BLOCKED", "READY", "READY"]


def test_a_further_parent_still_holds_its_child_back(api):
    parents = issue("main"), issue("later", status="deferred"), issue("later.1")
    project = imported(api, beads(*parents, issue("child", "parent main", "parent later.1")))
    assert project.tasks["child"]["state"] == "DRAFT"
    assert "'later.1'" in project.tasks["child"]["handoverNote"]


@pytest.mark.parametrize(
    ("parent", "expected"),
    [
        ("deferred", ["PLANNED", "IN_PROGRESS", "DONE"]),
        ("cancelled", ["PLANNED", "IN_PROGRESS", "DONE"]),
        ("done", ["DRAFT", "DRAFT", "DONE"]),
    ],
)
def test_subtasks_of_a_parent_that_is_not_to_be_done_are_not_handed_out(api, parent, expected):
    subtasks = [task(1), task(2, status="in-progress"), task(3, status="done")]
    project = imported(api, untagged(task(4, status=parent, subtasks=subtasks)))
    assert project.each("status")[1:] == expected
    assert [bool(note and "'4'" in note) for note in project.each("handoverNote")[1:]] == [1, 1, 0]
    assert api.claim(project.report["project"]["id"])["task"] is None


def test_a_task_that_depends_on_one_that_is_missing_is_a_draft(api):
    assert imported(api, untagged(task(1, 99), task(2))).each("state") == ["DRAFT", "READY"]


def test_a_deferral_holds_a_task_and_its_children_until_its_date(api):
    content = beads(
        issue("e", status="deferred", defer_until="15 June 2999"),
        issue("e.1"),
        issue("open", defer_until=FUTURE),
    )
    project = imported(api, content).report["project"]["identifier"]
    until = "2999-06-15T00:00:00.000+00:00"
    assert api.every(project, "tasks", "status state notBefore") == [
        {"status": "PLANNED", "state": "BLOCKED", "notBefore": it} for it in (until, None, until)
    ]
    assert api.claim(project)["task"] is None


def test_a_task_in_progress_waits_for_a_person_to_release_it(api):
    content = beads(issue("begun", status="in_progress", assignee="ann"))
    project = imported(api, content).report["project"]["identifier"]
    assert api.every(project, "attention", "reason") == [{"reason": "UNCLAIMED"}]
    assert api.claim(project, "ann")["task"] is None
    api.update(f"{project}-1", status="PLANNED")
    assert api.claim(project, "ann")["task"]["externalId"] == "begun"


@pytest.mark.parametrize("spelt", [json.dumps, dict], ids=["text", "object"])
@pytest.mark.parametrize(
    ("gate", "other_child", "state"),
    [
        ("any-children", "closed", "READY"),
        ("any-children", "open", "BLOCKED"),
        ("all-children", "closed", "BLOCKED"),
    ],
)
def test_waiting_for_any_child_ends_with_the_first(api, spelt, gate, other_child, state):
    link = {"depends_on_id": "fan", "type": "waits-for", "metadata": spelt({"gate": gate})}
    fan = issue("fan"), issue("fan.1"), issue("fan.2", status=other_child)
    project = imported(api, beads(*fan, issue("gather") | {"dependencies": [link]}))
    assert project.tasks["gather"]["state"] == state
