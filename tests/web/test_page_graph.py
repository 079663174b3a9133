"""What the graph page draws."""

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
    point_at,
    position_of,
)
from support.client import edge


def steps(count, **fields):
    return {f"t{number}": {"title": f"Step {number}", **fields} for number in range(1, count + 1)}


def two_epics(api, project, size):
    """P and Q, of `size` children each. The first of P's is done, and the first of Q's needs it."""
    tasks = {"P": {"title": "Epic P"}, "Q": {"title": "Epic Q"}}
    for epic in "PQ":
        tasks |= {f"{epic}{n}": {"title": "A child", "parentId": epic} for n in range(size)}
    tasks["P0"]["status"] = "DONE"
    return api.plan(project, tasks, [edge("Q0", "P0")])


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
    expect_drawn(page, "node.task", {ref["A"], ref["C"], ref["E"]})
    assert drawn(page, "edge") == {f"{ref['C']}>{ref['A']}"}


def test_a_long_critical_path_can_be_read_and_is_listed_during_a_search(page, api, project):
    ref = api.plan(project, steps(80), [edge(f"t{n + 1}", f"t{n}") for n in range(1, 20)])
    path = [ref[f"t{n}"] for n in range(1, 21)]
    open_live(page, f"/?project={project}")
    page.get_by_label("Search tasks").fill("Step 77")
    expect(listed(page, "found").first).to_have_text(ref["t77"])

    page.get_by_label("Critical path").check()
    expect(listed(page, "path")).to_have_text(path)
    expect(listed(page, "path").first).to_be_in_viewport()
    expect_drawn(page, "node.task", path)
    assert all(can_be_read(page, step) for step in path[:4])
    graph, small_map = (page.locator(name).bounding_box() for name in ("#graph", "#minimap"))
    assert small_map["y"] >= graph["y"] + graph["height"]
    page.set_viewport_size({"width": 1440, "height": 500})  # too low for the whole path
    expect(listed(page, "found").first).to_be_in_viewport()


def test_a_big_project_shows_a_neighbourhood_with_blockers_first(page, api, project):
    api.plan(
        project, steps(450), [edge(f"t{number + 1}", f"t{number}") for number in range(1, 450)]
    )
    open_live(page, f"/?task={project}-200")

    expect(page.locator("#scope")).to_contain_text(f"neighbourhood of {project}-200: 7 of 450")
    assert drawn(page) == {f"{project}-{number}" for number in range(197, 204)}
    page.mouse.click(*position_of(page, f"{project}-203"))
    expect(page.locator("#scope")).to_contain_text(f"neighbourhood of {project}-203")
    assert f"{project}-206" in drawn(page)

    done = api.plan(project, steps(30, status="DONE")).values()
    blocker = f"{project}-1"
    blocked = api.new_task(project, needs=[*done, blocker])
    open_live(page, f"/?task={blocked}")
    expect(page.locator("#scope")).to_contain_text("Not drawn: 25 of its 31 edges")
    assert can_be_read(page, blocker)


def test_implied_edges_show_only_for_the_chosen_task(page, api, project):
    tasks = {f"t{number}": {"title": "A step"} for number in range(10)}
    api.plan(project, tasks, [edge(f"t{a}", f"t{b}") for a in range(10) for b in range(a)])
    open_live(page, f"/?task={project}-10")

    expect(page.locator("#scope")).to_contain_text("(36)")
    assert len(drawn(page, "edge:visible")) == 9 + 8


def test_an_epic_frames_its_children_and_folds_by_pointer_or_keyboard(page, api, project):
    ref = two_epics(api, project, 2)
    open_live(page, f"/?project={project}&view=tasks")
    frame, child = (on_canvas(page, f"cy.$id('{ref[key]}').boundingBox()") for key in ("P", "P1"))
    assert frame["x1"] < child["x1"] < child["x2"] < frame["x2"]
    assert frame["y1"] < child["y1"] < child["y2"] < frame["y2"]

    page.mouse.click(*position_of(page, f"toggle {ref['P']}"))
    expect_drawn(page, "node.task", [ref[key] for key in ("P", "Q", "Q0", "Q1")])
    assert "1/2\nEpic P\n1 ready" in on_canvas(page, f"cy.$id('{ref['P']}').data('label')")
    assert on_canvas(page, "cy.edges().map((edge) => edge.source().id())") == [ref["P"]]

    page.get_by_role("button", name=f"Unfold {ref['P']}").press("Enter")
    expect_drawn(page, "node.task", ref.values())
    expect(page.get_by_role("button", name=f"Fold {ref['P']}", exact=True)).to_be_focused()


@pytest.mark.parametrize("size", [30, 210], ids=["fetched whole", "fetched by level"])
def test_a_large_project_opens_on_its_top_level(page, api, project, size):
    ref = two_epics(api, project, size)
    open_live(page, f"/?project={project}")
    expect_drawn(page, "node.task", [ref["P"], ref["Q"]])
    ends = on_canvas(page, "cy.edges().map((edge) => [edge.source().id(), edge.target().id()])")
    assert ends == [[ref["P"], ref["Q"]]]

    page.mouse.click(*position_of(page, f"toggle {ref['Q']}"))
    expect_drawn(page, "node.task", [ref["P"], *(ref[key] for key in ref if key[0] == "Q")])


def test_a_child_is_lit_with_what_it_inherits(page, api):
    _, ref = api.graph("P>X C D Y>P Z")
    for child in "CD":
        api.update(ref[child], parentId=ref["P"])
    open_live(page, f"/?task={ref['C']}")
    expect_drawn(page, "node.faded", [ref["D"], ref["Z"]])
