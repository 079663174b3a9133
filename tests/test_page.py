"""The graph page, in a real browser. No test here may break the page's policy or leave its host."""

import re

import pytest
from playwright.sync_api import expect
from support.browser import (
    chromium,
    drawn,
    on_canvas,
    open_live,
    point_at,
    position_of,
    watched_page,
)
from support.client import edge, refs, unique


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, server):
    clipboard = ["clipboard-read", "clipboard-write"]
    with watched_page(browser, server.url, server.token, permissions=clipboard) as page:
        yield page


def listed(page, name):
    return page.locator(f"#{name} .task .ref")


def heading(page):
    return page.locator("#context > h1")


def test_the_example_shows_its_progress_lists_and_graph(page, api):
    shop = api.project("SHOP", "ready { nodes { ref } } progress { percent }")
    open_live(page, "/?project=SHOP")

    expect(page.locator("#progress")).to_contain_text(f"{shop['progress']['percent']}%")
    expect(listed(page, "ready")).to_have_text(refs(shop["ready"]))
    expect(listed(page, "under-way")).to_have_text(["SHOP-12", "SHOP-13"])
    expect(page.locator("#blocked li").first).to_contain_text("Waits for SHOP-9")
    expect(page.locator("#legend")).to_contain_text("Cancelled")
    assert drawn(page) == set(refs(api.every("SHOP", "tasks", "ref")))
    relations = api.every("SHOP", "edges", "id", "edgeType: RELATES_TO")
    assert drawn(page, "edge.relation") == {relation["id"] for relation in relations}


def test_choosing_a_card_lights_its_lineage_and_an_edge_shows_its_note(page, api):
    project, ref = api.graph("A>B>C>D(done) E>C")
    open_live(page, f"/?project={project}")
    heights = [position_of(page, ref[name])[1] for name in "DCBA"]
    assert heights == sorted(set(heights))

    middle = f"cy.edges('[source = \"{ref['D']}\"]')[0].renderedMidpoint()"
    page.mouse.move(*point_at(page, middle))
    expect(page.get_by_role("tooltip")).to_contain_text("Edge note CD")

    page.mouse.click(*position_of(page, ref["B"]))
    expect(heading(page)).to_contain_text("Task B")
    assert drawn(page, "node.faded") == {ref["E"]}


def test_the_critical_path_is_lit_and_finished_work_hidden(page, api):
    project, ref = api.graph("A>B(x)>C>D(done) E")
    open_live(page, f"/?project={project}")

    page.get_by_label("Critical path").check()
    expect(listed(page, "path")).to_have_text([ref["C"], ref["A"]])
    assert drawn(page, "node.critical") == {ref["A"], ref["C"]}
    assert len(drawn(page, "edge.critical")) == 2

    page.get_by_label("Hide finished").check()
    assert drawn(page) == {ref["A"], ref["C"], ref["E"]}
    assert drawn(page, "edge") == {f"{ref['C']}>{ref['A']}"}


def test_a_link_opens_on_the_agent_briefing_and_back_retraces_each_step(page, api):
    open_live(page, "/?task=shop-9")
    expect(page.get_by_role("radio", name="Agent")).to_be_checked()
    markdown = api.context("SHOP-9")["markdown"]
    expect(page.locator("#size")).to_have_text(f"{len(markdown.encode()):,} of")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("() => navigator.clipboard.readText()") == markdown

    page.get_by_role("radio", name="Review").check()
    expect(page.locator("#context")).to_contain_text("Security")
    page.locator("#ready").get_by_text("SHOP-18").click()
    expect(heading(page)).to_contain_text("SHOP-18")

    page.go_back()
    expect(heading(page)).to_contain_text("SHOP-9")
    page.go_back()
    expect(page.get_by_role("radio", name="Agent")).to_be_checked()
    assert drawn(page, ".chosen") == {"SHOP-9"}


def test_a_smaller_budget_lists_what_was_omitted(page, api, project):
    open_live(page, f"/?task={api.new_task(project, description='word ' * 2000)}")
    expect(page.locator("#omissions")).to_be_hidden()
    page.get_by_label("Budget", exact=True).select_option("4000")
    page.get_by_text("Omitted to fit the budget").click()
    expect(page.locator("#omissions li")).to_contain_text(["Description"])


def test_a_link_to_a_missing_task_says_so_and_opens_its_project(page):
    open_live(page, "/?task=SHOP-999")
    expect(page.locator("#notice")).to_have_text("There is no task SHOP-999.")
    expect(page.get_by_label("Project")).to_have_value("SHOP")


