"""Settling what needs a person: a verdict or an answer is on what the reader saw."""

import pytest
from playwright.sync_api import expect
from support.browser import expect_toast, field, holding, listed, open_live, press
from support.page_work import hand_in, submitted

FIRST, SECOND = "a" * 40, "b" * 40


@pytest.mark.parametrize(
    ("verdict", "outcome", "is_offline"),
    [("Approve", "DONE", True), ("Approve", "DONE", False), ("Send back", "IN_PROGRESS", False)],
)
def test_a_verdict_stops_when_the_work_was_handed_in_again(
    page, api, project, verdict, outcome, is_offline
):
    ref = api.new_task(project)
    hand_in(api, project, ref, commit=FIRST)
    open_live(page, f"/?task={ref}&panel=work")
    expect(page.get_by_role("button", name=verdict)).to_be_visible()
    if verdict == "Send back":
        field(page, "Review note").fill("On the first commit")

    with holding(page, "query Task" if is_offline else "nothing is held"):
        api.do("reviewSubmit", taskId=ref, verdict="REQUEST_CHANGES", note="No")
        if not is_offline:
            expect(page.locator("#panel-name")).to_contain_text("In progress")
        hand_in(api, project, ref, commit=SECOND)
        if not is_offline:
            expect(page.locator("#account")).to_contain_text("Commit bbbbbbbbbb")
        press(page, verdict)
        expect(page.locator("#verdict .problem")).to_contain_text("was handed in again")
    assert api.task(ref)["status"] == "IN_REVIEW"

    press(page, "I have read the new version")
    press(page, verdict)
    expect_toast(page, ref)
    assert api.task(ref)["status"] == outcome


def test_stale_work_lists_what_changed_and_is_approved_only_by_overruling(page, api):
    project, ref = api.graph("A>B(done)")
    hand_in(api, project, ref["A"], commit=FIRST)
    api.update(ref["B"], executionRecord="Built another way")
    open_live(page, f"/?task={ref['A']}")
    expect(page.locator("#changes")).to_contain_text("Built another way")
    expect(page.locator("#context")).to_contain_text("Stale:")
    for jargon in ("acknowledgeRevision", "outrank"):
        assert jargon in api.context(ref["A"])["markdown"]
        expect(page.locator("#context")).not_to_contain_text(jargon)
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)

    page.locator("#panel").get_by_role("link", name="Open the review").click()
    expect(page.locator("#account")).to_contain_text("Built another way")
    press(page, "Approve")
    expect(page.locator("#verdict .problem")).to_contain_text("builds on has changed")
    assert api.task(ref["A"])["status"] == "IN_REVIEW"
    press(page, "Approve anyway")
    expect_toast(page, f"Approved {ref['A']}.")
    expect(page.locator("#toast")).not_to_contain_text("acknowledgeRevision")


def test_overruling_does_not_approve_a_later_commit_and_edit_does_not_approve(page, api, project):
    ref = submitted(api, project)
    api.link(ref, api.new_task(project))
    open_live(page, f"/?task={ref}&panel=edit")
    page.get_by_role("combobox", name="Status").select_option("Done")
    press(page, "Save")
    expect(page.locator("#edit .problem")).to_contain_text("Approve it under Review")

    page.locator("#work-link").click()
    press(page, "Approve")
    expect(page.get_by_role("button", name="Approve anyway")).to_be_visible()
    api.update(ref, commit=SECOND)
    press(page, "Approve anyway")
    expect(page.locator("#verdict .problem")).to_contain_text("was handed in again")
    assert api.task(ref)["status"] == "IN_REVIEW"


def test_an_answer_stops_at_a_reworded_question_and_can_be_corrected(page, api, project):
    question = api.new_task(project, "Keep the table?", kind="QUESTION")
    open_live(page, f"/?project={project}")
    field(page, f"Answer to {question}").fill("Yes")
    api.update(question, title="Drop the table?")
    expect(page.locator("#needs")).to_contain_text("Drop the table?")
    press(page, "Answer")
    expect(page.locator("#needs .problem")).to_contain_text("reworded")
    assert api.task(question)["status"] == "PLANNED"
    press(page, "Send my answer anyway")
    expect_toast(page, f"Answered {question}.")

    open_live(page, f"/?task={question}")
    field(page, f"Answer to {question}").fill("No")
    press(page, "Correct the answer")
    expect_toast(page, f"Answered {question}.")
    assert api.task(question)["executionRecord"] == "No"


