"""Epics, rules, questions, reviews and redaction, through the tools alone."""

import re

from support.client import unique
from support.servers import eventually


def acquire(api, project, worker, **wishes):
    text = api.tool("claim", action="acquire", projectId=project, worker=worker, **wishes)
    return dict(re.findall(r"^(taskId|claimToken): (.*)", text, re.M)), text


def test_a_plan_with_an_epic_is_asked_about_reviewed_and_finished(api):
    project = unique()
    rules = [{"text": "Never log tokens"}]
    api.tool("project", action="create", title="P", identifier=project, requireReview=True)
    tasks = [
        {"key": "epic", "task": {"title": "Accounts", "description": "Let people sign in"}},
        {
            "key": "c",
            "task": {"title": "Login", "parentId": "epic", "acceptanceCriteria": ["Works"]},
        },
    ]
    api.tool("plan", projectId=project, tasks=tasks, addRules=rules)

    held, briefing = acquire(api, project, "ann")
    assert "Let people sign in" in briefing and "Never log tokens" in briefing
    asked = api.tool("claim", action="ask", **held, text="Which provider?")
    assert asked.startswith(f"Asked: {project}-3 [waiting") and "claim has ended" in asked
    needs = api.tool("analyze", type="attention", projectId=project)
    assert "Which provider? | question since" in needs and "piyaz_task answer" in needs
    answered = api.tool("task", action="answer", questionId=f"{project}-3", answer="Use OIDC")
    assert f"Now ready: {project}-2" in answered

    work = {"executionRecord": "Built login", "branch": "login", "commit": "abc123"}
    for verdict, note in [("request_changes", "Handle expiry"), ("approve", None)]:
        held, briefing = acquire(api, project, "ann")
        assert "Use OIDC" in briefing
        refused = api.tool_error("claim", action="finish", **held, **work, status="done")
        assert refused.startswith("REVIEW_REQUIRED")
        api.tool("claim", action="finish", **held, **work, status="in_review", checkCriteria=["c1"])
        held, review = acquire(api, project, "bob", kind="review")
        assert review.endswith(api.context(held["taskId"], "REVIEW")["markdown"])
        api.tool("claim", action="review", **held, verdict=verdict, note=note)
    assert "Handle expiry" in briefing

    meta = api.tool("query", type="meta", taskId=f"{project}-2")
    assert all(fact in meta for fact in (f"parent: {project}-1", "branch: login", "sent_back"))
    assert "children: 1 of 1 done" in api.tool("query", type="meta", taskId=f"{project}-1")
    assert "Built login" in api.tool("query", type="digest", projectId=project, since="2020-01-01")
    assert "Built login" in api.tool("query", type="digest", projectId=project, since="12h")
    assert "Built login" not in api.tool("query", type="digest", projectId=project, since="0s")
    assert "ISO 8601" in api.tool_error("query", type="digest", projectId=project, since="today")


def test_a_verdict_needs_a_review_claim(api, project):
    ref = api.new_task(project)
    held, _ = acquire(api, project, "ann")
    api.tool("claim", action="finish", **held, status="in_review", executionRecord="Built")
    approve = {"action": "review", "verdict": "approve"}
    assert "needs claimToken" in api.tool_error("claim", **approve, taskId=ref)
    assert api.tool_error("claim", **approve, **held).startswith("CLAIM_LOST")
    for status in ("done", "planned"):
        refused = api.tool_error("task", action="update", taskId=ref, status=status)
        assert "needs a review claim" in refused
    assert "no parameter 'force'" in api.tool_error("task", action="update", taskId=ref, force=True)
    assert api.task(ref, "status") == {"status": "IN_REVIEW"}


def test_a_worker_and_a_reviewer_catch_up(api):
    project, ref = api.graph("A>B(done)")
    work = {"action": "finish", "status": "in_review", "executionRecord": "Built"}
    held, _ = acquire(api, project, "ann")
    api.tool("task", action="tell", taskId=ref["A"], text="Use the new table")
    refused = api.tool_error("claim", **work, **held)
    assert refused.startswith("STALE_CONTEXT")
    assert "Use the new table" in api.tool("query", type="changes", taskId=ref["A"])
    seen = int(re.search(r"acknowledgeRevision: (\d+)", refused)[1])
    api.tool("claim", **work, **held, acknowledgeRevision=seen)

    held, _ = acquire(api, project, "bob", kind="review")
    api.update(ref["B"], executionRecord="It changed")
    approve = {"action": "review", "verdict": "approve", **held}
    assert api.tool_error("claim", **approve).startswith("STALE_CONTEXT")
    api.tool("claim", action="renew", **held, acknowledgeRevision=api.revision(project))
    assert "[done" in api.tool("claim", **approve)


