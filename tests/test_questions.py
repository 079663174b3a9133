import pytest
from support.client import NOTE, codes, refs

ATTEMPTS = "pastAttempts { worker outcome note }"


def test_a_question_parks_its_task_until_it_is_answered(api, project):
    ref = api.new_task(project)
    api.do("claimRelease", taskId=ref, claimToken=api.claim(project)["claimToken"])
    given = {"taskId": ref, "claimToken": api.claim(project, "w")["claimToken"]}
    given |= {"text": "Which currency?\nThe spec names two.", "handoverNote": "Half done"}
    asked = api.do("questionAsk", **given, idempotencyKey=project)
    assert api.do("questionAsk", **given, idempotencyKey=project) == asked
    question = asked["question"]
    assert (question["title"], question["state"]) == ("Which currency?", "WAITING")
    assert question["description"] == given["text"]
    task = api.task(ref, f"state attempts claim {{ worker }} {ATTEMPTS}")
    assert (task["state"], task["attempts"], task["claim"]) == ("BLOCKED", 1, None)
    assert task["pastAttempts"][-1] == {"worker": "w", "outcome": "ASKED", "note": "Half done"}
    assert codes(api.claim(project), "hints") == ["NOTHING_READY", "NEEDS_PERSON"]
    assert api.refused("claimAcquire", taskId=question["ref"], worker="w") == "TASK_NOT_READY"

    answered = api.do("questionAnswer", questionId=question["ref"], answer="Euros")
    assert (refs(answered["nowReady"]), answered["question"]["executionRecord"]) == ([ref], "Euros")
    assert api.claim(project)["task"]["attempts"] == 1


def test_cancelling_an_asker_says_that_its_dependents_wait_for_its_question(api):
    _, ref = api.graph("Next>Asker")
    question = api.do("questionAsk", taskId=ref["Asker"], text="Which colour?")["question"]["ref"]
    (hint,) = api.update(ref["Asker"], status="CANCELLED", executionRecord="Dropped")["hints"]
    assert hint["taskRefs"] == [ref["Next"]]
    assert f"but for what it waited for: {question}." in hint["message"]


def test_a_plan_may_hold_a_gate(api):
    project = api.new_project(requireReview=True)
    tasks = {
        "build": {"title": "Build", "status": "IN_REVIEW"},
        "gate": {"title": "Ship it?", "kind": "QUESTION"},
        "ship": {"title": "Ship"},
    }
    for source, target in [("gate", "build"), ("ship", "gate")]:
        tasks[source]["dependsOn"] = [{"targetTaskId": target, "note": NOTE}]
    task = api.plan(project, tasks)
    assert api.states(task)["gate"] == "BLOCKED"
    assert api.do("reviewSubmit", taskId=task["build"], verdict="APPROVE")["nowReady"] == []
    progress = api.project(project, "progress { waiting ready blocked }")["progress"]
    assert progress == {"waiting": 1, "ready": 0, "blocked": 1}
    api.do("questionAnswer", questionId=task["gate"], answer="Yes")
    assert api.claim(project)["task"]["ref"] == task["ship"]


def test_what_cannot_be_asked_or_answered_writes_nothing(api):
    project, task = api.graph("A D(done)")
    question = api.do("questionAsk", taskId=task["A"], text="Why?")["question"]["ref"]
    assert api.refused("questionAnswer", questionId=question, answer=" ") == "INVALID_INPUT"
    api.do("questionAnswer", questionId=question, answer="Because")
    revision = api.revision(project)
    for key in (question, task["A"]):
        assert api.refused("questionAnswer", questionId=key, answer="No") == "INVALID_INPUT"
    assert api.refused("questionAsk", taskId=task["A"], text="\n") == "INVALID_INPUT"
    assert api.refused("questionAsk", taskId=task["A"], text="?", claimToken="x") == "CLAIM_LOST"
    assert api.refused("questionAsk", taskId=task["D"], text="?") == "TASK_NOT_READY"
    assert api.revision(project) == revision


@pytest.mark.parametrize("change", [{"resetAttempts": True}, {"handoverNote": "Try the other API"}])
def test_a_person_gives_a_task_its_attempts_back(api, project, change):
    ref = api.new_task(project)
    token = api.claim(project, maxAttempts=1)["claimToken"]
    api.do("claimRelease", taskId=ref, claimToken=token, handoverNote="Stuck")
    assert api.claim(project, maxAttempts=1)["task"] is None
    assert api.update(ref, **change)["hints"] == []
    assert api.claim(project, maxAttempts=1)["task"]["ref"] == ref


def test_no_note_overwrites_another_and_the_last_ten_are_kept(api, project):
    ref = api.new_task(project)
    for n in range(11):
        token = api.claim(project, f"w{n}", maxAttempts=1)["claimToken"]
        given = {"taskId": ref, "claimToken": token, "handoverNote": f"Note {n}"}
        api.do("claimRelease", **given, refundAttempt=True)
    assert api.task(ref, ATTEMPTS)["pastAttempts"] == [
        {"worker": f"w{n}", "outcome": "RELEASED", "note": f"Note {n}"} for n in range(1, 11)
    ]


def test_attempts_that_ended_alike_are_quoted_once(api, project):
    ref = api.new_task(project)
    for _ in range(3):
        token = api.claim(project)["claimToken"]
        api.do("claimRelease", taskId=ref, claimToken=token, handoverNote="The check failed")
    markdown = api.context(ref)["markdown"]
    assert (markdown.count("The check failed"), markdown.count("with the same note")) == (1, 2)
