import os
import secrets
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from neo4j import GraphDatabase
from support.client import Api
from support.quick_java import use_quick_java
from support.servers import Server

from piyaz_gql.embedded.neo4j import EmbeddedNeo4j
from piyaz_gql.settings import Settings

NEO4J_IMAGE = "neo4j:2026.08.1"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--neo4j",
        default="embedded",
        help="embedded, testcontainers, or the URI of a database with no projects "
        "(with NEO4J_USERNAME and NEO4J_PASSWORD)",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: builds or runs the whole system from outside")
    is_given = config.getoption("--neo4j") not in ("embedded", "testcontainers")
    if is_given and config.getoption("numprocesses", None):
        raise pytest.UsageError("With -n each worker needs its own Neo4j, so --neo4j takes no URI.")


def stop_unless_scratch(uri, auth):
    with GraphDatabase.driver(uri, auth=auth) as driver:
        (count,) = driver.execute_query("MATCH (p:Project) RETURN count(p)").records[0]
    if count:
        message = f"{uri} holds projects, which the tests would change or delete. Use an empty one."
        pytest.exit(message, pytest.ExitCode.USAGE_ERROR)


@pytest.fixture(scope="session")
def neo4j(request, tmp_path_factory):
    """The settings that point a server at the tests' database. Each worker has its own."""

    def login(uri, username, password):
        return {"NEO4J_URI": uri, "NEO4J_USERNAME": username, "NEO4J_PASSWORD": password}

    choice = request.config.getoption("--neo4j")
    if choice == "embedded":
        use_quick_java()
        own = Settings()
        folder = tmp_path_factory.mktemp("neo4j")
        with EmbeddedNeo4j(folder, own.cache_dir, mirror=own.maven_mirror) as database:
            database.wait_until_ready()
            yield login(database.uri, database.username, database.password)
    elif choice == "testcontainers":
        from testcontainers.community.neo4j import Neo4jContainer

        container = Neo4jContainer(NEO4J_IMAGE)
        for feature in ("dbms_usage__report", "dbms_fleet__manager", "server_fleet__discovery"):
            container.with_env(f"NEO4J_{feature}_enabled", "false")
        with container:
            yield login(container.get_connection_url(), container.username, container.password)
    else:
        auth = os.getenv("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]
        stop_unless_scratch(choice, auth)
        yield login(choice, *auth)


@pytest.fixture(scope="session")
def driver(neo4j):
    """For the few tests that are about the database itself: plans, formats, leftovers."""
    auth = neo4j["NEO4J_USERNAME"], neo4j["NEO4J_PASSWORD"]
    with GraphDatabase.driver(neo4j["NEO4J_URI"], auth=auth) as driver:
        yield driver


@pytest.fixture(scope="session")
def new_server(neo4j, tmp_path_factory):
    """Makes servers on the shared database. They need a token, since tests create others."""
    token = secrets.token_urlsafe(24)

    def make(*arguments, **settings):
        folder = tmp_path_factory.mktemp("server")
        return Server(folder, *arguments, **{**neo4j, "PIYAZ_GQL_ADMIN_TOKEN": token, **settings})

    return make


@pytest.fixture(scope="session")
def server(new_server):
    with new_server("--example") as server:
        yield server


@pytest.fixture(scope="session")
def api(server):
    with Api(server.url, server.token) as api:
        yield api


@pytest.fixture(scope="session")
def other_api(new_server, server):
    """A second server process on the same database."""
    with new_server() as other, Api(other.url, other.token) as api:
        yield api


@pytest.fixture
def project(api):
    return api.new_project()


@pytest.fixture(scope="session")
def real_graphs():
    folder = Path(__file__).parents[2] / "shared" / "graphs"
    if not folder.is_dir():
        pytest.skip("the real task files are not beside this checkout")
    return folder
