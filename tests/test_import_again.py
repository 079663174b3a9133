"""Importing a later version of a file into the project that came from it."""

from pathlib import Path
from uuid import uuid4

import pytest
from support.client import Api, refs
from support.commands import Cli
from support.servers import eventually
from test_import_beads import beads, issue
from test_import_taskmaster import tagged, task, untagged

FIELDS = """externalId title description kind status state priority estimate category tags files
  assignees acceptanceCriteria { text checked } links { url } implementationPlan executionRecord
  handoverNote parent { externalId } claim { expired }"""
EDGE = "edgeType note sourceTask { externalId } targetTask { externalId }"


def first(api, content):
    return api.import_file(content).raise_for_status().json()["project"]["identifier"]


def again(api, project, content, **parameters):
    """The difference: for each action that it has, its entries."""
    response = api.import_file(content, into=project, **parameters)
    assert response.status_code == 200, response.text
    found = {}
    for entry in response.json()["difference"]["entries"]:
        found.setdefault(entry.pop("action"), []).append(entry)
    return found


def picture(api, project):
    """Its tasks and edges, by external id."""
    tasks = {it["externalId"]: it for it in api.every(project, "tasks", FIELDS)}
    edges = {
        (it["sourceTask"]["externalId"], it["edgeType"], it["targetTask"]["externalId"]): it["note"]
        for it in api.every(project, "edges", EDGE)
    }
    return tasks, edges


def told(entries, *names):
    return [tuple(entry.get(name) for name in ("externalId", *names)) for entry in entries]


def test_the_same_file_changes_nothing_and_reads_no_task(api):
    memory = {"_type": "memory", "key": "k", "value": "Use UTC"}
    content = beads(issue("e"), issue("e.1", "blocks a"), issue("a", status="hooked"), memory)
    project = first(api, content)
    api.update(f"{project}-1", title="Ours")
    before, sent = api.export(project), api.metric("piyaz_gql_statements_total")
    assert again(api, project, content) == {}
    assert api.metric("piyaz_gql_statements_total")["export_tasks"] == sent["export_tasks"]
    assert api.export(project) == before


def test_what_changed_only_in_the_source_follows_it(api):
    old = {"labels": ["x", "y"], "acceptance_criteria": "- one\n- [x] two", "design": "Plan"}
    project = first(api, beads(issue("a", "blocks b", **old), issue("b"), issue("c"), issue("d")))
    new = {"labels": ["z", "x"], "acceptance_criteria": "- [x] zero\n- two", "title": "New"}
    content = beads(
        issue("a", "blocks c", "parent e", external_ref="https://example.com/1", **new),
        issue("b", "blocks a", status="closed", close_reason="Shipped"),
        issue("c", issue_type="gate"),
        issue("d", status="in_progress", estimated_minutes=30, priority=0),
        issue("e", "related d"),
    )
    api.do("projectUpdate", projectId=project, requireReview=True)
    revision = api.revision(project)
    preview = again(api, project, content, dryRun="true")
    assert api.revision(project) == revision
    difference = again(api, project, content)

    assert picture(api, project) == picture(api, first(api, content))
    assert difference == preview
    assert told(difference["added"], "ref") == [("e", f"{project}-5")]
    assert told(difference["unlinked"], "field", "here") == [("a", "dependsOn", "b")]
    assert ("a", "title", "a", "New") in told(difference["changed"], "field", "here", "file")
    events = [(it["type"], it["field"], it["after"]) for it in api.events(project)[revision:]]
    assert {("TASK_UPDATED", "title", "New"), ("TASK_CREATED", None, "e")} <= set(events)
    assert {"reason": "UNCLAIMED"} in api.every(project, "attention", "reason")


def test_what_changed_here_stays_and_a_clash_is_told_with_both_values(api):
    project = first(api, beads(issue("a", "blocks b", "blocks c"), *map(issue, "bcd")))
    a, b, c, d = (f"{project}-{number}" for number in range(1, 5))
    api.update(a, title="Ours", description="Only ours", parentId=d)
    api.do("edgeRemove", sourceTaskId=a, targetTaskId=b, edgeType="DEPENDS_ON")
    (edge,) = api.every(project, "edges", "id")
    api.do("edgeUpdate", edgeId=edge["id"], note="Reads the table that it creates")
    api.link(b, c)
    ours = picture(api, project)

    theirs = issue("a", "blocks b", "parent b", title="Theirs")
    content = beads(theirs, issue("b"), issue("c", "blocks b"), issue("d"))
    expected = [
        ("a", "title", "Ours", "Theirs"),
        ("a", "parent", "d", "b"),
        ("a", "dependsOn", "c", None),
        ("c", "dependsOn", None, "b"),  # with our edge, a ring
    ]
    for _ in range(2):
        kept = told(again(api, project, content)["kept"], "field", "here", "file")
        assert set(expected) <= set(kept)
    tasks, edges = picture(api, project)
    assert tasks == ours[0] and ours[1].items() <= edges.items()
    assert ("a", "DEPENDS_ON", "b") not in edges


