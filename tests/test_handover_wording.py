"""What people and the next worker are told about questions, notes and missed changes."""

from support.claims import let_expire


def claim(api, ref, worker="ann", **given):
    token = api.do("claimAcquire", taskId=ref, worker=worker, **given)["claimToken"]
    return {"taskId": ref, "claimToken": token}


def missed(api, ref):
    _, _, rest = api.context(ref, "AGENT")["markdown"].partition(
        "did not know of these changes:\n\n"
    )
    return rest.partition("\n\n")[0].splitlines()


def test_missed_changes_are_in_plain_words_and_leave_out_the_workers_own(api, project):
    epic = api.new_task(project, description="Bill monthly", decisions=["Round lines", "No IO"])
    ref = api.new_task(project, parentId=epic)
    held = claim(api, ref)
    newer = {"id": "d1", "text": "Round totals", "reason": "Finance says so"}
    api.update(epic, supersedeDecisions=[newer])
    api.update(epic, removeDecisions=["d2"])
    api.update(epic, description="")
    api.do("taskUpdate", **held, addDecisions=["My own idea"])
    api.update(ref, addDecisions=["The lead's idea"])
    api.do("questionAsk", **held, text="Which way?")
    assert missed(api, ref) == [
        f"- {epic} replaced a decision by: Round totals",
        f"- {epic} withdrew the decision: No IO",
        f"- {epic} changed its description to: (nothing)",
        f"- {ref} decided: The lead's idea",
    ]


def test_a_note_that_outlives_a_later_attempt_is_given_once(api, project):
    ref = api.new_task(project)
    api.do("claimRelease", **claim(api, ref), handoverNote="Mind the cache")
    claim(api, ref, "bob", leaseSeconds=1)
    let_expire(api, ref)
    claim(api, ref, "cat")
    briefing = api.context(ref, "AGENT")["markdown"]
    assert briefing.count("Mind the cache") == 1
    assert "- Fell silent (bob)\n- Given back (ann): Mind the cache\n" in briefing


def test_a_question_is_spoken_of_as_one(api, project):
    gate = api.new_task(project, title="May we?", kind="QUESTION")
    api.new_task(project, needs=[gate])
    overview = api.tool("query", type="overview", projectId=project)
    assert f"**{gate}** May we? (WAITING): answer it\n" in overview
    assert (
        "Say the answer" in api.do("taskUpdate", taskId=gate, status="DONE")["hints"][0]["message"]
    )
    cancelled = api.do("taskUpdate", taskId=gate, status="CANCELLED", executionRecord="No")
    assert "held until a person plans or cancels" in cancelled["hints"][0]["message"]


def test_the_parts_of_a_split_task_get_the_note_and_branch_of_whoever_split_it(api, project):
    held = claim(api, ref := api.new_task(project))
    api.do("taskUpdate", **held, branch="login")
    child = api.new_task(project, parentId=ref)
    api.do("claimRelease", **held, handoverNote="Sessions are done: reuse them")
    told = "  - Its handover note:\n    > Sessions are done: reuse them\n  - Its branch: login\n"
    for below in (child, api.new_task(project, parentId=child)):
        assert told in api.context(below, "AGENT")["markdown"]
