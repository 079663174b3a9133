"""Watching the night: runners, runs, logs and diffs."""

import re

from playwright.sync_api import expect
from support.browser import expect_toast, field, open_live, press, watched_page
from support.client import unique
from support.page_work import hand_in, patch
from support.stored_runs import report, report_runner, start

COMMIT = "c" * 40
HOSTILE = '<img src="/planted.png" onerror="document.title = 1"><b>bold</b>'
AT_THE_END = "(log) => log.scrollHeight - log.scrollTop - log.clientHeight < 2"


def go_on(api, project, run, **progress):
    report(api, project, {"id": run, **progress})


def in_review_with(api, project, diff, changes=()):
    ref = api.new_task(project)
    hand_in(api, project, ref, commit=COMMIT)
    done = {"task": ref, "outcome": "SUCCEEDED", "commit": COMMIT}
    start(api, project, diff=diff, changes=list(changes), **done)
    return ref


def test_the_top_says_what_the_runner_does_and_what_is_spent_landed_and_shipped(page, api):
    project, ref = api.graph("A(done) B(done) C(done) D")
    for name in "ABC":
        api.update(ref[name], landedCommit=name.lower() * 40)
    api.do("taskShip", projectId=project, taskIds=[ref["A"]])
    report_runner(api, project, state="WORKING")
    run = start(api, project, ref["D"], activity="Reading orders.py")
    open_live(page, f"/?project={project}")
    bar = page.locator("#status-bar")
    facts = ["is working", "1 running", "Cost unknown", "2 tasks landed", "1 shipped"]
    expect(bar.locator("> *")).to_contain_text(facts)

    report_runner(api, project, state="PAUSED", reason="claude is at its usage limit")
    go_on(api, project, run, outcome="LIMITED", costUsd=1.5, inputTokens=1, outputTokens=1)
    expect(bar).to_contain_text("is paused: claude is at its usage limit")
    expect(bar).to_contain_text("Spent $1.50")
    expect(bar).not_to_contain_text("running")


def test_a_running_agent_is_watched_and_told_without_losing_the_readers_place(page, api, project):
    ref = api.new_task(project)
    api.claim(project)
    lines = "".join(f"line {number:05} of a long log, as wide as most\n" for number in range(7000))
    run = start(api, project, ref, activity="Reading", log=lines)
    open_live(page, f"/?project={project}&view=agents")
    page.locator("#running").get_by_text("Log", exact=True).click()
    log = page.locator("#running .log:visible")
    expect(log).to_contain_text("line 06999")
    go_on(api, project, run, activity="Testing", log=f"{HOSTILE}\n")
    expect(log).to_contain_text(HOSTILE)
    expect(page.locator("#running .activity")).to_have_text("Testing")
    assert log.evaluate(AT_THE_END)

    field(page, f"Message for the agent on {ref}").fill("Use cents")
    log.evaluate("""(log) => {
        log.scrollTop = 500;
        getSelection().setBaseAndExtent(log.firstChild, 200, log.firstChild, 260);
    }""")
    selected = page.evaluate("() => String(getSelection())")
    start(api, project, kind="CHECK")
    go_on(api, project, run, log="one more line\n")
    expect(log).to_contain_text("one more line")
    expect(page.locator("#running .run")).to_have_count(2)
    assert log.evaluate("(log) => [log.scrollTop, String(getSelection())]") == [500, selected]
    assert len(selected) == 60
    expect(page.locator("main :is(img, b)")).to_have_count(0)

    press(page, "Tell")
    expect_toast(page, "Sent.")
    assert api.task(ref, "notes { text }")["notes"] == [{"text": "Use cents"}]
    go_on(api, project, run, outcome="FAILED", reason="It gave up", log="last words\n")
    expect(log).to_contain_text("last words")
    expect(page.locator("#running")).to_contain_text("It gave up")


def test_a_tasks_runs_say_why_each_failed_and_a_reader_gets_no_log(browser, server, api, project):
    ref = api.new_task(project)
    start(api, project, ref, outcome="TIMED_OUT", reason="No output", log="secret")
    start(api, project, ref, kind="CHECK", outcome="SUCCEEDED", flaky=True)
    secret = api.do("tokenCreate", name=unique(), role="READ")["secret"]
    with watched_page(browser, server.url, secret) as page:
        open_live(page, f"/?task={ref}&panel=runs")
        wanted = ["it is flaky", re.compile("timed out.*No output.*cost unknown")]
        expect(page.locator("#runs .run")).to_contain_text(wanted)
        expect(page.locator(".log")).to_have_count(0)
        expect(page.locator("#notice")).to_be_hidden()


