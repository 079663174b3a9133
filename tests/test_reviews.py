from concurrent.futures import ThreadPoolExecutor

import pytest
from support.claims import let_expire
from support.client import codes, refs


def submit(api, ref, worker="coder"):
    token = api.do("claimAcquire", taskId=ref, worker=worker)["claimToken"]
    api.update(ref, claimToken=token, status="IN_REVIEW", executionRecord="Built")


def review(api, project, worker="reviewer", **given):
    return api.claim(project, worker, kind="REVIEW", **given)


def test_a_reviewer_gets_the_longest_waiting_work_of_others_that_nobody_holds(api):
    project, task = api.graph("Own Late Early Blocked(in_review)>Open")
    api.update(task["Late"], priority="URGENT", addAssignees=["coder"])
    submit(api, task["Own"], "reviewer")
    submit(api, task["Early"])
    submit(api, task["Late"])
    first, second, third = (review(api, project)["task"] for _ in range(3))
    assert (first["ref"], second["ref"], third) == (task["Early"], task["Late"], None)
    assert (first["status"], first["attempts"]) == ("IN_REVIEW", 1)
    assert api.task(task["Early"], "worker claim { kind worker }") == {
        "worker": "coder",
        "claim": {"kind": "REVIEW", "worker": "reviewer"},
    }
    named = {"worker": "reviewer", "kind": "REVIEW"}
    assert api.refused("claimAcquire", taskId=task["Early"], **named) == "TASK_CLAIMED"
    for name in ("Own", "Blocked", "Open"):
        assert api.refused("claimAcquire", taskId=task[name], **named) == "TASK_NOT_READY"


def test_an_expired_review_goes_to_a_reviewer_and_fences_the_first(api, project):
    submit(api, ref := api.new_task(project))
    old = review(api, project, leaseSeconds=1)["claimToken"]
    let_expire(api, ref)
    assert api.claim(project)["task"] is None
    assert api.refused("claimAcquire", taskId=ref, worker="w") == "TASK_NOT_READY"
    assert review(api, project, "other", maxAttempts=1)["task"] is None
    new = review(api, project, "other")["claimToken"]
    assert (
        api.refused("reviewSubmit", taskId=ref, verdict="APPROVE", claimToken=old) == "CLAIM_LOST"
    )
    assert api.refused("reviewSubmit", taskId=ref, verdict="APPROVE") == "TASK_CLAIMED"
    released = api.do("claimRelease", taskId=ref, claimToken=new)["task"]
    assert (released["status"], released["claim"]) == ("IN_REVIEW", None)
    assert api.do("reviewSubmit", taskId=ref, verdict="APPROVE")["task"]["status"] == "DONE"


def test_work_that_is_sent_back_comes_first_with_its_criteria_unchecked(api, project):
    api.new_task(project, priority="URGENT")
    ref = api.new_task(project, acceptanceCriteria=["Fast", "Right"])
    submit(api, ref)
    api.update(ref, checkCriteria=["c1", "c2"])
    verdict = {"taskId": ref, "verdict": "REQUEST_CHANGES", "uncheckCriteria": ["c2"]}
    verdict["claimToken"] = review(api, project)["claimToken"]
    assert api.refused("reviewSubmit", **verdict, note=" ") == "INVALID_INPUT"
    api.do("reviewSubmit", **verdict, note="Off by one")
    task = api.claim(project)["task"]
    assert (task["ref"], task["handoverNote"], task["attempts"]) == (ref, "Off by one", 2)
    assert [criterion["checked"] for criterion in task["acceptanceCriteria"]] == [True, False]
    assert api.task(ref, "pastAttempts { worker outcome note }")["pastAttempts"] == [
        {"worker": "coder", "outcome": "SUBMITTED", "note": None},
        {"worker": "reviewer", "outcome": "SENT_BACK", "note": "Off by one"},
    ]
    assert api.refused("reviewSubmit", taskId=ref, verdict="APPROVE") == "TASK_NOT_READY"


@pytest.mark.parametrize("status", ["PLANNED", "IN_PROGRESS", "IN_REVIEW", "CANCELLED"])
def test_with_require_review_only_an_approval_makes_work_done(api, status):
    project = api.new_project(requireReview=True)
    ref = api.new_task(project, status=status)
    done = {"title": "t", "status": "DONE"}
    assert api.refused("taskUpdate", taskId=ref, **done, overrideClaim=True) == "REVIEW_REQUIRED"
    assert api.refused("taskCreate", projectId=project, task=done) == "REVIEW_REQUIRED"
    plan = {"tasks": [{"key": "a", "task": done}], "preview": True}
    assert api.refused("planApply", projectId=project, **plan) == "REVIEW_REQUIRED"


def test_a_waiting_reviewer_is_woken_by_a_submission(api, other_api):
    project, task = api.graph("A>B")
    assert "Wait" in review(api, project)["hints"][0]["message"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(review, api, project, waitSeconds=60)
        submit(other_api, task["B"])
        token = waiting.result()["claimToken"]
    approved = api.do("reviewSubmit", taskId=task["B"], verdict="APPROVE", claimToken=token)
    assert refs(approved["nowReady"]) == [task["A"]]
    submit(api, task["A"], "reviewer")
    assert codes(review(api, project), "hints") == ["NOTHING_READY", "NEEDS_PERSON"]


@pytest.mark.parametrize("status", ["DONE", "IN_REVIEW"])
def test_a_reviewer_that_hands_in_like_a_coder_is_refused_and_the_record_stays(
    api, project, status
):
    submit(api, ref := api.new_task(project))
    held = {"taskId": ref, "claimToken": review(api, project)["claimToken"]}
    remark = {"status": status, "executionRecord": "Looks good"}
    assert api.refused("taskUpdate", **held, **remark) == "INVALID_INPUT"
    api.do("taskUpdate", **held, appendExecutionRecord="Ran it too")
    assert api.task(ref, "executionRecord")["executionRecord"] == "Built\n\nRan it too"


def test_whoever_sends_stale_work_back_hears_that_its_worker_will_be_told(api, project):
    submit(api, ref := api.new_task(project))
    api.do("projectUpdate", projectId=project, addRules=[{"text": "Use tabs"}])
    (hint,) = api.do("reviewSubmit", taskId=ref, verdict="REQUEST_CHANGES", note="Tabs")["hints"]
    assert hint["code"] == "STALE_CONTEXT" and "Its worker will be told" in hint["message"]
