"""Nothing that was typed is lost, and nothing is let go by one click."""

import pytest
from playwright.sync_api import expect
from support.browser import expect_toast, field, listed, open_live, press

from piyaz_gql.database.deadline import TRY_AGAIN

REWORD = {"supersedeDecisions": [{"id": "d1", "text": "Theirs", "reason": "Their reason"}]}


def texts(api, ref, name):
    return [item["text"] for item in api.task(ref)[name]]


@pytest.mark.parametrize(
    ("row", "theirs", "name"),
    [
        ("decision d1", REWORD, "decisions"),
        ("decision d1", {"removeDecisions": ["d1"]}, "decisions"),
        ("criterion c1", {"removeCriteria": ["c1"]}, "acceptanceCriteria"),
    ],
)
def test_saving_again_keeps_a_row_that_another_reworded_or_removed(
    page, api, project, row, theirs, name
):
    ref = api.new_task(project, decisions=["Old"], acceptanceCriteria=["Old"])
    open_live(page, f"/?task={ref}&panel=edit")
    field(page, f"Text of {row}").fill("Mine")
    if name == "decisions":
        field(page, f"Why {row} changes").fill("My reason")
    api.update(ref, **theirs)

    press(page, "Save")
    expect(page.locator("#edit .problem")).to_contain_text("Save again to keep yours")
    press(page, "Save")
    expect_toast(page, f"Saved {ref}.")
    assert texts(api, ref, name) == ["Mine"]


def test_use_theirs_settles_only_the_rows_that_clash(page, api, project):
    ref = api.new_task(project, acceptanceCriteria=["A", "B"], tags=["old"])
    open_live(page, f"/?task={ref}&panel=edit")
    field(page, "Text of criterion c1").fill("My A")
    field(page, "Text of criterion c2").fill("My B")
    press(page, "Add a criterion")
    page.keyboard.type("Mine")
    field(page, "Tags").fill("old\nmine")
    theirs = {"addCriteria": ["Theirs"], "editCriteria": [{"id": "c1", "text": "Their A"}]}
    api.update(ref, addTags=["theirs"], **theirs)

    expect(page.get_by_role("button", name="Use theirs")).to_have_count(2)
    for _ in range(2):
        page.get_by_role("button", name="Use theirs").first.click()
    press(page, "Save")
    expect_toast(page, f"Saved {ref}.")
    assert texts(api, ref, "acceptanceCriteria") == ["Their A", "My B", "Theirs", "Mine"]
    assert api.task(ref)["tags"] == ["old", "theirs", "mine"]


def test_a_draft_outlasts_graphiql_and_is_not_left_without_asking(page, project):
    open_live(page, f"/?project={project}&panel=new")
    field(page, "Title").fill("Half a thought")
    with page.expect_popup() as graphiql:
        page.get_by_role("link", name="GraphiQL").click()
    expect(graphiql.value.get_by_role("button", name="Forget token")).to_be_visible()
    graphiql.value.close()

    with page.expect_event("dialog") as asked:
        page.evaluate("() => { setTimeout(() => location.reload()) }")
    asked.value.dismiss()
    expect(field(page, "Title")).to_have_value("Half a thought")


def test_removing_an_edge_asks_when_it_frees_a_task_and_can_be_undone(page, api):
    project, ref = api.graph("A>B A>C")
    open_live(page, f"/?task={ref['A']}&panel=edges")
    page.get_by_label(f"Remove: Depends on {ref['B']}").click()
    expect(listed(page, "edge-list")).to_have_text([ref["C"]])
    page.get_by_label(f"Remove: Depends on {ref['C']}").click()
    expect(page.locator("#edge-list .problem")).to_contain_text(f"may start {ref['A']}")
    assert api.task(ref["A"])["state"] == "BLOCKED"
    press(page, "Remove it anyway")
    expect_toast(page, f"Now ready: {ref['A']}.")

    page.get_by_label(f"Undo: {ref['A']} depends on {ref['B']}").click()
    expect(listed(page, "edge-list")).to_have_text([ref["B"]])
    assert api.every(project, "edges", "note") == [{"note": "Edge note AB"}]


def test_a_write_that_the_database_could_not_finish_says_what_a_person_can_do(page, api, project):
    open_live(page, f"/?project={project}&panel=new")
    error = {"message": f"The database is not available. {TRY_AGAIN}"}
    reply = {"errors": [{**error, "extensions": {"code": "UNAVAILABLE"}}]}
    page.route("**/graphql", lambda route: route.fulfill(json=reply))
    field(page, "Title").fill("Print labels")
    press(page, "Add task")
    problem = "The database is not available. It is safe to try again."
    expect(page.locator("#new .problem")).to_have_text(problem)
