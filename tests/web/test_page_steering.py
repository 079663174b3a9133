"""Writing from the graph page."""

import re

from playwright.sync_api import expect
from support.browser import (
    drawn,
    expect_drawn,
    expect_toast,
    field,
    holding,
    listed,
    open_live,
    press,
    watched_page,
)
from support.client import unique
from support.page_work import submitted


def test_it_opens_on_what_needs_a_person_who_answers_and_retries_there(page, api, project):
    asker, stuck = api.new_task(project), api.new_task(project)
    question = api.do("questionAsk", taskId=asker, text="Tabs or spaces?")["question"]["ref"]
    token = api.claim(project, taskId=stuck, maxAttempts=1)["claimToken"]
    api.do("claimRelease", taskId=stuck, claimToken=token, handoverNote="The build is broken")
    open_live(page, f"/?project={project}")
    expect(page.locator("#needs > ul > li")).to_contain_text(["Tabs or spaces?", "build is broken"])

    field(page, f"Answer to {question}").press_sequentially("Spa")
    earlier = submitted(api, project)
    expect(listed(page, "needs")).to_have_text([question, earlier, stuck])
    page.keyboard.type("ces")
    page.keyboard.press("Control+Enter")
    expect_toast(page, f"Now ready: {asker}.")
    assert api.task(question)["executionRecord"] == "Spaces"

    expect(listed(page, "needs")).to_have_text([earlier, stuck])
    page.goto(f"{page.url.partition('?')[0]}?task={stuck}")
    expect(page.locator("#task-remarks")).to_contain_text("Not handed out until you retry it")
    press(page, "Retry")
    expect(listed(page, "needs")).to_have_text([earlier])
    expect(page.locator("#task-remarks")).not_to_contain_text("Not handed out")
    assert api.claim(project, taskId=stuck, maxAttempts=1)["task"]["attempts"] == 1


def test_abandoned_work_is_planned_again_and_stale_work_accepted(page, api):
    project, ref = api.graph("A(in_progress) B>C(done)")
    token = api.claim(project, taskId=ref["B"])["claimToken"]
    api.update(ref["B"], status="IN_REVIEW", claimToken=token)
    api.update(ref["C"], executionRecord="Built another way")
    api.do("reviewSubmit", taskId=ref["B"], verdict="REQUEST_CHANGES", note="Use the new table")
    open_live(page, f"/?project={project}")

    field(page, f"Note for the next worker on {ref['A']}").fill("Start again")
    press(page, "Release to agents")
    expect(listed(page, "needs")).to_have_text([ref["B"]])
    expect(page.locator("#needs")).to_contain_text("is now “Built another way”")
    press(page, "It still holds")
    expect(page.get_by_text("Nothing needs you.")).to_be_visible()
    retried = api.task(ref["A"])
    assert (retried["state"], retried["handoverNote"]) == ("READY", "Start again")
    assert not api.task(ref["B"])["stale"]


def test_a_review_is_sent_back_or_approved_beside_its_work(page, api, project):
    poor = submitted(api, project, acceptanceCriteria=["It is fast", "It is right"])
    good = submitted(api, project)
    open_live(page, f"/?project={project}")

    page.get_by_role("link", name="Open the review").first.click()
    expect(page.get_by_role("region", name="Criteria met")).to_contain_text("It is fast")
    press(page, "Send back")
    expect(page.locator("#verdict")).to_contain_text("Say in the note what must change")
    field(page, "Review note").fill("It rounds down")
    page.get_by_text("Mark criteria as not met").click()
    field(page, "It is right").check()
    press(page, "Send back")
    expect(listed(page, "needs")).to_have_text([good])
    task = api.task(poor, "status acceptanceCriteria { checked } pastAttempts { note }")
    assert task["status"] == "IN_PROGRESS"
    assert task["acceptanceCriteria"] == [{"checked": False}] * 2
    assert task["pastAttempts"][-1]["note"] == "It rounds down\nc2 is not met: It is right"

    page.get_by_role("link", name="Open the review").click()
    expect(page.get_by_role("form", name=f"Review of {good}")).to_be_visible()
    api.claim(project, worker="linus", kind="REVIEW")
    press(page, "Approve")
    press(page, "End its claim and go on")
    expect(page.get_by_text("Nothing needs you.")).to_be_visible()
    expect_toast(page, f"Approved {good}.")
    assert api.task(good)["status"] == "DONE"


