"""Every way in, tried with each role, with a token for another project, and with none."""

import json

import pytest
from support.client import SELECTIONS, Api, edge, mutation_text, unique
from support.servers import eventually
from support.sockets import EVENTS, socket_to
from support.stored_runs import new_run, start
from websockets.exceptions import ConnectionClosed

from piyaz_gql.routes.table import all_routes

ROLES = ["READ", "WRITE", "ADMIN"]
BEADS = '{"id": "a-1", "title": "Imported"}'


class World:
    """A fresh project, with something for each operation to work on."""

    def __init__(self, api):
        self.project, self.task = api.graph("A>B C D R(in_review) F(done)")
        self.run = start(api, self.project, self.task["D"])
        api.update(self.task["F"], landedCommit="a" * 40)
        self.question = api.new_task(self.project, kind="QUESTION")
        self.edge = api.every(self.project, "edges", "id")[0]["id"]
        claim = api.do("claimAcquire", taskId=self.task["D"], worker="w")
        self.held = {"taskId": self.task["D"], "claimToken": claim["claimToken"]}
        self.token = api.do("tokenCreate", name=unique(), role="READ")["token"]["name"]
        self.short_lived = api.do("tokenCreate", name=unique(), role="READ", expiresInSeconds=600)[
            "token"
        ]["name"]


def code_in(response):
    errors = (
        response.json().get("errors")
        if response.headers["content-type"].endswith("/json")
        else None
    )
    assert errors or response.status_code == 200
    return errors and errors[0]["extensions"]["code"]


def query(text, given=lambda w: {}):
    def attempt(api, world):
        response = api.post(text, **given(world))
        return code_in(response) or (None if all(response.json()["data"].values()) else "NOT_FOUND")

    return attempt


def mutation(name, given):
    def attempt(api, world):
        response = api.post(mutation_text(name, "__typename"), input=given(world))
        errors = code_in(response) or response.json()["data"][name]["userErrors"]
        return errors if isinstance(errors, str) else next((e["code"] for e in errors), None)

    return attempt


def tool(name, given):
    def attempt(api, world):
        response = api.post_tool(name, **given(world))
        if code := code_in(response):
            return code
        result = response.json()["result"]
        return result["content"][0]["text"].split()[0].rstrip(":") if result["isError"] else None

    return attempt


def subscribe(api, world, text=EVENTS):
    try:
        with socket_to(api) as socket:
            socket.start(text, id=world.project, after=0)
            return socket.error_code()
    except ConnectionClosed as closed:
        assert closed.rcvd.code == 4403
        return "UNAUTHENTICATED"


def in_project(**more):
    return lambda w: {"projectId": w.project, **more}


def on_task(**more):
    return lambda w: {"taskId": w.task["C"], **more}


def on_finished(**more):
    return lambda w: {"taskId": w.task["F"], **more}


def follow_runs(api, world):
    return subscribe(api, world, "subscription($id: ID!) { runs(projectId: $id) { __typename } }")


def new_edge(w):
    return edge(w.task["C"], w.task["A"])


def answer(w):
    return {"questionId": w.question, "answer": "Because"}


def approval(w):
    return {"taskId": w.task["R"], "verdict": "APPROVE"}


