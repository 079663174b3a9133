"""Which forge gets which token, and what happens when it is away."""

import time

import pytest
from support.github import serving
from support.servers import free_port

from piyaz_gql.client import Failure
from piyaz_gql.forges import open_forge
from piyaz_gql.forges.rest import ForgeAway, ForgeRefused, Rest


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "made-up-for-github")
    monkeypatch.setenv("GITEA_TOKEN", "made-up-for-gitea")
    monkeypatch.setenv("GH_HOST", "hub.invalid")


@pytest.mark.parametrize(
    ("remote", "kind", "url", "api"),
    [
        ("git@github.com:ada/shop.git", None, None, "https://api.github.com"),
        ("https://u:p@github.com/ada/shop/", None, None, "https://api.github.com"),
        ("ssh://git@hub.invalid:22/ada/shop", None, None, "https://hub.invalid/api/v3"),
        (
            "https://u:p@t.invalid:3/git/ada/shop.git",
            "gitea",
            None,
            "https://t.invalid:3/git/api/v1",
        ),
        ("alias:ada/shop", "forgejo", "http://t.invalid/", "http://t.invalid/api/v1"),
    ],
)
def test_the_forge_is_found_from_the_remote(remote, kind, url, api):
    forge = open_forge(remote, kind, url)
    assert (forge.rest.url, forge.repository) == (api, "ada/shop")


@pytest.mark.parametrize(
    ("remote", "kind", "is_users_choice", "advice"),
    [
        ("https://other.invalid/ada/shop", "github", True, "--forge-url"),
        ("https://other.invalid/ada/shop", "gitea", False, "pass --pr"),
        ("http://other.invalid/ada/shop", "gitea", True, "unencrypted"),
        ("/srv/ada/shop.git", None, True, "a folder"),
        ("https://u:password@other.invalid/shop", None, True, "OWNER/REPOSITORY"),
    ],
)
def test_no_token_goes_where_the_user_did_not_send_it(remote, kind, is_users_choice, advice):
    with pytest.raises(Failure, match=advice) as refusal:
        open_forge(remote, kind, None, is_users_choice=is_users_choice)
    assert "password" not in str(refusal.value)


def test_an_unknown_host_is_asked_without_a_token():
    seen = []
    host = serving(lambda request: seen.append(request.headers) or (404, {}, {}))
    with host as url, pytest.raises(Failure, match="--forge"):
        open_forge(f"{url}/ada/shop", None, None)
    assert [headers["Authorization"] for headers in seen] == [None]


def test_gh_is_asked_for_its_token(monkeypatch, tmp_path):
    (tmp_path / "gh").write_text('#!/bin/sh\necho "$1-$2-$4"')
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("GH_TOKEN")
    with serving(lambda request: (200, request.headers["Authorization"], {})) as url:
        assert open_forge("/ada/shop", "github", url).rest.get("/") == "Bearer auth-token-127.0.0.1"


def test_a_redirect_is_followed_only_within_the_forge():
    seen = []
    with serving(lambda request: seen.append(request) or (200, {}, {})) as elsewhere:
        moves = {"/old": "/new", "/away": elsewhere}

        def answer(request):
            moved = moves.get(request.path)
            return (301, {}, {"Location": moved}) if moved else (200, "here", {})

        with serving(answer) as url:
            assert Rest(url, {}).get("/old") == "here"
            with pytest.raises(ForgeRefused):
                Rest(url, {}).get("/away")
    assert not seen


def test_nothing_is_sent_before_the_time_that_the_forge_names():
    asked_at = []

    def answer(request):
        asked_at.append(time.monotonic())
        return [(403, {}, {"Retry-After": "1"}), (502, {}, {}), (200, "back", {})][
            len(asked_at) - 1
        ]

    with serving(answer) as url:
        rest = Rest(url, {})
        with pytest.raises(ForgeAway):
            rest.get("/")
        rest.patience = 60
        assert rest.get("/") == "back"
    assert asked_at[1] - asked_at[0] >= 1


@pytest.mark.parametrize("hosted", ["github"], indirect=True)
def test_the_keeper_outlasts_an_absent_forge(team, hosted):
    team.land()
    hosted.flags = "--forge", "github", "--forge-url", f"http://127.0.0.1:{(port := free_port())}"
    keeper = team.keeper()
    assert "does not answer" in keeper.sync().lines[0]
    assert keeper.sync().lines == []
    with serving(hosted.answer, port):
        assert keeper.sync().url == hosted.pull(1)["html_url"]
