"""Finding things: in epics, in large graphs, on a phone, and by an address."""

import re

from playwright.sync_api import expect
from support.browser import (
    can_be_read,
    drawn,
    expect_drawn,
    field,
    heading,
    listed,
    on_canvas,
    open_live,
    press,
)
from support.client import edge
from support.servers import eventually


def children(epic, count, **fields):
    return {f"{epic}{n}": {"title": "A child", "parentId": epic, **fields} for n in range(count)}


def chores(count, **fields):
    return {f"t{n}": {"title": f"Chore {n}", **fields} for n in range(count)}


def test_a_folded_epic_counts_what_is_ready_and_under_way_and_unfolds_in_sight(page, api, project):
    epics = {"P": {"title": "P"}, "Q": {"title": "Q"}, "R": {"title": "R", "parentId": "Q"}}
    ref = api.plan(project, epics | children("P", 90) | children("Q", 2) | children("R", 3))
    open_live(page, f"/?project={project}&view=tasks")
    expect_drawn(page, "node.holds-ready", [ref["P"], ref["Q"]])
    api.claim(project, taskId=ref["R0"])
    expect_drawn(page, "node.holds-work", [ref["Q"]])
    assert "4 ready · 1 under way" in on_canvas(page, f"cy.$id('{ref['Q']}').data('label')")

    press(page, f"Unfold {ref['P']}")
    expect_drawn(page, "node.open", [ref["P"]])
    assert not can_be_read(page, ref["Q"])
    press(page, f"Unfold {ref['Q']}")
    expect_drawn(page, "node.open", [ref["P"], ref["Q"]])
    assert can_be_read(page, ref["Q0"])


def test_a_wide_top_level_opens_legibly_and_an_epic_opens_with_its_children(page, api, project):
    tasks = chores(150, status="DONE") | {"P": {"title": "P"}, "Q": {"title": "Q"}}
    ref = api.plan(project, tasks | children("P", 12) | children("Q", 250, status="DONE"))
    open_live(page, f"/?project={project}")
    expect(page.locator("#out-of-sight")).to_contain_text("cards out of sight")
    expect(page.locator("#scope")).to_contain_text("152 of 414 tasks")
    assert can_be_read(page, ref["P"])

    open_live(page, f"/?task={ref['P']}")
    expect_drawn(page, "node.task", [ref[key] for key in ref if key[0] == "P"])


def test_what_a_task_waits_for_comes_first_and_an_epic_names_its_children(page, api):
    _, ref = api.graph("P>X", P="A B", Q="C(done) D(done)")
    open_live(page, f"/?task={ref['A']}&q=Task+A&state=BLOCKED")
    expect(page.locator("#task-remarks")).to_contain_text(f"Waits for {ref['X']}")
    expect(page.locator("#found li").first).to_contain_text(f"Waits for {ref['X']}")

    open_live(page, f"/?task={ref['Q']}")
    expect(listed(page, "children")).to_have_text([ref["C"], ref["D"]])
    page.locator("#children").get_by_text("Task D").click()
    expect(heading(page)).to_contain_text(ref["D"])


def test_the_critical_path_stays_when_the_chosen_task_on_it_is_finished(page, api, project):
    ref = api.plan(project, chores(45), [edge("t1", "t0"), edge("t2", "t1")])
    open_live(page, f"/?task={ref['t0']}")
    page.get_by_label("Critical path").check()
    expect_drawn(page, "node.task", [ref["t0"], ref["t1"], ref["t2"]])
    api.update(ref["t0"], status="DONE")
    expect_drawn(page, "node.task", [ref["t1"], ref["t2"]])


def test_on_a_phone_next_shows_the_top_and_the_graph_shows_what_was_found(phone, api, project):
    ref = api.plan(project, chores(70) | {"wanted": {"title": "Print labels"}})
    open_live(phone, f"/?project={project}&view=tasks")
    press(phone, "Next")
    expect(listed(phone, "ready").first).to_have_text(ref["t30"])
    expect(listed(phone, "ready").first).to_be_in_viewport()

    phone.get_by_label("Search tasks").fill("labels")
    phone.get_by_role("link", name="Graph", exact=True).click()
    expect_drawn(phone, "node.chosen", [ref["wanted"]])
    assert eventually(lambda: can_be_read(phone, ref["wanted"]), seconds=30)


def test_the_address_and_the_tabs_links_hold_the_task_and_the_search(page, api, project):
    ref = api.new_task(project, "Revoir la sécurité")
    api.claim(project, worker="agent-2")
    api.new_task(project, "Sécurité again")
    open_live(page, f"/?task={ref}")
    page.get_by_label("Search tasks").press_sequentially("securite")
    field(page, "Worker").fill("Agent-2")
    expect(page).to_have_url(re.compile("q=securite&worker=Agent-2"))

    page.reload()
    expect(page.get_by_label("Search tasks")).to_have_value("securite")
    expect(listed(page, "found")).to_have_text([ref])
    for tab in ("Edges", "Activity"):
        page.goto(page.get_by_role("link", name=tab).get_attribute("href"))
        expect(page.locator("#panel-name")).to_contain_text(ref)
    expect(page.locator("#new-edge form")).to_be_visible()
    expect(page.locator("#events")).to_be_visible()
    assert drawn(page, ".chosen") == {ref}

    field(page, "Project").select_option("SHOP")
    expect(page.get_by_label("Search tasks")).to_have_value("")


def test_markdown_keeps_numbers_cells_and_names_and_stuck_work_is_not_ready(page, api, project):
    description = "In **UTF-8**.\n\n5. five\n9. nine\n\n| a | b |\n|---|---|\n| 1 | 2 | extra |"
    ref = api.new_task(project, description=description)
    token = api.claim(project, maxAttempts=1)["claimToken"]
    api.do("claimRelease", taskId=ref, claimToken=token)
    open_live(page, f"/?task={ref}")

    expect(page.locator("#context td")).to_have_text(["1", "2", "extra"])
    expect(page.locator("#context")).to_contain_text("**UTF-8**")
    expect(page.get_by_role("link", name="UTF-8")).to_have_count(0)
    numbers = page.locator("#context ol li").evaluate_all("(items) => items.map((li) => li.value)")
    assert numbers == [5, 9]
    expect(page.locator("#progress .progress-bar span")).to_have_attribute(
        "title", "Out of attempts: 1"
    )
