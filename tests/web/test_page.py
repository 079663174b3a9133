"""The graph page as a whole: addresses, live updates, tokens, the keyboard and a phone."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import (
    can_be_read,
    drawn,
    expect_drawn,
    heading,
    listed,
    on_canvas,
    open_live,
    position_of,
    watched_page,
)
from support.client import refs, unique


def test_the_example_shows_its_progress_lists_and_graph(page, api):
    shop = api.project("SHOP", "ready { nodes { ref } } progress { percent }")
    progress = shop["progress"]
    open_live(page, "/?project=SHOP&view=tasks")

    expect(page.locator("#progress")).to_contain_text(f"{progress['percent']}%")
    expect(listed(page, "ready")).to_have_text(refs(shop["ready"]))
    expect(listed(page, "under-way")).to_have_text(["SHOP-12", "SHOP-13"])
    expect(page.locator("#blocked")).to_contain_text("Waits for SHOP-9")
    expect(page.locator("#legend")).to_contain_text("Cancelled")
    assert drawn(page) == set(refs(api.every("SHOP", "tasks", "ref")))
    relations = api.every("SHOP", "edges", "id", "edgeType: RELATES_TO")
    assert drawn(page, "edge.relation") == {relation["id"] for relation in relations}


def test_a_link_to_a_missing_task_says_so_and_opens_its_project(page):
    open_live(page, "/?task=SHOP-999")
    expect(page.locator("#notice")).to_have_text("There is no task SHOP-999.")
    expect(page.get_by_label("Project", exact=True)).to_have_value("SHOP")


def test_a_project_opens_by_its_id_and_its_deletion_is_announced(page, api, project):
    open_live(page, f"/?project={api.project(project, 'id')['id']}")
    expect(page.get_by_label("Project", exact=True)).to_have_value(project)
    expect(page.locator("#notice")).to_be_hidden()

    api.do("projectDelete", projectId=project, preview=False)
    expect(page.get_by_text(f"Project {project} has been deleted")).to_be_visible()
    expect(page.locator("#workspace")).to_be_hidden()
    page.get_by_role("link", name="SHOP ·").click()
    expect(page.get_by_label("Project", exact=True)).to_have_value("SHOP")


def test_live_changes_keep_the_readers_place(page, api):
    project, ref = api.graph("A>B")
    api.update(ref["A"], description="A paragraph.\n\n" * 100)
    open_live(page, f"/?task={ref['A']}&view=tasks")
    page.get_by_label("Zoom out").click()
    page.locator("#reading").evaluate("(pane) => { pane.scrollTop = 300 }")
    page.locator("#blocked .task").focus()
    place = position_of(page, ref["A"])

    api.claim(project, worker="ada")
    added = api.new_task(project, "Found on the way")
    api.link(ref["B"], added)
    api.link(ref["A"], added)

    expect(page.locator("#blocked")).to_contain_text(f"Waits for {ref['B']}, {added}")
    expect(page.locator("#under-way")).to_contain_text(re.compile("ada, lease ends in .*Stale"))
    expect(page.locator("#context")).to_contain_text("Found on the way")
    expect(page.locator("#blocked .task")).to_be_focused()
    assert "⚑ ⚠" in on_canvas(page, f"cy.getElementById('{ref['B']}').data('label')")
    assert drawn(page, ".chosen") == {ref["A"]}
    assert position_of(page, ref["A"]) == pytest.approx(place, abs=1)
    assert page.locator("#reading").evaluate("(pane) => pane.scrollTop") == 300


def test_a_burst_of_events_costs_few_refreshes(page, api, project):
    open_live(page, f"/?project={project}&view=tasks")
    bodies = []
    page.on("request", lambda request: bodies.append(request.post_data or ""))
    api.plan(project, {f"t{number}": {"title": "One of many"} for number in range(100)})

    expect(page.locator("#ready .count")).to_have_text("100")
    assert 1 <= sum("query Board" in body for body in bodies) <= 3


def test_it_reconnects_and_catches_up_after_a_restart(browser, new_server, api, project):
    with new_server() as server, watched_page(browser, server.url, server.token) as page:
        open_live(page, f"/?project={project}&view=tasks")
        server.stop()
        expect(page.locator("#connection")).to_have_text("Reconnecting…")
        missed = api.new_task(project)
        server.start()

        expect(page.locator("#connection")).to_have_text("Live")
        expect(listed(page, "ready")).to_have_text([missed])
        expect(page.locator("#notice")).to_be_hidden()


def test_a_request_that_never_answers_times_out_and_is_tried_again(page, api, project):
    page.clock.install()
    open_live(page, f"/?project={project}&view=tasks")
    unanswered = []

    def is_refresh(request):
        return "query Session" in (request.post_data or "")

    def lose_the_first_refresh(route):
        is_lost = is_refresh(route.request) and not unanswered
        return unanswered.append(route) if is_lost else route.fallback()

    page.route("**/graphql", lose_the_first_refresh)
    with page.expect_request(is_refresh):
        ref = api.new_task(project)

    page.clock.pause_at(page.evaluate("() => Date.now()") / 1000 + 20)
    expect(page.locator("#notice")).to_contain_text("did not answer in time")
    expect(page.locator("#connection")).to_have_text("Reconnecting…")
    page.clock.resume()
    expect(listed(page, "ready")).to_have_text([ref])
    expect(page.locator("#connection")).to_have_text("Live")
    assert len(unanswered) == 1


def test_hostile_text_stays_text(page, api):
    title = '<img src="/planted.png" onerror="document.title = 1"><b>bold</b>'
    project = api.new_project(title=title)
    description = (
        "<script>document.title = 1</script>\n\n![picture](/planted.png)\n\n"
        "[run](javascript:print()) [near](/?task=SHOP-1) [fine](https://example.com/a)\n\n"
        "| a |\n|--:|\n| b |\n\n# Forged"
    )
    ref = api.new_task(project, title, description=description)
    api.link(api.new_task(project), ref, note=title)
    api.claim(project, worker="<b>ada</b>")
    open_live(page, f"/?task={ref}&view=tasks")
    page.mouse.move(*position_of(page, ref))

    for shown_in in ("#project", "#under-way", "#context > h1", "#tooltip"):
        expect(page.locator(shown_in)).to_contain_text(title)
    expect(page.locator("#context")).to_contain_text("<script>")
    links = page.locator("#context a:not(.ref)")
    expect(links).to_have_attribute("href", "https://example.com/a")
    for tab, shown_in in (
        ("Edges", "#edge-list"),
        ("Activity", "#events"),
        ("Activity", "#digest"),
    ):
        page.get_by_role("link", name=tab).click()
        expect(page.locator(shown_in)).to_contain_text(title)
    expect(page.locator("main :is(img, script, b)")).to_have_count(0)


def test_it_asks_for_a_token_and_again_when_that_is_revoked(browser, server, api):
    name = unique()
    secret = api.do("tokenCreate", name=name, role="READ")["secret"]
    with watched_page(browser, server.url) as page:
        with page.expect_request("**/graphql") as first:
            page.goto("/?task=SHOP-9")
        assert "authorization" not in first.value.headers

        page.get_by_label("Access token").fill("not-a-token")
        page.keyboard.press("Enter")
        expect(page.locator("#token-problem")).to_contain_text("not known here")
        page.get_by_label("Access token").fill(secret)
        page.keyboard.press("Enter")
        expect(heading(page)).to_contain_text("SHOP-9")
        expect(page.locator("#connection")).to_have_text("Live")

        api.do("tokenRevoke", name=name)
        expect(page.get_by_label("Access token")).to_be_visible()
        expect(heading(page)).to_be_hidden()
        expect(page).to_have_title("piyaz-gql")


def test_a_reader_with_no_projects_is_not_told_to_create_one(browser, server, api, project):
    secret = api.do("tokenCreate", name=unique(), role="READ", projectIds=[project])["secret"]
    api.do("projectDelete", projectId=project, preview=False)
    with watched_page(browser, server.url, secret) as page:
        page.goto("/")
        expect(page.get_by_role("heading", name="No projects yet")).to_be_visible()
        expect(page.get_by_text("This token sees no project")).to_be_visible()
        expect(page.get_by_text("piyaz-gql import")).to_be_hidden()


def test_the_keyboard_finds_reads_and_leaves_a_task(page):
    open_live(page, "/?project=SHOP")
    page.keyboard.press("/")
    page.keyboard.type("card payments")
    expect(listed(page, "found").first).to_have_text("SHOP-10")
    page.locator("#found summary").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(heading(page)).to_contain_text("SHOP-10")

    expect(page.locator("#panel")).to_be_focused()
    page.get_by_role("radio", name="Agent").press("ArrowRight")
    expect(page).to_have_url(re.compile("depth=PLANNING"))
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(page.locator("#found .task").first).to_be_focused()

    page.locator("#graph").press("+")
    x, y = position_of(page, "SHOP-10")
    page.keyboard.press("ArrowDown")
    assert position_of(page, "SHOP-10") == pytest.approx((x, y - 80))


def test_a_phone_has_nothing_below_the_fold(browser, server):
    phone = {"viewport": {"width": 380, "height": 700}, "color_scheme": "dark", "has_touch": True}
    with watched_page(browser, server.url, server.token, **phone) as page:
        open_live(page, "/?project=SHOP")
        expect(page.get_by_label("Search tasks")).to_be_in_viewport()
        expect(page.get_by_role("button", name="Answer")).to_be_in_viewport()
        page.get_by_role("link", name="Open the review").tap()
        expect(page.get_by_role("region", name="Record")).to_be_in_viewport()
        expect(page.get_by_role("button", name="Approve")).to_be_in_viewport()
        size = "() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
        assert page.evaluate(size) == [380, 700]

        page.get_by_role("button", name="Close").tap()
        page.get_by_role("link", name="Tasks").tap()
        expect(listed(page, "under-way").first).to_be_in_viewport()
        page.get_by_role("link", name="Graph", exact=True).tap()
        expect_drawn(page, "node.far", [])
        assert can_be_read(page, "SHOP-12")

        text_colour = "cy.nodes()[0].style('color')"
        in_the_dark = on_canvas(page, text_colour)
        page.get_by_role("button", name="Light").tap()
        expect(page.locator("html")).to_have_css("color-scheme", "light")
        assert on_canvas(page, text_colour) != in_the_dark
