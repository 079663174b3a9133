"""A task's briefing on the graph page."""

from playwright.sync_api import expect
from support.browser import drawn, heading, holding, open_live


def test_a_link_opens_on_the_agent_briefing_and_back_retraces_each_step(page, api):
    open_live(page, "/?task=shop-9&view=tasks")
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


def test_a_smaller_budget_lists_what_was_omitted_and_is_in_the_address(page, api, project):
    open_live(page, f"/?task={api.new_task(project, description='word ' * 2000)}")
    expect(page.locator("#omissions")).to_be_hidden()
    page.get_by_label("Budget", exact=True).select_option("4000")
    page.get_by_text("Omitted to fit the budget").click()
    expect(page.locator("#omissions li")).to_contain_text(["Description"])

    page.goto(page.url)
    expect(page.get_by_label("Budget", exact=True)).to_have_value("4000")
    expect(page.locator("#omissions")).to_be_visible()


def test_paths_and_sums_are_shown_as_stored(page, api, project):
    texts = ["2*3*4", "2**3**4", "src/**/*.py", r"C:\.cache", "a &lt; b", "~~old~~", "**Note:**"]
    path = "shop/__init__.py"
    ref = api.new_task(project, path, files=["__main__.py"], description=" and ".join(texts))
    open_live(page, f"/?task={ref}")

    expect(heading(page)).to_have_text(f"{ref}: {path}")
    for text in ("__main__.py", *texts):
        expect(page.locator("#context")).to_contain_text(text)


def test_on_a_slow_line_copy_waits_and_a_depth_is_for_the_task_just_chosen(page, api):
    open_live(page, "/?task=SHOP-9&view=tasks")
    copy = page.locator("#copy")
    with holding(page, "query Task"):
        page.get_by_role("radio", name="Summary").check()
        expect(copy).to_be_disabled()
        page.locator("#ready").get_by_text("SHOP-18").click()
        page.get_by_role("radio", name="Planning").check()
        expect(copy).to_be_disabled()

    copy.click()
    expect(copy).to_have_text("Copied")
    copied = page.evaluate("() => navigator.clipboard.readText()")
    assert copied == api.context("SHOP-18", "PLANNING")["markdown"]
