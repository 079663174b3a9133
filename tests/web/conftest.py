"""No test in a browser may break the page's policy or leave its host."""

import pytest
from support.browser import PHONE, chromium, watched_page


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    clipboard = ["clipboard-read", "clipboard-write"]
    with watched_page(browser, server.url, server.token, permissions=clipboard) as page:
        yield page


@pytest.fixture
def phone(browser, server):
    with watched_page(browser, server.url, server.token, **PHONE) as page:
        yield page
