import json
from datetime import UTC, datetime

import pytest
from test_import_files import imported, refused


def issue(id, *links, **fields):
    """Each link is a type and the id at its far end, as in "blocks b"."""
    dependencies = [
        {"issue_id": id, "depends_on_id": target, "type": kind}
        for kind, _, target in (link.rpartition(" ") for link in links)
    ]
    return {"id": id, "title": id, "status": "open", "dependencies": dependencies} | fields


def beads(*issues):
    return "".join(json.dumps(line) + "\n" for line in issues)


def test_an_issue_becomes_a_task(api):
    line = issue(
        "my-app-1",
        title="Add login",
        description="x" * 50_000,
        issue_type="feature",
        assignee="agent-1",
        estimated_minutes=90,
        labels=["auth", "ui", "auth"],
        external_ref="https://example.com/issues/7",
        created_at="2025-03-04T12:00:00.123456789+02:00",
        content_hash={"not": "ours"},
    )
    project = imported(api, beads(line, issue("my-app-x7.2")))
    task = project.tasks["my-app-1"]
    assert project.report["project"]["title"] == "my-app"
    assert (task["title"], task["description"]) == ("Add login", "x" * 50_000)
    assert (task["category"], task["estimate"]) == ("feature", 1.5)
    assert (task["tags"], task["assignees"]) == (["auth", "ui"], ["agent-1"])
    assert task["links"] == [{"url": "https://example.com/issues/7"}]
    assert datetime.fromisoformat(task["createdAt"]) == datetime(2025, 3, 4, 10, 0, 0, 123_000, UTC)
    assert project.tasks["my-app-x7.2"]["description"] == ""


def test_statuses(api):
    statuses = {
        "open": "PLANNED",
        "blocked": "PLANNED",
        "in_progress": "IN_PROGRESS",
        "hooked": "IN_PROGRESS",
        "awaiting_review": "IN_REVIEW",
        "closed": "DONE",
        "deferred": "DRAFT",
    }
    project = imported(api, beads(*(issue(status, status=status) for status in statuses)))
    assert project.each("status") == list(statuses.values())
    assert project.finding("status")["examples"] == ["deferred: 'deferred'"]


def test_only_the_start_of_a_close_reason_cancels(api):
    reasons = {
        "Duplicate of a-9": "CANCELLED",
        "Won’t fix": "CANCELLED",
        "wontfix": "CANCELLED",
        "Obsolete: the page is gone": "CANCELLED",
        "superseded by a-2": "CANCELLED",
        "Fixed the duplicate key error": "DONE",
        "Duplicated code removed": "DONE",
    }
    lines = (issue(reason, status="closed", close_reason=reason) for reason in reasons)
    project = imported(api, beads(*lines))
    assert project.each("status") == list(reasons.values())
    assert project.each("executionRecord") == list(reasons)


def test_priorities(api):
    levels = [0, 1, 2, 3, 4, "P1", None, -1]
    project = imported(api, beads(*(issue(f"p{level}", priority=level) for level in levels)))
    expected = ["URGENT", "CORE", "NORMAL", "BACKLOG", "BACKLOG", "CORE", "NORMAL", "NORMAL"]
    assert project.each("priority") == expected
    assert project.finding("priority")["count"] == 1


def test_notes_are_plan_until_the_issue_closes(api):
    texts = {"design": "Design", "notes": "Notes", "comments": [{"text": "One"}, {"text": "Two"}]}
    closed = issue("b", status="closed", close_reason="Shipped", **texts)
    project = imported(api, beads(issue("a", **texts), closed))
    assert project.each("implementationPlan") == ["Design\n\nNotes", "Design"]
    assert project.each("executionRecord") == ["One\n\nTwo", "Shipped\n\nOne\n\nTwo\n\nNotes"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- a\r\n* b\r\n1. c\r\n2) d\r\n- a", ["a", "b", "c", "d"]),
        ("- a long\n  item\n  - nested", ["a long\nitem", "nested"]),
        ("No list here.", ["No list here."]),
        ("## Acceptance criteria\n- a\n\nMust never:\n- b", ["a", "Must never: b"]),
        ("- prints\n```\n- x\n```\n- b", ["prints\n```\n- x\n```", "b"]),
    ],
)
def test_each_list_item_is_a_criterion(api, text, expected):
    assert imported(api, beads(issue("a", acceptance_criteria=text))).criteria("a") == expected


def test_a_ticked_box_is_a_checked_criterion(api):
    project = imported(api, beads(issue("a", acceptance_criteria="- [x] one\n- [ ] two")))
    assert project.each("acceptanceCriteria") == [
        [{"text": "one", "checked": True}, {"text": "two", "checked": False}]
    ]


def test_unusable_references_and_estimates_are_reported(api):
    one = issue("a", external_ref="gh-9", estimated_minutes=-5)
    other = issue("b", external_ref="ftp://example.com/9", estimated_minutes=10**400)
    project = imported(api, beads(one, other, issue("c", estimated_minutes=0)))
    assert (project.each("links"), project.each("estimate")) == ([[]] * 3, [None] * 3)
    assert project.finding("external_ref")["count"] == project.finding("estimate")["count"] == 2


