"""Parents and children. test_oracle.py tries their mixes at random."""

from itertools import pairwise

import pytest
from support.client import NOTE, codes, edge, refs


def blockers(api, ref):
    return refs(api.task(ref, "blockers { nodes { ref } }")["blockers"])


def test_children_inherit_their_ancestors_prerequisites(api):
    _, task = api.graph("G>X", G="P", P="C D")
    assert blockers(api, task["C"]) == blockers(api, task["D"]) == [task["X"]]
    assert refs(api.update(task["X"], status="DONE")["nowReady"]) == [task["C"], task["D"]]


def test_parents_finish_themselves_upwards_and_a_repeat_says_the_same(api):
    project, task = api.graph("Y>G", G="P", P="C(done) D")
    api.do("projectUpdate", projectId=project, requireReview=True)
    api.update(task["D"], status="IN_REVIEW")
    verdict = {"taskId": task["D"], "verdict": "APPROVE", "idempotencyKey": project}
    first = api.do("reviewSubmit", **verdict)
    assert refs(first["nowReady"]) == [task["Y"]] and api.do("reviewSubmit", **verdict) == first
    assert api.states(task) == {"Y": "READY", **dict.fromkeys("GPCD", "DONE")}


def test_a_parent_with_an_unchecked_criterion_is_handed_out_last(api):
    _, task = api.graph("Y>P", P="C(done) D")
    api.update(task["P"], addCriteria=["It all fits together"])
    assert refs(api.update(task["D"], status="DONE")["nowReady"]) == [task["P"]]


@pytest.mark.parametrize(
    ("mutation", "given"),
    [
        ("taskUpdate", {"status": "CANCELLED"}),
        ("taskUpdate", {"parentId": None}),
        ("taskDelete", {"preview": False}),
    ],
)
@pytest.mark.parametrize(("sibling", "state"), [("done", "DONE"), ("x", "READY")])
def test_losing_its_last_open_child_finishes_a_parent_that_has_a_done_one(
    api, mutation, given, sibling, state
):
    _, task = api.graph("", P=f"C({sibling}) D")
    api.do(mutation, taskId=task["D"], **given)
    assert api.task(task["P"], "state") == {"state": state}


def test_an_open_child_reopens_its_ancestors(api):
    project, task = api.graph("G(done) P(done) Y>G Loose", G="P", P="C(done)")
    for reopen in (
        lambda: api.new_task(project, parentId=task["P"]),
        lambda: api.update(task["Loose"], parentId=task["P"])["task"]["ref"],
        lambda: api.update(task["C"], status="DRAFT")["task"]["ref"],
    ):
        child = reopen()
        assert [api.states(task)[name] for name in "GPY"] == ["BLOCKED"] * 3
        assert refs(api.update(child, status="DONE")["nowReady"]) == [task["Y"]]


@pytest.mark.parametrize(
    ("notation", "families", "new", "ring"),
    [
        ("P>X", {"P": "C D"}, "XC", "XCPX"),
        ("P>E", {"P": "C D", "Q": "E"}, "QC", "QCPEQ"),
        ("", {"G": "P", "P": "C"}, "CG", "CGPC"),
        ("", {"G": "P", "P": "C"}, "GC", "GCPG"),
        ("C>E", {"P": "C D", "Q": "E F"}, "FD", None),
    ],
)
def test_no_dependency_closes_a_ring_through_parents(api, notation, families, new, ring):
    project, task = api.graph(notation, **families)
    wanted = edge(*(task[name] for name in new))
    other = api.new_task(project), api.new_task(project)
    planned = api.attempt(
        "planApply", projectId=project, edges=[wanted, edge(*other)], preview=True
    )
    assert codes(planned) == ["CYCLE"] * bool(ring)
    errors = api.attempt("edgeCreate", **wanted)["userErrors"]
    assert [error["cycle"] for error in errors] == ([[task[n] for n in ring]] if ring else [])


@pytest.mark.parametrize(("child", "parent"), ["PP", "PC", "XP", "PX", "XC"])
def test_no_move_closes_a_ring(api, child, parent):
    project, task = api.graph("P>X", P="C")
    revision = api.revision(project)
    (error,) = api.attempt("taskUpdate", taskId=task[child], parentId=task[parent])["userErrors"]
    assert (error["code"], error["field"]) == ("CYCLE", ["parentId"])
    assert task[child] in error["cycle"] and api.revision(project) == revision


def test_a_move_is_judged_without_the_parent_that_it_leaves(api):
    _, task = api.graph("Q>P", P="C")
    api.update(task["C"], parentId=task["Q"])
    assert blockers(api, task["C"]) == [task["P"]]


