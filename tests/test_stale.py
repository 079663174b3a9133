import pytest
from support.client import codes, refs

CHANGES = "stale contextChanges%s { totalCount nodes { revision taskRef type field } }"


@pytest.fixture
def work(api):
    """A is claimed. B is its prerequisite at hop 1 behind the cancelled X, and C is at hop 2."""
    project, task = api.graph("DEP>A>X(x)>B(done)>C(done)>FAR(done) OTHER")
    token = api.do("claimAcquire", taskId=task["A"], worker="w")["claimToken"]
    return task | {"project": project, "token": token}


def look(api, work, arguments=""):
    task = api.task(work["A"], CHANGES % arguments)
    return task["stale"], [e["field"] or e["type"] for e in task["contextChanges"]["nodes"]]


@pytest.mark.parametrize(
    ("name", "change", "stale", "listed"),
    [
        ("B", {"status": "IN_PROGRESS"}, True, True),
        ("B", {"status": "CANCELLED"}, True, True),
        ("B", {"appendExecutionRecord": "x"}, True, True),
        ("B", {"addDecisions": ["x"]}, True, True),
        ("X", {"status": "PLANNED"}, True, True),
        ("A", {"description": "x"}, True, True),
        ("A", {"implementationPlan": "x"}, True, True),
        ("A", {"addCriteria": ["x"]}, True, True),
        ("A", {"addDecisions": ["x"]}, True, True),
        ("A", {"title": "x"}, True, True),
        ("B", {"prUrl": "https://example.com/1"}, False, True),
        ("B", {"addLinks": ["https://example.com/pull/1"]}, False, True),
        ("C", {"executionRecord": "x"}, False, True),
        ("X", {"executionRecord": "x"}, False, True),
        ("B", {"addLinks": ["https://example.com/docs"]}, False, False),
        ("B", {"title": "x", "description": "x", "addTags": ["x"]}, False, False),
        ("A", {"priority": "CORE", "addFiles": ["x"]}, False, False),
        ("FAR", {"executionRecord": "x"}, False, False),
        ("DEP", {"description": "x", "status": "DONE"}, False, False),
        ("OTHER", {"status": "DONE", "executionRecord": "x"}, False, False),
    ],
)
def test_which_edits_are_listed_and_which_make_a_task_stale(api, work, name, change, stale, listed):
    api.update(work[name], **change)
    assert look(api, work) == (stale, list(change) if listed else [])


def test_the_workers_own_edits_do_not_make_it_stale(api, work):
    result = api.update(work["A"], claimToken=work["token"], description="x", addCriteria=["y"])
    assert (result["task"]["stale"], result["hints"]) == (False, [])


def test_edges_make_it_stale_only_when_its_prerequisites_change(api, work):
    api.link(work["A"], work["OTHER"], "RELATES_TO")
    api.link(work["OTHER"], work["A"])
    assert look(api, work) == (False, [])
    direct = api.link(work["A"], work["B"])
    api.do("edgeUpdate", edgeId=direct["id"], note="Some other words")
    assert look(api, work) == (False, ["EDGE_CREATED", "note"])
    api.link(work["X"], work["C"])
    assert look(api, work) == (True, ["EDGE_CREATED", "note", "EDGE_CREATED"])


def test_deleting_a_prerequisite_makes_it_stale(api, work):
    api.do("taskDelete", taskId=work["B"], preview=False)
    assert look(api, work) == (True, ["EDGE_REMOVED"])


def test_a_stale_task_says_so_everywhere_until_the_change_is_acknowledged(api, work):
    held, start = {"taskId": work["A"], "claimToken": work["token"]}, api.revision(work["project"])
    api.update(work["B"], executionRecord="The schema changed")
    assert codes(api.do("claimRenew", **held), "hints") == ["STALE_CONTEXT"]
    assert "**Stale:**" in api.context(work["A"])["sections"][0]["markdown"]
    assert refs(api.every(work["project"], "tasks", "ref", "filter: {stale: true}")) == [work["A"]]

    assert codes(api.do("taskUpdate", **held, acknowledgeRevision=start), "hints") == [
        "STALE_CONTEXT"
    ]
    assert api.refused("taskUpdate", **held, acknowledgeRevision=start + 2) == "INVALID_INPUT"
    assert api.do("taskUpdate", **held, acknowledgeRevision=start + 1)["hints"] == []
    assert look(api, work) == (False, [])
    assert look(api, work, f"(sinceRevision: {start})") == (False, ["executionRecord"])
    assert "Stale" not in api.context(work["A"])["markdown"]
    assert api.revision(work["project"]) == start + 1


def test_only_the_worker_is_told_to_acknowledge(api, work):
    (editors,) = api.update(work["A"], description="x")["hints"]
    (workers,) = api.update(work["A"], claimToken=work["token"], addTags=["x"])["hints"]
    assert editors["code"] == workers["code"] == "STALE_CONTEXT"
    assert "Its worker will be told" in editors["message"]
    assert "send acknowledgeRevision" in workers["message"]


def test_finishing_by_force_does_not_clear_it_and_a_new_claim_does(api, work):
    api.update(work["B"], executionRecord="The schema changed")
    forced = api.update(work["A"], claimToken=work["token"], status="IN_REVIEW", force=True)
    assert forced["task"]["stale"]
    assert api.update(work["A"], status="IN_PROGRESS")["task"]["stale"]
    assert not api.do("claimAcquire", taskId=work["A"], worker="w")["task"]["stale"]
