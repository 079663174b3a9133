"""What `contextChanges` lists of parents and rules."""

import pytest


@pytest.fixture
def task(api):
    project, task = api.graph("A>E OTHER X", TOP="P", P="A SIBLING", E="E1 E2")
    api.update(task["TOP"], addTags=["money"], addDecisions=["Old"])
    api.update(task["A"], addFiles=["src/web/app.py"], status="IN_PROGRESS")
    return task | {"project": project}


def changes(api, task):
    found = api.task(task["A"], "contextChanges { nodes { type field } }")["contextChanges"]
    return [event["field"] or event["type"] for event in found["nodes"]]


def test_an_ancestors_spec_is_listed_and_nothing_else_of_it(api, task):
    api.update(task["P"], title="x", addCriteria=["x"], executionRecord="x")
    api.update(task["SIBLING"], description="x", parentId=None)
    assert changes(api, task) == []
    api.update(task["P"], description="x", implementationPlan="x")
    api.update(task["TOP"], supersedeDecisions=[{"id": "d1", "text": "New", "reason": "Better"}])
    api.update(task["TOP"], status="DRAFT")
    assert changes(api, task) == [
        "description",
        "implementationPlan",
        "supersedeDecisions",
        "status",
    ]


def test_only_the_rules_that_apply_are_listed(api, task):
    scopes = [{"paths": ["src/db"]}, {"tags": ["other"]}, {"paths": ["src"]}, {"tags": ["money"]}]
    rules = [{"text": "A rule", **scope} for scope in scopes]
    api.do("projectUpdate", projectId=task["project"], addRules=rules)
    api.do("projectUpdate", projectId=task["project"], removeRules=["r1", "r3"])
    assert changes(api, task) == ["addRules", "addRules", "removeRules"]


def test_inherited_edges_and_moves_are_listed(api, task):
    made = api.link(task["TOP"], task["X"])
    api.do("edgeRemove", edgeId=made["id"])
    api.link(task["SIBLING"], task["X"])
    api.update(task["P"], parentId=task["OTHER"])
    api.update(task["P"], parentId=task["TOP"])
    api.update(task["A"], parentId=task["TOP"])
    assert changes(api, task) == ["EDGE_CREATED", "EDGE_REMOVED", "parentId"]


def test_children_that_come_and_go_upstream_are_listed(api, task):
    api.new_task(task["project"], parentId=task["E"])
    api.update(task["X"], parentId=task["E"])
    api.update(task["E1"], parentId=None)
    api.do("taskDelete", taskId=task["E2"], preview=False)
    assert changes(api, task) == ["TASK_CREATED", "parentId", "parentId", "TASK_DELETED"]