def test_a_task_is_added_once_through_a_double_click_and_a_lost_answer(page, api, project):
    epic = api.new_task(project)
    open_live(page, f"/?project={project}")
    page.get_by_role("link", name="New task").click()
    field(page, "Title").fill("Print labels")
    field(page, "Parent").fill(epic)
    press(page, "Add a criterion")
    page.keyboard.type("They scan")
    writes = []

    def lose_the_first_answer(route):
        if "mutation" not in route.request.post_data:
            return route.fallback()
        writes.append(route.fetch())
        return route.abort() if len(writes) == 1 else route.fulfill(response=writes[-1])

    page.route("**/graphql", lose_the_first_answer)
    page.get_by_role("button", name="Add task").dblclick()
    expect(page.locator("#new")).to_contain_text("It is safe to try again")
    press(page, "Add task")
    expect_toast(page, f"Added {project}-2.")

    assert len(writes) == 2
    (task,) = api.every(project, "tasks", "title parent { ref } acceptanceCriteria { text }")[1:]
    criteria = [{"text": "They scan"}]
    assert task == {
        "title": "Print labels",
        "parent": {"ref": epic},
        "acceptanceCriteria": criteria,
    }


def test_every_part_of_a_task_can_be_edited(page, api, project):
    lists = {"acceptanceCriteria": ["A", "B", "C"], "decisions": ["D", "E"], "files": ["a", "b"]}
    ref, epic = api.new_task(project, **lists), api.new_task(project)
    open_live(page, f"/?task={ref}&panel=edit")
    texts = {"Title": "New", "Parent": epic, "Files": "b\nc", "Text of criterion c1": "A2"}
    for name, text in {
        **texts,
        "Text of decision d1": "D2",
        "Why decision d1 changes": "Slow",
    }.items():
        field(page, name).fill(text)
    page.get_by_role("combobox", name="Status").select_option("Draft")
    page.get_by_role("combobox", name="Priority").select_option("Urgent")
    field(page, "Met: criterion c2").check()
    press(page, "Remove criterion c3")
    press(page, "Remove decision d2")
    press(page, "Add a decision")
    page.keyboard.type("F")

    page.get_by_role("link", name="Briefing").click()
    page.get_by_role("link", name="Edit").click()
    press(page, "Save")
    expect_toast(page, f"Saved {ref}.")
    parts = "acceptanceCriteria { text checked } decisions { text reason }"
    assert api.task(ref, f"title status priority parent {{ ref }} files {parts}") == {
        "title": "New",
        "status": "DRAFT",
        "priority": "URGENT",
        "parent": {"ref": epic},
        "files": ["b", "c"],
        "acceptanceCriteria": [{"text": "A2", "checked": False}, {"text": "B", "checked": True}],
        "decisions": [{"text": "D2", "reason": "Slow"}, {"text": "F", "reason": None}],
    }


def test_an_edit_that_meets_anothers_keeps_what_was_typed_and_shows_both(page, api, project):
    ref = api.new_task(project)
    open_live(page, f"/?task={ref}&panel=edit")
    field(page, "Title").fill("Mine")
    api.update(ref, title="Theirs", description="Their description")

    expect(page.locator(".theirs p")).to_have_text("Theirs")
    expect(field(page, "Description")).to_have_value("Their description")
    expect(field(page, "Title")).to_have_value("Mine")
    press(page, "Save")
    expect(page.locator("#edit .problem")).to_contain_text("someone else has changed the title")
    assert api.task(ref)["title"] == "Theirs"
    press(page, "Save")
    expect_toast(page, f"Saved {ref}.")

    with holding(page, "query Task"):  # so that the page has not seen the next change
        field(page, "Plan").fill("My plan")
        api.update(ref, description="Changed again")
        press(page, "Save")
        expect(field(page, "Description")).to_have_value("Changed again")
        expect(page.get_by_role("button", name="Save")).to_be_enabled()
    wanted = {"title": "Mine", "description": "Changed again", "implementationPlan": "My plan"}
    assert api.task(ref, " ".join(wanted)) == wanted


