"""Holds the speed by counting round trips and database hits, which no noisy machine changes."""

import asyncio
import json
import re
from pathlib import Path

import pytest
from support.client import NOTE, edge, mutation_text
from support.plans import operators, scans_in
from support.servers import eventually

from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.rows import PROJECT, properties_of
from piyaz_gql.database.statements import statement, statement_names
from piyaz_gql.model.access import Caller
from piyaz_gql.model.enums import EdgeType, Role, TaskStatus
from piyaz_gql.model.records import Task
from piyaz_gql.operations.briefings import neighbourhoods
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.services import Call, Services
from piyaz_gql.operations.tasks import plans, updates

ROOT = Path(__file__).parents[1]
BACKGROUND = (
    *("list_tokens", "find_idle_spaces", "delete_expired_receipts", "find_silent_runs"),
    *("list_unindexed_projects", "lock_unindexed", "save_words", "mark_indexed"),
)


def round_trips(api, document, **variables):
    def sent():
        counts = api.metric("piyaz_gql_statements_total")
        return sum(count for name, count in counts.items() if name not in BACKGROUND)

    before = sent()
    assert '"userErrors":[{' not in json.dumps(api.query(document, **variables), separators=",:")
    return sent() - before


def database_hits(driver, name, args):
    with driver.session(notifications_min_severity="OFF") as session:
        profile = session.run("PROFILE " + statement(name), args=args).consume().profile
    return sum(operator["dbHits"] for operator in operators(profile))


def chains(api, count):
    """A project of `count` tasks in chains of ten, the first three of each done."""

    def issue(n):
        needs = [{"issue_id": f"t{n}", "depends_on_id": f"t{n - 1}", "type": "blocks"}]
        status = "closed" if n % 10 < 3 else "open"
        return {"id": f"t{n}", "title": "T", "status": status, "dependencies": needs * (n % 10 > 0)}

    lines = "\n".join(json.dumps(issue(n)) for n in range(count))
    return api.import_file(lines).json()["project"]["identifier"]


def test_no_statement_scans_or_walks_every_path(api, driver):
    chains(api, 3000)
    driver.execute_query("CALL db.prepareForReplanning()")
    assert scans_in(driver) == {}


def test_every_statement_says_what_it_is_for_and_is_used():
    source = "".join(path.read_text() for path in (ROOT / "piyaz_gql").rglob("*.py"))
    files = {path.stem: path.read_text() for path in (ROOT / "cypher").rglob("*.cypher")}
    assert len(files) == len(list((ROOT / "cypher").rglob("*.cypher"))), "names must be unique"
    assert [name for name, text in files.items() if not text.startswith("// ")] == []
    for name in statement_names():
        assert '"' + re.sub("(up|down)stream", "{side}", name) + '"' in source


def test_a_page_with_everything_costs_the_same_round_trips_at_any_size(api):
    page = """query($id: ID!, $n: Int!) { project(id: $id) { tasks(first: $n) { nodes {
      project { title } context(depth: AGENT) { markdown } history(first: 2) { totalCount }
      edges(first: 3) { nodes { note sourceTask { ref } targetTask { ref } } }
      blockers(first: 3) { nodes { ref } } upstream(first: 3) { nodes { task { ref } } }
      contextChanges(first: 2) { totalCount } } } } }"""
    project = chains(api, 200)
    api.query(page, id=project, n=10)  # the process reads its copy of the finished tasks once
    assert (
        round_trips(api, page, id=project, n=200) == round_trips(api, page, id=project, n=10) < 15
    )


def test_everyday_calls_make_few_round_trips(api):
    project, task = api.graph("A>B C")
    briefing = "task { ref context(depth: AGENT) { markdown } }"

    def read(selection, key):
        return round_trips(api, f"query($id: ID!) {{ {selection} }}", id=key)

    def write(mutation, select, **given):
        return round_trips(api, mutation_text(mutation, select), input=given)

    assert read(briefing.replace("task", "task(id: $id)"), task["A"]) == 1
    assert read("project(id: $id) { progress { percent } }", project) == 1
    assert read("project(id: $id) { ready { totalCount nodes { ref } } }", project) == 1
    assert write("taskCreate", "task { ref }", projectId=project, task={"title": "x"}) == 2
    assert write("edgeCreate", "edge { id }", **edge(task["C"], task["B"])) == 2
    assert write("claimAcquire", briefing, projectId=project, worker="w") == 3
    done = {"taskId": task["B"], "status": "DONE", "overrideClaim": True}
    assert write("taskUpdate", "nowReady { ref title }", **done, idempotencyKey=project) == 2
    read(path := "project(id: $id) { criticalPath { tasks { nodes { ref title } } } }", project)
    assert read(path, project) == 1