def test_a_task_that_left_stays_and_one_deleted_here_stays_away(api):
    project = first(api, beads(issue("e", "blocks a"), issue("e.1"), issue("a"), issue("b")))
    api.do("taskDelete", taskId=f"{project}-4", preview=False)
    content = beads(issue("e", "blocks a", "blocks b"), issue("a"), issue("b", title="Back"))
    difference = again(api, project, content)
    assert (told(difference["left"]), told(difference["deleted"])) == ([("e.1",)], [("b",)])
    tasks, _ = picture(api, project)
    states = {name: it["state"] for name, it in tasks.items()}
    assert states == {"e": "BLOCKED", "e.1": "DRAFT", "a": "READY"}
    revision = api.revision(project)
    assert again(api, project, content).keys() == {"left", "deleted"}
    assert api.revision(project) == revision


def test_a_live_claim_is_never_ended_and_its_worker_is_warned(api):
    done = issue("b", status="closed")
    project = first(api, beads(issue("a", status="hooked"), issue("c", "blocks b"), done))
    held = [api.do("claimAcquire", taskId=f"{project}-{n}", worker="w") for n in (1, 2)]
    content = beads(
        issue("a", status="closed", description="More"),
        issue("c", "blocks b"),
        done | {"close_reason": "Built it otherwise"},
    )
    assert told(again(api, project, content)["kept"], "field", "file") == [("a", "status", "DONE")]
    for claim in held:
        given = {"taskId": claim["task"]["ref"], "claimToken": claim["claimToken"]}
        assert api.do("claimRenew", **given)["task"]["stale"]


def test_a_change_that_waited_for_a_claim_follows_once_the_lease_is_over(api):
    project = first(api, beads(issue("a", status="hooked")))
    api.do("claimAcquire", taskId=f"{project}-1", worker="w", leaseSeconds=1)
    eventually(lambda: api.task(f"{project}-1", "claim { expired }")["claim"]["expired"])
    assert again(api, project, beads(issue("a", status="closed"))).keys() == {"changed"}
    assert api.task(f"{project}-1", "status claim { worker }") == {"status": "DONE", "claim": None}


def chain(name, levels, under=None):
    parents = [under, *(f"{name}{level}" for level in range(levels - 1))]
    return [issue(f"{name}{n}", *[f"parent {p}"] * bool(p)) for n, p in enumerate(parents)]


def test_two_moves_that_are_too_deep_only_together_are_not_both_made(api):
    project = first(api, beads(*chain("c", 1), *chain("b", 2), *chain("a", 6)))
    api.new_task(project, parentId=api.new_task(project, parentId=f"{project}-1"))
    content = beads(*chain("c", 1, "b1"), *chain("b", 2, "a5"), *chain("a", 6))
    difference = again(api, project, content)
    assert told(difference["linked"], "file") == [("b0", "a5")]
    assert told(difference["kept"], "file") == [("c0", "b1")]


def test_a_family_moves_down_as_its_deepest_part_moves_away(api):
    project = first(api, beads(*chain("a", 6), *chain("b", 2), *chain("c", 4, "b1"), issue("d")))
    content = beads(*chain("a", 6), *chain("b", 2, "a5"), *chain("c", 4, "d"), issue("d"))
    assert "kept" not in again(api, project, content)
    assert picture(api, project) == picture(api, first(api, content))


def test_rules_follow_their_memories(api):
    def file(**memories):
        lines = ({"_type": "memory", "key": key, "value": text} for key, text in memories.items())
        return beads(issue("a"), *lines)

    project = first(api, file(same="Same", moved="Old", dropped="Ours to drop", absent="Stays"))
    api.do("projectUpdate", projectId=project, removeRules=["r3"])
    difference = again(
        api, project, file(same="Same", moved="New", dropped="Reworded", more="More")
    )
    assert told(difference["kept"], "file") == [("dropped", "Reworded")]
    rules = api.project(project, "rules { text }")["rules"]
    assert [rule["text"] for rule in rules] == ["Same", "Stays", "New", "More"]


def test_task_master_tasks_are_known_again_when_tags_come_and_go(api):
    tasks = [task(1), task(2, 1, subtasks=[task(1)])]
    project = first(api, untagged(*tasks))
    content = tagged(next=[task(1, title="Other")], master=tasks)
    assert told(again(api, project, content)["added"]) == [("next/1",)]
    assert picture(api, project) == picture(api, first(api, content))
    assert told(again(api, project, tagged(master=tasks))["left"]) == [("next/1",)]
    assert api.task(f"{project}-3", "externalId") == {"externalId": "2.1"}


