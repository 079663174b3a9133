import pytest
from support.client import NOTE, codes, edge, refs

EDGES = "edges%s { totalCount nodes { statement } }"


def statements(page):
    assert page["edges"]["totalCount"] == len(page["edges"]["nodes"])
    return [node["statement"] for node in page["edges"]["nodes"]]


def test_an_edge_is_read_from_either_end_and_by_id(api):
    project, task = api.graph("A B C")
    a, b, c = task.values()
    made = api.link(a, b)
    api.link(c, a, "RELATES_TO")
    both = [f"{a} depends on {b}", f"{c} relates to {a}"]
    assert statements(api.task(a, EDGES % "")) == both
    assert statements(api.task(a, EDGES % "(direction: INCOMING)")) == both[1:]
    assert statements(api.task(a, EDGES % "(edgeType: DEPENDS_ON)")) == both[:1]
    assert statements(api.project(project, EDGES % "(edgeType: RELATES_TO)")) == both[1:]
    assert [e["statement"] for e in api.every(project, "edges", "statement", first=1)] == both
    by_id = "query($id: ID!) { edge(id: $id) { note sourceTask { ref } targetTask { title } } }"
    assert api.query(by_id, id=made["id"])["edge"] == {
        "note": NOTE,
        "sourceTask": {"ref": a},
        "targetTask": {"title": "Task B"},
    }


@pytest.mark.parametrize("edge_type", ["DEPENDS_ON", "RELATES_TO"])
def test_self_and_cross_project_edges_are_refused(api, project, edge_type):
    ref, foreign = api.new_task(project), api.new_task(api.new_project())
    assert api.refused("edgeCreate", **edge(ref, ref.lower(), edge_type)) == "SELF_EDGE"
    assert api.refused("edgeCreate", **edge(ref, foreign, edge_type)) == "CROSS_PROJECT_EDGE"
    assert api.refused("edgeCreate", **edge(ref, f"{project}-9", edge_type)) == "NOT_FOUND"


def test_a_duplicate_is_refused_and_carries_the_edge_that_is_there(api):
    _, task = api.graph("A B")
    a, b = task.values()
    depends, relates = api.link(a, b), api.link(a, b, "RELATES_TO")
    for twin, existing in [(edge(a, b), depends), (edge(b, a, "RELATES_TO"), relates)]:
        result = api.attempt("edgeCreate", **twin)
        assert (codes(result), result["edge"]) == (["DUPLICATE_EDGE"], existing)
    retyped = api.attempt("edgeUpdate", edgeId=depends["id"], edgeType="RELATES_TO")
    assert (codes(retyped), retyped["edge"]) == (["DUPLICATE_EDGE"], relates)


def test_a_ring_is_refused_whatever_the_statuses_and_is_named(api):
    _, task = api.graph("A>B(x)>C(done)>D")
    (error,) = api.attempt("edgeCreate", **edge(task["D"], task["A"]))["userErrors"]
    assert (error["code"], error["cycle"]) == ("CYCLE", [task[name] for name in "DABCD"])
    related = api.link(task["D"], task["A"], "RELATES_TO")
    assert api.refused("edgeUpdate", edgeId=related["id"], edgeType="DEPENDS_ON") == "CYCLE"


def test_a_ring_of_a_thousand_is_refused(api):
    _, task = api.graph(">".join(f"T{n}" for n in range(1000)))
    (error,) = api.attempt("edgeCreate", **edge(task["T999"], task["T0"]))["userErrors"]
    assert error["cycle"] == [task["T999"], *task.values()]
    last = api.task(task["T999"], "downstream(first: 1) { totalCount }")
    assert last["downstream"]["totalCount"] == 999


@pytest.mark.parametrize(
    "note",
    [
        *("needed", " Depends. ", "related", "x", "n/a", "TODO", "depends on API-3", "", " "),
        *("this task is needed first", "users users", "需要", "1234 5678"),
    ],
)
def test_a_placeholder_note_is_refused_on_every_path(api, note):
    project, task = api.graph("A>B C")
    existing = api.every(project, "edges", "id")[0]["id"]
    inline = {"title": "x", "relatesTo": [{"targetTaskId": task["A"], "note": note}]}
    new = edge(task["A"], task["C"], note=note)
    for mutation, given in {
        "edgeCreate": new,
        "edgeUpdate": {"edgeId": existing, "note": note},
        "taskCreate": {"projectId": project, "task": inline},
        "planApply": {"projectId": project, "edges": [new]},
    }.items():
        (error,) = api.attempt(mutation, **given)["userErrors"]
        assert error["code"] == "PLACEHOLDER_NOTE"
        assert "what it gets from the target" in error["message"]


@pytest.mark.parametrize(
    "note",
    [
        "needs users table",
        "Reads the JWT secret",
        "需要用户表结构",
        "Réutilise le schéma",
        "표를 읽음",
    ],
)
def test_a_note_that_says_something_is_accepted(api, note):
    _, task = api.graph("A B")
    assert api.link(task["A"], task["B"], note=note)["note"] == note


def test_retyping_keeps_the_id_and_frees_the_source(api):
    project, task = api.graph("A B")
    made = api.link(task["A"], task["B"])
    result = api.do("edgeUpdate", edgeId=made["id"], edgeType="RELATES_TO", note="Was a dead end")
    assert refs(result["nowReady"]) == [task["A"]]
    assert api.every(project, "edges", "id edgeType note") == [
        {"id": made["id"], "edgeType": "RELATES_TO", "note": "Was a dead end"}
    ]
    assert [(e["field"], e["before"], e["after"]) for e in api.events(project)[-2:]] == [
        ("edgeType", "DEPENDS_ON", "RELATES_TO"),
        ("note", NOTE, "Was a dead end"),
    ]


def test_an_edge_is_removed_by_id_or_by_its_ends_and_returned_as_it_was(api):
    _, task = api.graph("A B")
    a, b = task.values()
    depends, relates = api.link(a, b), api.link(a, b, "RELATES_TO")
    reverse = {"sourceTaskId": b, "targetTaskId": a}
    assert api.refused("edgeRemove", **reverse, edgeType="DEPENDS_ON") == "NOT_FOUND"
    assert api.refused("edgeRemove", **reverse) == "INVALID_INPUT"
    assert api.do("edgeRemove", **reverse, edgeType="RELATES_TO")["edge"] == relates
    removed = api.do("edgeRemove", edgeId=depends["id"])
    assert (removed["edge"], refs(removed["nowReady"])) == (depends, [a])
    assert api.refused("edgeRemove", edgeId=depends["id"]) == "NOT_FOUND"