def test_earlier_work_costs_no_round_trip_but_after_another_process_has_written(api, other_api):
    project = api.new_project()
    job, first, second, third = (api.new_task(project, "Refund ledger") for _ in range(4))
    document = "query($id: ID!) { task(id: $id) { context(depth: AGENT) { markdown } } }"
    api.update(first, status="DONE")
    api.query(document, id=job)

    api.update(second, status="DONE")
    assert round_trips(api, document, id=job) == 1
    other_api.update(third, status="DONE")
    assert [round_trips(api, document, id=job) for _ in range(2)] == [3, 1]
    assert third in api.query(document, id=job)["task"]["context"]["markdown"]


def test_a_save_is_made_again_only_when_more_follows_from_it(api):
    children = {key: {"title": "T", "parentId": "epic"} for key in "ab"}
    ref = api.plan(api.new_project(), {"epic": {"title": "T"}, **children})

    def finish(key):
        given = {"taskId": ref[key], "status": "DONE", "idempotencyKey": ref[key]}
        return round_trips(api, mutation_text("taskUpdate", "task { ref }"), input=given)

    assert finish("a") == 2
    assert finish("b") > 4
    finished = api.task(ref["b"], "version parent { status version }")
    assert finished == {"version": 2, "parent": {"status": "DONE", "version": 2}}


def test_a_write_leaves_its_words_to_the_indexer(api, driver, project):
    ref = api.new_task(project, "Old")
    words = "MATCH (t:Task {ref: $ref}) RETURN t.title_terms"
    task = Task("", "", 1, ref, "New", 0, 0)
    assert "terms" not in " ".join(properties_of(task))
    api.update(ref, title="New")
    eventually(lambda: driver.execute_query(words, ref=ref).records[0][0] == " new ")


def test_a_prerequisite_that_is_not_shown_costs_few_hits(api, driver):
    def hits(count):
        done = {"title": "T", "status": "DONE", "executionRecord": "Built. " * 100}
        tasks = {str(n): done for n in range(count)}
        edges = [edge("hub", key) for key in tasks]
        ref = api.plan(api.new_project(), {"hub": {"title": "T"}, **tasks}, edges)["hub"]
        args = neighbourhoods.arguments([ref], "AGENT", 32000)
        return database_hits(driver, "read_neighbourhood", args)

    assert (hits(300) - hits(100)) / 200 < 13


@pytest.mark.parametrize(
    "name",
    ["read_neighbourhood", "list_queue", "lock_for_work", "save_changes", "lock_project"],
)
def test_database_hits_do_not_grow_with_the_project(api, driver, name):
    def hits(project):
        ref = f"{project}-14"
        task_id, project_id = api.task(ref, "id")["id"], api.project(project, "id")["id"]
        args = {
            "project_id": project_id,
            "identifier": project,
            "key": project,
            "project_fields": PROJECT.stored,
            "keys": [ref],
            "task_keys": [ref],
            "task_ids": [],
            "prerequisites": [[task_id, False]],
            "project": {},
            "fields": ["ref"],
            "whole_fields": ["ref"],
            "state": "READY",
            "after": 0,
            "limit": 3,
            "tags": [],
            "max_attempts": 5,
        }
        if name == "read_neighbourhood":
            args = neighbourhoods.arguments([ref], "AGENT", 32000)
        return database_hits(driver, name, args)

    assert 5 < hits(chains(api, 50)) == hits(chains(api, 2000)) < 400


@pytest.mark.parametrize("name", ["export_tasks", "list_project_events"])
def test_a_batch_costs_the_same_however_much_follows_it(api, driver, name):
    def hits(count):
        project = api.new_project()
        api.plan(project, {str(n): {"title": "T"} for n in range(count)})
        args = {"project_id": api.project(project, "id")["id"], "fields": ["ref"]}
        batch = {"after": 5, "until": 15, "numbers": list(range(6, 16))}
        return database_hits(driver, name, args | batch)

    assert 10 < hits(20) == hits(500)


def test_a_childs_briefing_costs_the_same_however_many_siblings_it_has(api, driver):
    def hits(count):
        children = {str(n): {"title": "T", "parentId": "epic"} for n in range(count)}
        ref = api.plan(api.new_project(), {"epic": {"title": "T"}, **children})["30"]
        args = neighbourhoods.arguments([ref], "AGENT", 32000)
        return database_hits(driver, "read_neighbourhood", args)

    assert 150 < hits(100) == hits(600)