def test_a_plans_parents_may_hold_no_ring_and_must_exist(api, project):
    tasks = {"a": "b", "b": "a", "c": "nobody", "d": api.new_task(api.new_project())}
    entries = [{"key": key, "task": {"title": key, "parentId": p}} for key, p in tasks.items()]
    errors = api.attempt("planApply", projectId=project, tasks=entries)["userErrors"]
    assert {error["code"] for error in errors} == {"CYCLE", "NOT_FOUND", "CROSS_PROJECT_EDGE"}
    assert {error["field"][-1] for error in errors} == {"parentId"}
    assert api.revision(project) == 1


def test_a_draft_ancestor_parks_all_below_it(api):
    project, task = api.graph("", G="P", P="C D")
    assert api.update(task["G"], status="DRAFT")["hints"] == []
    assert blockers(api, task["C"]) == [task["G"]] and api.claim(project)["task"] is None
    assert api.every(project, "executionOrder", "wave")[0] == {"wave": 1}
    assert refs(api.update(task["G"], status="PLANNED")["nowReady"]) == [task["C"], task["D"]]


@pytest.mark.parametrize("status", ["DRAFT", "CANCELLED"])
def test_finishing_a_parked_task_tells_its_parent_from_its_prerequisites(api, status):
    _, task = api.graph("C>X", P="C D")
    api.update(task["P"], status=status, executionRecord="Not this year")
    waiting, parked = api.update(task["C"], status="DONE", executionRecord="Built")["hints"]
    assert waiting["message"] == f"{task['C']} depends on work that is not done: {task['X']}."
    assert parked["message"].endswith(f"work that is in draft or cancelled: {task['P']}.")
    assert (parked["code"], parked["taskRefs"]) == ("UNFINISHED_PREREQUISITES", [task["P"]])


def test_a_cancelled_epic_lets_its_dependents_go_and_its_parent_finish(api):
    _, task = api.graph("Y>P", G="P D(done)", P="C")
    result = api.update(task["P"], status="CANCELLED", executionRecord="No")
    assert refs(result["nowReady"]) == [task["Y"]]
    assert codes(result, "hints") == ["OPEN_CHILDREN", "DEPENDENTS_AFFECTED"]
    assert api.task(task["G"], "status") == {"status": "DONE"}


def test_finishing_over_open_children_is_allowed_and_names_them(api):
    _, task = api.graph("", P="C(done) D")
    (hint,) = api.update(task["P"], status="DONE", executionRecord="Enough")["hints"]
    assert (hint["code"], hint["taskRefs"]) == ("OPEN_CHILDREN", [task["D"]])


def test_deleting_a_parent_moves_its_children_up(api):
    _, task = api.graph("G>X P>Z", G="P", P="C D")
    api.do("taskDelete", taskId=task["P"], preview=False)
    family = api.task(task["G"], "children { nodes { ref } } childProgress { total blocked }")
    assert refs(family["children"]) == [task["C"], task["D"]]
    assert family["childProgress"] == {"total": 2, "blocked": 2}
    assert blockers(api, task["C"]) == [task["X"]]


def test_families_are_ten_levels_deep_at_most(api):
    project, task = api.graph("", A="B", **{f"L{a}": f"L{b}" for a, b in pairwise(range(10))})
    below = {"title": "t", "parentId": task["L9"]}
    assert api.refused("taskCreate", projectId=project, task=below) == "LIMIT_EXCEEDED"
    assert api.refused("taskUpdate", taskId=task["A"], parentId=task["L8"]) == "LIMIT_EXCEEDED"
    api.update(task["A"], parentId=task["L7"])


def test_a_worker_splits_its_task(api):
    project, task = api.graph("Y>P")
    token = api.claim(project, maxAttempts=1)["claimToken"]
    second = {"dependsOn": [{"targetTaskId": "a", "note": NOTE}]}
    halves = {"title": "Half", "parentId": task["P"]}
    parts = api.plan(project, {"a": halves, "b": halves | second})
    api.do("claimRelease", taskId=task["P"], claimToken=token)
    for ref in parts.values():
        claim = api.claim(project)
        assert claim["task"]["ref"] == ref
        done = api.update(ref, claimToken=claim["claimToken"], status="DONE")
    assert refs(done["nowReady"]) == [task["Y"]]


@pytest.mark.parametrize(
    "change", [{"description": "New"}, {"implementationPlan": "New"}, {"addDecisions": ["New"]}]
)
def test_a_change_to_an_ancestor_turns_work_under_way_stale(api, change):
    project, task = api.graph("Other(in_progress)", G="P", P="A(in_progress) B(in_review) C(done)")
    api.update(task["G"], title="A title is not part of it")
    assert api.every(project, "tasks", "ref", "filter: {stale: true}") == []
    api.update(task["G"], **change)
    assert refs(api.every(project, "tasks", "ref", "filter: {stale: true}")) == [
        task["A"],
        task["B"],
    ]


def test_swapping_one_prerequisite_for_another_raises_the_stale_flag(api):
    _, task = api.graph("P>X(done) Q>Y(done)", P="C(in_progress) D")
    assert api.update(task["C"], parentId=task["Q"])["task"]["stale"]
