"""What an answer costs, how large it may be, and what it says after a write."""

import json

import psutil
import pytest
import strawberry
from graphql import GraphQLList, GraphQLObjectType, GraphQLString, get_nullable_type, graphql_sync
from support.client import Api, mutation_text, unique
from support.sockets import socket_to
from test_database_work import round_trips

from piyaz_gql.api.common import Page, declaration_of, resolves
from piyaz_gql.api.executor import Executor
from piyaz_gql.api.schema import schema
from piyaz_gql.api.scope import Scope
from piyaz_gql.api.values import Link
from piyaz_gql.model import pages, records
from piyaz_gql.model.enums import LinkKind

NEWER = "application/graphql-response+json"
TEXT = ("lorem ipsum dolor sit\n" * 30_000)[:500_000]
BRIEFING = "context(depth: AGENT, maxBytes: 2000000) { markdown }"
TEXTS = "description implementationPlan executionRecord"


def aliased(field, count):
    return " ".join(f"a{n}: {field}".replace("#", str(n)) for n in range(count))


def codes_of(body):
    return {error["extensions"]["code"] for error in body["errors"]}


@pytest.mark.parametrize(
    ("selection", "cost"),
    [
        ("ref title tags __typename", 4),
        (TEXTS, 75),
        ("acceptanceCriteria { id text } decisions { id } links { url }", 15),
        ("context { markdown }", 109),
        ("context(maxBytes: 400000) { sections { markdown } }", 202),
        ("history { nodes { before after } }", 506),
        ("upstream(first: 2) { nodes { task { ref } } }", 105),
        ("project { overview(maxBytes: 8000) criticalPath { length } }", 1004),
    ],
)
def test_fields_cost_what_they_did_in_the_first_release(api, selection, cost):
    lists = f"tasks(first: 250) {{ nodes {{ {selection} }} }}"
    _, message = api.error(f"{{ projects(first: 250) {{ nodes {{ {lists} }} }} }}")
    assert f"cost is {6 + 250 * (201 + 250 * cost):,};" in message


def test_every_text_list_and_field_that_reads_states_its_cost():
    def is_unpriced(field):
        kind, declared = get_nullable_type(field.type), declaration_of(field)
        has_a_size = kind is GraphQLString or isinstance(kind, GraphQLList)
        return (has_a_size or declared.is_async) and "cost" not in declared.metadata

    served = schema._schema
    fields = {
        f"{name}.{field_name}": field
        for name, kind in served.type_map.items()
        if isinstance(kind, GraphQLObjectType) and not name.startswith("__")
        if kind not in (served.mutation_type, served.subscription_type)
        for field_name, field in kind.fields.items()
    }
    assert "Task.title" in fields
    assert [name for name, field in fields.items() if is_unpriced(field)] == []


def test_a_plans_answer_costs_by_its_tasks(api, project):
    tasks = [{"key": str(n), "task": {"title": "T"}} for n in range(2000)]
    plan = mutation_text("planApply", "created { task { context { markdown } } }")
    assert api.query(plan, input={"projectId": project, "tasks": tasks[:2]})
    assert api.error(plan, input={"projectId": project, "tasks": tasks})[0] == "LIMIT_EXCEEDED"


def test_a_query_that_passed_is_weighed_again_with_other_variables(api):
    lists = "projects(first: $n) { nodes { tasks(first: $n) { nodes { description } } } }"
    assert api.query(f"query($n: Int!) {{ {lists} }}", n=1)
    assert api.error(f"query($n: Int!) {{ {lists} }}", n=250)[0] == "LIMIT_EXCEEDED"


def test_a_socket_is_told_why_an_operation_may_not_run(api):
    too_costly = (
        "{ projects(first: 250) { nodes { tasks(first: 250) { nodes { description } } } } }"
    )
    for query, code in [(too_costly, "LIMIT_EXCEEDED"), ("{ nothing }", "INVALID_INPUT")]:
        with socket_to(api) as socket:
            socket.start(query)
            assert socket.error_code() == code


@pytest.fixture(scope="module")
def large(api):
    """A project whose texts hold 75 MB."""
    project = api.new_project()
    task = {"title": "T", "implementationPlan": TEXT, "executionRecord": "é" * 500_000}
    for _ in range(5):
        api.plan(project, {str(n): task for n in range(10)})
    yield project
    api.do("projectDelete", projectId=project, preview=False)


