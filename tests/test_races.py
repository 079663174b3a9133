"""Callers are spread over two server processes, so only the database's lock keeps them apart."""

from functools import partial
from threading import Event

import pytest
from support.client import codes, edge, unique
from support.concurrency import at_once


@pytest.fixture
def race(api, other_api):
    def race(mutation, inputs):
        servers = [api, other_api] * len(inputs)
        pairs = zip(servers, inputs, strict=False)
        return at_once(*(partial(server.attempt, mutation, **given) for server, given in pairs))

    return race


def test_two_writers_closing_a_ring_never_leave_a_cycle(api, race):
    _, task = api.graph(" ".join(f"A{n}>B{n} C{n}>D{n}" for n in range(40)))
    for n in range(40):
        halves = [edge(task[f"B{n}"], task[f"C{n}"]), edge(task[f"D{n}"], task[f"A{n}"])]
        assert sorted(map(codes, race("edgeCreate", halves))) == [[], ["CYCLE"]]


def test_the_losers_of_a_race_for_an_edge_are_given_the_winners(api, race):
    _, task = api.graph("A B")
    results = race("edgeCreate", [edge(task["A"], task["B"])] * 8)
    assert sorted(map(codes, results)) == [[]] + [["DUPLICATE_EDGE"]] * 7
    assert len({result["edge"]["id"] for result in results}) == 1


def test_32_claimers_with_one_name_give_one_winner(api, project, race):
    for _ in range(3):
        ref = api.new_task(project)
        results = race("claimAcquire", [{"projectId": project, "worker": "same"}] * 32)
        assert [result["task"]["ref"] for result in results if result["task"]] == [ref]


def test_16_concurrent_appends_and_additions_all_survive(api, project, race):
    ref = api.new_task(project)
    notes = [f"note {n}" for n in range(16)]
    race("taskUpdate", [{"taskId": ref, "appendExecutionRecord": n, "addTags": [n]} for n in notes])
    task = api.task(ref)
    assert sorted(task["executionRecord"].split("\n\n")) == sorted(task["tags"]) == sorted(notes)
    assert task["version"] == 17
    assert [event["revision"] for event in api.events(project)] == list(range(1, 35))


def test_concurrent_edits_of_different_fields_all_survive(api, project, race):
    ref = api.new_task(project)
    edits = {"title": "t", "description": "d", "priority": "CORE", "estimate": 2, "category": "c"}
    race("taskUpdate", [{"taskId": ref, name: value} for name, value in edits.items()])
    assert api.task(ref, " ".join(edits)) == edits


def test_expected_version_lets_one_through(api, project, race):
    ref = api.new_task(project)
    edits = [{"taskId": ref, "title": str(n), "expectedVersion": 1} for n in range(8)]
    assert sorted(map(codes, race("taskUpdate", edits))) == [[]] + [["VERSION_CONFLICT"]] * 7


def test_8_copies_of_a_keyed_call_write_once(api, project, race):
    call = {"projectId": project, "task": {"title": "x"}, "idempotencyKey": "k"}
    assert {result["task"]["ref"] for result in race("taskCreate", [call] * 8)} == {f"{project}-1"}
    assert api.revision(project) == 2
    call = {"title": "Raced", "idempotencyKey": unique()}
    assert len({result["project"]["id"] for result in race("projectCreate", [call] * 8)}) == 1


def test_projects_created_together_get_different_identifiers(race):
    results = race("projectCreate", [{"title": "Same title"}] * 8)
    assert len({result["project"]["identifier"] for result in results}) == 8


def test_writes_racing_a_deletion_succeed_or_find_nothing(api, other_api):
    project, task = api.graph("A>B")
    write = partial(other_api.attempt, "taskUpdate", taskId=task["A"], appendExecutionRecord="x")
    delete = partial(api.attempt, "projectDelete", projectId=project, preview=False)
    deleted, *writes = at_once(delete, *[write] * 8)
    assert deleted["deleted"] and api.task(task["A"]) is None
    assert {code for result in writes for code in codes(result)} <= {"NOT_FOUND"}


def test_reads_beside_deletions_and_edits_never_fail_unexpectedly(api, other_api):
    project, task = api.graph(" ".join(f"T{n}>T{n - 1} T{n}>HUB" for n in range(1, 40)))
    everything = """query($id: ID!, $hub: ID!) {
      task(id: $hub) { context(depth: PLANNING) { markdown } history { nodes { summary } }
        downstream { nodes { task { ref title state } } }
        edges { nodes { statement sourceTask { title } } } }
      project(id: $id) { history { nodes { summary } } overview
        ready { nodes { ref title } } edges { nodes { statement } }
        executionOrder { nodes { task { ref description } } }
        found: tasks(filter: {text: "task"}) { nodes { ref } }
        tasks { nodes { ref stale acceptanceCriteria { text checked } decisions { text }
          blockers(first: 2) { nodes { ref } } context(depth: AGENT) { markdown } } } } }"""
    finished = Event()

    def take_apart():
        try:
            for n in range(40):
                ref = task[f"T{n}"]
                other_api.update(ref, status="CANCELLED", addCriteria=["A"], addDecisions=["B"])
                other_api.do("taskDelete", taskId=ref, preview=False)
            other_api.do("projectDelete", projectId=project, preview=False)
        finally:
            finished.set()

    def read():
        seen = set()
        while not finished.is_set():
            body = api.post(everything, id=project, hub=task["HUB"]).json()
            seen |= {error["extensions"]["code"] for error in body.get("errors", [])} or {"sound"}
        return seen

    _, *seen = at_once(take_apart, read, read)
    assert {"sound"} <= set.union(*seen) <= {"sound", "NOT_FOUND"}


def test_a_parent_and_a_dependency_that_each_are_half_of_a_ring_are_never_both_stored(
    api, other_api
):
    _, task = api.graph(" ".join(f"P{n}>X{n} C{n}" for n in range(25)))
    for n in range(25):
        halves = at_once(
            partial(api.attempt, "taskUpdate", taskId=task[f"C{n}"], parentId=task[f"P{n}"]),
            partial(other_api.attempt, "edgeCreate", **edge(task[f"X{n}"], task[f"C{n}"])),
        )
        assert sorted(map(codes, halves)) == [[], ["CYCLE"]]


def test_children_that_finish_together_finish_their_parent_once(api, race):
    project, task = api.graph("Y>P", P=" ".join(f"C{n}" for n in range(8)))
    results = race("taskUpdate", [{"taskId": task[f"C{n}"], "status": "DONE"} for n in range(8)])
    assert [ready["ref"] for result in results for ready in result["nowReady"]] == [task["Y"]]
    finishes = [e for e in api.events(project) if (e["taskRef"], e["after"]) == (task["P"], "DONE")]
    assert len(finishes) == 1
