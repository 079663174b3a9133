from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from support.claims import let_expire, taken
from support.client import codes, mutation_text
from support.servers import eventually

STOP = ["NOTHING_READY", "NEEDS_PERSON"]


def while_a_claim_waits(api, project, act):
    """The claim's answer, when `act` runs after it has found nothing to take."""
    looks = api.metric("piyaz_gql_statements_total").get("list_holdups", 0)
    with ThreadPoolExecutor() as pool:
        claim = pool.submit(api.claim, project, waitSeconds=60)
        eventually(lambda: api.metric("piyaz_gql_statements_total").get("list_holdups", 0) > looks)
        act()
        return claim.result()


def test_one_call_picks_claims_and_briefs(api):
    project, task = api.graph("A B C>A")
    api.update(task["B"], priority="CORE", description="Build B")
    select = "claimToken task { ref status claim { worker } context(depth: AGENT) { markdown } }"
    claim = api.do("claimAcquire", select, projectId=project, worker="w")
    assert (claim["task"]["ref"], claim["task"]["claim"]) == (task["B"], {"worker": "w"})
    assert "State: IN_PROGRESS" in claim["task"]["context"]["markdown"]
    api.update(task["B"], claimToken=claim["claimToken"], status="DONE")
    assert [(e["type"], e["worker"]) for e in api.events(project)[-4:]] == [
        ("CLAIM_ACQUIRED", "w"),
        ("TASK_UPDATED", "w"),
        ("TASK_UPDATED", "w"),
        ("CLAIM_ENDED", "w"),
    ]


def test_a_named_task_must_be_ready_and_free(api):
    _, task = api.graph("A>B C(in_progress) D(draft)")
    (error,) = api.attempt("claimAcquire", taskId=task["A"], worker="w")["userErrors"]
    assert error["code"] == "TASK_NOT_READY" and task["B"] in error["message"]
    assert api.refused("claimAcquire", taskId=task["D"], worker="w") == "TASK_NOT_READY"
    assert taken(api.do("claimAcquire", taskId=task["C"], worker="first")) == task["C"]
    (error,) = api.attempt("claimAcquire", taskId=task["C"], worker="first")["userErrors"]
    assert error["code"] == "TASK_CLAIMED" and "first" in error["message"]


def test_an_expired_claim_works_until_it_is_taken_over_and_is_then_fenced_out(api):
    project, task = api.graph("A B")
    old = {"taskId": task["A"], "claimToken": api.claim(project, leaseSeconds=1)["claimToken"]}
    let_expire(api, task["A"])
    revision = api.revision(project)
    assert api.do("claimRenew", **old)["task"]["version"] == 2
    assert api.revision(project) == revision
    let_expire(api, task["A"])
    assert taken(api.claim(project, "heir")) == task["A"]
    assert api.refused("taskUpdate", **old, status="DONE") == "CLAIM_LOST"
    assert api.refused("taskUpdate", **old, title="Even the spec") == "CLAIM_LOST"
    assert api.refused("claimRenew", **old) == api.refused("claimRelease", **old) == "CLAIM_LOST"
    assert api.task(task["A"])["claim"] == {"worker": "heir", "expired": False}


def test_an_expired_claim_with_blockers_is_not_handed_out(api):
    project, task = api.graph("A B")
    api.claim(project, leaseSeconds=1)
    api.link(task["A"], task["B"])
    let_expire(api, task["A"])
    assert taken(api.claim(project)) == task["B"]


@pytest.mark.parametrize(
    "change",
    [
        {"status": "DONE"},
        {"executionRecord": "x"},
        {"appendExecutionRecord": "x"},
        {"prUrl": "https://example.com/1"},
        {"addLinks": ["https://example.com/pull/1"]},
        {"checkCriteria": ["c1"]},
    ],
)
def test_the_workers_fields_need_the_token_or_an_override(api, project, change):
    ref = api.new_task(project, acceptanceCriteria=["x"])
    api.claim(project)
    assert api.refused("taskUpdate", taskId=ref, **change) == "TASK_CLAIMED"
    assert api.update(ref, description="Anyone may edit the spec")["task"]["claim"]
    assert api.update(ref, overrideClaim=True, **change)["task"]["claim"] is None


def test_deleting_a_claimed_task_needs_an_override(api, project):
    ref = api.new_task(project)
    api.claim(project)
    assert api.refused("taskDelete", taskId=ref, preview=False) == "TASK_CLAIMED"
    assert api.do("taskDelete", taskId=ref, preview=False, overrideClaim=True)["deleted"]


def test_a_released_task_goes_to_the_next_worker_with_the_handover_note(api, project):
    ref = api.new_task(project)
    token = api.claim(project)["claimToken"]
    task = api.do("claimRelease", taskId=ref, claimToken=token, handoverNote="Half way")["task"]
    assert (task["state"], task["claim"], task["attempts"]) == ("READY", None, 1)
    assert "Half way" in api.context(taken(api.claim(project)))["markdown"]


def test_a_task_sent_back_from_review_is_taken_first(api):
    project, task = api.graph("A B")
    api.update(task["A"], claimToken=api.claim(project, "w")["claimToken"], status="IN_REVIEW")
    api.update(task["B"], priority="URGENT")
    sent_back = api.update(task["A"], status="IN_PROGRESS", handoverNote="No tests")["task"]
    assert sent_back["claim"] is None and api.task(task["A"], "needsWorker")["needsWorker"]
    assert taken(api.claim(project)) == task["A"]


