"""What is refused or held, where going ahead would give a wrong result."""

from datetime import UTC, datetime, timedelta

import pytest
from support.client import codes, refs


def attention(api, project):
    return {
        e["task"]["ref"]: e["reason"]
        for e in api.every(project, "attention", "reason task { ref }")
    }


def claim(api, ref, **given):
    return api.do("claimAcquire", taskId=ref, **{"worker": "w", **given})["claimToken"]


def test_cancelling_a_question_holds_all_that_waited(api, project):
    gate = api.new_task(project, "Deploy?", kind="QUESTION")
    direct = api.new_task(project, needs=[gate])
    behind = api.new_task(project, needs=[api.new_task(project, needs=[gate], status="CANCELLED")])
    epic = api.new_task(project, needs=[gate])
    child = api.new_task(project, parentId=epic)
    assert api.update(gate, status="CANCELLED")["nowReady"] == []
    assert api.claim(project)["task"] is None
    assert attention(api, project) == dict.fromkeys([direct, behind, epic], "QUESTION_CANCELLED")
    assert refs(api.update(epic, status="PLANNED")["nowReady"]) == [child]
    assert epic not in attention(api, project)


def test_an_epic_does_not_finish_itself_when_its_sign_off_is_refused(api, project):
    epic = api.new_task(project)
    sign_off = api.new_task(project, kind="QUESTION", parentId=epic)
    api.new_task(project, parentId=epic, status="DONE")
    api.update(sign_off, status="CANCELLED")
    assert attention(api, project) == {epic: "QUESTION_CANCELLED"}


@pytest.mark.parametrize("status", ["DONE", "IN_REVIEW"])
@pytest.mark.parametrize("edit", [{"title": "Something else"}, {"addDecisions": ["No cache"]}])
def test_stale_work_is_not_handed_in_until_its_worker_has_caught_up(api, project, status, edit):
    token = claim(api, ref := api.new_task(project))
    api.update(ref, **edit)
    seen = api.revision(project)
    assert api.refused("taskUpdate", taskId=ref, acknowledgeRevision=seen) == "TASK_CLAIMED"
    assert api.refused("taskAcknowledge", taskId=ref) == "TASK_CLAIMED"
    api.do("taskTell", taskId=ref, text="Keep the old route")
    finish = {"taskId": ref, "claimToken": token, "status": status}
    (error,) = api.attempt("taskUpdate", **finish, acknowledgeRevision=seen)["userErrors"]
    assert error["code"] == "STALE_CONTEXT" and f"Left a message on {ref}" in error["message"]
    changes = api.task(ref, "contextChanges { nodes { after } }")["contextChanges"]["nodes"]
    assert changes == [
        {"after": text}
        for text in ("Something else" if "title" in edit else "No cache", "Keep the old route")
    ]
    done = api.do("taskUpdate", **finish, acknowledgeRevision=api.revision(project))["task"]
    assert (done["status"], done["stale"]) == (status, False)


@pytest.mark.parametrize(
    ("mutation", "approval"),
    [("reviewSubmit", {"verdict": "APPROVE"}), ("taskUpdate", {"status": "DONE"})],
)
def test_stale_or_blocked_work_is_approved_only_by_force(api, mutation, approval):
    _, task = api.graph("A(in_review)>B(done) C(in_review)>D")
    api.update(task["B"], executionRecord="Renamed the table")
    for name, code in ("A", "STALE_CONTEXT"), ("C", "TASK_NOT_READY"):
        assert api.refused(mutation, taskId=task[name], **approval) == code
        assert (
            api.do(mutation, taskId=task[name], **approval, force=True)["task"]["status"] == "DONE"
        )


def test_a_worker_that_has_split_its_task_cannot_call_it_done(api, project):
    token = claim(api, ref := api.new_task(project))
    api.new_task(project, parentId=ref)
    caught_up = {"taskId": ref, "claimToken": token, "acknowledgeRevision": api.revision(project)}
    assert api.refused("taskUpdate", **caught_up, status="DONE") == "TASK_NOT_READY"
    api.do("taskUpdate", **caught_up, status="IN_REVIEW")