# name: the least role, what a token for another project is told, and how to try it
TABLE = {
    "project": (
        "READ",
        "NOT_FOUND",
        query("query($id: ID!) { project(id: $id) { id } }", lambda w: {"id": w.project}),
    ),
    "projects": ("READ", None, query("{ projects { totalCount } }")),
    "task": (
        "READ",
        "NOT_FOUND",
        query("query($id: ID!) { task(id: $id) { id } }", lambda w: {"id": w.task["A"]}),
    ),
    "task with context": (
        "READ",
        "NOT_FOUND",
        query(
            "query($id: ID!) { task(id: $id) { context { markdown } } }",
            lambda w: {"id": w.task["A"]},
        ),
    ),
    "edge": (
        "READ",
        "NOT_FOUND",
        query("query($id: ID!) { edge(id: $id) { id } }", lambda w: {"id": w.edge}),
    ),
    "viewer": ("READ", None, query("{ viewer { role } }")),
    "tokens": ("ADMIN", "FORBIDDEN", query("{ tokens { name } }")),
    "attention": ("READ", None, query("{ attention { totalCount } }")),
    "run": (
        "READ",
        "NOT_FOUND",
        query("query($id: ID!) { run(id: $id) { id } }", lambda w: {"id": w.run}),
    ),
    "runs": ("READ", "NOT_FOUND", follow_runs),
    "events": ("READ", "NOT_FOUND", subscribe),
    **{
        name: (role, outsider, mutation(name, given))
        for name, role, outsider, given in [
            ("projectCreate", "WRITE", "FORBIDDEN", lambda w: {"title": "x"}),
            ("projectUpdate", "WRITE", "NOT_FOUND", in_project(title="x")),
            ("projectDelete", "ADMIN", "NOT_FOUND", in_project(preview=False)),
            ("taskCreate", "WRITE", "NOT_FOUND", in_project(task={"title": "x"})),
            ("taskUpdate", "WRITE", "NOT_FOUND", on_task(title="x")),
            ("taskDelete", "WRITE", "NOT_FOUND", on_task(preview=False)),
            ("taskTell", "WRITE", "NOT_FOUND", on_task(text="Mind the cache")),
            ("taskRedo", "WRITE", "NOT_FOUND", on_finished(note="It is too slow")),
            ("taskRevert", "WRITE", "NOT_FOUND", on_finished(note="It is not wanted")),
            ("taskAcknowledge", "WRITE", "NOT_FOUND", on_finished()),
            ("taskShip", "WRITE", "NOT_FOUND", in_project()),
            ("runReport", "WRITE", "NOT_FOUND", lambda w: in_project(runs=[new_run()])(w)),
            ("runnerReport", "WRITE", "NOT_FOUND", in_project(name="laptop", state="WORKING")),
            ("edgeCreate", "WRITE", "NOT_FOUND", new_edge),
            ("edgeUpdate", "WRITE", "NOT_FOUND", lambda w: {"edgeId": w.edge, "note": "New words"}),
            ("edgeRemove", "WRITE", "NOT_FOUND", lambda w: {"edgeId": w.edge}),
            ("planApply", "WRITE", "NOT_FOUND", in_project()),
            ("claimAcquire", "WRITE", "NOT_FOUND", in_project(worker="w")),
            ("claimRenew", "WRITE", "NOT_FOUND", lambda w: w.held),
            ("claimRelease", "WRITE", "NOT_FOUND", lambda w: w.held),
            ("questionAsk", "WRITE", "NOT_FOUND", on_task(text="Why?")),
            ("questionAnswer", "WRITE", "NOT_FOUND", answer),
            ("reviewSubmit", "WRITE", "NOT_FOUND", approval),
            ("projectRedact", "ADMIN", "NOT_FOUND", in_project(text="Edge note", preview=False)),
            ("tokenCreate", "ADMIN", "FORBIDDEN", lambda w: {"name": unique(), "role": "ADMIN"}),
            (
                "tokenRenew",
                "ADMIN",
                "FORBIDDEN",
                lambda w: {"name": w.short_lived, "expiresInSeconds": 60},
            ),
            ("tokenRevoke", "ADMIN", "FORBIDDEN", lambda w: {"name": w.token}),
        ]
    },
    **{
        f"piyaz_{name}": (role, "NOT_FOUND", tool(name, given))
        for name, role, given in [
            ("context", "READ", on_task()),
            ("query", "READ", in_project(type="list")),
            ("analyze", "READ", on_task(type="downstream")),
            ("edge", "WRITE", lambda w: {"action": "create", **new_edge(w)}),
            ("task", "WRITE", on_task(action="update", title="x")),
            ("project", "WRITE", in_project(action="update", title="x")),
            ("claim", "WRITE", in_project(action="acquire", worker="w")),
            ("plan", "WRITE", in_project()),
        ]
    },
    "/import": ("WRITE", "FORBIDDEN", lambda api, w: code_in(api.import_file(BEADS))),
    "/export/{project}": (
        "READ",
        "NOT_FOUND",
        lambda api, w: code_in(api.http.get(f"/export/{w.project}")),
    ),
    "/signin/code": ("READ", None, lambda api, w: code_in(api.http.post("/signin/code"))),
    "/metrics": ("READ", None, lambda api, w: code_in(api.http.get("/metrics"))),
}
CARRIERS = {"/graphql", "/mcp", "/signin"}  # tried through their operations, or in test_tokens.py
PUBLIC = ["/", "/graphql", "/healthz", "/readyz"]


@pytest.fixture(scope="module")
def callers(api):
    def caller(role, **given):
        return Api(api.url, api.do("tokenCreate", name=unique(), role=role, **given)["secret"])

    elsewhere = [api.new_project()]
    made = {role: caller(role) for role in ROLES}
    made |= {f"outside {role}": caller(role, projectIds=elsewhere) for role in ("READ", "ADMIN")}
    made |= {"nobody": Api(api.url), "impostor": Api(api.url, "pgq_made_up")}
    yield made
    for client in made.values():
        client.http.close()


