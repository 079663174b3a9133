"""Past a limit the refusal names it, and no input gives a 500."""

import base64
import json
import socket
from contextlib import closing

import pytest
from graphql import get_introspection_query
from hypothesis import given, settings
from hypothesis import strategies as st
from support.client import NOTE, Api, edge

JSON = {"Content-Type": "application/json"}


def many(count):
    return [str(n) for n in range(count)]


@pytest.mark.parametrize(
    ("field", "limit", "make"),
    [
        ("title", 1000, lambda n: "é" * n),
        ("category", 200, lambda n: "é" * n),
        ("tags", 200, lambda n: ["é" * n]),
        ("description", 500_000, lambda n: "é" * n),
        ("implementationPlan", 500_000, lambda n: "é" * n),
        ("executionRecord", 500_000, lambda n: "é" * n),
        ("acceptanceCriteria", 50_000, lambda n: ["é" * n]),
        ("decisions", 50_000, lambda n: ["é" * n]),
        ("externalId", 1000, lambda n: "😀" * n),
        ("files", 5000, many),
        ("tags", 1000, many),
        ("assignees", 1000, many),
        ("acceptanceCriteria", 1000, many),
        ("decisions", 1000, many),
        ("links", 1000, lambda n: [f"https://example.com/{name}" for name in many(n)]),
    ],
)
def test_a_task_holds_up_to_each_limit_and_no_more(api, project, field, limit, make):
    assert api.new_task(project, **{"title": "x", field: make(limit)})
    task = {"title": "x", field: make(limit + 1)}
    (error,) = api.attempt("taskCreate", projectId=project, task=task)["userErrors"]
    assert error["code"] == "LIMIT_EXCEEDED" and f"{limit:,}" in error["message"]


def test_a_limit_also_holds_for_what_is_added_bit_by_bit(api, project):
    ref = api.new_task(project, tags=many(1000), executionRecord="x" * 499_999)
    assert api.refused("taskUpdate", taskId=ref, addTags=["more"]) == "LIMIT_EXCEEDED"
    assert api.refused("taskUpdate", taskId=ref, appendExecutionRecord="y") == "LIMIT_EXCEEDED"


def test_notes_and_workers_have_limits(api):
    project, task = api.graph("A B")
    long_note = edge(task["A"], task["B"], note=NOTE.ljust(50_001))
    assert api.refused("edgeCreate", **long_note) == "LIMIT_EXCEEDED"
    assert api.refused("claimAcquire", projectId=project, worker="w" * 201) == "LIMIT_EXCEEDED"


def test_a_plan_holds_5000_tasks_and_20000_edges(api, project):
    tasks = [{"key": key, "task": {"title": "x"}} for key in many(5001)]
    edges = [edge(str(n), str(n - back)) for n in range(5, 4006) for back in range(1, 6)]
    plan = {"projectId": project, "tasks": tasks[:5000], "edges": edges[:20_000]}
    assert api.refused("planApply", **plan | {"tasks": tasks}) == "LIMIT_EXCEEDED"
    assert api.refused("planApply", **plan | {"edges": edges[:20_001]}) == "LIMIT_EXCEEDED"
    assert api.do("planApply", **plan)["edgeCount"] == 20_000


UNREADABLE = [{"not": "an item"}]  # reading one would be INVALID_INPUT


