import pytest
from support.client import NOTE, edge, refs


def entry(key, needs=(), **fields):
    edges = [{"targetTaskId": target, "note": NOTE} for target in needs]
    return {"key": key, "task": {"title": key, "dependsOn": edges, **fields}}


def test_a_plan_numbers_tasks_in_order_and_links_keys_and_refs(api, project):
    old = api.new_task(project)
    tasks = [entry("ui", needs=["api"]), entry("api", needs=[old])]
    result = api.do("planApply", projectId=project, tasks=tasks)
    assert result["created"] == [
        {"key": "ui", "task": {"ref": f"{project}-2"}},
        {"key": "api", "task": {"ref": f"{project}-3"}},
    ]
    assert result["edgeCount"] == 2
    assert refs(api.every(project, "ready", "ref")) == [old]


def test_keys_match_exactly_and_win_over_refs(api, project):
    old = api.new_task(project)
    api.do("planApply", projectId=project, tasks=[entry(old), entry("b", needs=[old])])
    assert refs(api.task(f"{project}-3", "blockers { nodes { ref } }")["blockers"]) == [
        f"{project}-2"
    ]
    wrong_case = [entry("a"), entry("b", needs=["A"])]
    assert api.refused("planApply", projectId=project, tasks=wrong_case) == "NOT_FOUND"


def test_a_refused_plan_reports_every_error_and_writes_nothing(api, project):
    tasks = [
        *(entry("a", needs=["b"]), entry("b", needs=["a", "c"]), entry("c", needs=["a"])),
        *(entry("x", needs=["y"], externalId="1"), entry("y", needs=["x"], externalId="1")),
        entry("a", title=" "),
    ]
    edges = [edge("c", "c"), edge("c", "nowhere"), edge("a", "x", note="todo")]
    errors = api.attempt("planApply", projectId=project, tasks=tasks, edges=edges)["userErrors"]
    assert sorted((e["code"], ".".join(e["field"]), e["cycle"]) for e in errors) == [
        ("CYCLE", "tasks.2.task.dependsOn.0", ["c", "a", "b", "c"]),
        ("CYCLE", "tasks.4.task.dependsOn.0", ["y", "x", "y"]),
        ("EXTERNAL_ID_TAKEN", "tasks.4.task.externalId", None),
        ("INVALID_INPUT", "tasks.5.key", None),
        ("INVALID_INPUT", "tasks.5.task.title", None),
        ("NOT_FOUND", "edges.1.targetTaskId", None),
        ("PLACEHOLDER_NOTE", "edges.2.note", None),
        ("SELF_EDGE", "edges.0.targetTaskId", None),
    ]
    assert api.revision(project) == 1


def test_a_ring_through_existing_tasks_is_refused(api):
    project, task = api.graph("A>B>C")
    plan = {"tasks": [entry("new", needs=[task["A"]])], "edges": [edge(task["C"], "new")]}
    (error,) = api.attempt("planApply", projectId=project, **plan)["userErrors"]
    assert error["cycle"] == [task["C"], "new", task["A"], task["B"], task["C"]]


def test_an_edge_that_exists_is_skipped_but_no_note_is_dropped_unseen(api):
    project, task = api.graph("A>B C")
    there, new = edge(task["A"], task["B"]), edge(task["A"], task["C"])
    reworded = [new, new | {"note": "Something else entirely"}]
    assert api.refused("planApply", projectId=project, edges=reworded) == "DUPLICATE_EDGE"
    assert api.do("planApply", projectId=project, edges=[there, new, new])["edgeCount"] == 1


def test_a_preview_checks_and_writes_nothing(api, project):
    tasks = [entry("a", category="new"), entry("b", needs=["a"])]
    result = api.do("planApply", projectId=project, tasks=tasks, preview=True)
    assert result["created"] == [{"key": "a", "task": None}, {"key": "b", "task": None}]
    assert result["edgeCount"] == 1
    assert api.project(project, "revision categories") == {"revision": 1, "categories": []}
    assert api.new_task(project) == f"{project}-1"


@pytest.mark.parametrize("preview", [True, False])
@pytest.mark.parametrize(
    "tasks",
    [
        [{"category": f"c{n}"} for n in range(1001)],
        [{"links": [f"https://a.example/{n}" for n in range(1000)], "prUrl": "https://b.example"}],
    ],
    ids=["categories", "links"],
)
def test_a_preview_refuses_all_that_applying_would(api, project, tasks, preview):
    entries = [{"key": str(n), "task": {"title": "t", **task}} for n, task in enumerate(tasks)]
    assert api.refused("planApply", projectId=project, tasks=entries, preview=preview) == (
        "LIMIT_EXCEEDED"
    )
    assert api.project(project, "revision categories") == {"revision": 1, "categories": []}