def test_a_task_imported_in_progress_waits_until_a_person_releases_it(api):
    lines = '{"id":"a","title":"A","status":"open"}\n{"id":"b","title":"B","status":"in_progress"}'
    project = api.import_file(lines).json()["project"]["identifier"]
    assert api.claim(project)["task"]["externalId"] == "a"
    assert api.claim(project)["task"] is None
    assert api.every(project, "attention", "reason") == [{"reason": "UNCLAIMED"}]
    api.update(f"{project}-2", status="PLANNED")
    assert api.claim(project)["task"]["externalId"] == "b"


def test_assignees_tags_and_category_narrow_the_pick(api, project):
    theirs = api.new_task(project, assignees=["other"])
    plain = api.new_task(project)
    tagged = api.new_task(project, tags=["a", "b"], assignees=["me", "other"])
    filed = api.new_task(project, category="ui")
    assert taken(api.claim(project, "me", tags=["b", "a"])) == tagged
    assert taken(api.claim(project, "me", category="ui")) == filed
    assert [taken(api.claim(project, name)) for name in ("me", "me", "other")] == [
        plain,
        None,
        theirs,
    ]


def test_tasks_whose_files_collide_are_passed_over(api, project):
    first = api.new_task(project, files=["src/api"])
    api.new_task(project, files=["docs/a.md"], status="IN_REVIEW")
    colliding = [api.new_task(project, files=[f]) for f in ("./src/api/x.py", "src/", "docs/a.md")]
    free = api.new_task(project, files=["src/api2", "src/api.py"])
    assert [taken(api.claim(project)) for _ in range(2)] == [first, free]
    nothing = api.claim(project)
    assert (nothing["hints"][0]["code"], nothing["hints"][0]["taskRefs"]) == (
        "FILES_BUSY",
        colliding,
    )
    named = api.do("claimAcquire", taskId=colliding[0], worker="w")
    assert [(hint["code"], hint["taskRefs"]) for hint in named["hints"]] == [
        ("FILES_BUSY", [first])
    ]


def test_a_task_out_of_attempts_waits_for_a_new_spec(api, project):
    ref = api.new_task(project)
    for number in range(2):
        token = api.claim(project, maxAttempts=2)["claimToken"]
        api.update(ref, claimToken=token, implementationPlan=f"The worker's own plan {number}")
        api.do("claimRelease", taskId=ref, claimToken=token)
    hint, _ = api.claim(project, maxAttempts=2)["hints"]
    assert f"Out of attempts: {ref}" in hint["message"]
    api.update(ref, description="Clearer")
    assert api.claim(project, maxAttempts=2)["task"]["attempts"] == 1


def test_an_empty_claim_says_whether_to_wait_and_names_what_holds_the_work_up(api):
    project, task = api.graph("A>R(in_review) D(draft) P(in_progress)")
    revision = api.revision(project)
    (hint,) = api.claim(project)["hints"]
    assert (hint["code"], set(hint["taskRefs"])) == ("NOTHING_READY", {task[n] for n in "RDP"})
    assert "Wait" in hint["message"] and api.revision(project) == revision
    api.update(task["R"], status="DRAFT")
    assert "Stop" in api.claim(project)["hints"][0]["message"]
    for ref in task.values():
        api.update(ref, status="DONE")
    assert codes(api.claim(project, waitSeconds=60), "hints") == ["ALL_FINISHED"]
    api.do("projectUpdate", projectId=project, status="DECOMPOSING")
    assert codes(api.claim(project), "hints") == ["PROJECT_NOT_ACTIVE"]


def test_a_waiting_claim_holds_no_lock_and_wakes_for_another_process(api, other_api):
    project, task = api.graph("A>B(in_review)")
    claim = while_a_claim_waits(api, project, lambda: other_api.update(task["B"], status="DONE"))
    assert taken(claim) == task["A"]


def test_a_waiting_claim_wakes_when_a_lease_runs_out(api, project):
    ref = api.new_task(project)
    api.claim(project, leaseSeconds=1)
    assert taken(api.claim(project, waitSeconds=60)) == ref


def test_a_wait_ends_with_a_hint(api):
    project, _ = api.graph("A(draft)")
    assert codes(api.claim(project, waitSeconds=1), "hints") == STOP


def test_a_worker_that_hung_up_while_waiting_is_given_nothing(api):
    project, task = api.graph("A>B(in_review)")
    given = {"projectId": project, "worker": "gone", "waitSeconds": 60}
    body = {"query": mutation_text("claimAcquire"), "variables": {"input": given}}
    with pytest.raises(httpx.ReadTimeout):
        api.http.post("/graphql", json=body, timeout=0.5)
    api.update(task["B"], status="DONE")
    assert codes(api.claim(project, tags=["none"], waitSeconds=1), "hints") == STOP
    assert api.task(task["A"], "state") == {"state": "READY"}


@pytest.mark.parametrize(
    "given",
    [{"leaseSeconds": 0}, {"leaseSeconds": 86_401}, {"waitSeconds": 61}, {"waitSeconds": -1}],
)
def test_a_value_out_of_range_is_refused(api, project, given):
    api.new_task(project)
    (error,) = api.attempt("claimAcquire", projectId=project, worker="w", **given)["userErrors"]
    assert error["field"] == list(given)