@pytest.mark.parametrize(
    ("plan", "field"),
    [
        ({"tasks": UNREADABLE * 50_000}, ["tasks"]),
        ({"edges": UNREADABLE * 20_001}, ["edges"]),
        ({"addRules": UNREADABLE * 5_000}, ["addRules"]),
        ({"tasks": [{"key": "a", "task": {"dependsOn": UNREADABLE * 900}}] * 23}, ["edges"]),
        ({"tasks": [{"task": {"tags": UNREADABLE * 5_000}}]}, ["tasks", "0", "task", "tags"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_list_far_past_its_limit_is_refused_with_its_items_unread(api, project, plan, field):
    (error,) = api.attempt("planApply", projectId=project, **plan)["userErrors"]
    assert (error["code"], error["field"]) == ("LIMIT_EXCEEDED", field)


def test_so_is_a_list_in_a_variable_of_its_own_in_a_query(api):
    query = """query($tags: [String!]) { project(id: "SHOP") { ...F } }
      fragment F on Project { tasks(filter: {tags: $tags}) { totalCount } }"""
    code, message = api.error(query, tags=UNREADABLE * 5_000)
    assert code == "LIMIT_EXCEEDED" and "5,000 items" in message


def test_a_project_holds_200000_tasks(api, project, driver):
    driver.execute_query("MATCH (p:Project {identifier: $p}) SET p.total = 199999", p=project)
    api.new_task(project)
    assert api.refused("taskCreate", projectId=project, task={"title": "x"}) == "LIMIT_EXCEEDED"


@pytest.mark.parametrize(
    ("selection", "limit"),
    [
        ('project(id: "SHOP") { tasks(first: 251) { totalCount } }', "250"),
        ("projects(first: -1) { totalCount }", "250"),
        ('task(id: "SHOP-1") { context(maxBytes: 3999) { markdown } }', "4,000"),
        ('task(id: "SHOP-1") { version context(maxBytes: 2000001) { markdown } }', "2,000,000"),
        ('project(id: "SHOP") { overview(maxBytes: 0) }', "4,000"),
        ('task(id: "SHOP-1") { upstream(maxHops: 0) { totalCount } }', "maxHops"),
    ],
)
def test_a_value_out_of_range_is_refused_and_never_clamped(api, selection, limit):
    code, message = api.error(f"{{ {selection} }}")
    assert code in ("LIMIT_EXCEEDED", "INVALID_INPUT") and limit in message


def nested(depth):
    """`task`, then pairs of levels, then what is left."""
    pairs, odd = divmod(depth - 2, 3)
    leaf = ["ref", "claim { worker }", "project { progress { total } }"][odd]
    inner = "edges(first: 1) { nodes { targetTask { " * pairs + leaf + " } } }" * pairs
    return f'{{ task(id: "SHOP-9") {{ {inner} }} }}'


def test_depth_15_is_served_and_16_is_not(api):
    assert api.query(nested(15))["task"]
    for depth in (16, 3000):
        code, message = api.error(nested(depth))
        assert code == "LIMIT_EXCEEDED" and "15" in message
    assert api.query(get_introspection_query())["__schema"]["types"]


BRIEFINGS = (
    'project(id: "SHOP") { tasks(first: $n) { nodes { context(depth: AGENT) { markdown } } } }'
)
DOUBLING = (
    " ".join(f"fragment F{n} on Query {{ ...F{n + 1} ...F{n + 1} }}" for n in range(60))
    + " fragment F60 on Query { projects { totalCount } }"
)


@pytest.mark.parametrize(
    "document",
    [
        "query($n: Int!) { " + " ".join(f"a{n}: {BRIEFINGS}" for n in range(20)) + " }",
        """query($n: Int!) { projects(first: $n) { nodes { ...P } } }
          fragment P on Project { tasks(first: $n) { nodes { blockers { nodes { ref } } } } }""",
        """query($m: Int! = 250) { projects(first: $m) { nodes {
          tasks(first: $m) { nodes { context { markdown } } } } } }""",
        "{ ...F0 } " + DOUBLING,
        "{ " + "__typename " * 1001 + "}",
        "{ task(id: [" + "1," * 100_001 + "]) { id } }",
    ],
    ids=["aliases", "fragments", "defaults", "doubling", "fields", "tokens"],
)
def test_cost_is_refused_before_anything_runs(api, document):
    assert api.query(f"query($n: Int!) {{ {BRIEFINGS} }}", n=250)
    body = api.post(document, n=250).json()
    assert (body["data"], body["errors"][0]["extensions"]["code"]) == (None, "LIMIT_EXCEEDED")


@pytest.mark.parametrize(("path", "size"), [("/graphql", 32), ("/mcp", 32), ("/import", 512)])
def test_an_oversized_body_is_refused_unread(api, server, path, size):
    with closing(socket.create_connection(("127.0.0.1", server.port))) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {api.token}\r\n"
        connection.sendall(f"{head}Content-Length: {size * 2**20 + 1}\r\n\r\n".encode())
        with connection.makefile("rb") as answer:
            assert b" 413 " in answer.readline()


@pytest.mark.parametrize("path", ["/graphql", "/mcp"])
def test_a_body_with_no_stated_length_is_counted(api, path):
    headers = JSON | {"Accept": "application/json"}
    response = api.http.post(path, content=(b" " * 2**20 for _ in range(33)), headers=headers)
    assert response.status_code == 413


def test_a_setting_moves_the_import_limit(new_server):
    with new_server(PIYAZ_GQL_MAX_IMPORT_BYTES=100) as server, Api(server.url, server.token) as api:
        response = api.import_file(" " * 101)
    assert response.status_code == 413 and "100 bytes" in response.text


TYPENAME = {"query": "{ __typename }"}
TASK = {"query": "query($id: ID!) { task(id: $id) { id } }"}


@pytest.mark.parametrize("path", ["/graphql", "/mcp"])
@pytest.mark.parametrize(
    "body",
    [
        *(b"", b"\xff\xfe{", b"null", b"7", b'"x"', b"[]", b"[1]", b"{}", b"[" * 100_000),
        b'{"query": "{ __typename }", "variables": {"x": NaN}}',
        *(
            json.dumps(body).encode()
            for body in [
                {"query": 5},
                {"query": ""},
                {"query": "\0"},
                {"query": "fragment F on Query { ...F } { ...F }"},
                {"query": "query A { __typename } query B { __typename }"},
                {"query": 'subscription { events(projectId: "SHOP") { revision } }'},
                {"query": '{ task(id: "\\ud800") { id } }'},
                {"query": "{ task(id: " + "[" * 5000 + "]" * 5000 + ") { id } }"},
                {"query": "{ projects(first: 1e999) { totalCount } }"},
                {"query": "{ projects(first: " + "9" * 5000 + ") { totalCount } }"},
                TYPENAME | {"variables": []},
                TYPENAME | {"variables": "x"},
                TYPENAME | {"operationName": "missing"},
                TYPENAME | {"operationName": {}},
                TASK | {"variables": {"id": "\ud800"}},
                TASK | {"variables": {"id": {"a": [None]}}},
            ]
        ),
    ],
    ids=lambda body: repr(body[:60]),
)
def test_a_malformed_request_gets_an_error_that_is_not_ours(api, path, body):
    response = api.http.post(path, content=body, headers=JSON | {"Accept": "application/json"})
    assert response.status_code < 500 and "INTERNAL" not in response.text
    assert "error" in response.text


LISTS = [
    "projects(after: $after) { totalCount }",
    *(
        f"{root} {{ {name}(after: $after) {{ totalCount }} }}"
        for root, names in {
            'project(id: "SHOP")': ["tasks", "ready", "history", "executionOrder"],
            'task(id: "SHOP-9")': ["edges", "upstream"],
        }.items()
        for name in names
    ),
]
FORGED = st.builds(
    lambda order, key: base64.urlsafe_b64encode(f"{order}:{key}".encode()).decode(),
    st.sampled_from(["projects", "tasks", "queue", "history", "steps", "edges", "upstream"]),
    st.integers(-(2**70), 2**70) | st.text(max_size=5),
)


@settings(max_examples=80)
@given(st.text() | FORGED)
def test_a_made_up_cursor_is_invalid_input(api, cursor):
    answers = [api.post(f"query($after: String) {{ {x} }}", after=cursor).json() for x in LISTS]
    found = [error["extensions"]["code"] for body in answers for error in body.get("errors", ())]
    assert set(found) == {"INVALID_INPUT"} and len(found) >= len(LISTS) - 1


def test_an_unexpected_failure_is_masked_and_logged_under_the_requests_id(api, server, driver):
    project, task = api.graph("A")
    driver.execute_query("MATCH (t:Task {ref: $ref}) SET t.created_at = 'secret'", ref=task["A"])
    response = api.post("query($id: ID!) { task(id: $id) { createdAt } }", id=task["A"])
    (error,) = response.json()["errors"]
    request_id = response.headers["x-request-id"]
    assert error["extensions"]["code"] == "INTERNAL" and "timedelta" not in error["message"]
    assert request_id in error["message"] and f"Request {request_id} failed" in server.log
    api.do("projectDelete", projectId=project, preview=False)


def test_metrics_count_requests_refusals_and_lock_waits(api, project):
    names = ["requests_total", "refusals_total", "request_seconds_count", "lock_wait_seconds_count"]
    keys = ["/graphql 200", "SELF_EDGE", "/graphql", ""]
    ref = api.new_task(project)

    def counts():
        return [api.metric(f"piyaz_gql_{n}").get(k, 0) for n, k in zip(names, keys, strict=True)]

    before = counts()
    api.refused("edgeCreate", **edge(ref, ref))
    assert counts() == [count + 1 for count in before]