def test_finishing_a_child_costs_the_same_however_many_siblings_are_open(api, driver):
    def hits(count):
        project = api.new_project()
        children = {str(n): {"title": "T", "parentId": "epic"} for n in range(count)}
        ref = api.plan(project, {"epic": {"title": "T"}, **children})["30"]
        args = {"project_id": api.project(project, "id")["id"], "project": {}}
        finished = [[api.task(ref, "id")["id"], False]]
        return database_hits(driver, "save_changes", args | {"prerequisites": finished})

    assert 10 < hits(100) == hits(600)


@pytest.fixture
def hits_of(neo4j, monkeypatch):
    """Runs a write in this process, and adds up the hits of every statement that it sends."""
    hits = []

    async def profiled(self, name, /, **args):
        result = await self._transaction.run("PROFILE " + statement(name), args=args)
        rows = [tuple(row) async for row in result]
        hits.extend(operator["dbHits"] for operator in operators((await result.consume()).profile))
        return rows[0] if rows else ()

    async def write(operation, request):
        login = (neo4j[f"NEO4J_{name}"] for name in ("URI", "USERNAME", "PASSWORD"))
        database = Database(*login, "neo4j")
        try:
            await operation(Call(Services(database, None), Caller("", None, Role.WRITE)), request)
        finally:
            await database.close()

    def count(operation, **request):
        hits.clear()
        asyncio.run(write(operation, request))
        return sum(hits)

    monkeypatch.setattr(Transaction, "run", profiled)
    return count


def needs(*keys):
    return {"title": "T", "dependsOn": [{"targetTaskId": key, "note": NOTE} for key in keys]}


def writes_to_epics(api, hits_of, size):
    """One epic depends on another. Half the children of each have started."""
    tasks = {"first": needs(), "second": needs("first"), "apart": needs()}
    for n in range(size):
        tasks[f"a{n}"] = {"title": "T", "parentId": "first", "status": ["PLANNED", "DONE"][n % 2]}
        status = ["PLANNED", "IN_PROGRESS"][n % 2]
        tasks[f"b{n}"] = {"title": "T", "parentId": "second", "status": status}
    ref = api.plan(project := api.new_project(), tasks)

    def update(key, **changes):
        return hits_of(updates.update_task, task_id=ref[key], **changes)

    def ready():
        return api.project(project, "progress { ready }")["progress"]["ready"]

    hits = {"cancel": update("first", status=TaskStatus.CANCELLED)}
    assert ready() == size // 2 + 1
    hits["edit a child"] = update("a1", execution_record="More")
    hits["move a task in"] = update("apart", parent_id=ref["first"])
    assert ready() == 0
    hits["cancel that"] = update("apart", status=TaskStatus.CANCELLED)
    hits["reopen"] = update("first", status=TaskStatus.PLANNED)
    assert ready() == size // 2
    return hits


def writes_to_a_chain(api, hits_of, size):
    """A chain of cancelled tasks, each with a dependent and a prerequisite of its own."""
    tasks = {"c0": needs(), "apart": needs()}
    for n in range(1, size + 1):
        tasks[f"p{n}"] = needs() | {"status": "DONE"}
        tasks[f"c{n}"] = needs(f"c{n - 1}", f"p{n}") | {"status": "CANCELLED"}
        tasks[f"d{n}"] = needs(f"c{n}")
    ref = api.plan(project := api.new_project(), tasks)

    def link(source, target):
        ends = {"source_task_id": ref[source], "target_task_id": ref[target]}
        return ends | {"edge_type": EdgeType.DEPENDS_ON, "note": NOTE}

    def ready():
        return api.project(project, "progress { ready }")["progress"]["ready"]

    hits = {"finish": hits_of(updates.update_task, task_id=ref["c0"], status=TaskStatus.DONE)}
    assert ready() == size + 1
    hits["link"] = hits_of(edges.create_edge, **link("c1", "apart"))
    assert ready() == 1
    every = [link(f"c{n}", "apart") for n in range(2, size)]
    every += [link(f"d{n + 1}", f"d{n}") for n in range(1, size)]
    hits["link all"] = hits_of(plans.apply_plan, project_id=project, edges=every)
    return hits


@pytest.mark.parametrize("writes", [writes_to_epics, writes_to_a_chain])
def test_writes_near_cancelled_work_are_linear(api, hits_of, writes):
    small, large = (writes(api, hits_of, size) for size in (30, 120))
    growth = {name: large[name] / small[name] for name in small}
    assert {name: times for name, times in growth.items() if times > 4.5} == {}