def test_a_refused_ring_is_lit_and_edges_are_added_and_removed(page, api):
    project, ref = api.graph("A>B>C D")
    open_live(page, f"/?task={ref['C']}&panel=edges")
    field(page, "Other task").fill(ref["A"])
    field(page, "Why").fill("Reads its table")
    press(page, "Add edge")
    expect_drawn(page, "node.ring", [ref["A"], ref["B"], ref["C"]])
    assert len(drawn(page, "edge.ring")) == 3
    expect(page.locator("#new-edge .problem")).to_contain_text(ref["B"])

    field(page, "Other task").fill(ref["D"])
    press(page, "Add edge")
    expect(listed(page, "edge-list")).to_have_count(2)
    assert drawn(page, ".ring") == set()
    page.get_by_label(f"Remove: Needed by {ref['B']}").dblclick()
    press(page, "Remove it anyway")
    expect(listed(page, "edge-list")).to_have_text([ref["D"]])
    notes = {edge["note"] for edge in api.every(project, "edges", "note")}
    assert notes == {"Edge note AB", "Reads its table"}

    page.get_by_role("link", name="Edit").click()
    field(page, "Parent").fill(ref["D"])
    press(page, "Save")
    expect_drawn(page, "node.ring", [ref["C"], ref["D"]])


def test_another_task_may_be_named_by_its_title(page, api, project):
    titles = "Ship", "Pay", "Pay later", "Checkout", "Twin", "Twin"
    ref, pay, _, epic, *twins = (api.new_task(project, title) for title in titles)
    open_live(page, f"/?task={ref}&panel=edges")
    field(page, "Other task").fill("Twin")
    field(page, "Why").fill("Reads its table")
    press(page, "Add edge")
    for twin in twins:
        expect(page.locator("#new-edge .problem")).to_contain_text(twin)
    field(page, "Other task").fill("pay ")
    press(page, "Add edge")
    expect(listed(page, "edge-list")).to_have_text([pay])

    page.get_by_role("link", name="Edit").click()
    field(page, "Parent").fill("Checkout")
    press(page, "Save")
    expect_toast(page, f"Saved {ref}.")
    assert api.task(ref, "parent { ref }") == {"parent": {"ref": epic}}


def test_after_a_review_the_keyboard_goes_on_to_the_next_entry(page, api, project):
    first, second = submitted(api, project), submitted(api, project)
    open_live(page, f"/?project={project}")
    page.get_by_role("link", name="Open the review").first.press("Enter")
    page.get_by_role("button", name="Approve").press("Enter")
    expect_toast(page, f"Approved {first}.")
    expect(listed(page, "needs")).to_have_text([second])

    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    page.keyboard.press("Tab")
    expect(page.locator("#needs .task")).to_be_focused()


def test_rules_are_added_changed_and_removed(page, api, project):
    open_live(page, f"/?project={project}&panel=rules")
    page.get_by_role("textbox", name="New rule").fill("Use cents")
    field(page, "Only for paths").fill("shop/\nbilling/")
    press(page, "Add rule")
    page.get_by_text("Change r1").click()
    field(page, "Rule").fill("Use whole cents")
    press(page, "Save")
    expect(page.locator(".rule")).to_have_text(["r2 Use whole cents"])
    rule = {"text": "Use whole cents", "paths": ["shop/", "billing/"]}
    assert api.project(project, "rules { text paths }")["rules"] == [rule]

    page.get_by_text("Change r2").click()
    press(page, "Remove")
    expect(page.locator(".rule")).to_have_count(0)
    assert api.project(project, "rules { id }")["rules"] == []


def test_a_read_token_sees_no_controls(browser, server, api):
    secret = api.do("tokenCreate", name=unique(), role="READ")["secret"]
    places = {
        "task=SHOP-12&panel=edit": "#context h1",
        "task=SHOP-9&panel=edges": "#edge-list li",
        "project=SHOP&panel=rules": ".rule",
        "project=SHOP&panel=new": "#needs li",
    }
    with watched_page(browser, server.url, secret) as page:
        for place, content in places.items():
            open_live(page, f"/?{place}")
            expect(page.locator(content).first).to_be_visible()
            expect(page.locator("main form")).to_have_count(0)
            expect(page.get_by_role("link", name=re.compile("^(New task|Edit)$"))).to_have_count(0)