def test_the_newest_line_of_an_id_wins(api):
    content = beads(
        issue("a", title="Newest", updated_at="2025-01-01T10:00:00.000000002Z"),
        issue("a", "blocks b", updated_at="2025-01-01T10:00:00.000000001Z"),
        issue("a", status="tombstone", updated_at="2025-01-01T11:00:00+02:00"),
        issue("b"),
        issue("c", status="tombstone", updated_at="2025-01-02T00:00:00Z"),
        issue("c", updated_at="2025-01-01T00:00:00Z"),
    )
    project = imported(api, content)
    assert (project.each("title"), project.edges()) == (["Newest", "b"], set())
    assert project.finding("older line")["count"] == 3


def test_what_is_not_work_is_skipped(api):
    others = [issue(it, issue_type=it) for it in ("agent", "message", "role", "rig", "Convoy")]
    memory = {"_type": "memory", "key": "tests", "value": "Run them with -race"}
    project = imported(api, beads(memory, issue("a"), issue("b", status="tombstone"), *others))
    assert list(project.tasks) == ["a"]
    assert project.finding("not work")["count"] == 5
    assert project.finding("tombstone")["examples"] == ["b"]
    assert project.finding("memory")["action"] == "skipped"


@pytest.mark.parametrize("kind", ["blocks", "blocked-by", "conditional-blocks", "waits-for"])
def test_a_blocking_link_is_a_dependency(api, kind):
    project = imported(api, beads(issue("a", f"{kind} b"), issue("b")))
    assert project.notes == {("DEPENDS_ON", "a", "b"): f"Imported from a Beads '{kind}' link."}
    assert project.each("state") == ["BLOCKED", "READY"]


def test_other_links_relate_a_pair_once(api):
    content = beads(issue("a", "discovered-from b", "related b"), issue("b", "related a"))
    project = imported(api, content)
    assert (project.edges(), project.edges("RELATES_TO")) == (set(), {"a>b"})
    assert project.finding("repeats")["count"] == 2


@pytest.mark.parametrize("kind", ["parent-child", "parent", "parent_child", "Parent Child"])
def test_parents_depend_on_their_children(api, kind):
    project = imported(api, beads(issue("a"), issue("b"), issue("c", f"{kind} a", f"{kind} b")))
    assert project.edges() == {"a>c", "b>c"}


def test_children_take_their_ancestors_prerequisites(api):
    content = beads(
        issue("first"),
        issue("epic", "blocks first"),
        issue("child", "parent epic"),
        issue("leaf", "parent child"),
    )
    project = imported(api, content)
    assert project.edges() == {"epic>first", "epic>child", "child>leaf"} | {
        "child>first",
        "leaf>first",
    }
    assert project.each("state") == ["READY", "BLOCKED", "BLOCKED", "BLOCKED"]
    assert project.finding("ancestor")["count"] == 2


def test_an_epic_blocked_by_its_children_does_not_chain_them(api):
    epic = issue("epic", "blocks a", "blocks b")
    project = imported(api, beads(epic, issue("a", "parent epic"), issue("b", "parent epic")))
    assert (project.edges(), project.edges("RELATES_TO")) == ({"epic>a", "epic>b"}, set())


def test_an_inherited_edge_is_the_first_to_give_way(api):
    content = beads(issue("a", "parent epic"), issue("epic", "blocks b"), issue("b", "blocks a"))
    project = imported(api, content)
    assert project.edges() == {"epic>a", "epic>b", "b>a"}
    assert project.edges("RELATES_TO") == {"a>b"}


def test_only_the_edge_that_closes_a_long_ring_gives_way(api):
    ring = (issue(f"r{n}", f"blocks r{(n + 1) % 3_000}") for n in range(3_000))
    report = api.import_file(beads(*ring), dryRun="true").json()
    assert report["edges"] == {"DEPENDS_ON": 2_999, "RELATES_TO": 1}
    assert [finding["examples"] for finding in report["findings"]] == [["r2999 -> r0"]]


def test_dangling_repeated_and_self_edges_are_skipped(api):
    links = ["blocks b", "waits-for b", "blocks a", "blocks gone", "blocks external:web:login"]
    project = imported(api, beads(issue("a", *links), issue("b")))
    assert project.edges() == {"a>b"}
    assert project.finding("not imported")["examples"] == ["a -> gone", "a -> external:web:login"]
    assert project.finding("repeats")["count"] == project.finding("itself")["count"] == 1


def test_a_closed_issue_may_have_open_blockers(api):
    project = imported(api, beads(issue("a", "blocks b", status="closed"), issue("b")))
    assert (project.each("status"), project.edges()) == (["DONE", "PLANNED"], {"a>b"})


def test_a_finding_counts_all_and_shows_twenty(api):
    project = imported(api, beads(*(issue(f"t{n}", status="tombstone") for n in range(30))))
    finding = project.finding("tombstone")
    assert (finding["count"], len(finding["examples"])) == (30, 20)


def test_inheritance_cannot_multiply_without_bound(api):
    epic = issue("epic", *(f"blocks p{n}" for n in range(1_001)))
    family = [it for n in range(1_001) for it in (issue(f"p{n}"), issue(f"c{n}", "parent epic"))]
    assert "1,000,000" in refused(api, beads(epic, *family), "LIMIT_EXCEEDED")
