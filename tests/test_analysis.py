import pytest
from support.client import refs


def reach(api, ref, side, arguments=""):
    page = api.task(ref, f"{side}(first: 250, {arguments}) {{ nodes {{ hops task {{ ref }} }} }}")
    return [(node["task"]["ref"], node["hops"]) for node in page[side]["nodes"]]


def state(api, ref):
    return api.task(ref, "state")["state"]


def critical_path(api, project, by="TASKS"):
    path = api.project(project, f"criticalPath(by: {by}) {{ length tasks {{ nodes {{ ref }} }} }}")
    return path["criticalPath"]["length"], refs(path["criticalPath"]["tasks"])


def test_cancelled_tasks_are_transparent(api):
    _, task = api.graph("A>B(x)>C>D")
    assert reach(api, task["A"], "upstream") == [(task["C"], 1), (task["D"], 2)]
    assert reach(api, task["A"], "upstream", "maxHops: 1") == [(task["C"], 1)]
    assert refs(api.task(task["A"], "blockers { nodes { ref } }")["blockers"]) == [task["C"]]
    assert reach(api, task["C"], "downstream") == [(task["A"], 1)]


def test_a_cancelled_prerequisite_with_none_of_its_own_blocks_nothing(api):
    assert state(api, api.graph("A>B(x)")[1]["A"]) == "READY"


def test_a_done_prerequisite_hides_what_is_behind_it(api):
    project, task = api.graph("A>B(done)>C")
    assert state(api, task["A"]) == "READY"
    assert critical_path(api, project) == (1, [task["A"]])


def test_reopening_a_cancelled_task_blocks_its_dependents(api):
    _, task = api.graph("A>B(x)>C(done)")
    assert state(api, task["A"]) == "READY"
    api.update(task["B"], status="PLANNED")
    assert state(api, task["A"]) == "BLOCKED"


def test_now_ready_sees_through_cancelled_tasks(api):
    _, task = api.graph("A>B(x)>C(x)>D")
    assert api.update(task["D"], status="IN_REVIEW")["nowReady"] == []
    assert refs(api.update(task["D"], status="DONE")["nowReady"]) == [task["A"]]


def test_the_critical_path_depends_on_the_measure(api):
    project, task = api.graph("A>B>C U")
    api.update(task["U"], priority="URGENT")
    assert critical_path(api, project) == (3, [task["C"], task["B"], task["A"]])
    assert critical_path(api, project, "PRIORITY") == (8, [task["U"]])
    api.update(task["B"], estimate=0.5)
    assert critical_path(api, project, "ESTIMATE")[0] == 2.5


def test_estimates_that_add_up_to_the_same_tie(api):
    project, task = api.graph("A B>C")
    for name, hours in {"A": 0.3, "B": 0.1, "C": 0.2}.items():
        api.update(task[name], estimate=hours)
    assert critical_path(api, project, "ESTIMATE") == (0.3, [task["A"]])


def test_a_draft_is_plannable_with_a_description_and_a_criterion(api, project):
    ref = api.new_task(project, status="DRAFT", description="What")
    assert state(api, ref) == "DRAFT"
    assert api.update(ref, addCriteria=["Works"])["task"]["state"] == "PLANNABLE"
    api.link(ref, blocker := api.new_task(project))
    assert state(api, ref) == "BLOCKED"
    api.update(blocker, status="DONE")
    assert state(api, ref) == "PLANNABLE"


def test_an_empty_project_has_empty_analyses(api, project):
    assert critical_path(api, project) == (0, [])
    assert api.project(project, "progress { percent }")["progress"]["percent"] == 0


def test_now_ready_holds_the_first_250_by_priority(api):
    _, task = api.graph(" ".join(f"T{n}>HUB" for n in range(260)))
    api.update(task["T259"], priority="CORE")
    now_ready = refs(api.update(task["HUB"], status="DONE")["nowReady"])
    assert now_ready == [task["T259"], *(task[f"T{n}"] for n in range(249))]


@pytest.mark.parametrize(("middle", "hops"), [("", 11), ("(x)", 1)])
def test_layers_with_fifty_million_paths_are_answered(api, middle, hops):
    def name(layer, place):
        return f"L{layer}P{place}{middle if 0 < layer < 11 else ''}"

    places = [(a, b) for a in range(5) for b in range(5)]
    project, task = api.graph(
        " ".join(f"{name(n + 1, a)}>{name(n, b)}" for n in range(11) for a, b in places)
    )
    top, bottom = task["L11P0"], task["L0P0"]
    assert (bottom, hops) in reach(api, top, "upstream")
    assert (top, hops) in reach(api, bottom, "downstream")
    assert critical_path(api, project)[0] == hops + 1
    assert "BLOCKED" in [part["kind"] for part in api.context(top)["sections"]]
    ring = {"sourceTaskId": bottom, "targetTaskId": top, "edgeType": "DEPENDS_ON"}
    assert api.refused("edgeCreate", **ring, note="Closes the ring") == "CYCLE"
    for place in range(5):
        now_ready = api.update(task[f"L0P{place}"], status="DONE")["nowReady"]
    assert len(now_ready) == 5
