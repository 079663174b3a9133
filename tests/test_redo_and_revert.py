"""Changing one's mind about finished work."""

import pytest
from support.client import codes, refs


def attention(api, project):
    return {
        e["task"]["ref"]: e["reason"]
        for e in api.every(project, "attention", "reason task { ref }")
    }


def build(api, ref, **changes):
    token = api.do("claimAcquire", taskId=ref, worker="w")["claimToken"]
    return api.update(ref, claimToken=token, status="DONE", **changes)


def test_a_changed_decision_outdates_the_task_and_its_redo_outdates_what_built_on_it(api):
    project, task = api.graph("C>B(done)>A")
    build(api, task["A"], addDecisions=["Use polling"], addCriteria=["Fast"], checkCriteria=["c1"])
    assert attention(api, project) == {}
    replacement = {"id": "d1", "text": "Use webhooks", "reason": "Rate limits"}
    api.update(task["A"], supersedeDecisions=[replacement])
    assert attention(api, project) == {task["A"]: "OUTDATED"}
    redone = api.do("taskRedo", taskId=task["A"], note="Switch over")["task"]
    assert (redone["state"], redone["attempts"]) == ("READY", 0)
    assert not redone["acceptanceCriteria"][0]["checked"]
    assert api.task(task["A"], "notes { kind text }")["notes"] == [
        {"kind": "REDO", "text": "Switch over"}
    ]
    assert attention(api, project) == {task["B"]: "OUTDATED"}
    assert api.refused("taskRedo", taskId=task["A"], note="Again") == "TASK_NOT_READY"
    api.do("taskAcknowledge", taskId=task["B"])
    build(api, task["A"], addDecisions=["Sign each call"])
    assert attention(api, project) == {}


def test_a_decision_withdrawn_during_a_redo_outdates_what_built_on_it(api):
    project, task = api.graph("B(done)>A")
    build(api, task["A"], addDecisions=["Use polling"])
    api.do("taskRedo", taskId=task["A"], note="Too slow")
    assert attention(api, project) == {}
    build(api, task["A"], removeDecisions=["d1"])
    assert attention(api, project) == {task["B"]: "OUTDATED"}


@pytest.mark.parametrize("redo", [False, True])
def test_a_revert_holds_the_dependents_and_then_settles_the_original(api, redo):
    project, task = api.graph("B(done)>A(done) C>A X(done)>E(done)", E="A")
    api.update(task["A"], landedCommit="aaa", executionRecord="Built it")
    built_on = [task["B"], task["X"]]
    assert refs(api.task(task["A"], "builtOnBy { nodes { ref } }")["builtOnBy"]) == built_on
    result = api.do("taskRevert", taskId=task["A"], note="It leaks", redo=redo)
    revert = result["task"]["ref"]
    assert (result["task"]["priority"], result["hints"][0]["taskRefs"]) == ("URGENT", built_on)
    assert api.task(revert, "reverts { ref }") == {"reverts": {"ref": task["A"]}}
    assert refs(api.every(project, "ready", "ref")) == [revert]
    assert api.refused("taskRevert", taskId=task["A"], note="Twice") == "TASK_NOT_READY"
    assert attention(api, project) == {}
    assert refs(build(api, revert)["nowReady"]) == [task["A" if redo else "C"]]
    assert api.task(task["A"], "status executionRecord notes { kind }") == {
        "status": "PLANNED" if redo else "CANCELLED",
        "executionRecord": f"Reverted by {revert}: It leaks\n\nBuilt it",
        "notes": [{"kind": "REVERT"}] * redo,
    }
    assert attention(api, project) == dict.fromkeys(built_on, "BUILT_ON_REVERTED")
    api.do("taskAcknowledge", taskId=task["B"])
    assert list(attention(api, project)) == [task["X"]]


def test_cancelling_a_revert_leaves_the_original_and_frees_its_dependents(api):
    _, task = api.graph("B>A(done)")
    revert = api.do("taskRevert", taskId=task["A"], note="Maybe wrong")["task"]["ref"]
    api.update(revert, status="CANCELLED")
    assert api.states(task) == {"A": "DONE", "B": "READY"}


def test_cancelling_landed_work_says_that_its_code_stays(api, project):
    ref = api.new_task(project, status="DONE", executionRecord="Built it")
    api.update(ref, landedCommit="aaa")
    assert codes(api.update(ref, status="CANCELLED"), "hints") == ["CODE_STAYS"]