def test_a_task_made_here_under_an_id_of_the_file_is_not_overwritten(api, project):
    api.new_task(project, "Ours", externalId="a")
    difference = again(api, project, beads(issue("a"), issue("b", "blocks a")))
    assert told(difference["kept"], "here", "file") == [("a", "Ours", "a")]
    assert refs(api.project(project, "ready { nodes { ref } }")["ready"]) == [f"{project}-1"]


def test_a_restored_project_remembers_its_source(api):
    project = first(api, beads(issue("a")))
    exported = api.export(project)
    api.do("projectDelete", projectId=project, preview=False)
    api.import_file(exported).raise_for_status()
    assert again(api, project, beads(issue("a", title="New"))).keys() == {"changed"}


def test_the_task_master_file_of_another_project_is_refused_though_its_ids_match(api):
    def plan(title, description):
        rest = (
            task(n, title=f"{title} {n}", description=description and f"{description} {n}")
            for n in range(2, 7)
        )
        return untagged(task(1, title="Set up the repository"), *rest)

    for description, other in (("Sell", "Post"), ("", "")):
        project = first(api, plan("Shop", description))
        for parameters in ({}, {"dryRun": "true"}):
            response = api.import_file(plan("Blog", other), into=project, **parameters)
            assert response.status_code == 400
            assert "shares ids but hardly a title or description" in response.text
        assert api.revision(project) == 1
    project = first(api, plan("Shop", "Sell"))
    assert len(again(api, project, plan("Store", "Sell"))["changed"]) == 5
    assert len(again(api, project, plan("Store", "Offer"))["changed"]) == 5


def test_what_cannot_be_imported_into_a_project_is_refused(api):
    content = beads(issue("a"))
    project, other = first(api, content), first(api, content)

    def refused(caller, content, **parameters):
        (error,) = caller.import_file(content, **parameters).json()["errors"]
        return f"{error['extensions']['code']} {error['message']}"

    assert "shares no id" in refused(api, beads(issue("z")), into=project)
    assert "restored whole" in refused(api, api.export(other), into=project)
    assert "cannot go with into" in refused(api, content, into=project, title="T")
    assert "NOT_FOUND" in refused(api, content, into="")
    for role in ("READ", "WRITE"):
        secret = api.do("tokenCreate", name=str(uuid4()), role=role, projectIds=[project])["secret"]
        with Api(api.url, secret) as caller:
            assert "NOT_FOUND" in refused(caller, content, into=other)
            response = caller.import_file(content, into=project)
            assert response.status_code == (200 if role == "WRITE" else 403)
    api.do("projectUpdate", projectId=project, status="ARCHIVED")
    assert "PROJECT_ARCHIVED" in refused(api, content, into=project)
    assert api.revision(other) == 1


def test_the_command_prints_the_difference(api, tmp_path):
    project = first(api, beads(issue("a"), issue("b"), issue("gone")))
    api.update(f"{project}-2", title="Ours")
    file = tmp_path / "issues.jsonl"
    file.write_text(
        beads(issue("a", priority=0), issue("b", title="Theirs"), issue("c", "blocks a"))
    )
    printed = Cli(api.url, api.token, tmp_path)("import", file, "--into", project, "--dry-run")
    for line in (
        f"a ({project}-1) priority: 'NORMAL' to 'URGENT'",
        f"b ({project}-2) title: 'Ours' here, 'Theirs' in the file.",
        f"c ({project}-4) dependsOn: 'a'",
        f"gone ({project}-3)",
        "nothing was changed",
    ):
        assert line in printed


def test_a_project_of_the_first_release_gets_parents_for_its_made_up_edges(api):
    """The fixture is that release's export of this file, with three edits made after importing:
    the title of `edited`, the note of `epic` > `noted`, and `freed` > `first` removed."""
    issues = [
        issue("first"),
        issue("epic", "blocks first"),
        issue("child", "parent-child epic"),
        issue("noted", "parent-child epic"),
        issue("by-hand", status="blocked"),
        issue("edited"),
        issue("freed", "blocks first"),
    ]
    api.attempt("projectDelete", projectId="EARLY", preview=False)
    project = first(api, (Path(__file__).parent / "fixtures" / "imported-0.1.0.jsonl").read_bytes())
    issues[2]["title"] = "Reworded"
    difference = again(api, project, beads(*issues))

    tasks, edges = picture(api, project)
    expected, _ = picture(api, first(api, beads(*issues)))
    expected["edited"]["title"], expected["freed"]["state"] = "Ours", "READY"
    assert tasks == expected
    assert edges == {
        ("epic", "DEPENDS_ON", "first"): "Imported from a Beads 'blocks' link.",
        ("epic", "RELATES_TO", "noted"): "Ships the form that it builds",
    }
    assert told(difference["kept"], "here", "file") == [("edited", "Ours", "edited")]
    assert again(api, project, beads(*issues)).keys() == {"kept"}


