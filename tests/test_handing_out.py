"""Nothing starves, nothing is stranded, and idle workers cost next to nothing."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.claims import let_expire, taken
from support.client import codes
from support.servers import eventually


def test_a_task_that_waits_for_files_holds_back_lesser_ones_on_them(api, project):
    small = [api.new_task(project, files=[f"src/{n}.py"], priority="BACKLOG") for n in range(3)]
    apart = api.new_task(project, files=["docs/a.md"], priority="BACKLOG")
    first = api.claim(project)
    urgent = api.new_task(project, files=["src"], priority="URGENT")
    peer = api.new_task(project, files=["src/9.py"], priority="URGENT")
    assert [taken(api.claim(project)) for _ in range(3)] == [peer, apart, None]
    api.update(peer, status="DONE", overrideClaim=True)
    api.update(small[0], status="DONE", claimToken=first["claimToken"])
    assert taken(api.claim(project)) == urgent


@pytest.mark.parametrize("mutation", ["claimRenew", "taskUpdate"])
def test_renewing_an_expired_claim_tells_of_files_that_went_to_another(api, project, mutation):
    slow, other = (api.new_task(project, files=["a.py"]) for _ in range(2))
    token = api.claim(project, leaseSeconds=1, maxAttempts=1)["claimToken"]
    let_expire(api, slow)
    assert taken(api.claim(project, maxAttempts=1)) == other
    hints = api.do(mutation, taskId=slow, claimToken=token)["hints"]
    assert [(hint["code"], hint["taskRefs"]) for hint in hints] == [("FILES_BUSY", [other])]


def test_overriding_work_that_nobody_holds_leaves_it_to_the_next_worker(api):
    project, task = api.graph("Expired SentBack(in_review) TakenOver")
    api.do("claimAcquire", taskId=task["Expired"], worker="w", leaseSeconds=1)
    api.do("claimAcquire", taskId=task["TakenOver"], worker="w")
    api.update(task["SentBack"], status="IN_PROGRESS")
    let_expire(api, task["Expired"])
    for ref in task.values():
        api.update(ref, overrideClaim=True, appendExecutionRecord="A word from the lead")
    assert [taken(api.claim(project)) for _ in task] == [task["Expired"], task["SentBack"], None]
    outcomes = [api.task(ref, "pastAttempts { outcome }")["pastAttempts"] for ref in task.values()]
    assert outcomes == [[{"outcome": o}] for o in ("LEASE_EXPIRED", "SENT_BACK", "OVERRIDDEN")]


@pytest.fixture
def jammed(api, project):
    """Ready tasks that all need a file of the one in review."""
    tasks = {str(n): {"title": "t", "files": ["package.json", f"{n}.py"]} for n in range(30)}
    tasks["review"] = {"title": "t", "status": "IN_REVIEW", "files": ["package.json"]}
    return api.plan(project, tasks)


def test_an_empty_claim_asked_again_reads_nothing_more(api, project, jammed):
    def reads():
        counts = api.metric("piyaz_gql_statements_total")
        return counts["list_candidates"], counts["list_holdups"]

    first, before = api.claim(project, "one"), reads()
    assert codes(first, "hints") == ["FILES_BUSY", "NOTHING_READY"]
    assert api.claim(project, "another") == first and reads() == before


def test_a_remembered_queue_follows_what_another_process_changes(api, other_api, project, jammed):
    assert taken(api.claim(project)) is None
    for name in ("5", "6"):
        other_api.update(jammed[name], removeFiles=["package.json"])
    other_api.update(jammed["6"], addAssignees=["six"])
    assert [taken(api.claim(project)) for _ in range(2)] == [jammed["5"], None]
    assert taken(api.claim(project, "six")) == jammed["6"]
    other_api.do("taskDelete", taskId=jammed["0"], preview=False)
    assert jammed["0"] not in api.claim(project)["hints"][0]["taskRefs"]


def test_waiting_workers_share_their_looks_and_each_get_a_task(api, project, jammed):
    def count(name):
        return api.metric("piyaz_gql_statements_total").get(name, 0)

    claims = count("lock_for_work")
    with ThreadPoolExecutor(12) as pool:
        waiting = [pool.submit(api.claim, project, f"w{n}", waitSeconds=60) for n in range(12)]
        eventually(lambda: count("lock_for_work") == claims + 12)
        for n in range(5):
            api.update(jammed["0"], title=f"Edit {n}")
        assert count("lock_for_work") == claims + 12
        free = api.plan(project, {str(n): {"title": "Free"} for n in range(12)})
        assert {taken(claim.result()) for claim in waiting} == set(free.values())