def test_live_changes_keep_the_readers_place(page, api):
    project, ref = api.graph("A>B")
    api.update(ref["A"], description="A paragraph.\n\n" * 100)
    open_live(page, f"/?task={ref['A']}")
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
    open_live(page, f"/?project={project}")
    bodies = []
    page.on("request", lambda request: bodies.append(request.post_data or ""))
    api.plan(project, {f"t{number}": {"title": "One of many"} for number in range(100)})

    expect(page.locator("#ready .count")).to_have_text("100")
    assert 1 <= sum("query Board" in body for body in bodies) <= 3


def test_it_reconnects_and_catches_up_after_a_restart(browser, new_server, api, project):
    with new_server() as server, watched_page(browser, server.url, server.token) as page:
        open_live(page, f"/?project={project}")
        server.stop()
        expect(page.locator("#connection")).to_have_text("Reconnecting…")
        missed = api.new_task(project)
        server.start()

        expect(page.locator("#connection")).to_have_text("Live")
        expect(listed(page, "ready")).to_have_text([missed])
        expect(page.locator("#notice")).to_be_hidden()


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
    open_live(page, f"/?task={ref}")
    page.mouse.move(*position_of(page, ref))

    for shown_in in ("#project", "#under-way", "#context > h1", "#edges", "#tooltip"):
        expect(page.locator(shown_in)).to_contain_text(title)
    expect(page.locator("#context")).to_contain_text("<script>")
    expect(page.locator("main :is(img, script, b)")).to_have_count(0)
    expect(page.locator("#context a")).to_have_attribute("href", "https://example.com/a")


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


def test_with_no_projects_it_says_how_to_get_one(browser, server, api, project):
    secret = api.do("tokenCreate", name=unique(), role="READ", projectIds=[project])["secret"]
    api.do("projectDelete", projectId=project, preview=False)
    with watched_page(browser, server.url, secret) as page:
        page.goto("/")
        expect(page.get_by_role("heading", name="No projects yet")).to_be_visible()
        expect(page.locator("#welcome")).to_contain_text("piyaz-gql import")


def test_a_big_project_shows_a_neighbourhood_that_follows_the_reader(page, api, project):
    tasks = {f"t{number}": {"title": f"Step {number}"} for number in range(1, 451)}
    api.plan(project, tasks, [edge(f"t{number + 1}", f"t{number}") for number in range(1, 450)])
    open_live(page, f"/?task={project}-200")

    expect(page.locator("#scope")).to_contain_text(f"neighbourhood of {project}-200: 7 of 450")
    assert drawn(page) == {f"{project}-{number}" for number in range(197, 204)}
    page.mouse.click(*position_of(page, f"{project}-203"))
    expect(page.locator("#scope")).to_contain_text(f"neighbourhood of {project}-203")
    assert f"{project}-206" in drawn(page)


def test_implied_edges_show_only_for_the_chosen_task(page, api, project):
    tasks = {f"t{number}": {"title": "A step"} for number in range(10)}
    api.plan(project, tasks, [edge(f"t{a}", f"t{b}") for a in range(10) for b in range(a)])
    open_live(page, f"/?task={project}-10")

    expect(page.locator("#scope")).to_contain_text("(36)")
    assert len(drawn(page, "edge:visible")) == 9 + 8


def test_the_keyboard_finds_reads_and_leaves_a_task(page):
    open_live(page, "/?project=SHOP")
    page.keyboard.press("/")
    page.keyboard.type("card payments")
    expect(listed(page, "found").first).to_have_text("SHOP-10")
    page.locator("#found summary").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(heading(page)).to_contain_text("SHOP-10")

    page.get_by_role("radio", name="Agent").press("ArrowRight")
    expect(page).to_have_url(re.compile("depth=PLANNING"))
    page.keyboard.press("Escape")
    expect(page.locator("#briefing")).to_be_hidden()

    expect(page.locator("#graph")).to_be_focused()
    page.keyboard.press("+")
    x, y = position_of(page, "SHOP-10")
    page.keyboard.press("ArrowDown")
    assert position_of(page, "SHOP-10") == pytest.approx((x, y - 80))


def test_a_narrow_dark_window_fits_and_can_turn_light(browser, server):
    phone = {"viewport": {"width": 380, "height": 700}, "color_scheme": "dark"}
    with watched_page(browser, server.url, server.token, **phone) as page:
        open_live(page, "/?task=SHOP-9")
        assert page.evaluate("() => document.documentElement.scrollWidth") == 380
        text_colour = "cy.nodes()[0].style('color')"
        in_the_dark = on_canvas(page, text_colour)

        page.get_by_role("button", name="Light").click()
        expect(page.locator("html")).to_have_css("color-scheme", "light")
        assert on_canvas(page, text_colour) != in_the_dark
