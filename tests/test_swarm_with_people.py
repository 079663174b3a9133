"""Coders, reviewers and a lead drain a plan of epics, on two servers. Some of the workers die."""

import random
from functools import partial
from threading import Event

from support.client import codes, edge
from support.concurrency import at_once

TASKS, EPICS = 48, 6
CLAIM = "claimToken hints { code } task { ref }"


def work(api, project, name):
    """Every worker both codes and reviews, so that it meets its own work."""
    luck = random.Random(name)
    while True:
        kind, dies = luck.choice(["IMPLEMENT", "REVIEW"]), luck.random() < 0.08
        wish = {
            "kind": kind,
            "maxAttempts": 1000,
            "waitSeconds": 1,
            "leaseSeconds": 1 if dies else 600,
        }
        claim = api.do("claimAcquire", CLAIM, projectId=project, worker=name, **wish)
        if "ALL_FINISHED" in codes(claim, "hints"):
            return
        if not claim["task"] or dies:
            continue
        held = {"taskId": claim["task"]["ref"], "claimToken": claim["claimToken"]}
        if luck.random() < 0.1:
            api.do("questionAsk", "__typename", **held, text="Which way?")
        elif kind == "REVIEW":
            verdict = "REQUEST_CHANGES" if luck.random() < 0.25 else "APPROVE"
            # An answer to an earlier reviewer's question has made it stale.
            api.do("taskUpdate", "__typename", **held, acknowledgeRevision=api.revision(project))
            api.do("reviewSubmit", "__typename", **held, verdict=verdict, note="Seen")
        else:
            assert api.refused("taskUpdate", **held, status="DONE") == "REVIEW_REQUIRED"
            api.do("taskUpdate", "__typename", **held, status="IN_REVIEW")


def answer_questions(api, project, over):
    while not over.wait(0.2):
        for item in api.every(project, "attention", "reason task { ref }"):
            if item["reason"] == "QUESTION":
                api.do("questionAnswer", questionId=item["task"]["ref"], answer="That way")


def test_everything_is_finished_and_reviewed_once_by_another(api, other_api):
    luck, over = random.Random(2), Event()
    project = api.new_project(requireReview=True)
    epics = {f"e{n}": {"title": "Epic"} for n in range(EPICS)}
    tasks = {str(n): {"title": "t", "parentId": f"e{n * EPICS // TASKS}"} for n in range(TASKS)}
    edges = [edge(str(n), str(luck.randrange(n))) for n in range(1, TASKS, 2)] + [edge("e5", "e0")]
    ref = api.plan(project, tasks | epics, edges)

    def workers():
        try:
            at_once(*(partial(work, [api, other_api][n % 2], project, f"w{n}") for n in range(8)))
        finally:
            over.set()

    at_once(workers, partial(answer_questions, other_api, project, over))

    history = api.every(project, "history", "type taskRef field before after worker summary")[::-1]
    held, author, approved, status = set(), {}, set(), {}
    for event in history:
        task = event["taskRef"]
        if event["type"] == "CLAIM_ACQUIRED":
            assert task not in held
            held.add(task)
            if status.get(task) == "IN_REVIEW":
                assert "review" in event["summary"] and event["after"] != author[task]
        elif event["type"] == "CLAIM_ENDED":
            held.remove(task)
        elif event["before"] == "APPROVE":
            assert task not in approved and event["worker"] != author[task]
            approved.add(task)
        elif event["field"] == "status":
            status[task] = event["after"]
            if event["after"] == "IN_REVIEW":
                author[task] = event["worker"]
    assert approved == {ref[key] for key in tasks}
    assert set(status.values()) == {"DONE"} and len(status) > len(ref)
    for words in ("taken over", "back"):
        assert any(words in event["summary"] for event in history)
