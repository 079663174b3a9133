"""Signing in to both pages, and what each token is told."""

import pytest
from playwright.sync_api import expect
from support.browser import field, heading, open_live, press, watched_page
from support.client import unique


@pytest.fixture
def stranger(browser, server):
    with watched_page(browser, server.url) as page:
        yield page


def new_code(api):
    return api.http.post("/signin/code").json()["code"]


def history_of(page):
    entries = page.context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    return " ".join(entry["url"] for entry in entries)


def test_a_link_signs_in_once_and_leaves_nothing_in_the_history(stranger, api):
    code = new_code(api)
    open_live(stranger, f"/?task=SHOP-9#signin={code}")
    expect(heading(stranger)).to_contain_text("SHOP-9")
    assert "task=SHOP-9" in history_of(stranger)
    assert code not in history_of(stranger)

    press(stranger, "Forget token")
    expect(stranger.get_by_text("piyaz-gql open")).to_be_visible()
    stranger.goto(f"/?task=SHOP-9#signin={code}")
    refusal = api.http.post("/signin", json={"code": code}).json()["errors"][0]["message"]
    expect(stranger.locator("#token-problem")).to_have_text(refusal)
    stranger.goto(f"/?task=SHOP-9#signin={new_code(api)}")
    expect(heading(stranger)).to_contain_text("SHOP-9")


def test_a_link_signs_graphiql_in(stranger, api):
    code = new_code(api)
    stranger.goto(f"/graphql#signin={code}")
    expect(stranger.get_by_role("button", name="Forget token")).to_be_visible()
    assert code not in history_of(stranger)
    stranger.get_by_role("link", name="Graph page").click()
    expect(stranger.locator("#connection")).to_have_text("Live")


def test_a_new_tab_is_signed_in_by_an_open_one_until_the_token_is_forgotten(stranger, api):
    open_live(stranger, f"/?project=SHOP#signin={new_code(api)}")
    other = stranger.context.new_page()
    open_live(other, "/?task=SHOP-9")

    press(other, "Forget token")
    stranger.wait_for_function("() => sessionStorage.length === 0")
    expect(field(other, "Access token")).to_be_visible()


def test_a_token_that_cannot_see_the_open_project_is_not_told_of_a_deletion(stranger, api, project):
    name = unique()
    wide = api.do("tokenCreate", name=name, role="READ")["secret"]
    narrow = api.do("tokenCreate", name=unique(), role="READ", projectIds=["SHOP"])["secret"]
    stranger.goto(f"/?project={project}")
    field(stranger, "Access token").fill(wide)
    press(stranger, "Open")
    expect(stranger.locator("#connection")).to_have_text("Live")
    api.do("tokenRevoke", name=name)

    field(stranger, "Access token").fill(narrow)
    press(stranger, "Open")
    expect(stranger.locator("#no-project h1")).to_have_text(f"This token has no project {project}")


def test_an_admin_creates_a_project(page, api):
    identifier = unique()
    open_live(page, "/?project=SHOP")
    field(page, "Project").select_option("New project…")
    field(page, "Title").fill("Bakery")
    field(page, "Identifier").fill(identifier)
    press(page, "Create project")
    expect(field(page, "Project")).to_have_value(identifier)
    assert api.project(identifier, "title") == {"title": "Bakery"}
