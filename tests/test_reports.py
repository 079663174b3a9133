"""The overview and the digest."""

import pytest
from support.documents import top_level_headings


def lists_in(markdown):
    """The refs under each heading."""
    parts = (part.split("\n", 1) for part in markdown.split("\n## ")[1:])
    return {name: body.split("**")[1::2] for name, body in parts}


def digest(api, project, since, max_bytes=32000):
    return api.project(project, f'digest(since: "{since}", maxBytes: {max_bytes})')["digest"]


def after_now(api, project):
    """A time that is later than every event so far, and no later than the next."""
    api.do("projectUpdate", projectId=project, description="A write takes over a millisecond")
    return api.project(project, "updatedAt")["updatedAt"]


def test_the_overview_opens_with_what_needs_a_person_and_lists_it_nowhere_else(api):
    project, task = api.graph("SPENT FREE HELD ASKER REVIEW(in_review)")
    token = api.do("claimAcquire", taskId=task["SPENT"], worker="w", maxAttempts=1)["claimToken"]
    api.do("claimRelease", taskId=task["SPENT"], claimToken=token)
    api.do("claimAcquire", taskId=task["HELD"], worker="w")
    question = api.do("questionAsk", taskId=task["ASKER"], text="Which?")["question"]["ref"]
    overview = api.project(project, "overview")["overview"]
    lists = lists_in(overview)
    assert next(iter(lists.items())) == (
        "Needs a person",
        [question, task["REVIEW"], task["SPENT"]],
    )
    assert (lists["Ready"], lists["Under way"]) == ([task["FREE"]], [task["HELD"]])
    assert "1 ready, 1 blocked, 0 in draft, 1 waiting for an answer, 1 out of attempts" in overview
    assert "more: read" not in overview


def test_the_digest_has_one_entry_for_each_task_and_the_decisions_and_rules(api):
    project, task = api.graph("OLD(done) FINISHED BACK DROPPED STARTED IDLE GONE")
    api.update(task["OLD"], addDecisions=["Use floats"])
    since = after_now(api, project)
    assert "Nothing has been" in digest(api, project, since)

    for name in ("FINISHED", "BACK", "STARTED"):
        token = api.do("claimAcquire", taskId=task[name], worker="ann")["claimToken"]
        if name != "STARTED":
            api.update(
                task[name], claimToken=token, status="IN_REVIEW", executionRecord="So. " * 9999
            )
    api.do("reviewSubmit", taskId=task["FINISHED"], verdict="APPROVE", note="It is slow")
    api.do("reviewSubmit", taskId=task["BACK"], verdict="REQUEST_CHANGES", note="Add a test")
    api.update(task["DROPPED"], status="CANCELLED", executionRecord="Not needed")
    api.update(task["IDLE"], title="Only renamed")
    api.update(
        task["OLD"], supersedeDecisions=[{"id": "d1", "text": "Use cents", "reason": "Sums"}]
    )
    api.do("taskDelete", taskId=task["GONE"], preview=False)
    api.do("projectUpdate", projectId=project, addRules=[{"text": "No secrets in logs"}])
    question = api.do("questionAsk", taskId=task["IDLE"], text="Which?")["question"]["ref"]

    text = digest(api, project, since)
    assert list(lists_in(text).items()) == [
        # The new rule made one stale, and the new decision made the other outdated.
        ("Needs a person", [question, task["BACK"], task["OLD"]]),
        ("Finished", [task["FINISHED"]]),
        ("Sent back", [task["BACK"]]),
        ("Cancelled", [task["DROPPED"]]),
        ("Added", [question]),
        ("Started", [task["STARTED"]]),
        ("Decisions", [task["OLD"]]),
        ("Rules", []),
        ("Other changes", []),
    ]
    for said in (
        *("Built: So. So.", "Why: Add a test", "Why: Not needed", "No secrets in logs"),
        "Its reviewer adds: It is slow",
        *(
            "decided: Use cents\n  - That replaces: Use floats",
            f"Deleted {task['GONE']}: Task GONE",
        ),
    ):
        assert said in text
    assert len(text) < 2000


def test_a_long_digest_keeps_its_budget_and_counts_the_rest(api, project):
    done = {"title": "Finished", "status": "DONE", "executionRecord": "## Built\n" * 99}
    api.plan(project, {str(n): done for n in range(300)})
    text = digest(api, project, "0001-01-01T00:00:00Z", 4000)
    assert 3200 <= len(text.encode()) <= 4000
    assert f"… {300 - len(lists_in(text)['Finished'])} more" in text
    assert top_level_headings(text)[1:] == [("h2", "Finished")]


def test_the_digest_says_since_when_as_a_person_would(api, project):
    assert "Since 2026-01-31 17:05 UTC;" in digest(api, project, "2026-01-31T18:05:30.5+01:00")


@pytest.mark.parametrize("since", ["yesterday", "9999-12-31T23:59:59-12:00", 5, None, ["a"]])
def test_the_digest_refuses_what_is_no_time(api, project, since):
    asked = "query($id: ID!, $since: DateTime!) { project(id: $id) { digest(since: $since) } }"
    code, message = api.error(asked, id=project, since=since)
    assert code == "INVALID_INPUT" and "since" in message


def test_what_needs_a_person_comes_with_the_question_or_the_last_note(api):
    project, task = api.graph("SPENT ASKER")
    token = api.do("claimAcquire", taskId=task["SPENT"], worker="w", maxAttempts=1)["claimToken"]
    api.do("claimRelease", taskId=task["SPENT"], claimToken=token, handoverNote="No sandbox key")
    for text in ("Which store?\n\n# Redis or\nPostgres", "May we?", "Why?\n" + "So. " * 2000):
        api.do("questionAsk", taskId=task["ASKER"], text=text)
    for report in (
        digest(api, project, "2020-01-01"),
        api.project(project, "overview")["overview"],
    ):
        assert "answer it\n  - Asked: Which store? # Redis or Postgres\n" in report
        assert "Asked: May we?" not in report and len(report) < 2000
        assert "its attempts\n  - Last note: No sandbox key\n" in report
