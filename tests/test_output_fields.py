"""The fields that show families, rules, attempts and what needs a person."""

from support.client import refs
from test_database_work import round_trips


def test_a_family_reads_both_ways_in_a_few_round_trips(api, project):
    tasks = {"P": {"title": "P", "description": "The epic"}}
    tasks |= {name: {"title": name, "parentId": "P"} for name in "CD"}
    ref = api.plan(project, tasks)
    api.update(ref["C"], status="DONE")
    family = """parent { ref description } childProgress { total done ready percent }
      children(first: 1) { totalCount nodes { ref } pageInfo { hasNextPage } }"""
    parent, child, _ = api.every(project, "tasks", family)
    assert (parent["parent"], child["parent"]) == (
        None,
        {"ref": ref["P"], "description": "The epic"},
    )
    assert parent["childProgress"] == {"total": 2, "done": 1, "ready": 1, "percent": 50}
    assert (refs(parent["children"]), parent["children"]["totalCount"]) == ([ref["C"]], 2)
    assert child["childProgress"]["total"] == child["children"]["totalCount"] == 0
    page = f'{{ project(id: "{project}") {{ tasks {{ nodes {{ {family} }} }} }} }}'
    assert round_trips(api, page) == 6


def test_rules_attempts_and_what_needs_a_person_are_served(api):
    rule = {"text": "Use tabs", "paths": ["src"], "tags": []}
    project = api.new_project(rules=[rule], requireReview=True)
    ref = api.new_task(project)
    claim = api.do("claimAcquire", "claimToken task { claim { kind } }", taskId=ref, worker="ann")
    assert claim["task"]["claim"]["kind"] == "IMPLEMENT"
    asked = {"taskId": ref, "text": "Which?", "claimToken": claim["claimToken"]}
    api.do("questionAsk", "question { ref }", **asked, handoverNote="So far")
    assert api.task(ref, "worker pastAttempts { worker outcome note }") == {
        "worker": "ann",
        "pastAttempts": [{"worker": "ann", "outcome": "ASKED", "note": "So far"}],
    }
    select = """requireReview rules { id text paths tags } progress { waiting }
      attention { nodes { reason task { kind description } } }"""
    question = {"kind": "QUESTION", "description": "Which?"}
    assert api.project(project, select) == {
        "requireReview": True,
        "rules": [{"id": "r1", **rule}],
        "progress": {"waiting": 1},
        "attention": {"nodes": [{"reason": "QUESTION", "task": question}]},
    }