def test_a_response_past_its_limit_is_refused_without_being_built(new_server, large):
    def of_task(selection):
        return f'task(id: "{large}-1") {{ {selection} }}'

    def of_tasks(selection):
        return f'project(id: "{large}") {{ tasks {{ nodes {{ {selection} }} }} }}'

    selections = [
        of_task(aliased(BRIEFING, 300)),
        of_task(aliased(BRIEFING.replace("2000000", "1#999"), 200)),
        of_task(aliased("executionRecord", 900)),
        aliased(of_task("implementationPlan executionRecord"), 300),
        aliased(of_tasks(TEXTS), 20),
        of_tasks(BRIEFING),
        of_tasks("x" * 2_000_000 + ": ref"),
    ]
    with new_server() as server, Api(server.url, server.token) as api:
        for selection in selections:
            body = api.post(f"{{ {selection} }}").json()
            assert (body["data"], codes_of(body)) == (None, {"LIMIT_EXCEEDED"})
            assert "64 MiB" in body["errors"][0]["message"]
            assert psutil.Process(server.process.pid).memory_info().rss < 700e6
        assert api.metric("piyaz_gql_statements_total")["find_tasks"] < 60


def test_a_history_past_the_limit_is_refused_and_a_page_of_it_is_whole(api, project):
    ref, texts = api.new_task(project), [letter * 500_000 for letter in "ab"]
    for text in texts:
        api.do("taskUpdate", "__typename", taskId=ref, implementationPlan=text)
    history = "history(first: 2) { nodes { before after } }"
    both = [{"before": texts[0], "after": texts[1]}, {"before": None, "after": texts[0]}]
    assert api.project(project, history) == api.task(ref, history) == {"history": {"nodes": both}}
    code, message = api.error(f'{{ project(id: "{project}") {{ {aliased(history, 50)} }} }}')
    assert code == "LIMIT_EXCEEDED" and "64 MiB" in message


def test_a_large_response_within_the_limit_is_whole(api, large):
    page = api.project(large, f"tasks(first: 40) {{ nodes {{ {TEXTS} }} }}")["tasks"]["nodes"]
    whole = {"description": "", "implementationPlan": TEXT, "executionRecord": "é" * 500_000}
    assert page == [whole] * 40


def test_the_long_texts_of_nested_lists_cost_one_more_round_trip(api):
    project, _ = api.graph("A>B>C>D")

    def trips(field):
        nested = f"tasks {{ nodes {{ blockers {{ nodes {{ {field} }} }} }} }}"
        return round_trips(api, f'{{ project(id: "{project}") {{ {nested} }} }}')

    assert trips("description") == trips("title") + 1


@pytest.mark.parametrize(
    "selection",
    [
        "context(maxBytes: 10) { markdown }",
        "blockers(first: 251) { totalCount }",
        "upstream(maxHops: 0) { totalCount }",
        "contextChanges(sinceRevision: -1) { totalCount }",
        "project { overview(maxBytes: 2000001) }",
    ],
)
def test_a_value_out_of_range_in_a_mutations_selection_is_refused_before_the_write(
    api, project, selection
):
    ref = api.new_task(project)
    claim = mutation_text("claimAcquire", f"claimToken task {{ {selection} }}")
    code, _ = api.error(claim, input={"taskId": ref, "worker": "w"})
    assert code in ("INVALID_INPUT", "LIMIT_EXCEEDED")
    assert api.task(ref, "state attempts") == {"state": "READY", "attempts": 0}


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        ('history(after: "nonsense") { totalCount }', "cursor"),
        (aliased(BRIEFING, 200), "64 MiB"),
        (aliased("description", 200), "64 MiB"),
    ],
    ids=["cursor", "briefings", "texts"],
)
def test_a_claim_whose_answer_fails_is_unavailable_and_has_its_token(
    api, project, selection, cause
):
    ref = api.new_task(project, description=TEXT)
    claim = mutation_text("claimAcquire", f"task {{ {selection} }} claimToken hints {{ code }}")
    body = api.post(claim, input={"projectId": project, "worker": "w"}).json()
    assert codes_of(body) == {"UNAVAILABLE"} and cause in body["errors"][0]["message"]
    api.do("claimRenew", taskId=ref, claimToken=body["data"]["claimAcquire"]["claimToken"])


