import json
from datetime import UTC, datetime

import pytest
from support.client import unique
from test_import_files import imported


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
        "blocked": "DRAFT",
        "in_progress": "IN_PROGRESS",
        "hooked": "IN_PROGRESS",
        "awaiting_review": "IN_REVIEW",
        "closed": "DONE",
        "completed": "DONE",
        "done": "DONE",
        "deferred": "DRAFT",
        "pinned": "DRAFT",
        "on ice": "DRAFT",
    }
    project = imported(api, beads(*(issue(status, status=status) for status in statuses)))
    assert project.each("status") == list(statuses.values())
    assert project.finding("no counterpart")["examples"] == ["on ice: 'on ice'"]


def test_a_close_reason_cancels_only_if_it_opens_with_the_verdict(api):
    reasons = {
        "Duplicate of a-9": "CANCELLED",
        "Won’t fix": "CANCELLED",
        "wontfix": "CANCELLED",
        "Obsolete: the page is gone": "CANCELLED",
        "superseded by a-2": "CANCELLED",
        "Cancelled: the client left": "CANCELLED",
        "Abandoned": "CANCELLED",
        "Closed as a duplicate of a-9": "CANCELLED",
        "Duplicate a-9": "CANCELLED",
        "Out of scope - ask the platform team": "CANCELLED",
        "Duplicate mails no longer sent": "DONE",
        "Duplicate-key error fixed": "DONE",
        "Obsolete flags removed": "DONE",
        "Cancelled orders no longer ship": "DONE",
        "Invalid input now gives an error": "DONE",
        "Fixed the duplicate key error": "DONE",
        "Duplicated code removed": "DONE",
    }
    lines = (issue(reason, status="closed", close_reason=reason) for reason in reasons)
    project = imported(api, beads(*lines))
    assert project.each("status") == list(reasons.values())
    assert project.each("executionRecord") == list(reasons)


@pytest.mark.parametrize("kind", ["duplicates", "supersedes"])
def test_closing_with_a_link_to_the_replacement_and_no_reason_cancels(api, kind):
    content = beads(
        issue("new", status="closed"),
        issue("bare", f"{kind} new", status="closed"),
        issue("stock", f"{kind} new", status="closed", close_reason="Closed"),
        issue("built", f"{kind} new", status="closed", close_reason="Shipped in 2.1"),
        issue("open", f"{kind} new"),
    )
    expected = ["DONE", "CANCELLED", "CANCELLED", "DONE", "PLANNED"]
    assert imported(api, content).each("status") == expected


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


def test_unusable_estimates_are_reported(api):
    minutes = {"a": -5, "b": 10**400, "c": 0}
    project = imported(api, beads(*(issue(it, estimated_minutes=minutes[it]) for it in minutes)))
    assert (project.each("estimate"), project.finding("estimate")["count"]) == ([None] * 3, 2)


def test_a_reference_that_is_no_url_is_kept_and_found(api):
    project = imported(
        api, beads(issue("a", description="Why", external_ref="gh-9137"), issue("b"))
    )
    assert project.each("description") == ["Why\n\nExternal reference: gh-9137", ""]
    key = project.report["project"]["id"]
    assert api.every(key, "tasks", "externalId", 'filter: {text: "gh-9137"}') == [
        {"externalId": "a"}
    ]


