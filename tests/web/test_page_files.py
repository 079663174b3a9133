"""How the pages' files are served."""

import pytest
from support.client import Api


@pytest.fixture(scope="module")
def stranger(server):
    with Api(server.url) as api:
        yield api.http


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/", "text/html"),
        ("/graphql", "text/html"),
        ("/favicon.ico", "image/svg+xml"),
        ("/static/app.js", "text/javascript"),
        ("/static/graphiql/main.js", "text/javascript"),
        ("/vendor/graphiql.css", "text/css"),
    ],
)
def test_files_need_no_token_and_are_sent_once(stranger, path, media_type):
    response = stranger.get(path)
    assert response.headers["content-type"].startswith(media_type)
    assert "default-src 'none'; script-src 'self';" in response.headers["content-security-policy"]
    again = stranger.get(path, headers={"If-None-Match": response.headers["etag"]})
    assert again.status_code == 304


def test_the_graph_page_allows_nothing_inline(stranger):
    assert "unsafe" not in stranger.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    "path", ["/static/nothing.js", "/static/..%2Fpages.py", "/static/%00", "/vendor/MANIFEST.MF"]
)
def test_nothing_else_is_served(stranger, path):
    assert stranger.get(path).status_code == 404