def test_a_review_on_a_phone_shows_unmet_criteria_record_check_and_diff(phone, api, project):
    ref = api.new_task(project, acceptanceCriteria=["It adds up", "It is fast"])
    unmet = [{"id": "c2", "reason": "Not measured"}]
    work = {"executionRecord": "Summed the lines", "checkCriteria": ["c1"], "unmetCriteria": unmet}
    hand_in(api, project, ref, commit=COMMIT, **work)
    tricky = [HOSTILE, "++ b/forged", "form\ffeed", "access\u202elevel"]
    diff = patch("shop/sums.py", ["total = price * 2", "-- gone"], ["total = price * count"])
    diff += patch("<b>odd name</b>", added=tricky)
    diff += 'diff --git "a/caf\\303\\251.png" "b/caf\\303\\251.png"\nBinary files differ\n'
    done = {"task": ref, "outcome": "SUCCEEDED"}
    changes = [{"path": "shop/sums.py", "added": 1, "removed": 2}]
    start(api, project, commit=COMMIT, diff=diff, changes=changes, **done)
    start(api, project, kind="CHECK", log="12 passed", **done)
    open_live(phone, f"/?project={project}")
    expect(phone.locator("#needs")).to_contain_text("Not measured")
    phone.get_by_role("link", name="Open the review").click()

    expect(phone.get_by_role("button", name="Approve")).to_be_in_viewport()
    not_met = phone.get_by_role("region", name="Criteria not met")
    expect(not_met).to_be_in_viewport()
    expect(not_met).to_contain_text(re.compile("It is fast.*Not measured"))
    expect(phone.get_by_role("region", name="Record")).to_contain_text("Summed the lines")
    expect(phone.locator("#check")).to_contain_text("Check passed")
    expect(phone.locator("#diff .path")).to_have_text(
        ["shop/sums.py", "<b>odd name</b>", "café.png"]
    )
    expect(phone.locator("#diff del")).to_have_text(["total = price * 2", "-- gone"])
    shown = ["total = price * count", *tricky[:2], "formU+000Cfeed", "accessU+202Elevel"]
    expect(phone.locator("#diff ins")).to_have_text(shown)
    expect(phone.locator("#diff mark")).to_have_text(["2", "count"])
    expect(phone.locator("#diff .added > span").first).to_have_attribute("data-after", "11")
    expect(phone.locator("main :is(img, b)")).to_have_count(0)
    assert phone.evaluate("() => document.documentElement.scrollWidth") == 390

    api.update(ref, commit="d" * 40)
    expect(phone.locator("#diff")).to_contain_text("This diff is of commit cccccccccc, but")


def test_a_diff_of_a_mebibyte_is_drawn_only_as_far_as_it_is_opened(page, api, project):
    diff = patch("long.min.js", added=["x" * 300_000])
    diff += "".join(patch(f"small/{number}.py", ["old"], ["new"]) for number in range(500))
    diff += patch("big.py", added=[f"value_{number} = {number}" for number in range(50_000)])
    assert len(diff) > 1024 * 1024
    ref = in_review_with(api, project, diff, [{"path": "beyond.py", "added": 1, "removed": 0}])
    open_live(page, f"/?task={ref}&panel=work")
    expect(page.locator("#diff")).to_contain_text("is cut")
    expect(page.locator("#diff .file")).to_have_count(100)
    assert len(page.locator("#diff").text_content()) < 20_000

    for _ in range(5):
        page.locator("#diff-files > div > .more").click()
    expect(page.locator("#diff .path").last).to_have_text("beyond.py")
    big = page.locator(".file", has_text="big.py")
    big.locator("summary").click()
    expect(big.locator(".code")).to_have_count(500)
    big.locator(".more").click()
    expect(big.locator(".code")).to_have_count(1000)
    press(page, "Approve")
    expect_toast(page, f"Approved {ref}.")