@pytest.mark.parametrize(
    ("c", "d", "kept"),
    [
        (["blocks a"], [], [("c", "dependsOn")]),
        (["blocks d"], ["blocks a"], [("d", "dependsOn")]),
        (["parent b"], ["parent a"], [("c", "parent")]),
        (["parent d"], ["blocks a"], [("d", "dependsOn")]),
        (["related b"], [], []),
    ],
)
def test_a_dry_run_finds_a_ring_through_an_edge_made_here(api, c, d, kept):
    project = first(api, beads(issue("a", "blocks b"), issue("b"), issue("c")))
    api.link(f"{project}-2", f"{project}-3")
    api.link(f"{project}-2", f"{project}-3", "RELATES_TO")
    content = beads(issue("a", "blocks b"), issue("b"), issue("c", *c), issue("d", *d))
    revision = api.revision(project)
    preview = again(api, project, content, dryRun="true")
    assert api.revision(project) == revision
    assert told(preview.get("kept", []), "field") == kept
    assert preview == again(api, project, content)


def test_times_and_deferrals_follow_the_file(api):
    days = [f"2025-01-0{day}T00:00:00.000+00:00" for day in (1, 2, 3)]
    done = {"status": "closed", "started_at": days[0], "closed_at": days[1], "updated_at": days[2]}
    undated = {"status": "closed", "updated_at": days[2]}
    project = first(api, beads(issue("a", **done), issue("b"), issue("c"), issue("c.1")))
    later = issue("c", defer_until="2999-01-01"), issue("c.1")
    content = beads(issue("a", **done), issue("b", **done), *later, issue("d", **undated))
    changed = again(api, project, content)["changed"]
    assert ("c", "notBefore", "2999-01-01T00:00:00.000+00:00") in told(changed, "field", "file")
    tasks = api.every(project, "tasks", "startedAt finishedAt state")
    assert [tuple(task.values()) for task in tasks] == [
        *[(days[0], days[1], "DONE")] * 2,
        *[(None, None, "BLOCKED")] * 2,
        (None, days[2], "DONE"),
    ]
    assert again(api, project, content) == {}
    again(api, project, content.replace("2999", "2001"))
    assert api.task(f"{project}-4", "state") == {"state": "READY"}


def test_a_task_that_left_the_file_is_not_handed_out_until_it_is_back_or_let_go(api):
    whole = beads(issue("a", status="closed"), issue("b"), issue("c"))
    project = first(api, whole)
    without = beads(issue("a", status="closed"), issue("b", status="tombstone"))
    assert again(api, project, without, dryRun="true") == again(api, project, without)
    assert api.claim(project)["task"] is None
    api.update(f"{project}-3", status="PLANNED")
    assert again(api, project, without).keys() == {"left"}
    again(api, project, whole)
    assert api.task(f"{project}-2", "state handoverNote") == {
        "state": "READY",
        "handoverNote": None,
    }


def phases(setup, use):
    return f"# Tasks: X\n\n## Phase 1: Setup\n\n{setup}\n## Phase 2: Use\n\n{use}".encode()


def test_new_boxes_reopen_phases_that_were_finished_here_and_keep_their_order(api):
    a, b = "- [ ] T001 Make a\n", "- [ ] T002 Make b\n"
    project = first(api, phases(a, b))
    for number in (3, 5):
        api.update(f"{project}-{number}", status="DONE")
    assert {it["status"] for it in picture(api, project)[0].values()} == {"DONE"}
    again(api, project, phases(f"{a}- [ ] T003 Add schema\n", f"{b}- [ ] T004 Use schema\n"))
    states = {it["title"]: it["state"] for it in picture(api, project)[0].values()}
    assert states == {
        **dict.fromkeys(("X", "Phase 1: Setup", "Phase 2: Use", "Use schema"), "BLOCKED"),
        **dict.fromkeys(("Make a", "Make b"), "DONE"),
        "Add schema": "READY",
    }


@pytest.mark.parametrize(("in_the_file", "expected"), [("open", "PLANNED"), ("closed", "DONE")])
def test_a_child_that_moves_in_reopens_a_parent_unless_the_file_closes_it(
    api, in_the_file, expected
):
    project = first(api, beads(issue("e"), issue("e.1"), issue("a")))
    api.update(f"{project}-2", status="DONE")
    moved = issue("a", "parent-child e")
    again(api, project, beads(issue("e", status=in_the_file), issue("e.1"), moved))
    assert picture(api, project)[0]["e"]["status"] == expected