@pytest.mark.parametrize("name", TABLE)
def test_each_way_in_with_each_kind_of_caller(api, callers, name):
    least_role, outsider, attempt = TABLE[name]
    world = World(api)
    revision = api.revision(world.project)
    assert (
        attempt(callers["nobody"], world)
        == attempt(callers["impostor"], world)
        == "UNAUTHENTICATED"
    )
    assert attempt(callers["outside READ"], world) == outsider
    assert attempt(callers["outside ADMIN"], world) == outsider
    for role in ROLES[: ROLES.index(least_role)]:
        assert attempt(callers[role], world) == "FORBIDDEN"
    assert api.revision(world.project) == revision
    for role in ROLES[ROLES.index(least_role) :]:
        assert attempt(callers[role], World(api)) is None


def test_the_table_leaves_nothing_out(api):
    roots = api.query(
        """{ __schema { queryType { fields { name } } mutationType { fields { name } }
          subscriptionType { fields { name } } } }"""
    )["__schema"]
    operations = {field["name"] for root in roots.values() for field in root["fields"]}

    class NoPages:
        routes = list

    routes = {route.path for route in all_routes(None, object(), NoPages())}
    named = operations | {t["name"] for t in api.tools()} | routes
    assert named - CARRIERS - set(PUBLIC) <= set(TABLE)
    assert set(SELECTIONS) <= set(TABLE)


def test_only_what_holds_no_data_is_public(callers):
    nobody = callers["nobody"].http
    assert [nobody.get(path).status_code for path in PUBLIC] == [200] * len(PUBLIC)
    for path in ("/graphql?query={__typename}", "/anything/new", "/static/%2e%2e/metrics/.."):
        assert nobody.get(path).status_code in (401, 404)
    assert nobody.get("/anything/new").headers["www-authenticate"] == "Bearer"


def test_a_token_for_one_project_works_there_and_learns_of_no_other(api, project):
    own, foreign = api.new_task(project), api.new_task(api.new_project())
    made = api.do(
        "tokenCreate", name=(name := unique()), role="WRITE", projectIds=[project.lower()]
    )
    assert made["token"] == {"name": name, "role": "WRITE", "projects": [project]}
    with Api(api.url, made["secret"]) as limited:
        listed = limited.query("{ projects { totalCount nodes { identifier } } }")["projects"]
        assert listed == {"totalCount": 1, "nodes": [{"identifier": project}]}
        assert limited.refused("edgeCreate", **edge(own, foreign)) == "NOT_FOUND"
        assert limited.refused("taskUpdate", taskId=foreign, title=" ") == "NOT_FOUND"
        limited.update(own, title="Mine")
        assert api.events(project)[-1]["actor"] == name

        api.do("projectDelete", projectId=project, preview=False)
        assert limited.project(api.new_project(identifier=project), "id") is None
        assert limited.project(project, "ready { totalCount }") is None


def test_revocation_holds_in_every_process_and_ends_subscriptions(api, other_api, project):
    secret = api.do("tokenCreate", name=(name := unique()), role="READ")["secret"]
    assert api.refused("tokenCreate", name=name, role="READ") == "INVALID_INPUT"
    with Api(other_api.url, secret) as reader, socket_to(reader) as socket:
        socket.start(id=project, after=0)
        assert socket.revisions(1) == [1]
        api.do("tokenRevoke", name=name)
        assert socket.error_code() == "UNAUTHENTICATED"
        eventually(lambda: reader.post("{ __typename }").status_code == 401, seconds=5)
    assert {"name": name} not in api.query("{ tokens { name } }")["tokens"]


def test_a_sockets_log_line_names_its_token(api, server):
    name = unique("follower")
    secret = api.do("tokenCreate", name=name, role="READ")["secret"]
    with Api(api.url, secret) as reader, socket_to(reader):
        pass
    (line,) = eventually(lambda: [line for line in server.log.splitlines() if name in line])
    assert " WEBSOCKET /graphql 101 " in line


def test_no_secret_is_stored_or_logged(api, server, driver, neo4j):
    secret = api.do("tokenCreate", name=unique("x\ny"), role="READ")["secret"]
    with Api(api.url, secret) as reader:
        request_id = reader.http.get(f"/{secret}?token={secret}").headers["x-request-id"]
    stored = driver.execute_query("MATCH (t:Token) RETURN collect(properties(t))").records[0][0]
    assert secret not in json.dumps(stored)
    (line,) = eventually(lambda: [line for line in server.log.splitlines() if request_id in line])
    assert " GET other 404 " in line and "actor='x\\ny" in line
    for hidden in (secret, server.token, neo4j["NEO4J_PASSWORD"]):
        assert hidden not in server.log