def test_plain_rows_skip_the_resolvers_even_with_the_typename_that_apollo_adds():
    @strawberry.type
    class Query:
        @resolves(Page[Link], "Some links.")
        def links(self) -> object:
            return pages.Page([records.Link(LinkKind.PULL_REQUEST, "url")] * 3, 3, False, None)

    def noting(resolve, source, info):
        resolved.append(info.field_name)
        return resolve(source, info)

    resolved = []
    result = graphql_sync(
        strawberry.Schema(Query)._schema,
        "{ links { __typename totalCount nodes { __typename kind to: url } } }",
        context_value=Scope(call=None),
        middleware=[noting],
        executor_class=Executor,
    )
    rows = [{"__typename": "Link", "kind": "PULL_REQUEST", "to": "url"}] * 3
    assert result.data == {"links": {"__typename": "LinkPage", "totalCount": 3, "nodes": rows}}
    assert resolved == ["links"]


@pytest.mark.parametrize(
    "selection",
    [
        'task(id: "SHOP-9") { __typename ref context { __typename markdown } }',
        'task(id: "SHOP-9") { ... on Task { briefing: context(depth: SUMMARY) { markdown } } }',
        'project(id: "SHOP") { __typename ready { __typename nodes { __typename ref } } }',
    ],
)
def test_the_commonest_reads_take_one_round_trip_however_they_are_written(api, selection):
    assert round_trips(api, f"{{ {selection} }}") == 1


def test_what_was_read_ahead_goes_only_to_the_field_that_asked_for_it(api):
    both = api.task("SHOP-9", "a: context(depth: AGENT) { depth } b: context { depth }")
    assert both == {"a": {"depth": "AGENT"}, "b": {"depth": "WORKING"}}
    lists = api.project("SHOP", "a: ready(first: 1) { nodes { ref } } b: ready { nodes { ref } }")
    assert lists["a"]["nodes"] == lists["b"]["nodes"][:1] != lists["b"]["nodes"]


def test_the_viewer_is_the_callers_token(api):
    secret = api.do("tokenCreate", name=(name := unique()), role="READ")["secret"]
    with Api(api.url, secret) as reader:
        assert reader.query("{ viewer { name role } }")["viewer"] == {"name": name, "role": "READ"}


def ask(api, query, accept, **variables):
    body = {"query": query, "variables": variables}
    return api.http.post("/graphql", json=body, headers={"Accept": accept})


@pytest.mark.parametrize(
    ("accept", "served"),
    [
        (NEWER, NEWER),
        (f"{NEWER}, application/json;q=0.9", NEWER),
        (f"application/json, {NEWER.upper()}; charset=utf-8", NEWER),
        (f"{NEWER};q=0.5, application/json", "application/json"),
        (f"{NEWER};q=0, */*", "application/json"),
        ("*/*", "application/json"),
    ],
)
def test_the_media_type_is_the_one_that_the_client_prefers(api, accept, served):
    for query in ("{ __typename }", ""):
        assert ask(api, query, accept).headers["content-type"].partition(";")[0] == served


@pytest.mark.parametrize(
    "query",
    [
        "{",
        "{ nothing }",
        "query($id: ID!) { task(id: $id) { id } }",
        "query A { __typename } query B { __typename }",
        "{ " + "__typename " * 1001 + "}",
    ],
    ids=["syntax", "validation", "variables", "operation", "limit"],
)
def test_a_request_error_has_no_data_under_the_newer_media_type(api, query):
    newer, older = ask(api, query, NEWER), ask(api, query, "application/json")
    assert (newer.status_code, list(newer.json())) == (400, ["errors"])
    assert (older.status_code, older.json()) == (200, {"data": None, **newer.json()})


def test_a_field_error_comes_with_data_under_the_newer_media_type(api):
    response = ask(api, '{ task(id: "SHOP-1") { context(maxBytes: 1) { depth } } }', NEWER)
    assert (response.status_code, response.json()["data"]) == (200, {"task": None})


def test_a_mutation_by_get_is_not_allowed(api, project):
    variables = json.dumps({"input": {"projectId": project, "title": "New"}})
    asked = {"query": mutation_text("projectUpdate"), "variables": variables}
    response = api.http.get("/graphql", params=asked)
    assert (response.status_code, response.headers["allow"]) == (405, "POST")
    assert api.revision(project) == 1