def test_each_ignored_field_with_text_gets_one_finding(api):
    fields = {
        "owner": "ann",
        "metadata": {"why": ["Legal asked"]},
        "comment_count": 3,
        "spec_id": "",
    }
    findings = imported(api, beads(issue("a", **fields), issue("b", **fields))).report["findings"]
    assert [(found["reason"].split("'")[1], found["count"]) for found in findings] == [
        ("metadata", 2),
        ("owner", 2),
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_of_issues_reads_as_its_lines_do(api, indent):
    issues = [
        issue("a", "blocks b"),
        issue("b", "parent-child c"),
        issue("c"),
        issue("d", parent="c"),
    ]
    lines, array = imported(api, beads(*issues)), imported(api, json.dumps(issues, indent=indent))
    assert (array.edges(), array.parents()) == ({"a>b"}, {"b": "c", "d": "c"})
    assert array.each("state") == lines.each("state") == ["BLOCKED", "READY", "BLOCKED", "READY"]


def test_memories_become_rules(api):
    memories = [{"_type": "memory", "key": f"k{n}", "value": f"Rule {n}"} for n in range(202)]
    project = imported(api, beads({"_schema": "beads-jsonl/1"}, issue("a"), *memories))
    rules = api.project(project.report["project"]["id"], "rules { id text }")["rules"]
    assert rules == [{"id": f"r{n + 1}", "text": f"Rule {n}"} for n in range(200)]
    assert project.finding("limit of 200 rules")["count"] == 2


def test_a_derived_identifier_keeps_refs_apart_from_the_files_ids(api):
    stem = unique("X")[:6]
    content = beads(*(issue(f"{stem.lower()}-{n}") for n in (3, 2, 1)))
    derived = imported(api, content).report
    assert (derived["project"]["identifier"], derived["findings"]) == (f"{stem}2", [])
    (finding,) = api.import_file(content, identifier=stem).json()["findings"]
    assert finding["examples"] == [f"{stem.lower()}-3 is {stem}-1", f"{stem.lower()}-1 is {stem}-3"]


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
    project = imported(
        api, beads({"_type": "audit"}, issue("a"), issue("b", status="tombstone"), *others)
    )
    assert list(project.tasks) == ["a"]
    assert project.finding("not work")["count"] == 5
    assert project.finding("tombstone")["examples"] == ["b"]
    assert project.finding("neither an issue")["action"] == "skipped"


@pytest.mark.parametrize("kind", ["blocks", "blocked-by", "conditional-blocks"])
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
def test_the_first_parent_is_the_parent_and_further_ones_relate(api, kind):
    project = imported(api, beads(issue("a"), issue("b"), issue("c", f"{kind} a", f"{kind} b")))
    assert (project.parents(), project.edges()) == ({"c": "a"}, set())
    assert project.edges("RELATES_TO") == {"c>b"}
    assert project.each("state") == ["BLOCKED", "READY", "READY"]


def test_a_dotted_id_names_the_parent_unless_a_link_does(api):
    content = beads(issue("e.1"), issue("e"), issue("e.2", "parent f"), issue("f"), issue("g.1"))
    assert imported(api, content).parents() == {"e.1": "e", "e.2": "f"}


def test_children_wait_for_their_ancestors_prerequisites_with_no_edge(api):
    content = beads(
        issue("first"),
        issue("epic", "blocks first"),
        issue("child", "parent epic"),
        issue("leaf", "parent child"),
    )
    project = imported(api, content)
    assert (project.edges(), project.parents()) == (
        {"epic>first"},
        {"child": "epic", "leaf": "child"},
    )
    assert project.each("state") == ["READY", "BLOCKED", "BLOCKED", "BLOCKED"]
    key = project.report["project"]["identifier"]
    assert api.update(f"{key}-1", status="DONE")["nowReady"] == [{"ref": f"{key}-4"}]


def test_a_dependency_between_a_task_and_its_ancestor_gives_way(api):
    children = issue("a", "parent epic"), issue("b", "parent epic", "blocks epic")
    project = imported(api, beads(issue("epic", "blocks a"), *children))
    assert (project.edges(), project.edges("RELATES_TO")) == (set(), {"epic>a", "b>epic"})
    assert project.each("state") == ["BLOCKED", "READY", "READY"]


def test_in_a_ring_through_a_parent_it_is_a_dependency_that_gives_way(api):
    content = beads(issue("a", "parent epic"), issue("epic", "blocks b"), issue("b", "blocks a"))
    project = imported(api, content)
    assert project.parents() == {"a": "epic"}
    assert len(project.edges()) == len(project.edges("RELATES_TO")) == 1
    assert project.edges() | project.edges("RELATES_TO") == {"epic>b", "b>a"}


def test_parents_in_a_ring_or_past_ten_levels_relate_instead(api):
    chain = [issue("l1"), *(issue(f"l{n}", f"parent l{n - 1}") for n in range(2, 13))]
    project = imported(api, beads(issue("a", "parent b"), issue("b", "parent a"), *chain))
    assert project.edges("RELATES_TO") == {"b>a", "l11>l10"}
    assert project.parents() == {"a": "b"} | {f"l{n}": f"l{n - 1}" for n in (*range(2, 11), 12)}


def test_only_the_edge_that_closes_a_long_ring_gives_way(api):
    ring = (issue(f"r{n}", f"blocks r{(n + 1) % 3_000}") for n in range(3_000))
    report = api.import_file(beads(*ring), dryRun="true").json()
    assert report["edges"] == {"DEPENDS_ON": 2_999, "RELATES_TO": 1}
    assert [finding["examples"] for finding in report["findings"]] == [["r2999 -> r0"]]


def test_dangling_repeated_and_self_edges_are_skipped(api):
    links = ["blocks b", "blocked-by b", "blocks a", "blocks gone", "blocks external:web:login"]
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


def test_an_epic_takes_no_edge_for_each_child_and_prerequisite(api):
    epic = issue("epic", *(f"blocks p{n}" for n in range(1_001)))
    family = [it for n in range(1_001) for it in (issue(f"p{n}"), issue(f"c{n}", "parent epic"))]
    report = api.import_file(beads(epic, *family), dryRun="true").json()
    assert (report["edges"]["DEPENDS_ON"], report["children"]) == (1_001, 1_001)
