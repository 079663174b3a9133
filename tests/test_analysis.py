from random import Random

import pytest
from support.client import edge, refs
from support.oracle import Oracle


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


@pytest.mark.parametrize(
    ("looks_back", "share_cancelled"),
    [(1, 0), (12, 0.2), (12, 0.97), (900, 0.3)],
    ids=["chain", "deep", "mostly cancelled", "wide"],
)
def test_the_first_page_of_a_large_closure_is_exact(api, project, looks_back, share_cancelled):
    random, graph = Random(looks_back), Oracle()
    for n in range(1, 901):
        graph.add_node(n, status="CANCELLED" if random.random() < share_cancelled else "PLANNED")
        earlier = range(max(1, n - looks_back), n)
        graph.add_edges_from((n, other) for other in random.sample(earlier, min(2, len(earlier))))
    tasks = {str(n): {"title": "T", "status": graph.status(n)} for n in graph}
    task = api.plan(project, tasks, [edge(str(a), str(b)) for a, b in graph.edges])
    for number, side in [(1, "downstream"), (900, "upstream")]:
        expected = [(hops, task[str(other)]) for hops, other in graph.reach(number, side)]
        for first in (0, 7, 250):
            parts = "totalCount pageInfo { hasNextPage } nodes { hops task { ref } }"
            page = api.task(task[str(number)], f"{side}(first: {first}) {{ {parts} }}")[side]
            assert [(n["hops"], n["task"]["ref"]) for n in page["nodes"]] == expected[:first]
            assert page["totalCount"] == len(expected)
            assert page["pageInfo"]["hasNextPage"] == (len(expected) > first)


def test_a_repeated_analysis_shows_what_another_process_wrote(api, other_api):
    project, task = api.graph("A>B")
    both = """criticalPath { tasks { nodes { title } } }
      executionOrder { nodes { task { title state } } }"""
    assert api.project(project, both) == api.project(project, both)
    other_api.update(task["B"], title="Renamed", status="IN_PROGRESS")
    found = api.project(project, both)
    assert found["criticalPath"]["tasks"]["nodes"][0] == {"title": "Renamed"}
    assert found["executionOrder"]["nodes"][0]["task"]["state"] == "IN_PROGRESS"


def test_each_alias_of_ready_has_its_own_page_and_its_own_error(api):
    project, task = api.graph("A B")
    found = api.project(
        project, "one: ready(first: 1) { nodes { ref } } all: ready { nodes { title } }"
    )
    assert refs(found["one"]) == [task["A"]]
    assert found["all"]["nodes"] == [{"title": "Task A"}, {"title": "Task B"}]
    asked = "query($id: ID!) { project(id: $id) { ready(first: 251) { totalCount } } }"
    assert api.post(asked, id=project).json()["errors"][0]["path"] == ["project", "ready"]
    assert api.project("NOSUCH", "ready { totalCount }") is None