def test_a_late_answer_is_kept_and_is_shown_the_first(page, api, project):
    question = api.new_task(project, "Which port?", kind="QUESTION")
    open_live(page, f"/?project={project}")
    field(page, f"Answer to {question}").fill("8080")
    api.do("questionAnswer", questionId=question, answer="443")
    expect(page.get_by_text("This has left the list")).to_be_visible()

    press(page, "Answer")
    expect(page.locator("#needs .problem")).to_contain_text("443")
    assert api.task(question)["executionRecord"] == "443"
    press(page, "Replace it with mine")
    expect_toast(page, f"Answered {question}.")
    assert api.task(question)["executionRecord"] == "8080"


def test_suggestions_and_work_whose_question_was_cancelled_have_buttons(page, api, project):
    kept, dropped = (api.new_task(project, suggested=True) for _ in range(2))
    gates = [api.new_task(project, kind="QUESTION") for _ in range(2)]
    freed, stopped = (api.new_task(project, needs=[gate]) for gate in gates)
    for gate in gates:
        api.update(gate, status="CANCELLED")
    open_live(page, f"/?project={project}")

    choices = {kept: "Accept", dropped: "Drop", freed: "Go ahead anyway", stopped: "Cancel it too"}
    for ref, name in choices.items():
        page.locator("#needs li", has_text=f"{ref} ").get_by_role("button", name=name).click()
        expect_toast(page, ref)
    expect(listed(page, "needs")).to_have_count(0)
    assert [api.task(ref)["state"] for ref in choices] == ["READY", "CANCELLED"] * 2


def test_cancelling_an_epic_first_says_how_many_go_with_it(page, api):
    _, ref = api.graph("", P="A B C(done)")
    open_live(page, f"/?task={ref['P']}&panel=edit")
    page.get_by_role("combobox", name="Status").select_option("Cancelled")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.locator("#edit .problem")).to_contain_text("also cancels the 2 open tasks")
    assert api.task(ref["A"])["status"] == "PLANNED"
    press(page, f"Cancel {ref['P']}")
    expect_toast(page, f"Saved {ref['P']}.")
    assert api.task(ref["A"])["status"] == "CANCELLED"


def test_redo_and_revert_first_name_what_built_on_the_task(page, api):
    _, ref = api.graph("B(done)>A(done) C(done)")
    api.update(ref["A"], landedCommit=FIRST)
    open_live(page, f"/?task={ref['A']}&panel=work")
    press(page, "Revert")
    expect(page.locator("#verdict .problem")).to_contain_text("Say in the note")
    field(page, f"What is wrong with {ref['A']}").fill("It rounds down")
    press(page, "Revert")
    expect(page.locator("#verdict .problem")).to_contain_text(f"{ref['B']} “Task B”")
    press(page, "Revert anyway")
    expect_toast(page, f"which reverts {ref['A']}")

    reverting = api.every(ref["A"].split("-")[0], "tasks", "ref reverts { ref }")[-1]
    assert reverting["reverts"] == {"ref": ref["A"]}
    api.update(reverting["ref"], status="DONE", landedCommit=SECOND)
    api.update(ref["C"], addDecisions=["Round up"])
    entries = {name: page.locator("#needs > ul > li", has_text=f"Task {name}") for name in "BC"}
    entries["B"].get_by_role("button", name="It still holds").click()
    expect_toast(page, f"{ref['B']} stays as it is.")
    expect(entries["C"]).to_contain_text("Outdated")
    field(page, f"What is wrong with {ref['C']}").fill("Follow the new decision")
    entries["C"].get_by_role("button", name="Redo").click()
    expect(listed(page, "needs")).to_have_count(0)
    assert api.states(ref) == {"A": "CANCELLED", "B": "DONE", "C": "READY"}