def test_a_verdict_is_bound_to_the_version_that_was_shown(api, project):
    ref = api.new_task(project, status="IN_REVIEW", acceptanceCriteria=["One"])
    shown, approve = api.task(ref)["version"], {"taskId": ref, "verdict": "APPROVE"}
    api.update(ref, commit="unseen")
    assert api.refused("reviewSubmit", **approve, expectedVersion=shown) == "VERSION_CONFLICT"
    token = claim(api, ref, kind="REVIEW")
    api.update(ref, addTags=["unseen"])
    assert api.refused("reviewSubmit", **approve, claimToken=token) == "VERSION_CONFLICT"
    assert (
        api.refused("taskUpdate", taskId=ref, status="DONE", claimToken=token) == "VERSION_CONFLICT"
    )
    api.do("claimRelease", taskId=ref, claimToken=token)
    token = claim(api, ref, kind="REVIEW")
    api.update(ref, claimToken=token, checkCriteria=["c1"])
    assert api.do("reviewSubmit", **approve, claimToken=token)["task"]["status"] == "DONE"


def test_an_answer_does_not_go_to_a_reworded_question(api, project):
    ref = api.new_task(project, "Keep it?", kind="QUESTION")
    api.update(ref, title="Drop it?")
    answer = {"questionId": ref, "answer": "Yes"}
    assert api.refused("questionAnswer", **answer, expectedVersion=1) == "VERSION_CONFLICT"
    api.do("questionAnswer", **answer, expectedVersion=2)


def test_an_epic_takes_its_open_work_and_questions_along_and_brings_them_back(api):
    project, task = api.graph("X>E O", E="A B(draft) C(done) D(x) S", S="F G(in_review)")
    token = claim(api, task["F"])
    task["own"] = api.do("questionAsk", taskId=task["A"], text="Which?")["question"]["ref"]
    task["shared"] = api.do("questionAsk", taskId=task["B"], text="When?")["question"]["ref"]
    api.link(task["O"], task["shared"])
    api.do("questionAnswer", questionId=task["shared"], answer="Now")
    task["kept"] = api.do("questionAsk", taskId=task["O"], text="Who?")["question"]["ref"]
    api.link(task["B"], task["kept"])
    before, going = api.states(task), ["A", "B", "S", "F", "G", "own"]
    assert api.task(task["E"], "openDescendants") == {"openDescendants": len(going)}
    result = api.update(task["E"], status="CANCELLED", executionRecord="Dropped")
    assert set(result["hints"][0]["taskRefs"]) == {task[name] for name in going}
    assert api.states(task) == before | dict.fromkeys(["E", *going], "CANCELLED")
    assert attention(api, project) == {task["kept"]: "QUESTION"}
    assert api.refused("claimRenew", taskId=task["F"], claimToken=token) == "CLAIM_LOST"
    assert task["X"] in refs(
        api.do("questionAnswer", questionId=task["kept"], answer="Me")["nowReady"]
    )
    api.update(task["E"], status="PLANNED")
    assert api.states(task) == before | {"F": "READY", "O": "READY", "B": "DRAFT", "kept": "DONE"}


def test_cancelling_an_epic_does_not_open_a_gate_for_other_work(api, project):
    gate = api.new_task(project, kind="QUESTION")
    epic = api.new_task(project, needs=[gate])
    inner_gate = api.new_task(project, kind="QUESTION", parentId=epic)
    api.new_task(project, needs=[epic])
    outsider = api.new_task(project, needs=[inner_gate])
    assert api.update(epic, status="CANCELLED")["nowReady"] == []
    assert attention(api, project) == {gate: "QUESTION", outsider: "QUESTION_CANCELLED"}


def test_a_deferred_task_and_its_children_wait_until_their_time(api, project):
    def in_(**span):
        return (datetime.now(UTC) + timedelta(**span)).isoformat()

    epic = api.new_task(project, notBefore=in_(days=30))
    child = api.new_task(project, parentId=epic)
    late = api.new_task(project, notBefore=in_(days=30))
    assert api.project(project, "progress { ready blocked }")["progress"] == {
        "ready": 0,
        "blocked": 3,
    }
    assert api.refused("claimAcquire", taskId=late, worker="w") == "TASK_NOT_READY"
    assert codes(api.claim(project), "hints") == ["NOTHING_READY", "NEEDS_PERSON"]
    api.update(epic, notBefore=in_(seconds=1))
    assert api.claim(project, waitSeconds=30)["task"]["ref"] == child
    assert api.update(late, notBefore=None)["task"]["state"] == "READY"
    assert api.task(api.new_task(project, notBefore=in_(days=-1)))["state"] == "READY"


def test_blocked_work_in_review_does_not_keep_its_blocker_from_its_files(api, project):
    base = api.new_task(project, files=["app.py"])
    api.new_task(project, needs=[base], files=["app.py"], status="IN_REVIEW")
    assert api.claim(project)["task"]["ref"] == base
