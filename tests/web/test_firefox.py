"""The main paths through both pages, in Firefox."""

import pytest
from support.firefox import firefox
from support.page_work import hand_in, patch
from support.stored_runs import report, start

HOSTILE = '<img src="/planted.png"><b>bold</b>'


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def visit(tab, api):
    """Opens an address by a sign-in link."""

    def visit(address, **size):
        code = api.http.post("/signin/code").json()["code"]
        tab.open(f"{api.url}{address}#signin={code}", **size)

    tab.errors.clear()
    yield visit
    assert tab.errors == []


def test_the_graph_is_drawn_and_a_question_that_arrives_is_answered(tab, visit, api):
    project, ref = api.graph("A>B")
    visit(f"/?project={project}")
    tab.find("#connection", "Live")
    assert tab.evaluate("location.hash") == ""
    cards = "document.getElementById('graph')._cyreg.cy.nodes('.task').map((card) => card.id())"
    assert sorted(tab.evaluate(cards)) == sorted(ref.values())

    question = api.do("questionAsk", taskId=ref["B"], text="Tabs or spaces?")["question"]["ref"]
    tab.fill("#needs textarea", "Spaces")
    tab.click("#needs button", "Answer")
    tab.find("#all-clear")
    assert api.task(question)["executionRecord"] == "Spaces"


def test_an_agent_is_followed_and_told(tab, visit, api, project):
    ref = api.new_task(project)
    api.claim(project)
    run = start(api, project, ref, log="first line\n")
    visit(f"/?project={project}&view=agents")
    tab.click("#running summary", "Log")
    tab.find("#running .log", "first line")
    report(api, project, {"id": run, "log": HOSTILE})
    tab.find("#running .log", f"first line\n{HOSTILE}")

    tab.fill("#running textarea", "Use cents")
    tab.click("#running button", "Tell")
    tab.find("#toast", "Sent.")
    assert api.task(ref, "notes { text }")["notes"] == [{"text": "Use cents"}]


def test_a_review_in_a_narrow_window_is_of_the_version_that_was_read(tab, visit, api, project):
    ref = api.new_task(project)
    hand_in(api, project, ref, commit="a" * 40, executionRecord=HOSTILE)
    diff = patch("sums.py", ["old"], [HOSTILE])
    start(api, project, ref, outcome="SUCCEEDED", commit="a" * 40, diff=diff, changes=[])
    visit(f"/?task={ref}&panel=work", width=390)
    tab.find("#account", HOSTILE)
    tab.find("#diff ins", HOSTILE)
    assert tab.evaluate("document.documentElement.scrollWidth") == 390

    api.update(ref, commit="b" * 40)
    tab.click("#verdict button", "Approve")
    tab.find("#verdict .problem", "was handed in again")
    tab.click("#verdict button", "I have read the new version")
    tab.click("#verdict button", "Approve")
    tab.find("#panel-name", "Done")
    assert api.task(ref, "approvedCommit")["approvedCommit"] == "b" * 40


def test_graphiql_runs_its_first_example(tab, visit):
    visit("/graphql")
    tab.find(".CodeMirror", "query Briefing")
    tab.click(".graphiql-execute-button")
    tab.find("#markdown", "Turn a cart into an order")
