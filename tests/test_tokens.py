"""Tokens that end by themselves: a run's, a browser's, and a sign-in link's code."""

import asyncio

import httpx
import pytest
from support.client import Api, unique
from support.commands import Cli
from support.servers import eventually

from piyaz_gql.client import Client, ExitCode, Failure, read_only_token, run_tokens
from piyaz_gql.client.address import login_for
from piyaz_gql.operations.access.keyring import stored_tokens


def viewer(api, secret):
    with Api(api.url, secret) as caller:
        return (caller.post("{ viewer { name role } }").json().get("data") or {}).get("viewer")


def new_secret(api, role, **given):
    return api.do("tokenCreate", **{"name": unique(), "role": role, **given})["secret"]


def sign_in(api, code):
    return httpx.post(f"{api.url}/signin", json={"code": code}, trust_env=False, verify=False)


def test_a_runs_token_reads_one_project_until_the_run_ends(api, project):
    runner = Client(api.url, new_secret(api, "WRITE", projectIds=[project]))
    with read_only_token(runner, project) as secret, Api(api.url, secret) as agent:
        assert agent.project(project, "identifier") == {"identifier": project}
        assert agent.project("SHOP", "identifier") is None
        assert agent.refused("taskCreate", projectId=project, task={"title": "x"}) == "FORBIDDEN"
        longer = {"name": viewer(api, secret)["name"], "expiresInSeconds": 60}
        assert agent.refused("tokenRenew", **longer) == "FORBIDDEN"
    assert viewer(api, secret) is None


def test_a_runs_token_is_renewed_while_the_run_lasts(api, project, monkeypatch):
    monkeypatch.setattr(run_tokens, "_RENEW_EVERY_SECONDS", 0.05)
    with read_only_token(Client(api.url, api.token), project) as secret:
        name = viewer(api, secret)["name"]

        def expiry():
            tokens = api.query("{ tokens { name expiresAt } }")["tokens"]
            return next(token["expiresAt"] for token in tokens if token["name"] == name)

        first = expiry()
        eventually(lambda: expiry() > first)


def test_a_token_runs_out_and_frees_its_name(api, driver):
    secret = new_secret(api, "READ", name=(name := unique()), expiresInSeconds=1)
    eventually(lambda: viewer(api, secret) is None)
    assert viewer(api, new_secret(api, "READ", name=name))
    count = "MATCH (t:Token {name: $name}) RETURN count(t)"
    assert driver.execute_query(count, name=name).records[0][0] == 1


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"role": "WRITE"}, "FORBIDDEN"),
        ({"expiresInSeconds": None}, "FORBIDDEN"),
        ({"expiresInSeconds": 3_601}, "FORBIDDEN"),
        ({"expiresInSeconds": 0}, "INVALID_INPUT"),
        ({"projectIds": None}, "FORBIDDEN"),
        ({"projectIds": ["SHOP"]}, "NOT_FOUND"),
    ],
)
def test_a_writer_makes_no_token_beyond_that(api, project, change, code):
    allowed = {"name": unique(), "role": "READ", "expiresInSeconds": 3_600, "projectIds": [project]}
    with Api(api.url, new_secret(api, "WRITE", projectIds=[project])) as writer:
        assert writer.refused("tokenCreate", **allowed | change) == code
        assert writer.do("tokenCreate", **allowed)["secret"]


def test_a_link_signs_in_once_as_its_maker_and_ends_with_its_maker(api, project, tmp_path):
    maker = new_secret(api, "WRITE", name=(name := unique()), projectIds=[project])
    link = Cli(api.url, maker, tmp_path)("open", project, "--print").strip()
    address, code = link.split("#signin=")
    assert address == f"{api.url}/?project={project}" and viewer(api, code) is None

    secret = sign_in(api, code).json()["token"]
    assert secret != maker and viewer(api, secret) == {"name": name, "role": "WRITE"}
    again = sign_in(api, code)
    assert again.status_code == 401 and "piyaz-gql open" in again.text
    assert sign_in(api, maker).status_code == sign_in(api, secret).status_code == 401
    assert sign_in(api, 7).status_code == 400
    with Api(api.url, secret) as browser:
        assert browser.project("SHOP", "id") is None
        short_lived = new_secret(browser, "READ", projectIds=[project], expiresInSeconds=600)

    api.do("tokenRevoke", name=name)
    assert viewer(api, secret) is viewer(api, short_lived) is None


@pytest.mark.parametrize(
    ("headers", "is_served"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, True),
        ({"Host": "tasks.example:443", "Origin": "https://tasks.example"}, True),
        ({"Host": "tasks.example"}, True),
        ({"Origin": "https://other.example"}, False),
        ({"Origin": "null"}, False),
        ({"Host": "rebound.example:8000", "Origin": "http://rebound.example:8000"}, False),
    ],
)
def test_mcp_checks_the_origin_of_a_caller_with_a_token_too(api, headers, is_served):
    assert (api.http.post("/mcp", headers=headers).status_code != 403) == is_served


def test_no_token_goes_to_another_machine_unencrypted_unless_allowed(monkeypatch):
    monkeypatch.delenv("PIYAZ_GQL_INSECURE", raising=False)
    for url in ("https://tasks.invalid", "http://localhost:1", "http://[::1]:1"):
        assert login_for(url, "secret").token == "secret"
    assert login_for("http://tasks.invalid", None).headers == {}
    with pytest.raises(Failure, match="--insecure") as failure:
        login_for("http://tasks.invalid", "secret")
    assert failure.value.exit_code is ExitCode.USAGE
    monkeypatch.setenv("PIYAZ_GQL_INSECURE", "1")
    assert login_for("http://tasks.invalid", "secret").token == "secret"


@pytest.mark.parametrize("half", [{}, {"digest": "d"}])
def test_tokens_are_read_again_if_one_was_just_coming_or_going(half):
    whole = {"id": "i", "digest": "d", "name": "run", "role": "READ", "created_at": 1}
    answers = [[half, whole], [whole]]

    class Database:
        async def run(self, name):
            return (answers.pop(0),)

    assert [token.name for token in asyncio.run(stored_tokens(Database()))] == ["run"]
