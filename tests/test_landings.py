"""What a task remembers of its reviews and landings."""

import pytest
from support.client import codes

LANDING = "commit landedCommits landedAt shippedAt"


def submit(api, ref, **changes):
    token = api.do("claimAcquire", taskId=ref, worker="w")["claimToken"]
    api.update(ref, claimToken=token, **{"status": "IN_REVIEW", **changes})


def ticks(api, ref):
    return [criterion["checked"] for criterion in api.task(ref)["acceptanceCriteria"]]


def test_landings_add_up_and_a_new_one_is_not_shipped(api):
    project, task = api.graph("B(in_progress)>A(done) C(done) D")
    api.update(task["A"], landedCommit="aaa")
    assert not api.task(task["B"])["stale"]
    assert api.do("taskShip", projectId=project)["taskRefs"] == [task["A"]]
    assert api.do("taskShip", projectId=project)["taskRefs"] == []
    shipped = api.task(task["A"], LANDING)
    assert shipped["landedAt"] <= shipped["shippedAt"]
    assert codes(api.update(task["A"], landedCommit="aaa"), "hints") == ["NOTHING_CHANGED"]
    api.update(task["A"], status="PLANNED")
    assert api.task(task["A"], LANDING) == shipped
    api.update(task["A"], status="DONE", landedCommit="bbb")
    again = api.task(task["A"], LANDING)
    assert (again["commit"], again["landedCommits"]) == ("bbb", ["aaa", "bbb"])
    assert again["shippedAt"] is None
    assert api.do("taskShip", projectId=project, taskIds=[task["C"]])["taskRefs"] == [task["C"]]
    assert api.refused("taskShip", projectId=project, taskIds=[task["D"]]) == "TASK_NOT_READY"


def test_a_verdict_is_stored_with_the_commit_that_it_was_about(api, project):
    ref, verdicts = api.new_task(project), "approvedCommit rejectedCommit approvalNote"
    submit(api, ref, commit="bad", addDecisions=["Use a queue"])
    api.do("reviewSubmit", taskId=ref, verdict="REQUEST_CHANGES", note="No test")
    submit(api, ref, commit="good", handoverNote="Added one")
    assert api.task(ref, f"{verdicts} notes {{ kind text }} decisions {{ provisional }}") == {
        "approvedCommit": None,
        "rejectedCommit": "bad",
        "approvalNote": None,
        "notes": [{"kind": "REJECTION", "text": "No test"}],
        "decisions": [{"provisional": True}],
    }
    api.do("reviewSubmit", taskId=ref, verdict="APPROVE", note="Mind the index")
    assert api.task(ref, f"{verdicts} notes {{ kind }} decisions {{ provisional }}") == {
        "approvedCommit": "good",
        "rejectedCommit": None,
        "approvalNote": "Mind the index",
        "notes": [],
        "decisions": [{"provisional": False}],
    }


@pytest.mark.parametrize("handed_in_as", ["IN_REVIEW", "DONE"])
def test_a_workers_ticks_go_with_its_work_and_a_persons_stay(api, project, handed_in_as):
    ref = api.new_task(project, acceptanceCriteria=["One", "Two"])
    api.update(ref, checkCriteria=["c1"])
    submit(api, ref, status=handed_in_as, checkCriteria=["c2"])
    assert ticks(api, ref) == [True, True]
    api.update(ref, status="PLANNED")
    assert ticks(api, ref) == [True, False]


def test_unmet_criteria_and_suggestions_are_listed_for_a_person(api, project):
    def listed():
        return [tuple(entry.values()) for entry in api.every(project, "attention", "reason note")]

    ref = api.new_task(project, acceptanceCriteria=["One"])
    idea = api.new_task(project, suggested=True)
    submit(api, ref, unmetCriteria=[{"id": "c1", "reason": "No GPU here"}])
    assert api.task(idea, "status suggested") == {"status": "DRAFT", "suggested": True}
    assert listed() == [("REVIEW", "c1 is not met: No GPU here"), ("SUGGESTED", None)]
    api.update(ref, checkCriteria=["c1"])
    api.update(idea, status="PLANNED")
    assert listed() == [("REVIEW", None)]


def test_a_claim_can_be_previewed_and_can_skip_tasks(api):
    project, task = api.graph("A B C")
    revision = api.revision(project)
    preview = api.claim(project, preview=True, skipTaskIds=[task["A"].lower()])
    assert (preview["task"]["ref"], preview["claimToken"]) == (task["B"], None)
    assert api.revision(project) == revision
    assert api.claim(project, skipTaskIds=list(task.values()))["task"] is None
    skipped = [task["A"], api.task(task["B"])["id"]]
    assert api.claim(project, skipTaskIds=skipped)["task"]["ref"] == task["C"]


def test_a_persons_note_outlasts_the_workers(api, project):
    ref = api.new_task(project)
    api.update(ref, handoverNote="Use the staging bucket")
    released = api.do("claimRelease", taskId=ref, claimToken=api.claim(project)["claimToken"])
    assert released["task"]["handoverNote"] == "Use the staging bucket"
    token = api.claim(project)["claimToken"]
    api.do("claimRelease", taskId=ref, claimToken=token, handoverNote="It crashed")
    notes = api.task(ref, "notes { kind text }")["notes"]
    assert notes == [{"kind": "RETRY", "text": "Use the staging bucket"}]
