"""A project's rules, decisions that replace others, and updates that do less than was meant."""

import pytest
from support.client import codes, refs


def rules(api, project):
    return api.project(project, "rules { id text paths tags }")["rules"]


def test_rules_keep_their_ids_and_are_not_added_twice(api):
    cents, pages = {"text": "Integer cents"}, {"text": "No scripts", "paths": ["web/"]}
    project = api.new_project(rules=[cents, pages])
    api.do("projectUpdate", projectId=project, removeRules=["R1"], addRules=[pages, cents])
    api.do("planApply", projectId=project, addRules=[{"text": "Not yet"}], preview=True)
    assert rules(api, project) == [
        {"id": "r2", "tags": [], **pages},
        {"id": "r3", "paths": [], "tags": [], **cents},
    ]
    assert [event["field"] for event in api.events(project)][-2:] == ["removeRules", "addRules"]
    idle = api.do("projectUpdate", "hints { code message }", projectId=project, removeRules=["r1"])
    assert codes(idle, "hints") == ["NOTHING_CHANGED"] and "'r1'" in idle["hints"][0]["message"]


def test_bad_rules_are_refused(api):
    project = api.new_project(rules=[{"text": f"Rule {n}"} for n in range(200)])
    assert api.refused("projectUpdate", projectId=project, addRules=[{"text": "More"}]) == (
        "LIMIT_EXCEEDED"
    )
    (error,) = api.attempt("projectCreate", title="t", rules=[{"text": " "}])["userErrors"]
    assert error["field"] == ["rules", "0", "text"] and len(rules(api, project)) == 200


@pytest.mark.parametrize(
    ("scope", "stale"),
    [
        ({}, "web db bare child"),
        ({"paths": ["web"]}, "web bare"),
        ({"tags": ["money"]}, "child"),
        ({"paths": ["db/"], "tags": ["money"]}, "db bare child"),
    ],
)
def test_a_rule_that_comes_or_goes_turns_stale_the_work_that_it_applies_to(
    api, project, scope, stale
):
    tasks = {
        "web": {"status": "IN_PROGRESS", "files": ["web/app.js"]},
        "db": {"status": "IN_REVIEW", "files": ["db"]},
        "bare": {"status": "IN_PROGRESS"},
        "child": {"status": "IN_PROGRESS", "files": ["x"], "parentId": "epic"},
        "epic": {"tags": ["money"]},
        "done": {"status": "DONE"},
    }
    task = api.plan(project, {key: {"title": key, **given} for key, given in tasks.items()})
    for change in ({"addRules": [{"text": "Mind this", **scope}]}, {"removeRules": ["r1"]}):
        api.do("projectUpdate", projectId=project, **change)
        found = refs(api.every(project, "tasks", "ref", "filter: {stale: true}"))
        assert found == [task[key] for key in stale.split()]
        for ref in found:
            api.update(ref, acknowledgeRevision=api.revision(project))


def test_a_decision_takes_the_place_of_the_one_that_it_supersedes(api):
    _, task = api.graph("A(in_progress)>B(done)")
    api.update(task["B"], addDecisions=["Use Redis", "Use UTC"])
    api.do("claimAcquire", taskId=task["A"], worker="w")
    new = {"text": "Use PostgreSQL", "reason": "Redis cannot roll back"}
    api.update(task["B"], supersedeDecisions=[{"id": "d1", **new}])
    assert api.task(task["B"], "decisions { id text replaces reason }")["decisions"] == [
        {"id": "d3", "replaces": "Use Redis", **new},
        {"id": "d2", "text": "Use UTC", "replaces": None, "reason": None},
    ]
    assert api.task(task["A"], "stale") == {"stale": True}
    for bad, code in [({"id": "d1"}, "NOT_FOUND"), ({"id": "d2"}, "INVALID_INPUT")]:
        assert api.refused("taskUpdate", taskId=task["B"], supersedeDecisions=[new | bad]) == code


def test_an_update_that_changes_nothing_says_which_part_named_nothing(api, project):
    ref = api.new_task(project, tags=["api"])
    (hint,) = api.update(ref, removeTags=["API"], title="A task")["hints"]
    assert hint["code"] == "NOTHING_CHANGED"
    assert f"removeTags named nothing that {ref} has: 'API'" in hint["message"]
    assert api.update(ref, claimToken=api.claim(project)["claimToken"])["hints"] == []


@pytest.mark.parametrize("empty", [None, "", " \n"])
def test_emptying_a_record_says_where_the_old_text_is(api, project, empty):
    ref = api.new_task(project, executionRecord="Built it")
    (hint,) = api.update(ref, executionRecord=empty)["hints"]
    event = api.events(project)[-1]
    assert (hint["code"], event["before"]) == ("RECORD_ERASED", "Built it")
    assert f"revision {event['revision']}" in hint["message"]