def test_a_person_changes_their_mind(api):
    project, ref = api.graph("A(done)>B(done) C(done)")
    revert = {"action": "revert", "taskId": ref["B"], "note": "It loses carts"}
    assert api.tool("task", **revert).startswith(f"Preview: {ref['A']} built on {ref['B']}")
    assert api.tool("task", **revert, preview=False).startswith(f"Created: {project}-4")
    api.update(f"{project}-4", status="DONE")
    assert "built_on_reverted" in api.tool("analyze", type="attention", projectId=project)
    api.tool("task", action="acknowledge", taskId=ref["A"])
    assert api.tool("analyze", type="attention", projectId=project).startswith("0 tasks")
    assert "[ready" in api.tool("task", action="redo", taskId=ref["C"], note="Use cents")
    api.update(ref["A"], landedCommit="abc1234")
    assert api.tool("project", action="shipped", projectId=project) == f"Shipped {ref['A']}."


def test_rules_are_added_listed_and_removed(api, project):
    rules = [{"text": "One\nline"}, {"text": "Use tabs", "paths": ["src"], "tags": ["go"]}]
    api.tool("project", action="update", projectId=project, addRules=rules)
    listed = api.tool("query", type="rules", projectId=project)
    assert listed == "2 rules\nr1: One line\nr2: Use tabs | paths: src | tags: go"
    api.tool("project", action="update", projectId=project, removeRules=["r1"])
    assert api.tool("query", type="rules", projectId=project).startswith("1 rule\nr2")
    idle = api.tool("project", action="update", projectId=project, removeRules=["r1"])
    assert "NOTHING_CHANGED" in idle


def test_a_decision_is_superseded(api, project):
    ref = api.new_task(project, decisions=["Use MySQL"])
    newer = {"id": "d1", "text": "Use Postgres", "reason": "It has arrays"}
    api.tool("task", action="update", taskId=ref, supersedeDecisions=[newer])
    (decision,) = api.task(ref, "decisions { text replaces reason }")["decisions"]
    assert decision == {"text": "Use Postgres", "replaces": "Use MySQL", "reason": "It has arrays"}


def test_search_takes_starts_of_words_and_the_filters(api, project):
    parent = api.new_task(project, "Authentication")
    child = api.new_task(project, "Sessions", parentId=parent)
    question = api.new_task(project, "Which?", kind="QUESTION")
    api.claim(project, "ann")

    def found(**by):
        return re.findall(
            r"^(\S+) \[", api.tool("query", type="search", projectId=project, **by), re.M
        )

    assert found(query="auth") == [parent]
    assert found(parentId=parent) == found(worker="ann") == found(topLevel=False) == [child]
    assert found(kind="question") == found(state="waiting") == [question]


def test_earlier_work_can_be_left_out_of_a_briefing(api, project):
    for title in ("Paint the shed", "Feed the cat", "Water the roses"):
        api.new_task(project, title, status="DONE")
    files = ["src/webhooks.py"]
    earlier = api.new_task(project, "Verify webhook signatures", status="DONE", files=files)
    ref = api.new_task(project, "Retry webhook signatures", files=files)
    eventually(lambda: earlier in api.tool("context", taskId=ref, depth="agent"))
    assert earlier not in api.tool("context", taskId=ref, depth="agent", earlierWork=0)
    assert "earlierWork" in api.tool_error(
        "claim", action="acquire", taskId=ref, worker="w", earlierWork=11
    )
    assert earlier not in acquire(api, project, "w", earlierWork=0)[1]


def test_a_secret_is_previewed_and_then_redacted(api, project):
    ref = api.new_task(project, description="The key is sk-12345678")
    secret = {"action": "redact", "projectId": project, "text": "sk-12345678"}
    preview = api.tool("project", **secret)
    assert preview.startswith("Preview") and ref in preview
    assert api.tool("project", **secret, preview=False).startswith("Redacted")
    assert api.task(ref, "description")["description"] == "The key is [redacted]"
